server:
  address: 127.0.0.1
  port: 0

fiber:
  web:
    enabled: true
  priorities:
    bulk: -10
    urgent: 10
  schedulers:
    default:
      threads: 1
      spare-threads: 0
    night-batch:
      algorithm: round-robin
      threads: 1
      groups:
        exports:
          max-concurrency: 1
          max-wait: 2m
