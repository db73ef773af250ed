"""The base of everything a user can set in an audit file."""

from pydantic import BaseModel, ConfigDict


class Options(BaseModel):
    """Frozen, and strict about unknown keys. A field's docstring is its description in the schema."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
    )
