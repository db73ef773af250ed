"""Every back end, as it is written in an audit file."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from evenhand.models.hosted.backend import OpenAIBackend
from evenhand.models.local.backend import TransformersBackend

_Tagged = Annotated[TransformersBackend | OpenAIBackend, Field(discriminator="backend")]


def _with_backend(value: Any) -> Any:
    if isinstance(value, str):
        value = {"name": value}
    if isinstance(value, Mapping) and "backend" not in value:
        return {"backend": "openai" if "base_url" in value else "transformers", **value}
    return value


ModelOptions = Annotated[
    _Tagged, BeforeValidator(_with_backend, json_schema_input_type=str | TransformersBackend | OpenAIBackend)
]
