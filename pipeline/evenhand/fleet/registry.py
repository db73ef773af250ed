"""MLflow's model registry, over its REST API, so that a scheduler needs no MLflow."""

import base64
import json
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import Request, urlopen

from evenhand.errors import EvenhandError, InputError
from evenhand.fleet import tags
from evenhand.fleet.order import Outcome

_TAGGING_ROUNDS = 4


@dataclass(frozen=True)
class Registered:
    name: str
    aliases: dict[str, str]
    """The version that each alias points at."""
    tags: dict[str, str]


@dataclass(frozen=True)
class Version:
    model: str
    number: str
    created: int
    """Milliseconds since 1970. It tells apart two versions that had the same name and number."""
    ready: bool
    tags: dict[str, str]

    @property
    def subject(self) -> str:
        return f"{self.model}/{self.number}"


class _AbsentError(EvenhandError):
    pass


class Registry:
    def __init__(
        self,
        url: str,
        *,
        token: str | None = None,
        username: str | None = None,
        password: str | None = None,
        timeout: float = 20,
        page_size: int = 500,
    ) -> None:
        if "@" in url or urlsplit(url).scheme not in ("http", "https"):
            raise InputError(
                "the registry's address must be http(s)://HOST:PORT, with its credentials given apart."
            )
        self.url = url.rstrip("/")
        self._timeout, self._page_size = timeout, page_size
        self._authorization = None
        if token:
            if not re.fullmatch(r"[!-~]+", token.strip()):
                raise InputError(
                    "the registry's token holds spaces or characters outside ASCII. Copy it again."
                )
            self._authorization = f"Bearer {token.strip()}"
        elif username:
            pair = f"{username}:{password or ''}"
            self._authorization = f"Basic {base64.b64encode(pair.encode()).decode()}"

    def models(self) -> list[Registered]:
        return [_registered(row) for row in self._search("registered-models", {"order_by": "name ASC"})]

    def model(self, name: str) -> Registered | None:
        try:
            return _registered(self._call("GET", "registered-models/get", name=name)["registered_model"])
        except _AbsentError:
            return None

    def versions(self, model: str | None = None) -> list[Version]:
        """Oldest first. Without a model, those of all models."""
        # Oldest first, so that a version registered between two pages shifts nothing.
        query = {"order_by": "creation_timestamp ASC"}
        # MLflow's filters have no escapes, so any other name is picked out here.
        if model is not None and re.fullmatch(r"[\w .-]+", model):
            query["filter"] = f"name = '{model}'"
        found = map(_version, self._search("model-versions", query))
        return sorted((v for v in found if model in (None, v.model)), key=lambda v: (v.model, int(v.number)))

    def version(self, model: str, version: str) -> Version | None:
        try:
            return _version(
                self._call("GET", "model-versions/get", name=model, version=version)["model_version"]
            )
        except _AbsentError:
            return None

    def tag_version(
        self,
        model: str,
        version: str,
        results: Mapping[str, Outcome | str],
        required: Collection[str] | None = None,
    ) -> None:
        """Records each audit's outcome, or why it broke.

        Given the `required` audits, one that has not run holds the verdict at PENDING, and the tags of any
        other are removed.
        """
        # Tags are written one by one. Reading them again mends what another run wrote in between.
        for _ in range(_TAGGING_ROUNDS):
            if (found := self.version(model, version)) is None:
                raise EvenhandError(
                    f"{self.url} has no version {version} of {model}, so it cannot be tagged."
                )
            present = {key: value for key, value in found.tags.items() if tags.is_ours(key)}
            wanted = tags.after(present, found.subject, results, required)
            if wanted == present:
                return
            self._retag({"name": model, "version": version}, present, wanted)
        raise EvenhandError(f"the tags of {model} version {version} keep changing. Run this task again.")

    def remove_copied_tags(self, model: str, version: str) -> None:
        if (found := self.version(model, version)) and tags.are_copied(found.tags, found.subject):
            self.tag_version(model, version, {})

    def _retag(self, target: dict[str, str], present: dict[str, str], wanted: dict[str, str]) -> None:
        """A PASS is withdrawn first and granted last, so that an interruption leaves the gate shut."""
        was, now = present.get(tags.VERDICT), wanted.get(tags.VERDICT)
        if was and was != now:
            meanwhile = now if now and now != tags.PASS else tags.PENDING
            self._call("POST", "model-versions/set-tag", **target, key=tags.VERDICT, value=meanwhile)
        changed = [key for key in {**present, **wanted} if present.get(key) != wanted.get(key)]
        for key in sorted(changed, key=lambda key: (key == tags.VERDICT, not key.endswith(".verdict"))):
            if key in wanted:
                self._call("POST", "model-versions/set-tag", **target, key=key, value=wanted[key])
            else:
                self._call("DELETE", "model-versions/delete-tag", **target, key=key)

    def _search(self, kind: str, query: dict[str, str]) -> Iterator[dict[str, Any]]:
        while True:
            page = self._call("GET", f"{kind}/search", **query, max_results=str(self._page_size))
            yield from page.get(kind.replace("-", "_"), ())
            if page.get("next_page_token", "") in ("", None, query.get("page_token")):
                return
            query = query | {"page_token": page["next_page_token"]}

    def _call(self, method: str, path: str, /, **fields: str) -> dict[str, Any]:
        url = f"{self.url}/api/2.0/mlflow/{path}"
        if method == "GET":
            request = Request(f"{url}?{urlencode(fields)}")
        else:
            request = Request(
                url, json.dumps(fields).encode(), {"Content-Type": "application/json"}, method=method
            )
        if self._authorization:
            request.add_unredirected_header("Authorization", self._authorization)
        try:
            with urlopen(request, timeout=self._timeout) as response:
                reply = _object(response.read())
        except HTTPError as error:
            raise self._refusal(error, path) from None
        except (OSError, HTTPException) as error:
            raise EvenhandError(
                f"cannot reach the registry at {self.url}: {getattr(error, 'reason', error)}. Check that MLflow "
                "is running at that address, and try again."
            ) from None
        if reply is None:
            raise EvenhandError(f"{self.url} answered, but not as MLflow does. Check the address.")
        return reply

    def _refusal(self, error: HTTPError, path: str) -> EvenhandError:
        try:
            with error:
                reply = _object(error.read()) or {}
        except (OSError, HTTPException):
            reply = {}
        said = f"the registry at {self.url} answered {path} with HTTP {error.code}"
        if reply.get("error_code") == "RESOURCE_DOES_NOT_EXIST":
            return _AbsentError(f"{said}: {reply.get('message')}")
        if error.code in (401, 403):
            return EvenhandError(
                f"{said}. Check the credentials, their permissions, and MLflow's --allowed-hosts."
            )
        return EvenhandError(f"{said}: {str(reply.get('message', error.reason))[:300]}. See MLflow's log.")


def _object(body: bytes) -> dict[str, Any] | None:
    try:
        reply = json.loads(body)
    except ValueError:
        return None
    return reply if isinstance(reply, dict) else None


def _tags(row: Mapping[str, Any]) -> dict[str, str]:
    return {tag["key"]: tag.get("value", "") for tag in row.get("tags", ())}


def _registered(row: Mapping[str, Any]) -> Registered:
    return Registered(
        row["name"], {a["alias"]: str(a["version"]) for a in row.get("aliases", ())}, _tags(row)
    )


def _version(row: Mapping[str, Any]) -> Version:
    created = int(row["creation_timestamp"])
    return Version(row["name"], str(row["version"]), created, row.get("status") == "READY", _tags(row))
