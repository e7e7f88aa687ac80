fiber:
  schedulers:
    default:
      groups:
        # As if the receiver of the uploads took only so many at once. The connection pool needs no group.
        exports: {max-concurrency: 32, queue-capacity: 5000, max-wait: 2m}
    shipping:
      algorithm: earliestDeadline
      threads: 1
    batch:
      algorithm: round-robin
      threads: 1
      thread-priority: low
      groups:
        reports: {max-concurrency: 1, queue-capacity: 100}

server:
  address: 127.0.0.1

spring:
  application.name: sample-app
  datasource.hikari.maximum-pool-size: 20
  mvc.problemdetails.enabled: true

management.endpoints.web.exposure.include: health, metrics, prometheus, fibers
