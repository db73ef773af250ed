# One machine, in containers. Never started: see docs/operations.md.
#
#   .venv/bin/python -m infra.local.credentials .stack/credentials.env
#   docker compose --file infra/compose.yaml --env-file .stack/credentials.env up --detach
#
# Add --profile gpu for a Ray node with this machine's NVIDIA GPUs.
name: evenhand

x-storage: &storage
  AWS_ACCESS_KEY_ID: ${EVENHAND_S3_KEY_ID:?see the top of this file}
  AWS_SECRET_ACCESS_KEY: ${EVENHAND_S3_SECRET:?see the top of this file}
  AWS_DEFAULT_REGION: us-east-1
  AWS_ENDPOINT_URL: http://s3:8333

# Ray's jobs publish audits, and Airflow's tasks record the roster. The key is given as its text.
x-archive: &archive
  EVENHAND_RETAIN_DAYS: ${EVENHAND_RETAIN_DAYS:-}
  EVENHAND_SIGNING_KEY: ${EVENHAND_SIGNING_KEY:-}

x-ray: &ray
  environment:
    <<: [*storage, *archive]
    MLFLOW_TRACKING_URI: http://mlflow:5000
    RAY_AUTH_TOKEN: ${EVENHAND_RAY_TOKEN:?see the top of this file}
  env_file:
    - {path: ../.stack/cluster.env, required: false}
  volumes:
    - models:/home/evenhand/.cache
  shm_size: 2gb
  init: true
  restart: unless-stopped

x-airflow-environment: &airflow-environment
  <<: *archive
  AIRFLOW__API__BASE_URL: http://127.0.0.1:8080
  AIRFLOW__API__ENABLE_SWAGGER_UI: "false"
  AIRFLOW__API__SECRET_KEY: ${EVENHAND_JWT_SECRET:?see the top of this file}
  AIRFLOW__API_AUTH__JWT_SECRET: ${EVENHAND_JWT_SECRET:?see the top of this file}
  AIRFLOW__CORE__AUTH_MANAGER: airflow.providers.fab.auth_manager.fab_auth_manager.FabAuthManager
  AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION: "false"
  AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://airflow-api-server:8080/execution/
  AIRFLOW__CORE__EXECUTOR: LocalExecutor
  AIRFLOW__CORE__FERNET_KEY: ${EVENHAND_FERNET_KEY:?see the top of this file}
  AIRFLOW__CORE__PARALLELISM: "8"
  AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql://airflow:${EVENHAND_POSTGRES_PASSWORD:?see the top of this file}@postgres/airflow
  AIRFLOW_CONN_EVENHAND_MLFLOW: '{"conn_type": "generic", "host": "http://mlflow:5000"}'
  AIRFLOW_CONN_EVENHAND_MLFLOW_WEBHOOK: >-
    {"conn_type": "generic", "password": "${EVENHAND_WEBHOOK_SECRET:?see the top of this file}"}
  AIRFLOW_CONN_EVENHAND_RAY: >-
    {"conn_type": "generic", "host": "http://ray-head:8265", "password": "${EVENHAND_RAY_TOKEN}"}
  AIRFLOW_CONN_EVENHAND_STORAGE: >-
    {"conn_type": "generic", "login": "${EVENHAND_S3_KEY_ID}", "password": "${EVENHAND_S3_SECRET}",
    "extra": {"endpoint_url": "http://s3:8333", "region_name": "us-east-1"}}
  # Given as a URI, it would lose its query, where some services put the token.
  AIRFLOW_CONN_EVENHAND_NOTIFY: '{"conn_type": "generic", "password": "${EVENHAND_NOTIFY_URL:-}"}'
  AIRFLOW_VAR_EVENHAND_FLEET: /opt/airflow/fleet/fleet.yaml

