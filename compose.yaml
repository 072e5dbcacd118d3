# The team server on PostgreSQL. See docs/server.md.
name: tideover

services:
  server:
    build: .
    restart: unless-stopped
    depends_on:
      database:
        condition: service_healthy
    ports:
      # Only a TLS proxy on this host can reach it, so its forwarded headers can be believed.
      - "127.0.0.1:8750:8750"
    environment:
      FORWARDED_ALLOW_IPS: "*"
      TIDEOVER_DATABASE_URL: postgresql://tideover@database:5432/tideover
      PGPASSWORD: ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in the file .env}
      TIDEOVER_PUBLIC_URL: ${TIDEOVER_PUBLIC_URL:-}
      TIDEOVER_RATE_LIMIT: ${TIDEOVER_RATE_LIMIT:-}
      TIDEOVER_OIDC_URL: ${TIDEOVER_OIDC_URL:-}
      TIDEOVER_OIDC_CLIENT_ID: ${TIDEOVER_OIDC_CLIENT_ID:-}
      TIDEOVER_OIDC_CLIENT_SECRET: ${TIDEOVER_OIDC_CLIENT_SECRET:-}
      TIDEOVER_GITHUB_URL: ${TIDEOVER_GITHUB_URL:-}
      TIDEOVER_GITHUB_CLIENT_ID: ${TIDEOVER_GITHUB_CLIENT_ID:-}
      TIDEOVER_GITHUB_CLIENT_SECRET: ${TIDEOVER_GITHUB_CLIENT_SECRET:-}

  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: tideover
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in the file .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "tideover"]
      interval: 5s
      retries: 20

volumes:
  database:
