fiber:
  web:
    enabled: true
  # For /labels and /revenue only. All else runs on the default scheduler, which has no settings.
  schedulers:
    shipping:
      algorithm: earliestDeadline
      threads: 1
    batch:
      algorithm: round-robin
      threads: 1
      thread-priority: low
      groups:
        revenue: {max-concurrency: 1, queue-capacity: 100}

server:
  address: 127.0.0.1

spring:
  application.name: sample-app
  mvc.problemdetails.enabled: true
  # The database is H2, in memory, unless spring.datasource.url names an empty one of PostgreSQL.
  sql.init.mode: always

management.endpoints.web.exposure.include: health, metrics, prometheus, fibers
