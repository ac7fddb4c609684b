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
  - name: a receiver is named once it is five minutes behind, or at once if it is damaged or gone, or has missed a message
    interval: 1m
    input_series:
      - series: up{job="identity"}
        values: 1x6
      - series: identity_receiver_lag_seconds{receiver="webhook/crm", why="refusing"}
        values: 1+60x6
      - series: identity_receiver_lag_seconds{receiver="webhook/other", why="damaged"}
        values: 0x6
      - series: identity_receiver_lag_seconds{receiver="webhook/old", why="gone"}
        values: 0x6
      - series: identity_receiver_missed{receiver="stream/siem/1", why="refused"}
        values: 1x6
    promql_expr_test:
      - expr: count by (receiver) (ALERTS{alertstate="firing"})
        eval_time: 4m
        exp_samples:
          - {labels: '{receiver="webhook/other"}', value: 1}
          - {labels: '{receiver="webhook/old"}', value: 1}
          - {labels: '{receiver="stream/siem/1"}', value: 1}
      - expr: count(ALERTS{alertstate="firing", receiver="webhook/crm", why="refusing"})
        eval_time: 5m
        exp_samples: [{labels: '{}', value: 1}]
  - name: trouble with one stream, message or read model is reported, and only damage pages
    interval: 1m
    input_series:
      - series: up{job="identity"}
        values: 1x10
      - series: identity_damaged_streams
        values: 0 0 1x8
      - series: identity_kafka_refused_messages
        values: 0 0 1x8
      - series: identity_read_model_lag_seconds{model="admin_actions"}
        values: 0+60x10
    promql_expr_test:
      - expr: count by (alertname) (ALERTS)
        eval_time: 1m
        exp_samples: []
      - expr: count by (alertname, severity) (ALERTS{alertstate="firing"})
        eval_time: 9m
        exp_samples:
          - {labels: '{alertname="IdentityDamagedStreams", severity="page"}', value: 1}
          - {labels: '{alertname="IdentityKafkaRefusesMessages", severity="ticket"}', value: 1}
          - {labels: '{alertname="IdentityReadModelBehind", severity="ticket"}', value: 1}
  - name: a wave of failures pages, and a busy day's typing mistakes do not
    interval: 1m
    input_series:
      - series: up{job="identity"}
        values: 1x30
      - series: identity_sign_in_total{result="success"}
        values: 0+1000x30
      - series: identity_sign_in_total{result="IDENTITY_SIGN_IN_FAILED"}
        values: 0+50x15 750+2000x14
    promql_expr_test:
      - expr: count by (alertname) (ALERTS)
        eval_time: 15m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples: [{labels: '{alertname="IdentitySignInFailureWave"}', value: 1}]
  - name: archiving that fails each hour opens a ticket, and one failure does not
    interval: 1m
    input_series:
      - series: up{job="identity"}
        values: 1x600
      - series: identity_archive_failures_total
        values: 0x9 1x299 2x59 3x59 4x59 5x59
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 4h
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing", severity="ticket"})
        eval_time: 9h
        exp_samples: [{labels: '{alertname="IdentityArchivingFails"}', value: 1}]
  - name: a wave's finding and guessing from everywhere page, and one refused change or disowned device opens a ticket
    interval: 1m
    input_series:
      - series: up{job="identity"}
        values: 1x6
      - series: identity_findings_open{rule="Guessing"}
        values: 0 0 1x4
      - series: identity_findings_open{rule="ChangeOnProbation"}
        values: 0 0 1x4
      - series: identity_findings_open{rule="DisownedDevice"}
        values: 0 0 1x4
      - series: identity_guesses_refused_total{budget="service"}
        values: 0 0 9x4
    promql_expr_test:
      - expr: count by (alertname) (ALERTS)
        eval_time: 1m
        exp_samples: []
      - expr: count by (alertname, severity) (ALERTS{alertstate="firing"})
        eval_time: 3m
        exp_samples:
          - {labels: '{alertname="IdentityFinding", severity="page"}', value: 1}
          - {labels: '{alertname="IdentityGuessingEverywhere", severity="page"}', value: 1}
          - {labels: '{alertname="IdentityChangeOnProbation", severity="ticket"}', value: 1}
          - {labels: '{alertname="IdentityDeviceDisowned", severity="ticket"}', value: 1}
