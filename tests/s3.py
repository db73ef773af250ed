"""A real S3 server on loopback, which a test can also take down and bring back."""

import os
import secrets
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil
import pytest

from evenhand.storage.store import S3Access, open_store
from infra.local import seaweedfs, services


@dataclass
class S3:
    folder: Path
    port: int
    bucket: str = "evenhand"
    key_id: str = "evenhand-tests"
    secret: str = field(default_factory=lambda: secrets.token_hex(16), repr=False)

    @property
    def endpoint(self):
        return f"http://{services.LOOPBACK}:{self.port}"

    @property
    def env(self):
        return {
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_ACCESS_KEY_ID": self.key_id,
            "AWS_SECRET_ACCESS_KEY": self.secret,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    @property
    def access(self):
        return S3Access(self.endpoint, self.key_id, self.secret)

    def client(self):
        return seaweedfs.client(self.endpoint, self.key_id, self.secret)

    def store(self):
        """An empty one, under a prefix of its own."""
        return open_store(f"s3://{self.bucket}/{secrets.token_hex(6)}", self.access)

    def start(self):
        service = seaweedfs.service(self.folder, self.port, self.key_id, self.secret)
        services.start(service, self.folder)
        services.wait(service, self.folder, seconds=120)
        seaweedfs.create_bucket(self.endpoint, self.key_id, self.secret, self.bucket)

    def stop(self):
        """As a crash does, with no goodbye. What was stored is there after `start`."""
        for process in services.processes(self.folder, "seaweedfs"):
            with suppress(psutil.NoSuchProcess):
                sockets = {end.laddr for end in process.net_connections("unix") if end.laddr}
                process.kill()
                for path in sockets:
                    Path(path).unlink(missing_ok=True)
        services.stop(self.folder, "seaweedfs")


@contextmanager
def s3_server(folder):
    try:
        seaweedfs.program()
    except services.StackError as absent:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(absent))
    s3 = S3(Path(folder), services.free_port())
    try:
        s3.start()
        yield s3
    finally:
        s3.stop()
