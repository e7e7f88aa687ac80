# Prometheus alert rules. List this file under rule_files, and set the thresholds to what your callers can bear.
groups:
  - name: fiber-requests
    rules:
      - alert: FiberRequestsRefused
        expr: sum by (job, route, reason) (rate(fiber_web_refused_total[5m])) > 0.1
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }} keeps refusing requests of {{ $labels.route }}: {{ $labels.reason }}"
          description: More is asked of this route than it can do. /actuator/fibers shows which routes use the machine.

      - alert: FiberRequestsWait
        expr: |
          sum by (job, route) (rate(fiber_web_wait_seconds_sum{priority!="low"}[5m]))
            / sum by (job, route) (rate(fiber_web_wait_seconds_count{priority!="low"}[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Requests of {{ $labels.route }} in {{ $labels.job }} wait over 100 ms for their handler"
          description: They lack a carrier or their group's permit. Put bulk work below priority 0, or add instances.

      - alert: FiberConnectionsWait
        expr: |
          sum by (job, datasource) (rate(fiber_jdbc_wait_seconds_sum{priority!="low"}[5m]))
            / sum by (job, datasource) (rate(fiber_jdbc_wait_seconds_count{priority!="low"}[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Callers in {{ $labels.job }} wait over 100 ms for a connection of {{ $labels.datasource }}"
          description: The database is slow, or a route holds the pool. /actuator/fibers shows each route's connection time.

  - name: fiber-background
    rules:
      - alert: FiberCallsRefused
        expr: sum by (job, scheduler, group, reason) (increase(fiber_rejected_total{reason!="shutdown"}[5m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} has refused calls of {{ $labels.scheduler }}/{{ $labels.group }}: {{ $labels.reason }}"
          description: Their work was not done, unless the caller or a broker offers it again.

      - alert: FiberGroupBehind
        expr: max by (job, scheduler, group) (fiber_oldest_wait_seconds{state="admitting"}) > 60
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Calls in {{ $labels.job }} wait over a minute for the group {{ $labels.group }}"
          description: Raise its max-concurrency, if what it protects can take more.

      - alert: FiberCarriersBlocked
        expr: sum by (job, scheduler) (increase(fiber_stalls_total{kind="no_spare_thread"}[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "The scheduler {{ $labels.scheduler }} in {{ $labels.job }} has run out of spare threads"
          description: File I/O or native calls block its carriers. The log has the stack. Put that work in a group.
