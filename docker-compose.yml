# A calq cluster on one machine. docs/cluster.md explains it, and the secrets that .env must hold.
# tests/cluster runs these commands, with these settings, as plain processes.
name: calq

x-calq: &calq
  build: .
  init: true
  # Dask's workers exit with code 0 when their scheduler dies, so "on-failure" is not enough.
  restart: unless-stopped

x-store: &store
  CALQ_STORE: s3://calq/store
  CALQ_LOG_LEVEL: ${CALQ_LOG_LEVEL:-INFO}
  AWS_ENDPOINT: http://s3:8333
  AWS_ALLOW_HTTP: "true"
  AWS_REGION: us-east-1
  AWS_ACCESS_KEY_ID: ${S3_ACCESS_KEY:?Set S3_ACCESS_KEY in .env}
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?Set S3_SECRET_KEY in .env}

x-broker: &broker
  CALQ_BROKER: redis://:${REDIS_PASSWORD:?Set REDIS_PASSWORD in .env}@redis:6379/0

x-health: &health
  interval: 15s
  timeout: 10s
  retries: 4
  start_period: 2m

services:
  api:
    <<: *calq
    command: [calq, api, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: [*store, *broker]
      CALQ_TOKENS: ${CALQ_TOKENS:?Set CALQ_TOKENS in .env, as name:secret}
    ports:
      - ${CALQ_PORT:-8000}:8000
    networks: [default, published]
    depends_on: [redis, s3]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8000/healthz').raise_for_status()"]

  worker:
    <<: *calq
    command: [calq, worker]
    environment:
      <<: [*store, *broker]
      CALQ_DASK: tcp://scheduler:8786
      CALQ_LEASE_SECONDS: ${CALQ_LEASE_SECONDS:-20}
    depends_on: [redis, s3, scheduler]
    healthcheck:
      <<: *health
      test: [CMD, python, -m, calq_workers.health]

  scheduler:
    <<: *calq
    command: [dask, scheduler, --host, 0.0.0.0, --port, "8786", --no-dashboard, --dashboard-address, "127.0.0.1:8787"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8787/health').raise_for_status()"]

  dask-worker:
    <<: *calq
    command:
      - dask
      - worker
      - tcp://scheduler:8786
      - --nthreads=${CALQ_THREADS:-2}
      - --host=0.0.0.0
      - --no-nanny
      - --memory-limit=0 # Dask holds no data here, so pausing a worker would free nothing.
      - --no-dashboard
      - --dashboard-address=127.0.0.1:8790
      - --preload=calq_workers.preload
    environment: *store
    depends_on: [s3, scheduler]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8790/health').raise_for_status()"]

  # Messages only wake workers, so Redis keeps nothing on disk.
  redis:
    image: redis:7.4-alpine
    restart: unless-stopped
    command: [redis-server, --bind, 0.0.0.0, --port, "6379", --save, "", --requirepass, "${REDIS_PASSWORD:?Set REDIS_PASSWORD in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?Set REDIS_PASSWORD in .env}
    healthcheck:
      <<: *health
      test: [CMD, redis-cli, -e, -h, 127.0.0.1, -p, "6379", ping]

  # Only the S3 gateway checks keys, so SeaweedFS's other servers stay on the container's loopback.
  # It makes the bucket when calq first writes to it.
  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.port=9333
      - -master.telemetry=false
      - -master.volumePreallocate=false
      - -master.volumeSizeLimitMB=256
      - -volume.port=8080
      - -volume.max=0
      - -volume.preStopSeconds=0
      - -filer.port=8888
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port=8333
      - -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: ${S3_ACCESS_KEY:?Set S3_ACCESS_KEY in .env}
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?Set S3_SECRET_KEY in .env}
    volumes:
      - store:/data
    healthcheck:
      <<: *health
      test: [CMD, curl, -fsS, "http://127.0.0.1:8333/healthz"]

networks:
  # Whoever reaches Dask can run code. Docker lets every user of the machine into a network,
  # unless the machine has no address on it.
  default:
    internal: true
    driver_opts:
      com.docker.network.bridge.inhibit_ipv4: "true"
  published:

volumes:
  store:
