"""Fetches a model from an MLflow registry or a bucket into a cache on this machine.

A cached folder is named by a hash of where its files came from, and appears only when it is whole. The
source is asked every time, since a name can come to mean other weights.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

from evenhand.errors import EvenhandError, InputError, missing_extra
from evenhand.records.hashing import digest
from evenhand.storage.store import without_credentials

REGISTERED = "models:/"
TRACKING_URI = "MLFLOW_TRACKING_URI"

_SERVERS = "EVENHAND_ARTIFACT_SERVERS"
_MODEL, _TOKENIZER = "model", "components/tokenizer"
"""Where mlflow.transformers puts them."""

# MLflow's own defaults keep trying a dead server for four minutes.
_MLFLOW_DEFAULTS = {
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "25",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
}


@dataclass(frozen=True)
class _Source:
    key: str
    download: Callable[[Path], Path]
    """Fills an empty folder, and returns the root of the model in it."""


def is_stored(name: str) -> bool:
    return name.startswith((REGISTERED, "s3://"))


def fetch(name: str) -> Path:
    """The model as `save_pretrained` would have written it, tokenizer included."""
    source = _in_registry(name) if name.startswith(REGISTERED) else _in_bucket(name, name, None)
    base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    cache = Path(os.environ.get("EVENHAND_WEIGHTS_CACHE") or Path(base, "evenhand", "weights")).absolute()
    try:
        if not (cache / source.key).is_dir():
            _fill(name, source, cache)
    except OSError as error:
        raise EvenhandError(
            f"cannot keep {name} in {cache}: {error.strerror or error}. Make room there, or name another "
            "folder in EVENHAND_WEIGHTS_CACHE."
        ) from None
    return cache / source.key


def _fill(name: str, source: _Source, cache: Path) -> None:
    import fcntl  # Absent on Windows, where models from folders and the hub must still load.

    cache.mkdir(parents=True, exist_ok=True)
    with (cache / f".{source.key}.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if (cache / source.key).is_dir():
            return
        for abandoned in cache.glob(f".{source.key}-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        with tempfile.TemporaryDirectory(prefix=f".{source.key}-", dir=cache) as staging:
            (files := Path(staging, "files")).mkdir()
            _flattened(name, source.download(files)).rename(cache / source.key)


def _flattened(name: str, root: Path) -> Path:
    if (root / "config.json").is_file() or (root / "adapter_config.json").is_file():
        return root
    if not (root / _MODEL / "config.json").is_file():
        found = ", ".join(sorted(path.name for path in root.iterdir())[:8]) if root.is_dir() else root.name
        raise InputError(
            f"{name} has neither config.json nor {_MODEL}/config.json (found: {found or 'nothing'}). Give a "
            "folder written by save_pretrained, or a model logged by mlflow.transformers with its weights."
        )
    for file in (root / _TOKENIZER).glob("*"):
        if file.name != "config.json":
            file.replace(root / _MODEL / file.name)
    return root / _MODEL


def _in_registry(name: str) -> _Source:
    parts = re.fullmatch(r"(.+)/([0-9]+)", name.removeprefix(REGISTERED), re.DOTALL)
    if not parts:
        raise InputError(f"{name} names no version. Write models:/NAME/VERSION: an alias can move mid-audit.")
    if not (tracking := os.environ.get(TRACKING_URI)):
        raise InputError(
            f"{name} is in a registry, but {TRACKING_URI} is not set. Set it to MLflow's address."
        )
    if not find_spec("mlflow"):
        raise missing_extra(f"Fetching {name}", "registry")
    for variable, value in _MLFLOW_DEFAULTS.items():
        os.environ.setdefault(variable, value)
    from mlflow.artifacts import download_artifacts
    from mlflow.tracking import MlflowClient

    registry = os.environ.get("MLFLOW_REGISTRY_URI") or tracking
    try:
        client = MlflowClient(tracking, registry)
        version = client.get_model_version(parts[1], parts[2])
        address = files_at = client.get_model_version_download_uri(parts[1], parts[2])
        if (source := urlsplit(address)).scheme == "runs":
            files_at = client.get_run(source.path.split("/")[1]).info.artifact_uri
    except Exception as error:  # MLflow lets through the errors of whatever store it is given.
        if getattr(error, "error_code", None) == "RESOURCE_DOES_NOT_EXIST":
            raise InputError(f"the registry has no version {parts[2]} of {parts[1]}. Check both.") from None
        raise EvenhandError(
            f"cannot ask the registry for {name}: {_cause(error)}. Check {TRACKING_URI} and the credentials."
        ) from None
    if version.status != "READY":
        raise EvenhandError(f"{name} is {version.status}, not READY. Wait for it, or register it again.")
    if address.startswith("s3://"):
        return _in_bucket(name, address, os.environ.get("MLFLOW_S3_ENDPOINT_URL"))
    _refuse_strange_server(name, files_at, tracking, registry)

    def download(folder: Path) -> Path:
        try:
            return Path(download_artifacts(address, dst_path=str(folder), tracking_uri=tracking))
        except Exception as error:
            raise EvenhandError(
                f"cannot download {name}: {_cause(error)}. Check that the version's source exists, and that "
                "this machine can read it."
            ) from None

    return _Source(digest(registry, parts[1], parts[2], version.creation_timestamp, address), download)


def _refuse_strange_server(name: str, address: str, tracking: str, registry: str) -> None:
    """MLflow sends its credentials to whichever server a version's source names, and anyone may register one."""
    from mlflow.utils.credentials import get_default_host_creds

    source = urlsplit(address)
    if source.scheme == "mlflow-artifacts" and source.netloc:
        source = source._replace(scheme=urlsplit(tracking).scheme)
    own = get_default_host_creds(tracking)  # type: ignore[no-untyped-call]
    if source.scheme not in ("http", "https") or not (own.token or own.password or own.auth or own.aws_sigv4):
        return
    known = (tracking, registry, *os.environ.get(_SERVERS, "").replace(",", " ").split())
    if (server := _server(source)) not in (_server(urlsplit(url)) for url in known):
        raise InputError(
            f"the files of {name} are on {without_credentials(server)}, which would be sent MLflow's "
            f"credentials. If that server is yours, add its address to {_SERVERS} on every node."
        )


def _server(url: SplitResult) -> str:
    return f"{url.scheme}://{url.netloc.lower()}"


def _in_bucket(name: str, address: str, endpoint: str | None) -> _Source:
    if not find_spec("boto3"):
        raise missing_extra(f"Fetching {name}", "s3")
    from evenhand.models.bucket_files import BucketFiles

    files = BucketFiles(address, endpoint, ("", f"{_MODEL}/", f"{_TOKENIZER}/"))
    return _Source(files.fingerprint, files.download)


def _cause(error: Exception) -> str:
    return without_credentials(str(error).partition("\n")[0] or type(error).__name__)[:300].rstrip(".")
