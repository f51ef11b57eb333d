# POSTGRES_PASSWORD=… docker compose --file packaging/compose.yaml up --detach
name: wakelog

services:
  wakelog:
    build:
      context: ..
      dockerfile: packaging/Dockerfile
    environment:
      WAKELOG_DB: postgresql://wakelog@postgres/wakelog
      PGPASSWORD: ${POSTGRES_PASSWORD:?Choose a password for the database.}
      WAKELOG_PUBLIC_URL:
      WAKELOG_TRUSTED_PROXIES:
      WAKELOG_METRICS_TOKEN:
    ports:
      - 127.0.0.1:8470:8470
    volumes:
      # The signing key and the archive.
      - data:/data
    depends_on:
      postgres:
        condition: service_healthy
    init: true
    stop_grace_period: 30s
    restart: unless-stopped

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: wakelog
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Choose a password for the database.}
    volumes:
      - postgres:/var/lib/postgresql/data
    shm_size: 256mb
    healthcheck:
      # Over TCP, because during its first start it answers on the socket before it is ready.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "wakelog"]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  data:
  postgres:
