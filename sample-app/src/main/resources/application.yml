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

management.endpoints.web.exposure.include: health, metrics, prometheus, fibers
