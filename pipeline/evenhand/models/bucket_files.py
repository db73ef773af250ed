"""A model's files in a bucket. They are streamed to disk, being too large to read as a store reads."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import boto3
from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from evenhand.errors import EvenhandError, InputError
from evenhand.records.hashing import digest
from evenhand.storage.store import without_credentials

_PATIENCE = Config(connect_timeout=5, read_timeout=20, retries={"mode": "standard", "total_max_attempts": 2})


class BucketFiles:
    def __init__(self, address: str, endpoint: str | None, folders: Sequence[str]) -> None:
        """Only files that lie directly in `folders` count, which leaves out a trainer's checkpoints."""
        self._address, self._folders = address, folders
        self._bucket, _, prefix = address.removeprefix("s3://").rstrip("/").partition("/")
        self._prefix = f"{prefix}/" if prefix else ""
        with self._faults():
            self._client = boto3.Session().client("s3", endpoint_url=endpoint or None, config=_PATIENCE)
            self._files = self._list()
        if not self._files:
            raise InputError(f"there is no model at {address}. Give the prefix that holds config.json.")
        self.fingerprint = digest(self._client.meta.endpoint_url, self._bucket, self._prefix, self._files)

    def download(self, folder: Path) -> Path:
        with self._faults():
            for name in self._files:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                self._client.download_file(self._bucket, self._prefix + name, str(folder / name))
            if self._list() != self._files:
                raise EvenhandError(
                    f"{self._address} changed during its download. Run again once it is whole."
                )
        return folder

    def _list(self) -> dict[str, tuple[str, int]]:
        files = {}
        pages = self._client.get_paginator("list_objects_v2")
        for folder in self._folders:
            prefix = self._prefix + folder
            for page in pages.paginate(Bucket=self._bucket, Prefix=prefix, Delimiter="/"):
                for entry in page.get("Contents", ()):
                    name = entry["Key"].removeprefix(prefix)
                    if name and not name.startswith(".") and "/" not in name:
                        files[folder + name] = entry["ETag"], entry["Size"]
        return files

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (Boto3Error, BotoCoreError, ClientError, ValueError) as error:
            cause = without_credentials(str(error)).partition("\n")[0].rstrip(".")
            raise EvenhandError(
                f"cannot read the model at {self._address}: {cause}. Check the address, AWS_ENDPOINT_URL and "
                "this machine's AWS credentials."
            ) from None
