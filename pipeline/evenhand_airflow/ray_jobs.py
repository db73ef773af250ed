"""Ray's Jobs REST API, without Ray."""

from __future__ import annotations

import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import httpx

from evenhand.errors import EvenhandError, InputError
from evenhand.storage.store import without_credentials
from evenhand_airflow import connections

# With the time-out of the last request, an absent cluster is reported in under a minute.
PATIENCE = 20.0
_TIMEOUT = httpx.Timeout(20, connect=5)


class UnreachableError(EvenhandError):
    """Ray gave no usable answer. The job, if there is one, may still be running."""


@dataclass(frozen=True)
class Job:
    id: str
    status: str
    exit_code: int | None
    message: str
    started: float
    metadata: Mapping[str, str]

    @property
    def active(self) -> bool:
        return self.status in ("PENDING", "RUNNING")


class Jobs:
    def __init__(self, url: str, token: str | None, *, python: str = "python", patience: float) -> None:
        self._api = f"{url.rstrip('/')}/api/jobs"
        # It is shown in logs, tags and messages, so a proxy's password is left out.
        self.url = without_credentials(url.rstrip("/"))
        self.python = python
        self._patience = patience
        headers = {"Authorization": f"Bearer {token.strip()}"} if token else {}
        # httpx logs the whole URL of every request at INFO.
        logging.getLogger("httpx").setLevel(logging.WARNING)
        self._http = httpx.Client(headers=headers, timeout=_TIMEOUT)

    @classmethod
    def connect(cls, name: str = connections.RAY, *, patient: bool = True) -> Self:
        if (connection := connections.optional(name)) is None:
            raise InputError(
                f"there is no Airflow connection {name}. Create it, with the URL of Ray's dashboard as its "
                "host and Ray's token as its password."
            )
        return cls(
            connections.address(connection),
            connection.password,
            python=connection.extra_dejson.get("python", "python"),
            patience=PATIENCE if patient else 0,
        )

    def close(self) -> None:
        self._http.close()

    def find(self, job_id: str) -> Job | None:
        response = self._call("GET", job_id)
        return None if response.status_code == 404 else _job(self._json(response))

    def active(self) -> list[Job]:
        jobs = (_job(job) for job in self._json(self._call("GET", "")) if job.get("submission_id"))
        return [job for job in jobs if job.active]

    def submit(self, job_id: str, entrypoint: str, metadata: Mapping[str, str]) -> None:
        """Sends no runtime environment: the dashboard shows it to all who can see the job."""
        body = {"submission_id": job_id, "entrypoint": entrypoint, "metadata": dict(metadata)}
        response = self._call("POST", "", body)
        # If the answer to a first request was lost, the repeat finds the id taken.
        if not _taken(response):
            self._json(response)

    def log(self, job_id: str) -> str:
        return str(self._json(self._call("GET", f"{job_id}/logs"))["logs"])

    def stop(self, job_id: str) -> None:
        """Returns before the job has ended. A job that has ended, or is unknown, is left alone."""
        response = self._call("POST", f"{job_id}/stop")
        if response.status_code != 404:
            self._json(response)

    def _call(self, method: str, path: str, body: object = None) -> httpx.Response:
        deadline = time.monotonic() + self._patience
        while True:
            try:
                response = self._http.request(method, f"{self._api}/{path}", json=body)
            except (httpx.InvalidURL, httpx.UnsupportedProtocol):
                raise InputError(f"{self.url} is not a URL. Give that of Ray's dashboard.") from None
            except httpx.TransportError as error:
                fault = type(error).__name__
            else:
                if response.status_code < 500 or _taken(response):
                    return response
                fault = _refusal(response)
            if time.monotonic() + 2 > deadline:
                raise UnreachableError(
                    f"cannot reach Ray at {self.url} ({fault}). Check that the cluster is up and that the "
                    "Airflow connection names its dashboard. Finished work is kept for the next try."
                )
            time.sleep(2)

    def _json(self, response: httpx.Response) -> Any:
        if response.status_code in (401, 403):
            raise InputError(
                f"Ray at {self.url} refused the token (HTTP {response.status_code}). Put the cluster's "
                "token in the password of the Airflow connection."
            )
        if response.is_success and "json" in response.headers.get("content-type", ""):
            return response.json()
        raise EvenhandError(
            f"{self.url} did not answer as Ray's Jobs API does ({_refusal(response)}). Check that the "
            "Airflow connection names Ray's dashboard."
        )


def _taken(response: httpx.Response) -> bool:
    return response.request.method == "POST" and response.is_error and "already exists" in response.text


def _refusal(response: httpx.Response) -> str:
    return f"HTTP {response.status_code}: {(response.text.strip().splitlines() or [''])[-1][:200]}"


def _job(details: Mapping[str, Any]) -> Job:
    return Job(
        id=details["submission_id"],
        status=details["status"],
        exit_code=details.get("driver_exit_code"),
        message=details.get("message") or "",
        started=(details.get("start_time") or time.time() * 1000) / 1000,
        metadata=details.get("metadata") or {},
    )
