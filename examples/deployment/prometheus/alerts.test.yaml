# promtool test rules alerts.test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 1m

tests:
  - name: a healthy pipeline that drains a backlog raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="highwater"}', values: 1+0x70}
      - {series: 'highwater_changes_captured_total{pipeline="shop"}', values: 0+100x70}
      - {series: 'highwater_slot_lag_bytes{pipeline="shop"}', values: 99000000+0x70}
      - {series: 'highwater_agent_publishing{pipeline="shop", instance="active"}', values: 1+0x70}
      - {series: 'highwater_agent_publishing{pipeline="shop", instance="standby"}', values: 0+0x70}
      - {series: 'highwater_changes_applied_total{pipeline="shop"}', values: 0+100x70}
      - {series: 'highwater_losses{pipeline="shop"}', values: 0+0x70}
      - {series: 'highwater_backlog{pipeline="shop", queue="a:1"}', values: 0+0x59 5 9 13 2 14 15 16 3 17 18 19}
      - {series: 'highwater_blocked{pipeline="shop"}', values: 0+0x70}
      - {series: 'highwater_breaker_open{pipeline="shop"}', values: 0+0x66 1 1 1 1}
      - {series: 'highwater_changes_parked{pipeline="shop"}', values: 0+0x70}
      - {series: 'highwater_holes_total{pipeline="shop"}', values: 3+0x70}
      - {series: 'highwater_tables_incomplete{pipeline="shop"}', values: 0+0x60 1+0x9}
      - {series: 'highwater_backlog{pipeline="shop", queue="a:0"}', values: 900000-1000x70}
      - {series: 'highwater_latency_seconds_bucket{pipeline="shop", le="1.0"}', values: 0+100x70}
      - {series: 'highwater_latency_seconds_bucket{pipeline="shop", le="60.0"}', values: 0+100x70}
      - {series: 'highwater_latency_seconds_bucket{pipeline="shop", le="+Inf"}', values: 0+100x70}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 70m
        exp_samples: []

  - name: each trouble raises its alert
    interval: 1m
    input_series:
      - {series: 'up{job="highwater"}', values: 0+0x70}
      - {series: 'highwater_changes_captured_total{pipeline="gone"}', values: 0+100x10 stale}
      - {series: 'highwater_changes_applied_total{pipeline="gone"}', values: 0+100x10 stale}
      - {series: 'highwater_agent_publishing{pipeline="shop"}', values: 0+0x70}
      - {series: 'highwater_losses{pipeline="shop"}', values: 1+0x70}
      - {series: 'highwater_slot_lag_bytes{pipeline="locked"}', values: 0+500x70}
      - {series: 'highwater_slot_lag_bytes{pipeline="behind"}', values: 100000000+0x70}
      - {series: 'highwater_slot_lag_bytes{pipeline="far"}', values: 1000000000+0x70}
      - {series: 'highwater_blocked{pipeline="shop"}', values: 1+0x70}
      - {series: 'highwater_breaker_open{pipeline="shop"}', values: 1+0x70}
      - {series: 'highwater_changes_parked{pipeline="shop"}', values: 1+0x70}
      - {series: 'highwater_holes_total{pipeline="shop"}', values: 0+0x65 1+0x4}
      - {series: 'highwater_tables_incomplete{pipeline="shop"}', values: 1+0x70}
      - {series: 'highwater_backlog{pipeline="shop", queue="a:0"}', values: 20000+10x70}
      - {series: 'highwater_latency_seconds_bucket{pipeline="shop", le="1.0"}', values: 0+0x70}
      - {series: 'highwater_latency_seconds_bucket{pipeline="shop", le="60.0"}', values: 0+100x70}
      - {series: 'highwater_latency_seconds_bucket{pipeline="shop", le="+Inf"}', values: 0+100x70}
    promql_expr_test:
      - expr: count by (alertname, pipeline, severity) (ALERTS{alertstate="firing"})
        eval_time: 70m
        exp_samples:
          - {value: 1, labels: '{alertname="HighwaterDown", severity="critical"}'}
          - {value: 1, labels: '{alertname="HighwaterAgentGone", pipeline="gone", severity="critical"}'}
          - {value: 1, labels: '{alertname="HighwaterSinkGone", pipeline="gone", severity="critical"}'}
          - {value: 1, labels: '{alertname="HighwaterAgentWaiting", pipeline="shop", severity="critical"}'}
          - {value: 1, labels: '{alertname="HighwaterStalled", pipeline="shop", severity="warning"}'}
          - {value: 1, labels: '{alertname="HighwaterStalled", pipeline="locked", severity="warning"}'}
          - {value: 1, labels: '{alertname="HighwaterLosses", pipeline="shop", severity="critical"}'}
          - {value: 1, labels: '{alertname="HighwaterSlotLag", pipeline="behind", severity="warning"}'}
          - {value: 1, labels: '{alertname="HighwaterSlotLag", pipeline="far", severity="warning"}'}
          - {value: 1, labels: '{alertname="HighwaterSlotLagCritical", pipeline="far", severity="critical"}'}
          - {value: 1, labels: '{alertname="HighwaterBlocked", pipeline="shop", severity="critical"}'}
          - {value: 1, labels: '{alertname="HighwaterTargetFailing", pipeline="shop", severity="warning"}'}
          - {value: 1, labels: '{alertname="HighwaterParked", pipeline="shop", severity="warning"}'}
          - {value: 1, labels: '{alertname="HighwaterHole", pipeline="shop", severity="warning"}'}
          - {value: 1, labels: '{alertname="HighwaterIncomplete", pipeline="shop", severity="warning"}'}
          - {value: 1, labels: '{alertname="HighwaterBacklog", pipeline="shop", severity="warning"}'}
          - {value: 1, labels: '{alertname="HighwaterDelay", pipeline="shop", severity="warning"}'}

  - name: no process at all counts as down
    interval: 1m
    input_series: []
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {value: 1, labels: '{alertname="HighwaterDown"}'}
