# The full deployment on one machine. It needs two secrets, which .env keeps out of git:
#
#   printf 'IDENTITY_MASTER_KEY=%s\nPOSTGRES_PASSWORD=%s\n' "$(openssl rand -base64 32)" "$(openssl rand -hex 16)" > .env
#   docker compose up
#
# Only the service and Kafka are published, on loopback. SMS codes go to the service's
# output until you set a provider.
services:
  identity:
    build: .
    restart: unless-stopped
    stop_grace_period: 20s
    environment:
      IDENTITY_LISTEN: ":8080"
      IDENTITY_OPS_LISTEN: ":8081"
      IDENTITY_ISSUER: http://127.0.0.1:8080
      IDENTITY_MASTER_KEY: ${IDENTITY_MASTER_KEY:?see the top of docker-compose.yml}
      IDENTITY_DATABASE_URL: postgres://identity:${POSTGRES_PASSWORD:?see the top of docker-compose.yml}@postgres:5432/identity?sslmode=disable
      IDENTITY_EVENTSTORE_URL: esdb://eventstore:2113?tls=false
      IDENTITY_KAFKA_BROKERS: kafka:19092
      IDENTITY_SMS_PROVIDER: print
      IDENTITY_TRUSTED_PROXIES: none
    ports:
      - 127.0.0.1:8080:8080
      - 127.0.0.1:8081:8081
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8081/readyz"]
      interval: 5s
      retries: 12
    depends_on:
      postgres: {condition: service_healthy}
      eventstore: {condition: service_healthy}
      kafka: {condition: service_started}

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: identity
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see the top of docker-compose.yml}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, identity]
      interval: 2s
      retries: 30

  eventstore:
    # This tag is for amd64. docs/eventstoredb.md says which others to use.
    image: ${EVENTSTORE_IMAGE:-eventstore/eventstore:23.10.8-bookworm-slim}
    restart: unless-stopped
    environment:
      EVENTSTORE_CLUSTER_SIZE: "1"
      EVENTSTORE_INSECURE: "true"
      EVENTSTORE_TELEMETRY_OPTOUT: "true"
    volumes:
      - eventstore:/var/lib/eventstore
      - eventstore:/var/lib/kurrentdb # where a KurrentDB image keeps the log
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:2113/health/live"]
      interval: 2s
      retries: 60

  kafka:
    image: apache/kafka:4.1.1
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INSIDE://:19092,HOST://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes:
      - kafka:/var/lib/kafka/data
    ports:
      - 127.0.0.1:9092:9092
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:19092"]
      interval: 15s
      timeout: 15s
      retries: 10

volumes:
  postgres:
  eventstore:
  kafka:
