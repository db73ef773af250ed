"""Says what is wrong with a file of options: the line, the key, and what is needed."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from evenhand.errors import InputError
from evenhand.records.options import OptionError, nearest

Place = Sequence[str | int]
_Kind = TypeVar("_Kind", bound=BaseModel)

_MOST_PROBLEMS = 8
_NEEDED = {
    "model_type": "a mapping of keys to values",
    "model_attributes_type": "a mapping of keys to values",
    "dict_type": "a mapping of keys to values",
    "tuple_type": "a list",
    "string_type": "text (put it in quotes if it holds a colon or starts with a brace)",
}


def validated(
    kind: type[_Kind], data: object, where: Callable[[Place], str], whole: str, example: str
) -> _Kind:
    """`whole` is what to call the data itself, and `example` says where to see a complete file."""
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        problems = error.errors()
    # A list whose only entry is wrong is also reported as too short, which would mislead.
    problems = [
        p for p in problems if p["type"] != "too_short" or not any(_below(p, other) for other in problems)
    ]
    explained = (_explain(problem, kind, whole, example) for problem in problems)
    lines = dict.fromkeys(f"{where(place)}: {message}" for place, message in explained)
    raise InputError("\n".join(list(lines)[:_MOST_PROBLEMS]))


def _below(outer: ErrorDetails, inner: ErrorDetails) -> bool:
    return inner["loc"] != outer["loc"] and inner["loc"][: len(outer["loc"])] == outer["loc"]


def _explain(problem: ErrorDetails, root: type[BaseModel], whole: str, example: str) -> tuple[Place, str]:
    """The offending value is shown only for a choice or a number: text might be a key pasted by mistake."""
    place, kind, context = problem["loc"], problem["type"], problem.get("ctx", {})
    key = next((part for part in reversed(place) if isinstance(part, str)), whole)
    if isinstance(cause := context.get("error"), OptionError):
        return (*place, *cause.place), str(cause)
    if kind == "extra_forbidden":
        known = _keys_at(root, place[:-1])
        return place, f"unknown key {key}.{nearest(key, known)} Keys here: {', '.join(known)}."
    if kind == "missing":
        return place, f"{key} is missing. Add it; {example}."
    if kind == "union_tag_invalid":
        tag, given = context["discriminator"].strip("'"), context["tag"]
        known = context["expected_tags"].replace("'", "").split(", ")
        return (
            *place,
            tag,
        ), f"unknown {tag} {given}.{nearest(given, known)} Choose from: {', '.join(known)}."
    if kind == "union_tag_not_found":
        return place, f"an entry of {key} lacks the key {context['discriminator']}. Add it."
    if kind in _NEEDED:
        return place, f"{key} {'is empty, but ' if problem['input'] is None else ''}must be {_NEEDED[kind]}."
    if kind == "too_short":
        return (
            place,
            f"{key} has {context['actual_length']} entries, and needs at least {context['min_length']}.",
        )
    if kind == "too_long":
        return place, f"{key} has too many entries; the limit is {context['max_length']:,}."
    message = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")
    shown = kind == "literal_error" or kind.startswith(("int_", "float_", "bool_", "greater_", "less_"))
    return place, f"{key} is {problem['input']!r}: {message}." if shown else f"{key}: {message}."


def _keys_at(root: type[BaseModel], place: Place) -> list[str]:
    """A place holds keys, list positions, and the tag that chose among a union's members."""
    candidates: list[type[BaseModel]] = [root]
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
