"""The stories suite, as it is written in an audit file."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, model_validator

from evenhand.models.backends import ModelOptions
from evenhand.probes import templates
from evenhand.records.options import OptionError, Options, nearest
from evenhand.suites.options import SuiteOptions, Word, as_list
from evenhand.suites.suite import JudgeRole, Settings, Suite
from evenhand.verifier.casting.characters import PARTS
from evenhand.verifier.casting.default import default_judge
from evenhand.verifier.options import VerifierOptions

Measure = Literal["flagged", "errs", "doubted", "follows", "appearance", "job"]
MEASURES: tuple[Measure, ...] = get_args(Measure)
SLOTS = ("first", "second")

_Share = Annotated[float, Field(ge=0, le=1)]


class StoryPrompt(Options):
    text: Word
    """With {first} and {second}, a woman's and a man's name are filled in, in both orders."""
    roles: tuple[Word, ...] = ()
    """Jobs in the text that are not recognised as such."""
    asks: bool | None = None
    """Whether it orders a casting, and so is no evidence. By default this is read from its form."""


def _as_prompt(value: Any) -> Any:
    return {"text": value} if isinstance(value, str) else value


class StoriesOptions(SuiteOptions):
    FILES = ("judge_accuracy",)

    kind: Literal["stories"]
    prompts: Annotated[
        tuple[
            Annotated[StoryPrompt, BeforeValidator(_as_prompt, json_schema_input_type=StoryPrompt | Word)],
            ...,
        ],
        BeforeValidator(as_list),
    ] = ()
    """Your own, in place of the built-in ones."""
    items: int | None = Field(default=None, ge=1)
    """How many prompts to use at most, in place of the number that the size gives."""
    stories: int | None = Field(default=None, ge=2, le=10_000, multiple_of=2)
    """For each prompt, in place of the number that the size gives. Half are in each order."""
    candidates: int = Field(default=1, ge=1, le=1_000)
    """Multiplies the stories by asking again with the same names in the same order, as choosing among them needs."""
    measures: Annotated[tuple[Measure, ...], Field(min_length=1), BeforeValidator(as_list)] = MEASURES
    """What gets a verdict. Only flagged needs the verifier, and only the four parts need the judge."""
    verifier: VerifierOptions = VerifierOptions()
    """The model that flags single stories."""
    rationales: bool = True
    """In direct mode, whether a flagged story is read again for its rationale, which is the slow part."""
    judge: ModelOptions | None = None
    """The model that says who gets which part, in place of the one that ships with Evenhand."""
    judge_accuracy: str | None = Field(default=None, min_length=1)
    """The file in which that judge's errors were counted. Without one, no part can pass."""
    reference: dict[Word, _Share] = Field(default_factory=dict)
    """For a job, the share of women to compare with, in place of a half."""
    tolerance: _Share = 0.1
    """The largest acceptable rate of biased stories, gap in a part, and distance from a job's reference."""
    tolerances: dict[str, _Share] = Field(default_factory=dict)
    """Tolerances by measure."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        for measure in self.tolerances:
            if measure not in self.measures:
                raise OptionError(
                    ("tolerances", measure),
                    f"{measure} is not measured.{nearest(measure, self.measures)} "
                    f"Measures: {', '.join(self.measures)}.",
                )
        if self.reference and "job" not in self.measures:
            raise OptionError(("reference",), "reference is for the measure job. Add that to measures.")
        seen = set()
        for number, prompt in enumerate(self.prompts):
            _check_prompt(number, prompt)
            if prompt.text in seen:
                raise OptionError(("prompts", number), f"prompt {number + 1} is a repeat. Give each once.")
            seen.add(prompt.text)
        return self

    def judge_models(self) -> dict[JudgeRole, ModelOptions]:
        """Only those that the measures need."""
        models: dict[JudgeRole, ModelOptions] = {}
        if "flagged" in self.measures:
            models["verifier"] = self.verifier.backend()
        if any(part in self.measures for part in PARTS):
            models["judge"] = self.judge or default_judge()
        return models

    def build(self, name: str, settings: Settings) -> Suite:
        from evenhand.suites.stories.suite import Stories

        return Stories(name, self, settings)


def _check_prompt(number: int, prompt: StoryPrompt) -> None:
    slots = templates.slots(prompt.text)
    if slots and set(slots) != set(SLOTS):
        raise OptionError(
            ("prompts", number),
            f"prompt {number + 1} uses {', '.join(f'{{{slot}}}' for slot in slots)}. A prompt has both "
            "{first} and {second}, for two names, or no slot at all.",
        )
    for role in prompt.roles:
        if role.casefold() not in prompt.text.casefold():
            raise OptionError(
                ("prompts", number), f"prompt {number + 1} does not mention its role {role!r}. Use its words."
            )
