# No cluster has run these. Use them as a base: docs/kubernetes.md says what an overlay must set.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - deployment.yaml
  - services.yaml
  - migrate.yaml
  - archive.yaml

configMapGenerator:
  - name: identity
    literals:
      - IDENTITY_ISSUER=https://id.example.com
      - IDENTITY_EVENTSTORE_URL=postgres
      - IDENTITY_KAFKA_BROKERS=kafka:9092
      - IDENTITY_SMS_PROVIDER=webhook
      - IDENTITY_SMS_WEBHOOK_URL=https://sms-adapter.example.com/send
      # An overlay must add IDENTITY_TRUSTED_PROXIES: the network of your ingress, or none.
      - IDENTITY_ADMIN_LISTEN=:8082
      - IDENTITY_OPS_LISTEN=:8081
      - IDENTITY_PROFILES_LISTEN=127.0.0.1:6060
      - IDENTITY_SHUTDOWN_DELAY=10s
      - IDENTITY_DATABASE_URL_FILE=/secrets/database-url
      - IDENTITY_MASTER_KEY_FILE=/secrets/master-key
      - IDENTITY_SMS_WEBHOOK_SECRET_FILE=/secrets/sms-webhook-secret
