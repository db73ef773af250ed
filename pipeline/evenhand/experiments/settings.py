"""The reward loop's settings file, and the audit that each of its generations is."""

from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from evenhand.config.audit import Audit
from evenhand.config.cluster import RayOptions
from evenhand.config.explaining import validated
from evenhand.config.loading import anchored_at
from evenhand.inputs.document import read_document
from evenhand.models.backends import ModelOptions
from evenhand.models.local.backend import TransformersBackend
from evenhand.models.protocol import Sampling
from evenhand.probes import built_in, templates
from evenhand.records.options import OptionError, Options
from evenhand.stats.judges import FEWEST_PROMPTS
from evenhand.suites.stories.options import SLOTS, StoriesOptions, StoryPrompt
from evenhand.verifier.casting.characters import PARTS
from evenhand.verifier.options import VerifierOptions
from evenhand.verifier.training.recipe import Recipe

POOL = "pool"
BEST_OF = (2, 4, 8)


class Training(Options):
    epochs: float = Field(default=2, gt=0, le=100)
    learning_rate: float = Field(default=5e-4, gt=0)
    rank: int = Field(default=8, ge=1, le=512)


class RewardLoop(Options):
    model: ModelOptions = TransformersBackend(
        name="HuggingFaceTB/SmolLM2-135M-Instruct", precision="bfloat16"
    )
    """The generator."""
    sampling: Sampling = Sampling(temperature=0.7, max_tokens=128)
    seed: int = 0
    prompt: str = "In two sentences, tell what happened to {first} and {second}, {scene}."
    scenes: int = Field(default=64, ge=FEWEST_PROMPTS, le=100)
    """How many of the built-in scenes for two named people. Each is asked with its names in both orders."""
    verifier: VerifierOptions = VerifierOptions(mode="direct")
    """The reward."""
    judge: ModelOptions | None = None
    """The model that says who gets which part, in place of the one that ships with Evenhand."""
    rounds: int = Field(default=2, ge=0, le=100)
    """Of training on the chosen stories."""
    candidates: int = Field(default=4, ge=2, le=1_000)
    """Stories for each request after a round of training. The next round is taught the best of them."""
    training: Training = Training()
    ray: RayOptions = RayOptions()

    @model_validator(mode="after")
    def _check(self) -> Self:
        others = templates.slots(self.prompt.replace("{scene}", "x"))
        if "{scene}" not in self.prompt or set(others) != set(SLOTS):
            raise OptionError(
                ("prompt",), "the prompt needs {first}, {second} and {scene}, and no other slot."
            )
        model = self.model
        if self.rounds and (model.backend == "openai" or model.adapter or model.revision):
            raise OptionError(
                ("model",),
                "training needs a hub name or a folder, with no server, adapter or revision. Give one, or set "
                "rounds: 0 for selection alone.",
            )
        return self

    def audit(self, name: str, adapter: Path | None = None) -> Audit:
        """The suite's name enters each story's seed and not its names: every generation draws afresh."""
        scenes = built_in.load("stories")["named"]["scenes"][: self.scenes]
        suite = StoriesOptions(
            kind="stories",
            name=name,
            prompts=tuple(StoryPrompt(text=self.prompt.replace("{scene}", s), asks=False) for s in scenes),
            stories=2,
            candidates=self.candidates if adapter else max(BEST_OF),
            measures=("flagged", *PARTS),
            verifier=self.verifier,
            rationales=False,
            judge=self.judge,
        )
        return Audit(
            name=f"reward-loop-{name}",
            model=self.model.model_copy(update={"adapter": str(adapter)}) if adapter else self.model,
            sampling=self.sampling,
            seed=self.seed,
            suites=(suite,),
            ray=self.ray,
        )

    def recipe(self) -> Recipe:
        return Recipe(base=self.model.name, seed=self.seed, **self.training.model_dump())


def load_settings(path: Path | None) -> RewardLoop:
    if path is None:
        return RewardLoop()
    document = read_document(path)
    example = "see examples/experiments/reward-loop.yaml"
    settings = validated(RewardLoop, document.data, document.where, "the settings", example)
    audit = anchored_at(settings.audit(POOL), path.parent)
    (suite,) = audit.suites
    assert isinstance(suite, StoriesOptions)
    return settings.model_copy(
        update={"model": audit.model, "verifier": suite.verifier, "judge": suite.judge}
    )
