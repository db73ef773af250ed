"""SeaweedFS as the local S3 server. Unlike a mock, it enforces credentials and conditional writes."""

from __future__ import annotations

import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from infra.local.services import LOOPBACK, Service, StackError, free_port

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

TOOLS = Path(__file__).resolve().parents[2] / ".tools"

_WARM_SECONDS = 45
_OTHER_PORTS = (
    *("master.port", "master.port.grpc", "volume.port", "volume.port.grpc"),
    *("filer.port", "filer.port.grpc", "s3.port.grpc"),
)


def program() -> str:
    found = shutil.which("weed") or shutil.which("weed", path=TOOLS / "bin")
    if found is None:
        raise StackError(
            f"SeaweedFS (weed) is neither on PATH nor in {TOOLS / 'bin'}. To get it, run: "
            f"micromamba create --yes --prefix {TOOLS} --channel conda-forge seaweedfs"
        )
    return found


def service(folder: Path, port: int, key_id: str, secret: str) -> Service:
    """Keeps its data in `seaweedfs/` in the folder. Only `port` asks for credentials; all are on loopback."""
    data = folder.absolute() / "seaweedfs"
    command = [program(), "server", f"-dir={data}", f"-ip={LOOPBACK}", f"-ip.bind={LOOPBACK}"]
    data.mkdir(parents=True, exist_ok=True)
    ports: set[int] = set()
    while len(ports) < len(_OTHER_PORTS):
        ports |= {free_port()} - {port}
    command += [f"-{name}={number}" for name, number in zip(_OTHER_PORTS, ports, strict=True)]
    command += [
        *("-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=1024"),
        # After a restart the lone master waits this long before it elects itself.
        "-master.electionTimeout=1s",
        *("-volume.max=100", "-volume.preStopSeconds=0", "-volume.minFreeSpace=100MiB"),
        *("-s3", f"-s3.port={port}", "-s3.port.iceberg=0"),
    ]
    admin = client(f"http://{LOOPBACK}:{port}", key_id, secret)

    def ready() -> bool:
        with suppress(*_faults()):
            admin.list_buckets()
            return True
        return False

    return Service(
        "seaweedfs", command, {"AWS_ACCESS_KEY_ID": key_id, "AWS_SECRET_ACCESS_KEY": secret}, ready
    )


def create_bucket(endpoint: str, key_id: str, secret: str, name: str) -> None:
    """Returns once the bucket, new or not, takes writes: its first one waits for volumes to be made."""
    admin, deadline = client(endpoint, key_id, secret), time.monotonic() + _WARM_SECONDS
    while True:
        try:
            with suppress(admin.exceptions.BucketAlreadyExists, admin.exceptions.BucketAlreadyOwnedByYou):
                admin.create_bucket(Bucket=name)
            # A small object could be kept by the filer alone.
            admin.put_object(Bucket=name, Key=".warm", Body=bytes(4096))
            admin.delete_object(Bucket=name, Key=".warm")
            return
        except _faults() as error:
            status = (
                (getattr(error, "response", None) or {}).get("ResponseMetadata", {}).get("HTTPStatusCode")
            )
            if status in (400, 403) or time.monotonic() > deadline:
                raise StackError(f"cannot make the bucket {name} at {endpoint}: {error}") from None
            time.sleep(0.5)


def client(endpoint: str, key_id: str, secret: str) -> S3Client:
    """For what a store does not do: making and configuring buckets."""
    import boto3
    from botocore.config import Config

    return boto3.Session().client(
        "s3",
        endpoint_url=endpoint,
        aws_access_key_id=key_id,
        aws_secret_access_key=secret,
        region_name="us-east-1",
        config=Config(
            connect_timeout=2,
            read_timeout=12,
            retries={"total_max_attempts": 1},
            proxies={},
        ),
    )


def _faults() -> tuple[type[Exception], ...]:
    from botocore.exceptions import BotoCoreError, ClientError

    return BotoCoreError, ClientError
