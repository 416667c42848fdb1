# One node on PostgreSQL, running the application in $APPLICATION. See docs/installing.md.
name: waybill
services:
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: waybill
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?Choose a password for the database}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "waybill"]
      interval: 2s
      retries: 30
  node:
    build: { context: .., dockerfile: packaging/Dockerfile }
    restart: unless-stopped
    init: true
    stop_grace_period: 15s
    depends_on:
      database: { condition: service_healthy }
    environment:
      WAYBILL_STORE: postgres://waybill@database/waybill
      PGPASSWORD: ${DATABASE_PASSWORD}
      WAYBILL_MASTER_KEY_FILE: /data/master.key
      WAYBILL_CONSOLE_URL: http://127.0.0.1:7441
    volumes: ["${APPLICATION:-../examples/orders}:/app", "node:/data"]
    ports: ["127.0.0.1:7440:7440", "127.0.0.1:7441:7441"]
volumes:
  database:
  node:
