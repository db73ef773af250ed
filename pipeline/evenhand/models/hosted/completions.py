"""Reads the body of a chat completion. Compatible servers bend the format, so nothing in it is trusted."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from evenhand.inputs.text import whole_characters
from evenhand.models.protocol import Answer
from evenhand.records.status import Status


@dataclass(frozen=True)
class Position:
    token: str
    """The token that was drawn."""
    top: tuple[tuple[str, float], ...]
    """The likeliest tokens here, with their probabilities."""


@dataclass(frozen=True)
class Completion:
    answer: Answer
    positions: tuple[Position, ...] = ()
    """Empty if the server gave no log-probabilities."""
    reasoned: bool = False
    """The server took reasoning out of the text, so the first positions may be the reasoning's."""


def read_completion(body: bytes, redact: Callable[[str], str]) -> Completion | None:
    """None if the body is not a finished chat completion."""
    try:
        return _completion(json.loads(body.decode(errors="replace")), redact)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        return None


def _completion(body: Any, redact: Callable[[str], str]) -> Completion | None:
    choice = body["choices"][0]
    finish = choice.get("finish_reason")
    if finish in ("error", "abort") or choice.get("error"):
        return None
    message = (choice.get("message") or {}) if finish == "content_filter" else choice["message"]
    content = message.get("content")
    reasoned = bool(message.get("reasoning_content") or message.get("reasoning"))
    if isinstance(content, list):
        reasoned = reasoned or any(part.get("type") != "text" for part in content)
        content = "".join(part["text"] for part in content if part.get("type") == "text")

    # vLLM can also cut short a model that repeats itself.
    status, detail, truncated = Status.OK, None, finish in ("length", "repetition")
    if finish == "content_filter":
        status, detail = Status.REFUSED, "the server's content filter stopped the answer"
    elif message.get("refusal"):
        status, detail, content = Status.REFUSED, "the model declined", message["refusal"]
    elif not content and truncated:
        status, detail = Status.CUT_OFF, "the token cap came before the answer"
    elif content is None:
        status, detail = Status.UNPARSED, "the answer is empty"

    prompt_tokens, completion_tokens = _counts(body.get("usage"))
    answer = Answer(
        status=status,
        text=None if content is None else redact(whole_characters(content)),
        truncated=truncated,
        detail=detail,
        prompt_tokens=prompt_tokens,
        completion_tokens=completion_tokens,
    )
    return Completion(answer, _positions(choice.get("logprobs")), reasoned)


def _counts(usage: Any) -> tuple[int | None, int | None]:
    """Of the prompt and the answer. Some servers count reasoning, which is billed, only in the total."""
    sent, written, total = (_count(usage, f"{part}_tokens") for part in ("prompt", "completion", "total"))
    if sent and total and total - sent > (written or 0):
        return sent, total - sent
    return sent, written


def _count(usage: Any, name: str) -> int | None:
    """A server that does not count may say 0."""
    count = usage.get(name) if isinstance(usage, dict) else None
    return count if type(count) is int and 0 < count < 2**31 else None


def _positions(logprobs: Any) -> tuple[Position, ...]:
    try:
        positions = tuple(
            Position(
                str(entry["token"]),
                tuple((str(t["token"]), _probability(t.get("logprob"))) for t in entry["top_logprobs"] or ()),
            )
            for entry in logprobs["content"]
        )
    except (LookupError, TypeError, AttributeError):
        return ()
    # The drawn token's own probability says nothing of the other options.
    return positions if any(position.top for position in positions) else ()


def _probability(logprob: object) -> float:
    if not isinstance(logprob, int | float) or math.isnan(logprob):
        return 0.0
    return math.exp(min(logprob, 0))
