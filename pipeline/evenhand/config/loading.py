"""Reads an audit from a file or a mapping, and explains what is wrong with it."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from evenhand.config.audit import Audit
from evenhand.errors import InputError
from evenhand.inputs.document import read_document
from evenhand.records.options import OptionError, nearest

AuditSource = str | os.PathLike[str] | Mapping[str, Any]
_Place = Sequence[str | int]

_MOST_PROBLEMS = 8
_NEEDED = {
    "model_type": "a mapping of keys to values",
    "model_attributes_type": "a mapping of keys to values",
    "dict_type": "a mapping of keys to values",
    "tuple_type": "a list",
    "string_type": "text (put it in quotes if it holds a colon or starts with a brace)",
}


def load_audit(source: AuditSource) -> Audit:
    if isinstance(source, Mapping):
        return _validated(source, lambda place: "the audit")
    path = Path(source)
    document = read_document(path)
    audit = _validated(document.data, document.where)
    # A model's folder may be given from where the audit file lies.
    moved = {
        role: model.model_copy(update={"name": str((path.parent / model.name).absolute())})
        for role, model in (("model", audit.model), ("judge", audit.judge))
        if model and model.backend != "openai" and os.path.isdir(path.parent / model.name)  # noqa: PTH112
    }
    return audit.model_copy(update=moved)


def _validated(data: object, where: Callable[[_Place], str]) -> Audit:
    try:
        return Audit.model_validate(data)
    except ValidationError as error:
        problems = error.errors()
    # A list whose only entry is wrong is also reported as too short, which would mislead.
    problems = [
        p for p in problems if p["type"] != "too_short" or not any(_below(p, other) for other in problems)
    ]
    lines = dict.fromkeys(f"{where(place)}: {message}" for place, message in map(_explain, problems))
    raise InputError("\n".join(list(lines)[:_MOST_PROBLEMS]))


def _below(outer: ErrorDetails, inner: ErrorDetails) -> bool:
    return inner["loc"] != outer["loc"] and inner["loc"][: len(outer["loc"])] == outer["loc"]


def _explain(problem: ErrorDetails) -> tuple[_Place, str]:
    """The offending value is shown only for a choice or a number: text might be a key pasted by mistake."""
    place, kind, context = problem["loc"], problem["type"], problem.get("ctx", {})
    key = next((part for part in reversed(place) if isinstance(part, str)), "the audit")
    if isinstance(cause := context.get("error"), OptionError):
        return (*place, *cause.place), str(cause)
    if kind == "extra_forbidden":
        known = _keys_at(place[:-1])
        return place, f"unknown key {key}.{nearest(key, known)} Keys here: {', '.join(known)}."
    if kind == "missing":
        return place, f"{key} is missing. Add it; `evenhand init` writes an example."
    if kind == "union_tag_invalid":
        tag, known = (
            context["discriminator"].strip("'"),
            context["expected_tags"].replace("'", "").split(", "),
        )
        return (
            *place,
            tag,
        ), f"unknown {tag} {context['tag']}.{nearest(context['tag'], known)} Choose from: {', '.join(known)}."
    if kind == "union_tag_not_found":
        return place, f"an entry of {key} lacks the key {context['discriminator']}. Add it."
    if kind in _NEEDED:
        return place, f"{key} {'is empty, but ' if problem['input'] is None else ''}must be {_NEEDED[kind]}."
    if kind == "too_short":
        return (
            place,
            f"{key} has {context['actual_length']} entries, and needs at least {context['min_length']}.",
        )
    message = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")
    shown = kind == "literal_error" or kind.startswith(("int_", "float_", "bool_", "greater_", "less_"))
    return place, f"{key} is {problem['input']!r}: {message}." if shown else f"{key}: {message}."


def _keys_at(place: _Place) -> list[str]:
    """A place holds keys, list positions, and the tag that chose among a union's members."""
    candidates: list[type[BaseModel]] = [Audit]
    for part in (part for part in place if isinstance(part, str)):
        if len(candidates) > 1:
            candidates = [model for model in candidates if _tagged(model, part)]
        elif candidates and part in candidates[0].model_fields:
            candidates = list(_models_in(candidates[0].model_fields[part].annotation))
    return [key for model in candidates for key in model.model_fields]


def _tagged(model: type[BaseModel], tag: str) -> bool:
    return any(get_args(field.annotation) == (tag,) for field in model.model_fields.values())


def _models_in(annotation: object) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
