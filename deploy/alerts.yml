# Prometheus alert rules. They expect the replicas' ops listeners to be scraped as job "identity".
groups:
  - name: identity
    rules:
      - alert: IdentityDown
        expr: absent(up{job="identity"} == 1)
        for: 1m
        labels: {severity: page}
        annotations:
          summary: No replica answers, so nobody can sign in and gateways fail closed.
          runbook: docs/runbooks.md#first-steps
      - alert: IdentityErrors
        expr: sum(rate(identity_http_requests_total{status=~"5.."}[5m])) / sum(rate(identity_http_requests_total[5m])) > 0.02
        for: 5m
        labels: {severity: page}
        annotations:
          summary: More than 2% of requests fail.
          runbook: docs/runbooks.md#first-steps
      - alert: IdentityProjectorBehind
        expr: max(identity_reader_lag_seconds{reader="projector"}) > 10
        for: 15s
        labels: {severity: page}
        annotations:
          summary: Revocations are not reaching gateways, which fail closed after a minute.
          runbook: docs/runbooks.md#a-stuck-projector-or-relay
      - alert: IdentityLagUnknown
        # Only NaN differs from itself, and no threshold fires on it.
        expr: identity_reader_lag_seconds != identity_reader_lag_seconds
        for: 30s
        labels: {severity: page}
        annotations:
          summary: The lag cannot be read. A store is away, a session blocks the readers table, or the tree is damaged.
          runbook: docs/runbooks.md#a-stuck-projector-or-relay
      - alert: IdentityRelayBehind
        expr: max(identity_reader_lag_seconds{reader="relay"}) > 120
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: Events are waiting for Kafka. Nothing is lost.
          runbook: docs/runbooks.md#a-stuck-projector-or-relay
      - alert: IdentityUnfit
        expr: identity_unfit > 0
        for: 15s
        labels: {severity: page}
        annotations:
          summary: A replica refuses to serve. Its clock is wrong, or the database has lost changes. Its /readyz says which.
          runbook: docs/runbooks.md#restore
      - alert: IdentityRecordBehind
        expr: max(identity_reader_lag_seconds{reader="recorder"}) > 120
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: The recovery record lacks the latest changes, so a restore would not repeat them.
          runbook: docs/runbooks.md#a-stuck-projector-or-relay
      - alert: IdentityTreeBehind
        expr: max(identity_reader_lag_seconds{reader="tree"}) > 60
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: No checkpoint covers the newest events, so their deletion would not show.
          runbook: docs/runbooks.md#a-damaged-tree
      - alert: IdentityReadModelBehind
        expr: max by (model) (identity_read_model_lag_seconds{model!="sessions"}) > 120
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: The read model {{ $labels.model }} is behind, so its queries answer 503.
          runbook: docs/runbooks.md#a-stuck-projector-or-relay
      - alert: IdentityDamagedStreams
        expr: max(identity_damaged_streams) > 0
        labels: {severity: page}
        annotations:
          summary: An event is garbled or forged, or a user's key is lost. Everyone else is served.
          runbook: docs/runbooks.md#a-damaged-stream
      - alert: IdentityKafkaRefusesMessages
        expr: max(identity_kafka_refused_messages) > 0
        for: 1m
        labels: {severity: ticket}
        annotations:
          summary: Kafka refuses a message, and that user's later ones wait behind it. Nothing is lost.
          runbook: docs/runbooks.md#a-stuck-projector-or-relay
      - alert: IdentityArchivingFails
        expr: sum(increase(identity_archive_failures_total[90m])) > 0
        for: 3h
        labels: {severity: ticket}
        annotations:
          summary: Scheduled archiving keeps failing, so Postgres grows. The log says why. Nothing is lost.
          runbook: docs/archive.md
      - alert: IdentitySMSFailing
        expr: sum(rate(identity_sms_total{result=~"failed|over_budget"}[5m])) / sum(rate(identity_sms_total[5m])) > 0.2
        for: 5m
        labels: {severity: page}
        annotations:
          summary: Codes are not being sent. The provider fails, or the service's budget is used up.
          runbook: docs/operations.md#sms
      - alert: IdentitySMSProviderDown
        expr: max(identity_sms_providers_failing) > 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: An SMS provider takes no messages. The other one sends them, if there is one.
          runbook: docs/operations.md#sms
      - alert: IdentityReceiverBehind
        expr: max by (receiver, why) (identity_receiver_lag_seconds > 300 or identity_receiver_lag_seconds{why=~"damaged|gone"})
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.receiver }} is behind ({{ $labels.why }}), so revoked people may stay signed in, or owners untold. It holds up no other."
          runbook: docs/runbooks.md#a-receiver-that-is-behind
      - alert: IdentityReceiverMissedAMessage
        expr: max by (receiver, why) (identity_receiver_missed) > 0
        labels: {severity: ticket}
        annotations:
          summary: "A message to {{ $labels.receiver }} was given up ({{ $labels.why }}). If it was a revocation, someone may stay signed in there."
          runbook: docs/runbooks.md#a-message-that-was-given-up
      - alert: IdentityFinding
        expr: max by (rule) (identity_findings_open{rule!~"ChangeOnProbation|DisownedDevice"}) > 0
        labels: {severity: page}
        annotations:
          summary: A finding of the rule {{ $labels.rule }} is open. Run `identity ledger findings`.
          runbook: docs/defences.md#findings
      - alert: IdentityChangeOnProbation
        expr: max(identity_findings_open{rule="ChangeOnProbation"}) > 0
        labels: {severity: ticket}
        annotations:
          summary: A new device tried to change a way into an account, and was refused. Ask the owner.
          runbook: docs/defences.md#findings
      - alert: IdentityDeviceDisowned
        expr: max(identity_findings_open{rule="DisownedDevice"}) > 0
        labels: {severity: ticket}
        annotations:
          summary: Someone has pressed "This wasn't me". See what that device did.
          runbook: docs/defences.md#findings
      - alert: IdentityGuessingEverywhere
        expr: sum(increase(identity_guesses_refused_total{budget="service"}[10m])) > 0
        labels: {severity: page}
        annotations:
          summary: So many PINs and passwords are wrong that every unknown device is sent to SMS.
          runbook: docs/defences.md#guessing-across-accounts
      - alert: IdentityDetectorBehind
        expr: max(identity_reader_lag_seconds{reader="detector"}) > 60
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: An attack would raise no finding.
          runbook: docs/runbooks.md#a-stuck-projector-or-relay
      - alert: IdentityHashQueueLong
        expr: avg_over_time(identity_hash_queue[5m]) > 48
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: PIN and password sign-ins are queueing. Look for guessing, or add cores.
          runbook: docs/performance.md#sizing
      - alert: IdentityTokenReuseWave
        expr: sum(increase(identity_sessions_revoked_total{reason="TokenReuse"}[15m])) > 50
        labels: {severity: page}
        annotations:
          summary: Many refresh tokens were replayed. They were stolen, or an app release mishandles them.
          runbook: docs/runbooks.md#mass-revocation
      - alert: IdentitySignInFailureWave
        expr: |
          sum(increase(identity_sign_in_total{result!~"success|IDENTITY_SECOND_FACTOR_REQUIRED"}[10m])) > 100
          and sum(increase(identity_sign_in_total{result!~"success|IDENTITY_SECOND_FACTOR_REQUIRED"}[10m])) / sum(increase(identity_sign_in_total[10m])) > 0.3
        labels: {severity: page}
        annotations:
          summary: Many sign-ins fail. Someone may be guessing, or trying a list of numbers.
          runbook: docs/investigating.md#a-case
      - alert: IdentitySigningKeyOld
        expr: max(identity_signing_key_age_seconds) > 180 * 86400
        labels: {severity: ticket}
        annotations:
          summary: The signing key is more than 180 days old.
          runbook: docs/operations.md#keys
