"""What each part of the local stack is told about the others. A part gets only the secrets it uses."""

import shlex
from pathlib import Path
from typing import Any

from infra.local import airflow_services, ray_cluster
from infra.local.credentials import Credentials, read_variables
from infra.local.services import LOOPBACK
from infra.local.settings import BUCKET, Settings

CREDENTIALS = "credentials.env"
CLUSTER = "cluster.env"
SHELL = "env"

_REGION = "us-east-1"


def storage(settings: Settings, credentials: Credentials) -> dict[str, str]:
    return {
        "AWS_ACCESS_KEY_ID": credentials.s3_key_id,
        "AWS_SECRET_ACCESS_KEY": credentials.s3_secret,
        "AWS_DEFAULT_REGION": _REGION,
        "AWS_ENDPOINT_URL": settings.url("s3"),
        "AWS_EC2_METADATA_DISABLED": "true",
    }


def cluster(folder: Path, settings: Settings, credentials: Credentials) -> dict[str, str]:
    """The environment of every job."""
    return {
        **storage(settings, credentials),
        "MLFLOW_TRACKING_URI": settings.url("mlflow"),
        **read_variables(folder / CLUSTER),
    }


def airflow(folder: Path, settings: Settings, credentials: Credentials) -> dict[str, str]:
    connections: dict[str, dict[str, Any]] = {
        "evenhand_ray": {"host": settings.url("ray_dashboard"), "password": credentials.ray_token},
        "evenhand_storage": {
            "login": credentials.s3_key_id,
            "password": credentials.s3_secret,
            "extra": {"endpoint_url": settings.url("s3"), "region_name": _REGION},
        },
        "evenhand_mlflow": {"host": settings.url("mlflow")},
        "evenhand_mlflow_webhook": {"password": credentials.webhook_secret},
    }
    if url := read_variables(folder / CREDENTIALS).get("EVENHAND_NOTIFY_URL"):
        connections["evenhand_notify"] = {"password": url}
    return airflow_services.environment(
        folder,
        settings.airflow_port,
        task_port=settings.airflow_task_port,
        admin_password=credentials.airflow_password,
        jwt_secret=credentials.jwt_secret,
        fernet_key=credentials.fernet_key,
        fleet=settings.fleet,
        connections=connections,
    )


def shell(settings: Settings, credentials: Credentials) -> str:
    """A script that points a shell's Evenhand, Ray, MLflow and AWS clients at the stack."""
    variables = {
        "EVENHAND_AIRFLOW_URL": settings.url("airflow"),
        "EVENHAND_AIRFLOW_PASSWORD": credentials.airflow_password,
        "EVENHAND_BUCKET": f"s3://{BUCKET}",
        **storage(settings, credentials),
        "MLFLOW_TRACKING_URI": settings.url("mlflow"),
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "RAY_ADDRESS": f"{LOOPBACK}:{settings.ray_port}",
        "RAY_API_SERVER_ADDRESS": settings.url("ray_dashboard"),
        **ray_cluster.client_env(credentials.ray_token),
    }
    return "".join(f"export {name}={shlex.quote(value)}\n" for name, value in variables.items())
