# promtool test rules deploy/alerts_test.yml
rule_files: [alerts.yml]
evaluation_interval: 15s
tests:
  - name: a stuck projector pages, whether or not its lag can be read
    interval: 1m
    input_series:
      - series: up{job="identity"}
        values: 1x6
      - series: identity_reader_lag_seconds{reader="projector"}
        values: 0 0 60 120 NaN NaN NaN
    promql_expr_test:
      - expr: count by (alertname) (ALERTS)
        eval_time: 1m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing", severity="page"})
        eval_time: 3m
        exp_samples: [{labels: '{alertname="IdentityProjectorBehind"}', value: 1}]
      - expr: count by (alertname) (ALERTS{alertstate="firing", severity="page"})
        eval_time: 5m
        exp_samples: [{labels: '{alertname="IdentityLagUnknown"}', value: 1}]
