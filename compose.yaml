# Two nodes on one PostgreSQL, at http://127.0.0.1:8081 and :8082. docs/deployment.md shows how to make the secrets.
name: laisee

x-node: &node
  build: .
  restart: unless-stopped
  depends_on:
    postgres:
      condition: service_healthy
  environment:
    # The database is reachable only on this file's own network.
    LAISEE_DATABASE: postgres://laisee:${POSTGRES_PASSWORD:?}@postgres:5432/laisee?sslmode=disable
    # All are given, so that none is generated into a container's log.
    LAISEE_MASTER_KEY: ${LAISEE_MASTER_KEY:?}
    LAISEE_ADMIN_KEY: ${LAISEE_ADMIN_KEY:?}
    LAISEE_JWT_SECRET: ${LAISEE_JWT_SECRET:?}
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  ulimits:
    nofile: 131072
  # Longer than a node takes to drain.
  stop_grace_period: 30s

services:
  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: laisee
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that sets up a new database listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=laisee]
      interval: 2s
      retries: 30

  node1:
    <<: *node
    ports: ["127.0.0.1:8081:8080"]

  node2:
    <<: *node
    ports: ["127.0.0.1:8082:8080"]

volumes:
  postgres:
