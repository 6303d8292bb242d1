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

      # An agent that cannot reach its source reports no slot lag either.
      - alert: HighwaterAgentWaiting
        expr: max by (pipeline) (highwater_agent_publishing) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The agent of {{ $labels.pipeline }} waits for its source or its broker. Run highwater status."

      - alert: HighwaterSinkGone
        expr: >-
          max by (pipeline) (present_over_time(highwater_changes_applied_total[1d]))
          unless max by (pipeline) (highwater_changes_applied_total)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.pipeline }} has no sink, so its target falls behind. Start one."

      # A quiet pipeline that stands still, as behind a lock, takes hours to reach any size.
      - alert: HighwaterStalled
        expr: >-
          max by (pipeline) (
            (delta(highwater_backlog[5m]) > 0 and resets(highwater_backlog[5m]) == 0)
            or (delta(highwater_slot_lag_bytes[5m]) > 0 and resets(highwater_slot_lag_bytes[5m]) == 0)
          )
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "A backlog or the slot lag of {{ $labels.pipeline }} has only risen. Run highwater status."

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
        expr: max by (pipeline) (highwater_changes_parked) > 0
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

      - alert: HighwaterLosses
        expr: max by (pipeline) (highwater_losses) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The target of {{ $labels.pipeline }} lacks changes of another producer's stream. Run highwater status."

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
