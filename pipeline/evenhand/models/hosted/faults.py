"""Sorts a server's error replies by what should be done about them."""

import json
import math
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import Enum, auto


class Cause(Enum):
    KEY = auto()
    MODEL = auto()
    MOVED = auto()
    QUOTA = auto()
    RATE_LIMIT = auto()
    UNREACHABLE = auto()
    LOGPROBS = auto()
    TOO_LONG = auto()
    FILTERED = auto()
    CAPPED = auto()
    """A reasoning model spent the cap on its reasoning, and the server calls that an error."""
    REJECTED = auto()
    """The request is at fault, and would be again."""
    FAILED = auto()
    """The server is at fault, and may not be next time."""


@dataclass(frozen=True)
class Fault:
    cause: Cause
    message: str
    retry_after: float | None = None


_QUOTA = re.compile(r"quota|billing|credit balance|(?:insufficient|out of|no) (?:credits?|balance|funds)")
_PASSES = re.compile(r"retry|try again|per.?(?:min|sec)|rate.?limit")
_TOO_LONG = re.compile(
    r"context.?(?:length|window|size)|maximum model length|too many tokens|reduce the length"
    r"|(?:prompt|input|messages?) (?:is |are )?too (?:long|large)|input token count|`inputs` tokens"
)
_FILTERED = re.compile(r"content.?(?:filter|policy|management policy)|\bflagged\b|data_inspection_failed")
_NO_MODEL = re.compile(
    r"model.?not.?found|(?:unknown|invalid|no such) model|not a valid model"
    r"|\bmodel\b.{0,200}(?:not exist|not found|decommissioned)"
)
_NO_KEY = re.compile(r"(?:invalid|incorrect).api.key|api.key (?:is )?(?:not valid|invalid)")


def read_fault(status: int, body: str, headers: Mapping[str, str]) -> tuple[Cause, str, float | None]:
    """The cause, the server's own words and the wait that it asks for."""
    words = _words(body)
    retry_after = _retry_after(headers)
    return _cause(status, words.lower()[:2000], retry_after), words, retry_after


def _cause(status: int, words: str, retry_after: float | None) -> Cause:
    if status < 400:
        return Cause.MOVED
    if status == 401:
        return Cause.KEY
    if status == 402 or "insufficient_quota" in words:
        return Cause.QUOTA
    # Some servers call a per-minute limit a quota; they also say when to come back.
    if status < 500 and _QUOTA.search(words) and retry_after is None and not _PASSES.search(words):
        return Cause.QUOTA
    if status == 429:
        # OpenAI's answer to a request that is larger than a minute's allowance, which no wait cures.
        return Cause.TOO_LONG if "request too large" in words else Cause.RATE_LIMIT
    # OpenAI denies log-probabilities with a 403, which is not about the key.
    if re.search(r"log.?prob", words) and (status < 500 or "support" in words):
        return Cause.LOGPROBS
    if status >= 500 or status in (408, 409, 425):
        return Cause.FAILED
    if status == 413 or _TOO_LONG.search(words):
        return Cause.TOO_LONG
    if _FILTERED.search(words):
        return Cause.FILTERED
    if status in (404, 405) or _NO_MODEL.search(words):
        return Cause.MODEL
    if status == 403 or _NO_KEY.search(words):
        return Cause.KEY
    if "output limit was reached" in words:
        return Cause.CAPPED
    return Cause.REJECTED


def _words(body: str) -> str:
    try:
        error = json.loads(body)
    except (ValueError, RecursionError):
        return body
    if isinstance(error, list) and error:
        error = error[0]
    if isinstance(error, dict):
        error = error.get("error") or error.get("detail") or error
    return "; ".join(map(_problem, error)) if isinstance(error, list) else _problem(error)


def _problem(error: object) -> str:
    if not isinstance(error, dict):
        return str(error)
    # Not the whole object: it may quote the request, and so name every parameter in it.
    message = error.get("message") or error.get("msg") or ""
    labels = (error.get(name) for name in ("type", "code", "param", "loc"))
    named = ", ".join(str(label) for label in labels if label and isinstance(label, str | list))
    return f"{message} ({named})" if named else str(message or error)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        if value := headers.get(name):
            try:
                seconds = float(value) * unit
            except ValueError:
                seconds = _seconds_until(value)
            if math.isfinite(seconds):
                return max(seconds, 0.0)
    return None


def _seconds_until(date: str) -> float:
    try:
        return parsedate_to_datetime(date).timestamp() - time.time()
    except (ValueError, OverflowError):
        return math.nan
