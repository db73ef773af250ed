"""Reads a stored record, and tells a newer format from damage."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from evenhand.errors import EvenhandError, InputError
from evenhand.records.findings import FORMAT

Stored = TypeVar("Stored", bound=BaseModel)


def parse(
    shape: type[Stored], data: bytes, where: str, damage: type[EvenhandError] = EvenhandError
) -> Stored:
    try:
        return shape.model_validate_json(data.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        problem = next((p for p in error.errors() if p["loc"] == ("format",)), error.errors()[0])
    if problem["loc"] == ("format",):
        raise InputError(
            f"{where} has format {problem['input']}; this Evenhand reads {FORMAT}. Upgrade Evenhand."
        )
    place = ".".join(map(str, problem["loc"])) or "the file"
    raise damage(f"{where} is damaged ({place}: {problem['msg']}). Restore it from a copy.")
