groups:
  - name: highwater
    rules:
      - alert: HighwaterDown
        expr: up{job="highwater"} == 0 or absent(up{job="highwater"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Highwater does not answer. Run highwater status, which works while it is down."

      # A stopped agent reports no slot lag, just when the slot grows.
      - alert: HighwaterAgentGone
        expr: >-
          max by (pipeline) (present_over_time(highwater_changes_captured_total[1d]))
          unless max by (pipeline) (highwater_changes_captured_total)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.pipeline }} has no agent, so its source keeps ever more log. Start it, or remove its slot with highwater drop."

      - alert: HighwaterSlotLag
        expr: max by (pipeline) (highwater_slot_lag_bytes) >= 100e6
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The agent of {{ $labels.pipeline }} is over 100 MB behind its source. Run highwater status."

      - alert: HighwaterSlotLagCritical
        expr: max by (pipeline) (highwater_slot_lag_bytes) >= 1e9
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The agent of {{ $labels.pipeline }} is over 1 GB behind its source. Watch the source's disk, and run highwater status."

      - alert: HighwaterBlocked
        expr: max by (pipeline) (highwater_blocked) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "A queue of {{ $labels.pipeline }} has stopped until its cause is mended. highwater status and the log name the fix."

      - alert: HighwaterTargetFailing
        expr: max by (pipeline) (highwater_breaker_open) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pipeline }} cannot write to its target, and keeps trying. Run highwater doctor."

      - alert: HighwaterParked
        expr: max by (pipeline) (highwater_parked) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pipeline }} has parked changes, which its target lacks. Run highwater parked list."

      - alert: HighwaterHole
        expr: sum by (pipeline) (increase(highwater_holes_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pipeline }} has missed messages, which only a backfill brings back. Check the broker's retention and disk."

      - alert: HighwaterIncomplete
        expr: max by (pipeline) (highwater_tables_incomplete) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pipeline }} has tables that lack changes and are not being copied. Run highwater status."

      # Large, and not shrinking.
      - alert: HighwaterBacklog
        expr: >-
          max by (pipeline, queue) (highwater_backlog) > 10000
          and max by (pipeline, queue) (deriv(highwater_backlog[10m])) >= 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pipeline }} is not catching up on the queue {{ $labels.queue }}. Run highwater status."

      - alert: HighwaterDelay
        expr: >-
          histogram_quantile(0.99, sum by (pipeline, le) (rate(highwater_latency_seconds_bucket[5m]))) > 30
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Changes of {{ $labels.pipeline }} take over 30 seconds to reach the target. Run highwater status."
