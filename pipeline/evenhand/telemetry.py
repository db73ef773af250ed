"""Switches off what dependencies would otherwise send home. They read these when imported."""

import os

_OFF = {
    "DO_NOT_TRACK": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "ORT_DISABLE_TELEMETRY": "1",
    "RAY_USAGE_STATS_ENABLED": "0",
    "VLLM_NO_USAGE_STATS": "1",
}


def switch_off() -> None:
    os.environ.update(_OFF)
    # A user who wants instance credentials says so by setting this to false.
    os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")
