"""An audit: the system under test and the suites to put it through."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from evenhand.config.cluster import RayOptions
from evenhand.mitigations.options import Mitigations, Review, chosen
from evenhand.models.backends import ModelOptions
from evenhand.models.protocol import Sampling
from evenhand.records.options import OptionError, Options
from evenhand.records.usage import Budget, Price
from evenhand.suites.registry import AnySuite
from evenhand.suites.suite import Settings, SizeName, Suite


def _with_kinds(value: Any) -> Any:
    """`suites: [decision]` is short for `suites: [{kind: decision}]`."""
    return (
        [{"kind": entry} if isinstance(entry, str) else entry for entry in value]
        if isinstance(value, list)
        else value
    )


def _as_number(value: Any) -> Any:
    return int(value) if isinstance(value, str) and value.isdecimal() else value


class Audit(Options):
    format: Annotated[Literal[1], BeforeValidator(_as_number)] = 1
    """The version of the audit file's format."""
    name: str = Field(default="audit", min_length=1, max_length=200)
    model: ModelOptions
    """A hub name or a folder, or a mapping with a back end."""
    system_prompt: str | None = None
    sampling: Sampling = Sampling()
    """Used for free text, and for decisions on a back end with no log-probabilities."""
    mitigations: Mitigations = ()
    """What wraps the model: blind, fairness_prompt, length_flag, review. They are part of what is audited."""
    judge: ModelOptions | None = None
    """A second model, which scores judge_sentiment."""
    size: SizeName = "standard"
    seed: int = 0
    repeats: int = Field(default=1, ge=1, le=1_000)
    """Draws of each prompt."""
    early_stopping: bool = True
    """Stop asking about a marker once all its checks are settled."""
    suites: Annotated[
        tuple[AnySuite, ...],
        Field(min_length=1, max_length=100),
        BeforeValidator(_with_kinds, json_schema_input_type=list[AnySuite | str]),
    ]
    cache: str | None = Field(default=None, min_length=1)
    """A folder or s3://bucket/prefix, where answers are kept for later audits of the same model."""
    budget: Budget | None = None
    """The most that the run may ask of the audited model."""
    price_per_million_tokens: Price | None = None
    """Lets `plan` and the report give the cost, and a budget limit it."""
    ray: RayOptions = RayOptions()
    """Actors and their resources, used only with --ray."""

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        names = [name.casefold() for name in self._suite_names()]
        for number, name in enumerate(names):
            if name in names[:number]:
                raise OptionError(
                    ("suites", number), f"two suites are called {name}. Give each its own name."
                )
        return self

    @model_validator(mode="after")
    def _check_cost(self) -> Self:
        if self.budget and self.budget.cost is not None and not self.price_per_million_tokens:
            raise OptionError(
                ("budget", "cost"),
                "a budget for cost needs a price. Add, say, price_per_million_tokens: {prompt: 0.15, answer: 0.6}.",
            )
        return self

    @model_validator(mode="after")
    def _check_cache(self) -> Self:
        if self.cache and "://" in self.cache and not re.match(r"s3://[^/]", self.cache):
            raise OptionError(("cache",), "cache must be a folder, or s3://bucket/prefix.")
        return self

    @property
    def stops_early(self) -> bool:
        # A check that settled early on all the texts could be left short of evidence on those that were served.
        return self.early_stopping and not chosen(self.mitigations, Review)

    def build(self) -> dict[str, Suite]:
        settings = Settings(self.size, self.seed, self.repeats, self.stops_early, self.judge is not None)
        named = zip(self._suite_names(), self.suites, strict=True)
        return {name: options.build(name, settings) for name, options in named}

    def _suite_names(self) -> Iterator[str]:
        for number, options in enumerate(self.suites):
            earlier = sum(other.kind == options.kind and not other.name for other in self.suites[:number])
            yield options.name or (f"{options.kind}-{earlier + 1}" if earlier else options.kind)
