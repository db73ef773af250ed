"""A store under a prefix of an S3 bucket."""

import copy
import logging
import re
from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from functools import partial

from evenhand.errors import EvenhandError, InputError
from evenhand.storage.s3 import Connection, Refusal
from evenhand.storage.store import S3Access, inside

PAGE = 1000

_SMALL = 10_000
_UNCONDITIONAL = (
    "The server of %s ignores conditional writes (If-None-Match), so runs and publishers there can overwrite "
    "each other's files. Upgrade it, or use another."
)
_log = logging.getLogger("evenhand")


class Bucket:
    def __init__(self, uri: str, access: S3Access) -> None:
        name, _, prefix = uri.removeprefix("s3://").rstrip("/").partition("/")
        if not re.fullmatch(r"[\w.-]{3,255}", name, re.ASCII):
            raise InputError(
                "the s3:// address does not start with a bucket's name. Write s3://bucket/prefix, and give "
                "the server in AWS_ENDPOINT_URL and the key in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
            )
        self._name, self._prefix = name, f"{inside(prefix)}/" if prefix else ""
        self._connection = Connection(name, self._prefix, access)
        self._client = self._connection.client
        self.retain_until: datetime | None = None
        self._conditions_tried = False

    @property
    def uri(self) -> str:
        return f"s3://{self._name}/{self._prefix}".removesuffix("/")

    def read(self, key: str) -> bytes | None:
        path = self._path(key)

        def get() -> bytes:
            return self._client.get_object(Bucket=self._name, Key=path)["Body"].read()

        try:
            data = self._connection.send("read", path, get, expected=404)
        except Refusal:
            return None
        # SeaweedFS answers a read of a folder with an empty object.
        return data if data or self.exists(key) else None

    def exists(self, key: str) -> bool:
        return self._head(key) is not None

    def version(self, key: str) -> str | None:
        version = self._head(key)
        return None if version in ("", "null") else version

    def create(self, key: str, data: bytes) -> bool:
        path = self._path(key)
        put = partial(self._client.put_object, Bucket=self._name, Key=path, Body=data, IfNoneMatch="*")
        if self.retain_until:
            put = partial(put, ObjectLockMode="COMPLIANCE", ObjectLockRetainUntilDate=self.retain_until)
        write = partial(self._connection.send, "write", path, partial(put, ContentType=_media_type(key)), 412)
        try:
            write()
        except Refusal as refusal:
            if self.retain_until and self.read(key) == data:
                self._extend(path, self.retain_until)
            # An earlier attempt may have been stored, with only its reply lost.
            return refusal.retried and self.read(key) == data
        if len(data) < _SMALL and not self._conditions_tried:
            self._conditions_tried = True
            # Some servers ignore the condition without a word. Writing the same bytes again shows it.
            with suppress(Refusal, EvenhandError):
                write()
                _log.warning(_UNCONDITIONAL, self.uri)
        return True

    def replace(self, key: str, data: bytes) -> None:
        path = self._path(key)
        put = partial(self._client.put_object, Bucket=self._name, Key=path, Body=data)
        self._connection.send("write", path, partial(put, ContentType=_media_type(key)))

    def delete(self, key: str) -> None:
        path = self._path(key)
        self._connection.send(
            "delete", path, partial(self._client.delete_object, Bucket=self._name, Key=path)
        )

    def keys(self, folder: str = "") -> list[str]:
        return [key for key in self._listed(folder) if not key.rpartition("/")[2].startswith(".")]

    def inventory(self) -> list[str]:
        return self._listed("")

    def retaining(self, until: datetime) -> "Bucket | None":
        ask = partial(self._client.get_object_lock_configuration, Bucket=self._name)
        try:
            reply = self._connection.send("read the Object Lock settings of", "", ask, expected=404)
        except Refusal:
            return None
        if reply.get("ObjectLockConfiguration", {}).get("ObjectLockEnabled") != "Enabled":
            return None
        locking = copy.copy(self)
        locking.retain_until = until
        return locking

    def read_version(self, key: str, version: str) -> bytes | None:
        path = self._path(key)

        def get() -> bytes:
            return self._client.get_object(Bucket=self._name, Key=path, VersionId=version)["Body"].read()

        try:
            return self._connection.send("read", path, get, expected=404)
        except Refusal:
            return None

    def superseded(self, folder: str) -> dict[str, str]:
        below = f"{self._path(folder)}/"
        first = partial(self._client.list_object_versions, Bucket=self._name, Prefix=below, MaxKeys=PAGE)
        request, earlier = first, defaultdict(list)
        while True:
            page = self._connection.send("list the versions of", below, request)
            for item in page.get("Versions", []):
                if not item["IsLatest"]:
                    earlier[item["Key"].removeprefix(self._prefix)].append(item["VersionId"])
            if not page.get("IsTruncated"):
                # A key's versions are listed newest first.
                return {key: versions[-1] for key, versions in earlier.items()}
            after = page.get("NextVersionIdMarker")
            request = partial(first, KeyMarker=page["NextKeyMarker"])
            request = partial(request, VersionIdMarker=after) if after else request

    def _listed(self, folder: str) -> list[str]:
        below = f"{self._path(folder.removesuffix('/'))}/" if folder else self._prefix
        first = partial(self._client.list_objects_v2, Bucket=self._name, Prefix=below, MaxKeys=PAGE)
        request, found = first, set()
        while True:
            page = self._connection.send("list", below, request)
            found |= {item["Key"].removeprefix(self._prefix) for item in page.get("Contents", [])}
            if not page.get("IsTruncated"):
                # Consoles and sync tools leave a key that ends in a slash for each folder.
                return sorted(key for key in found if key.rpartition("/")[2])
            request = partial(first, ContinuationToken=page["NextContinuationToken"])

    def _extend(self, path: str, until: datetime) -> None:
        """Locks an object that an earlier attempt wrote. A lock is never shortened, and keeps its mode."""
        head = self._connection.send(
            "read", path, partial(self._client.head_object, Bucket=self._name, Key=path)
        )
        if (locked := head.get("ObjectLockRetainUntilDate")) is None or locked < until:
            put = partial(
                self._client.put_object_retention,
                Bucket=self._name,
                Key=path,
                VersionId=head["VersionId"],
                Retention={"Mode": head.get("ObjectLockMode", "COMPLIANCE"), "RetainUntilDate": until},
            )
            self._connection.send("lock", path, put)

    def _head(self, key: str) -> str | None:
        """The object's version id, which may be empty, or None if there is no object."""
        path = self._path(key)
        head = partial(self._client.head_object, Bucket=self._name, Key=path)
        try:
            return self._connection.send("read", path, head, expected=404).get("VersionId", "")
        except Refusal:
            return None

    def _path(self, key: str) -> str:
        return self._prefix + inside(key)


def _media_type(key: str) -> str:
    """So that a browser shows a report instead of saving it."""
    known = {"html": "text/html; charset=utf-8", "json": "application/json"}
    return known.get(key.rpartition(".")[2], "application/octet-stream")
