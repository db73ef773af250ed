# For the chart apache-airflow/airflow, 1.21 or newer. Never installed: see docs/operations.md.

airflowVersion: 3.3.2
defaultAirflowRepository: registry.example.com/evenhand-airflow
defaultAirflowTag: 0.2.0

# A task submits a job and defers within seconds, so a pod or a Celery worker for each would be waste.
executor: LocalExecutor
redis: {enabled: false}
statsd: {enabled: false}
triggerer: {enabled: true}

# The chart's own database and first user have well-known passwords.
postgresql: {enabled: false}
createUserJob: {enabled: false}

# The Secret evenhand-airflow has the keys connection (a Postgres URL), fernet-key, jwt-secret and api-secret-key.
data:
  metadataSecretName: evenhand-airflow
fernetKeySecretName: evenhand-airflow
jwtSecretName: evenhand-airflow
apiSecretKeySecretName: evenhand-airflow

# The Secret evenhand-connections has a key AIRFLOW_CONN_EVENHAND_... for each connection in docs/airflow.md.
extraEnvFrom: |
  - secretRef:
      name: evenhand-connections

env:
  - {name: AIRFLOW_VAR_EVENHAND_FLEET, value: "s3://evenhand/fleet/fleet.yaml"}

config:
  core:
    load_examples: "False"
    dags_are_paused_at_creation: "False"
  api:
    expose_config: "False"
    enable_swagger_ui: "False"
