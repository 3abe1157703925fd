# A registry on PostgreSQL and SeaweedFS, at http://127.0.0.1:7420:
#
#   docker compose up --detach --wait
#   docker compose logs registry      # the admin's login command, at the first start
#
# Only the registry has a port. The other two are on a network with no way in or out.
# To keep real skills here, first put CLAWHUBD_SECRET_KEY, POSTGRES_PASSWORD and S3_SECRET_KEY in .env,
# which also takes any other CLAWHUBD_ setting. docs/deploying.md has the commands, and backups.
name: clawhub

services:
  registry:
    build:
      context: .
      dockerfile: deploy/Dockerfile
      args:
        VERSION: ${CLAWHUB_VERSION:-}
    restart: unless-stopped
    ports:
      - 127.0.0.1:${CLAWHUB_PORT:-7420}:7420
    env_file:
      - {path: .env, required: false}
    environment:
      CLAWHUBD_PUBLIC_URL: ${CLAWHUBD_PUBLIC_URL:-http://127.0.0.1:${CLAWHUB_PORT:-7420}}
      CLAWHUBD_ADMIN_TOKEN: ${CLAWHUBD_ADMIN_TOKEN:-}
      CLAWHUBD_SECRET_KEY: ${CLAWHUBD_SECRET_KEY:-} # without it, only storing a secret fails
      CLAWHUBD_DATABASE_URL: postgres://clawhub@postgres/clawhub?sslmode=disable
      PGPASSWORD: &postgres-password ${POSTGRES_PASSWORD:-internal-network-only}
      CLAWHUBD_S3_ENDPOINT: http://seaweedfs:8333
      CLAWHUBD_S3_BUCKET: clawhub
      CLAWHUBD_S3_ACCESS_KEY: &s3-access-key ${S3_ACCESS_KEY:-clawhub}
      CLAWHUBD_S3_SECRET_KEY: &s3-secret-key ${S3_SECRET_KEY:-internal-network-only}
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:7420/readyz"]
      interval: 5s
      timeout: 5s
      start_period: 60s
    depends_on:
      postgres: {condition: service_healthy}
      seaweedfs: {condition: service_healthy}
    networks: [default, storage]
    read_only: true
    volumes:
      - scratch:/tmp # for large uploads while they are checked, and up to 2 GiB of blob cache
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 40s

  postgres:
    image: postgres:17.6-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: clawhub
      POSTGRES_PASSWORD: *postgres-password
    healthcheck:
      # Over TCP, since the image's set-up runs a passing server on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=clawhub]
      interval: 5s
      timeout: 5s
      start_period: 60s
    networks: [storage]
    volumes:
      - postgres:/var/lib/postgresql/data

  seaweedfs:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command:
      - server
      - -dir=/data
      # The master, volume and filer ports ask for no key, so only S3 leaves the container.
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
      - -master.telemetry=false
      - -master.peers=none
      - -master.volumeSizeLimitMB=1024
      - -master.volumePreallocate=false
      - -volume.max=0
    environment:
      AWS_ACCESS_KEY_ID: *s3-access-key
      AWS_SECRET_ACCESS_KEY: *s3-secret-key
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 5s
      timeout: 5s
      start_period: 60s
    networks: [storage]
    volumes:
      - seaweedfs:/data
    stop_grace_period: 30s

networks:
  storage:
    internal: true

volumes:
  postgres:
  scratch:
  seaweedfs:
