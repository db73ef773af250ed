"""An MLflow tracking server and model registry on loopback. It takes no credentials."""

import base64
import json
import os
import secrets
import sys
from collections.abc import Mapping
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from infra.local.services import LOOPBACK, Service, StackError

WEBHOOK = "evenhand"

_EVENTS = (
    ("MODEL_VERSION", "CREATED"),
    ("MODEL_VERSION_ALIAS", "CREATED"),
    ("MODEL_VERSION_ALIAS", "DELETED"),
)
_SETTINGS = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "DO_NOT_TRACK": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_ENABLE_AI_GATEWAY": "false",
    # Otherwise it starts several processes that poll for jobs.
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    # These two let a webhook reach loopback. A shared server must not have them.
    "MLFLOW_WEBHOOK_ALLOWED_SCHEMES": "http,https",
    "MLFLOW_WEBHOOK_ALLOW_PRIVATE_IPS": "true",
    # Otherwise a new webhook can be ignored for a minute.
    "MLFLOW_WEBHOOK_CACHE_TTL": "0",
}


def service(folder: Path, port: int, env: Mapping[str, str], *, artifacts: str) -> Service:
    """`artifacts` is a folder or an s3:// URI. The server relays it, so clients need no key for it."""
    home = folder.absolute() / "mlflow"
    home.mkdir(parents=True, exist_ok=True)
    command = [
        *(sys.executable, "-m", "mlflow", "server"),
        *("--host", LOOPBACK, "--port", str(port), "--workers", "1"),
        *("--backend-store-uri", f"sqlite:///{home / 'mlflow.db'}"),
        *("--artifacts-destination", artifacts),
    ]
    key = {"MLFLOW_WEBHOOK_SECRET_ENCRYPTION_KEY": _encryption_key(home / "webhook.key")}
    return Service(
        "mlflow", command, {**env, **_SETTINGS, **key}, lambda: _ready(f"http://{LOOPBACK}:{port}")
    )


def add_webhook(mlflow_url: str, target_url: str, secret: str) -> str:
    """Returns its id. It replaces the one from an earlier start, whose address may have changed."""
    events = [{"entity": entity, "action": action} for entity, action in _EVENTS]
    try:
        for earlier in _call(mlflow_url, "GET", "webhooks").get("webhooks", ()):
            if earlier["name"] == WEBHOOK:
                remove_webhook(mlflow_url, earlier["webhook_id"])
        webhook = {"name": WEBHOOK, "url": target_url, "secret": secret, "events": events}
        return str(_call(mlflow_url, "POST", "webhooks", webhook)["webhook"]["webhook_id"])
    except (OSError, HTTPException) as error:
        raise StackError(f"MLflow at {mlflow_url} did not take the webhook: {error}. See its log.") from None


def remove_webhook(mlflow_url: str, webhook_id: str) -> None:
    _call(mlflow_url, "DELETE", f"webhooks/{webhook_id}", {})


def _encryption_key(file: Path) -> str:
    """Kept, because a server with a new key cannot read the webhooks that it stored."""
    if not file.exists():
        with os.fdopen(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as stream:
            stream.write(base64.urlsafe_b64encode(secrets.token_bytes(32)))
    return file.read_text()


def _ready(url: str) -> bool:
    try:
        _call(url, "GET", "registered-models/search?max_results=1")
    except (OSError, HTTPException):
        return False
    return True


def _call(url: str, method: str, path: str, body: object = None) -> dict[str, Any]:
    data = None if body is None else json.dumps(body).encode()
    request = Request(
        f"{url}/api/2.0/mlflow/{path}", data, {"Content-Type": "application/json"}, method=method
    )
    with build_opener(ProxyHandler({})).open(request, timeout=30) as response:
        return dict(json.load(response))
