# Prometheus alert rules for laisee. They expect its scrape job to be named "laisee".
groups:
  - name: laisee
    rules:
      - alert: LaiseeDown
        expr: up{job="laisee"} == 0 or absent(up{job="laisee"})
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "laisee {{ $labels.instance }} cannot be scraped"
          description: Check the process, and that the scraper's key still has the right "metrics".

      - alert: LaiseeDatabaseAway
        expr: laisee_database_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} has lost its database, and answers 503"
          description: Its log has the cause. It reconnects by itself.

      - alert: LaiseeInternalErrors
        # A series first appears at 1, which increase() does not count.
        expr: >-
          increase(laisee_requests_total{code="INTERNAL"}[10m]) > 0
          or (laisee_requests_total{code="INTERNAL"} unless laisee_requests_total{code="INTERNAL"} offset 10m)
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.operation }} failed on {{ $labels.instance }}"
          description: The log has the cause of each INTERNAL answer.

      - alert: LaiseeTurningCallsAway
        expr: >-
          sum by (instance) (rate(laisee_requests_total{code="UNAVAILABLE"}[5m]))
          / sum by (instance) (rate(laisee_requests_total[5m])) > 0.01
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} answers 503 to {{ $value | humanizePercentage }} of calls"
          description: Its queues are full, or its database is slow or away.

      - alert: LaiseeSlowCommits
        expr: histogram_quantile(0.99, rate(laisee_batch_duration_seconds_bucket[5m])) > 0.5
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The slowest transactions on {{ $labels.instance }} take {{ $value | humanizeDuration }}"
          description: Every write waits for them. Check the disk, the standby and the database's locks.

      - alert: LaiseeCommandsQueueing
        expr: laisee_queued_commands > 4096
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} commands are waiting on {{ $labels.instance }}"
          description: Those that wait for 5 seconds get 503.

      - alert: LaiseeJobFailing
        # Prometheus renames laisee's label "job" to "exported_job".
        expr: increase(laisee_job_failures_total[5m]) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The background job {{ $labels.exported_job }} keeps failing on {{ $labels.instance }}"
          description: Refunds, draws or deliveries may be late. The log has the cause.

      - alert: LaiseeDeliveriesFailing
        expr: >-
          sum by (kind) (rate(laisee_deliveries_total{outcome="failed"}[10m]))
          / sum by (kind) (rate(laisee_deliveries_total[10m])) > 0.1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value | humanizePercentage }} of {{ $labels.kind }} deliveries fail"
          description: The console shows each destination's failures, and failed payouts.

      - alert: LaiseeDestinationBehind
        expr: laisee_destination_lag_events > 10000
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "A destination is {{ $value }} events behind"
          description: It is slow or paused. Undelivered events are dropped after 30 days.