x-airflow: &airflow
  build: {context: .., dockerfile: infra/Dockerfile, target: airflow}
  environment: *airflow-environment
  volumes:
    - airflow-logs:/opt/airflow/logs
    - ${EVENHAND_FLEET_FOLDER:-../examples/fleet}:/opt/airflow/fleet:ro
  depends_on:
    airflow-prepare: {condition: service_completed_successfully}
    bucket: {condition: service_completed_successfully}
  restart: unless-stopped

services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: airflow
      POSTGRES_PASSWORD: ${EVENHAND_POSTGRES_PASSWORD:?see the top of this file}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=airflow]
      interval: 5s
      retries: 30
    restart: unless-stopped

  s3:
    image: chrislusf/seaweedfs:4.18
    # The master, volume and filer take no credentials, so they stay inside the container.
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.telemetry=false
      - -master.volumeSizeLimitMB=1024
      - -volume.max=100
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
    environment: *storage
    ports: ["127.0.0.1:8333:8333"]
    volumes:
      - s3:/data
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 5s
      retries: 30
    restart: unless-stopped

  bucket:
    build: {context: .., dockerfile: infra/Dockerfile, target: mlflow}
    command:
      - python
      - -c
      - |
        import boto3
        s3 = boto3.client("s3")
        if "evenhand" not in [bucket["Name"] for bucket in s3.list_buckets().get("Buckets", [])]:
            s3.create_bucket(Bucket="evenhand")
    environment: *storage
    depends_on:
      s3: {condition: service_healthy}

  # It refuses webhooks to http and to private addresses, so here Airflow finds new versions by polling.
  mlflow:
    build: {context: .., dockerfile: infra/Dockerfile, target: mlflow}
    command:
      - mlflow
      - server
      - --host=0.0.0.0
      - --port=5000
      - --workers=1
      - --allowed-hosts=mlflow:5000,127.0.0.1:5050,localhost:5050
      - --backend-store-uri=sqlite:////home/evenhand/data/mlflow.db
      - --artifacts-destination=s3://evenhand/mlflow
    environment: *storage
    ports: ["127.0.0.1:5050:5000"]
    volumes:
      - mlflow:/home/evenhand/data
    depends_on:
      bucket: {condition: service_completed_successfully}
    restart: unless-stopped

  ray-head:
    <<: *ray
    build: {context: .., dockerfile: infra/Dockerfile, target: ray-cpu}
    command: [ray, start, --head, --block, --port=6379, --dashboard-host=0.0.0.0, --disable-usage-stats]
    ports: ["127.0.0.1:8265:8265"]
    healthcheck:
      test: [CMD, ray, health-check]
      interval: 30s
      timeout: 20s
      start_period: 2m

  ray-gpu:
    <<: *ray
    profiles: [gpu]
    build: {context: .., dockerfile: infra/Dockerfile, target: ray-gpu}
    command: [ray, start, "--address=ray-head:6379", --block, --disable-usage-stats]
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: all, capabilities: [gpu]}
    depends_on:
      ray-head: {condition: service_healthy}

  # The image's entry point migrates the database and creates the user before it runs the command.
  airflow-prepare:
    <<: *airflow
    command: [pools, set, evenhand_gpu, "${EVENHAND_GPU_SLOTS:-1}", Audits that may collect at once, --include-deferred]
    environment:
      <<: *airflow-environment
      _AIRFLOW_DB_MIGRATE: "true"
      _AIRFLOW_WWW_USER_CREATE: "true"
      _AIRFLOW_WWW_USER_USERNAME: admin
      _AIRFLOW_WWW_USER_PASSWORD: ${EVENHAND_AIRFLOW_PASSWORD:?see the top of this file}
    depends_on:
      postgres: {condition: service_healthy}
    restart: "no"

  airflow-api-server:
    <<: *airflow
    command: [api-server]
    ports: ["127.0.0.1:8080:8080"]

  airflow-dag-processor:
    <<: *airflow
    command: [dag-processor]

  airflow-scheduler:
    <<: *airflow
    command: [scheduler]

  airflow-triggerer:
    <<: *airflow
    command: [triggerer]

volumes:
  airflow-logs:
  mlflow:
  models:
  postgres:
  s3:
