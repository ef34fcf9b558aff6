# A team server on one machine. docs/operating.md says how to start it.
name: callweave

services:
  database:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    environment:
      POSTGRES_USER: callweave
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?set it in .env, to letters and digits}
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=callweave]
      interval: 3s
      retries: 20

  server: &callweave
    build: ..
    restart: unless-stopped
    command: [serve, --bind, "0.0.0.0:7313", --workers, "0"]
    # Any other setting can be put there too.
    env_file: .env
    environment:
      CALLWEAVE_DATABASE: postgres://callweave:${DATABASE_PASSWORD}@database/callweave
      CALLWEAVE_SECRET: ${CALLWEAVE_SECRET:?set it in .env, to 32 or more random characters}
    volumes:
      - data:/data
    # It speaks plain HTTP, so other machines should reach it through a proxy with TLS.
    ports:
      - 127.0.0.1:7313:7313
    depends_on:
      database:
        condition: service_healthy

  worker:
    <<: *callweave
    command: [serve, --bind, "0.0.0.0:7313", --only-work]
    ports: []

volumes:
  database:
  data:
