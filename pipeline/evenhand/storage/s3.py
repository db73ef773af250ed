"""Requests to one S3 bucket: time-outs, retries, and what each failure means for the user."""

from __future__ import annotations

import random
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from evenhand.errors import EvenhandError, InputError, missing_extra
from evenhand.storage.store import S3Access, without_credentials

try:
    import boto3
    from botocore import exceptions as boto
    from botocore.config import Config
except ImportError:
    raise missing_extra("an s3:// address", "s3") from None

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

CONNECT_SECONDS = 5.0
READ_SECONDS = 12.0
RETRY_SECONDS = 20.0
"""No attempt starts later than this after the first."""
PAUSES = (0.1, 0.3, 1.0, 2.0, 3.0)
SILENCE_SECONDS = 10.0
"""How long a server that timed out is not asked again. A failing run still tries to save its answers and
release its lease, and each of those would wait out the time-outs anew."""

_RERUN = "Put that right and run the command again; finished work is kept."
_KEYS = "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
_TIMEOUTS = (boto.ConnectTimeoutError, boto.ReadTimeoutError)
_LOST = (boto.ConnectionError, boto.HTTPClientError, boto.IncompleteReadError, boto.FlexibleChecksumError)
# 409 is how S3 answers one of two conditional writes that overlap.
_PASSING = (408, 409, 429, 500, 502, 503, 504)

_Reply = TypeVar("_Reply")


class Refusal(Exception):
    """The server answered with the status that the caller expected it might."""

    def __init__(self, retried: bool) -> None:
        self.retried = retried


class Connection:
    def __init__(self, bucket: str, prefix: str, access: S3Access) -> None:
        self.client = _client(access)
        self._bucket, self._prefix = bucket, prefix
        self._server = without_credentials(self.client.meta.endpoint_url)
        self._found = False
        self._silent_until = 0.0

    def send(
        self, verb: str, path: str, request: Callable[[], _Reply], expected: int | None = None
    ) -> _Reply:
        failed = f"cannot {verb} s3://{self._bucket}/{path}"
        if not self._found:
            # A reply to HEAD does not say why it failed, and some servers make a missing bucket on a write.
            look = partial(self.client.list_objects_v2, Bucket=self._bucket, Prefix=self._prefix, MaxKeys=1)
            self._retry(failed, look, None)
            self._found = True
        return self._retry(failed, request, expected)

    def _retry(self, failed: str, request: Callable[[], _Reply], expected: int | None) -> _Reply:
        deadline, fault = time.monotonic() + RETRY_SECONDS, "does not answer"
        for attempt, pause in enumerate((*PAUSES, 0.0)):
            if time.monotonic() < self._silent_until:
                break
            try:
                return request()
            except boto.ClientError as error:
                status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
                code = error.response.get("Error", {}).get("Code") or str(status)
                if status == expected and code != "NoSuchBucket":
                    raise Refusal(retried=attempt > 0) from None
                if status not in _PASSING and code != "RequestTimeout":
                    raise self._refused(failed, status, code) from None
                fault = f"keeps answering {status} ({code})"
            except boto.SSLError:
                raise InputError(
                    f"{failed}: no trusted TLS connection could be made to {self._server}. Check whether it "
                    "speaks http or https; for a private certificate, set AWS_CA_BUNDLE."
                ) from None
            except _LOST as error:
                fault = "does not answer" if isinstance(error, _TIMEOUTS) else "cannot be reached"
            except boto.NoCredentialsError:
                raise InputError(
                    f"{failed}: no credentials were found. Set {_KEYS}, or AWS_PROFILE. To use this "
                    "machine's instance role, set AWS_EC2_METADATA_DISABLED=false."
                ) from None
            except boto.BotoCoreError as error:
                raise InputError(
                    f"{failed}: {without_credentials(str(error))}. Check the AWS_* variables."
                ) from None
            if time.monotonic() + pause > deadline:
                self._silent_until = time.monotonic() + SILENCE_SECONDS
                break
            time.sleep(pause * random.uniform(0.5, 1))
        raise EvenhandError(
            f"{failed}: the S3 server at {self._server} {fault}. Check that it is up and that its address "
            f"(AWS_ENDPOINT_URL) is right. {_RERUN}"
        )

    def _refused(self, failed: str, status: int, code: str) -> EvenhandError:
        if code == "NoSuchBucket":
            return InputError(
                f"{failed}: {self._server} has no bucket named {self._bucket}. Create it, or correct the name."
            )
        if code == "RequestTimeTooSkewed":
            return EvenhandError(
                f"{failed}: this machine's clock is far from that of {self._server}. {_RERUN}"
            )
        if status == 507 or "Quota" in code:
            return EvenhandError(f"{failed}: {self._server} has no room left ({code}). {_RERUN}")
        if status in (401, 403) or code in ("ExpiredToken", "InvalidToken"):
            return InputError(
                f"{failed}: {self._server} refused the credentials ({code}). Check {_KEYS}, and that they "
                "may list, read and write there."
            )
        return EvenhandError(
            f"{failed}: {self._server} answered {status} ({code}). Check that it is an S3 server that supports "
            f"conditional writes, and that the region (AWS_DEFAULT_REGION) is the bucket's. {_RERUN}"
        )


def _client(access: S3Access) -> S3Client:
    if bool(access.key_id) != bool(access.secret):
        raise InputError("the S3 credentials have a key id or a secret, but not both. Give both, or neither.")
    config = Config(
        connect_timeout=CONNECT_SECONDS,
        read_timeout=READ_SECONDS,
        # Botocore's own retries would hide from `create` that its first attempt may have been stored.
        retries={"mode": "standard", "total_max_attempts": 1},
        max_pool_connections=32,
    )
    try:
        # The default session is not safe to share between threads.
        return boto3.Session().client(
            "s3",
            endpoint_url=access.endpoint_url or None,
            aws_access_key_id=access.key_id or None,
            aws_secret_access_key=access.secret or None,
            region_name=access.region or None,
            config=config,
        )
    except (boto.BotoCoreError, ValueError) as error:
        raise InputError(
            f"the S3 settings cannot be used: {without_credentials(str(error))}. Check the AWS_* variables; "
            "AWS_ENDPOINT_URL starts with http:// or https://."
        ) from None
