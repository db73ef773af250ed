# From the checkout:
#   docker build --file infra/Dockerfile --target airflow --tag evenhand-airflow .
# The targets are airflow, ray-cpu, ray-gpu and mlflow. None runs as root.
ARG AIRFLOW_VERSION=3.3.2

FROM scratch AS source
COPY pyproject.toml constraints.txt README.md LICENSE /
COPY pipeline /pipeline


# It submits jobs and reads their outcomes, so it has no torch and no Ray.
FROM apache/airflow:${AIRFLOW_VERSION}-python3.11 AS airflow
ENV DO_NOT_TRACK=1 \
    AWS_EC2_METADATA_DISABLED=true \
    AIRFLOW__CORE__LOAD_EXAMPLES=false
USER 50000
# The base image sets AIRFLOW_VERSION. Naming it keeps pip from changing Airflow.
RUN --mount=from=source,target=/source \
    pip install --no-cache-dir "apache-airflow==${AIRFLOW_VERSION}" "/source[airflow]"
COPY --chown=50000:0 dags /opt/airflow/dags


FROM python:3.11-slim-bookworm AS python
ENV DO_NOT_TRACK=1 \
    AWS_EC2_METADATA_DISABLED=true \
    GX_ANALYTICS_ENABLED=false \
    HF_HUB_DISABLE_TELEMETRY=1 \
    MLFLOW_DISABLE_TELEMETRY=true \
    MLFLOW_MODEL_CATALOG_URI="" \
    PYTHONUNBUFFERED=1 \
    UV_COMPILE_BYTECODE=1 \
    UV_NO_CACHE=1 \
    UV_SYSTEM_PYTHON=1
RUN pip install --no-cache-dir uv \
    && useradd --create-home --uid 1000 evenhand \
    && install --directory --owner evenhand /home/evenhand/.cache /home/evenhand/data
WORKDIR /home/evenhand


FROM python AS mlflow
RUN uv pip install "mlflow>=3.18,<4" boto3
USER 1000


FROM python AS ray
ENV RAY_AUTH_MODE=token \
    RAY_GRAFANA_HOST=DISABLED \
    RAY_USAGE_STATS_ENABLED=0 \
    RAY_USAGE_STATS_REPORT_URL=http://127.0.0.1:0/ \
    VLLM_NO_USAGE_STATS=1
# KubeRay's probes call wget. Without the bootstrap file, Ray asks the clouds' metadata addresses where it is.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends wget \
    && rm -rf /var/lib/apt/lists/* \
    && echo '{}' > /home/evenhand/ray_bootstrap_config.yaml


# Every node of a cluster needs the same Ray, so both images name it.
FROM ray AS ray-cpu
ARG RAY_VERSION=2.61.0
RUN --mount=from=source,target=/source \
    uv pip install --constraint /source/constraints.txt --torch-backend cpu \
        "ray==${RAY_VERSION}" "/source[local,s3,ray,registry]"
USER 1000


# The wheels bring CUDA, and vLLM chooses its own torch. Triton compiles C at run time.
FROM ray AS ray-gpu
ARG RAY_VERSION=2.61.0
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
RUN apt-get update \
    && apt-get install --yes --no-install-recommends g++ \
    && rm -rf /var/lib/apt/lists/*
RUN --mount=from=source,target=/source \
    uv pip install "ray==${RAY_VERSION}" "/source[local,s3,ray,registry,vllm]"
USER 1000
