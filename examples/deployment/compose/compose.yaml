# One host: a source, a target, Highwater with its embedded broker, Prometheus and Grafana.
name: highwater

services:
  source:
    image: postgres:17
    command: [postgres, -c, wal_level=logical, -c, max_slot_wal_keep_size=10GB]
    environment:
      POSTGRES_DB: shop
      POSTGRES_PASSWORD: ${SOURCE_PASSWORD:?choose a password for the source}
    volumes:
      - ./shop.sql:/docker-entrypoint-initdb.d/shop.sql:ro
      - source:/var/lib/postgresql/data
    healthcheck: &postgres-is-up
      # Over TCP, which the image opens only once it has run shop.sql.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, postgres]
      interval: 2s
      retries: 30

  target:
    image: postgres:17
    environment:
      POSTGRES_DB: replica
      POSTGRES_PASSWORD: ${TARGET_PASSWORD:?choose a password for the target}
    volumes:
      - target:/var/lib/postgresql/data
    healthcheck: *postgres-is-up

  highwater:
    build:
      context: ../../..
      dockerfile: examples/deployment/Dockerfile
    command: [run, /etc/highwater/highwater.yaml]
    environment:
      SOURCE_PASSWORD: ${SOURCE_PASSWORD}
      TARGET_PASSWORD: ${TARGET_PASSWORD}
    volumes:
      - ./highwater.yaml:/etc/highwater/highwater.yaml:ro
      - state:/var/lib/highwater
    depends_on:
      source: {condition: service_healthy}
      target: {condition: service_healthy}
    mem_limit: 2g
    # Highwater cuts a stop short after 60 seconds.
    stop_grace_period: 70s
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    volumes:
      - ../prometheus:/etc/prometheus:ro
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?choose a password for Grafana}
    volumes:
      - ../grafana/datasource.yaml:/etc/grafana/provisioning/datasources/highwater.yaml:ro
      - ../grafana/provider.yaml:/etc/grafana/provisioning/dashboards/highwater.yaml:ro
      - ../grafana/dashboard.json:/etc/grafana/dashboards/highwater.json:ro
    ports: ["127.0.0.1:3000:3000"]

volumes:
  source:
  target:
  state:
