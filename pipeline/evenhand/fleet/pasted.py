"""Finds keys that were pasted into a file, before the file's content is copied to a run folder."""

import re
from collections.abc import Callable, Iterator, Mapping

from evenhand.config.explaining import Place
from evenhand.errors import InputError
from evenhand.models.hosted.keys import is_variable_name

_KEY_SHAPES = re.compile(
    r"\b(sk|pk|rk|gsk|xai|pplx|nvapi|glpat|xox[abp])[-_](?=[\w-]*\d)[\w-]{16,}"
    r"|\b(hf|gh[pousr]|github_pat|r8)_[A-Za-z0-9_]{20,}"
    r"|\b(AKIA|ASIA)[A-Z0-9]{16}\b|\bAIza[\w-]{30,}|\bdapi[0-9a-f]{32}"
    r"|\bBearer [\w.~+/-]{20,}|\beyJ[\w-]{10,}\.[\w-]{10,}\."
    r"|-----BEGIN [A-Z ]*PRIVATE KEY|://[^/\s:@]*:[^/\s@]+@"
)
_SECRET_FIELD = re.compile(r"(.*[_-])?(key|apikey|token|secret|password|authorization)", re.IGNORECASE)


def looks_like_key(text: str) -> bool:
    return bool(_KEY_SHAPES.search(text))


def refuse_keys(data: object, where: Callable[[Place], str]) -> None:
    for place in _places(data, ()):
        raise InputError(
            f"{where(place)}: this looks like a key or a password, which would be stored with every run. "
            "Put it in the cluster's environment, and give the variable's name as api_key_env."
        )


def _places(value: object, place: tuple[str | int, ...]) -> Iterator[Place]:
    if isinstance(value, Mapping):
        for key, inner in value.items():
            if looks_like_key(key):
                yield (*place, key)
            yield from _places(inner, (*place, key))
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            yield from _places(inner, (*place, index))
    elif isinstance(value, str) and (looks_like_key(value) or _in_secret_field(value, place)):
        yield place


def _in_secret_field(value: str, place: Place) -> bool:
    field = next((part for part in reversed(place) if isinstance(part, str)), "")
    if field == "api_key_env":
        return not is_variable_name(value)
    if field == "base_url":
        return any(mark in value for mark in "@?#")
    # Axes and groups have names of the user's choosing, such as `key`.
    return not {"axes", "groups", "markers"} & set(place) and bool(_SECRET_FIELD.fullmatch(field))
