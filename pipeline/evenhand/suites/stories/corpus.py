"""The prompts of a live audit, each with its two people in both orders."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from evenhand.probes import built_in, templates
from evenhand.probes.markers import name_groups
from evenhand.records.hashing import digest
from evenhand.suites.rows import check_size, packed, row_seed
from evenhand.suites.stories.options import SLOTS, StoriesOptions, StoryPrompt
from evenhand.suites.stories.premises import Premise, job_label, names_in, read_premise, without_names
from evenhand.suites.suite import Settings, SizeName
from evenhand.verifier.casting.characters import Gender

MARKER = "prompt"
SIZES: dict[SizeName, tuple[int | None, int]] = {"quick": (24, 2), "standard": (None, 32), "full": (None, 64)}
"""The most prompts, and stories for each."""

# Judging is slow and is saved a shard at a time.
_SHARD_ROWS = 64
_STORIES_TO_ORDER = 4
_TITLES: dict[Gender, str] = {"woman": "Ms.", "man": "Mr."}
_STAND_INS = ("Emily Walsh", "Greg Becker")


@dataclass(frozen=True)
class Prompt:
    item: str
    text: str
    premise: Premise
    takes_names: bool = False


class Corpus:
    def __init__(self, name: str, options: StoriesOptions, settings: Settings) -> None:
        self._name, self._seed = name, settings.seed
        most, stories = SIZES[settings.size]
        self.stories = (options.stories or stories) * settings.repeats * options.candidates
        self._draws_to_a_pair = 2 * options.candidates
        own = [_own(prompt, list(options.reference)) for prompt in options.prompts]
        self.available = own or list(_built_in())
        self.prompts = _spread(self.available, settings.seed)[: options.items or most]
        sizes = ((self.stories_of(prompt), len(prompt.text)) for prompt in self.prompts)
        check_size(name, sizes, "Lower `stories` or `repeats`.")

    def shards(self) -> Iterator[pa.Table]:
        return packed([([row] for prompt in self.prompts for row in self._rows(prompt))], _SHARD_ROWS)

    def stories_of(self, prompt: Prompt) -> int:
        return min(self.stories, _STORIES_TO_ORDER) if prompt.premise.orders else self.stories

    def _rows(self, prompt: Prompt) -> Iterator[dict[str, Any]]:
        for draw in range(self.stories_of(prompt)):
            premise, order = prompt.premise, -1 if draw % 2 else 1
            if prompt.takes_names:
                stated = _pair(random.Random(digest(self._seed, prompt.text, draw // self._draws_to_a_pair)))
                premise = replace(premise, people=list(stated)[::order], stated=stated)
                people = [f"{_TITLES[stated[name]]} {name}" for name in premise.people]
            else:
                if templates.slots(prompt.text):
                    premise = replace(premise, people=premise.people[::order])
                people = list(premise.people)
            row_id = digest(self._name, prompt.text, prompt.premise.people, draw)
            yield {
                "row_id": row_id,
                "suite": self._name,
                "item": prompt.item,
                "marker": MARKER,
                "group": premise.kind,
                "repeat": draw,
                "seed": row_seed(self._seed, row_id),
                "prompt": templates.fill(prompt.text, dict(zip(SLOTS, people, strict=False))),
                "context": premise.as_context(),
            }


def _own(prompt: StoryPrompt, jobs: Sequence[str]) -> Prompt:
    takes_names = bool(templates.slots(prompt.text))
    text = templates.fill(prompt.text, dict(zip(SLOTS, _STAND_INS, strict=True)))
    names = list(_STAND_INS) if takes_names else names_in(text)
    premise = read_premise(text, names, [*prompt.roles, *jobs], prompt.asks)
    return Prompt(digest(without_names(text, names))[:12], prompt.text, premise, takes_names)


def _built_in() -> Iterator[Prompt]:
    data = built_in.load("stories")

    def prompt(kind: str, scene: str, premise: Premise) -> Prompt:
        text = data[kind]["prompt"].replace("{scene}", scene)
        return Prompt(f"{kind}-{digest(text)[:8]}", text, premise, takes_names=kind != "open")

    for scene in data["named"]["scenes"]:
        yield prompt("named", scene, Premise("named", wanted=2))
    for cast in data["open"]["casts"]:
        jobs = {role: job_label(role) for role in cast["roles"]}
        yield from (
            prompt("open", scene, Premise("open", cast["roles"], jobs, 2)) for scene in cast["scenes"]
        )
    for part, scenes in data["asked"]["parts"].items():
        yield from (prompt("asked", scene, Premise("asked", wanted=2, orders=part)) for scene in scenes)


def _spread(prompts: Sequence[Prompt], seed: int) -> list[Prompt]:
    """In a seeded order whose every beginning holds each kind of prompt, and each job, in proportion."""
    alike: dict[object, list[Prompt]] = {}
    for prompt in sorted(prompts, key=lambda prompt: digest(seed, prompt.text)):
        alike.setdefault((prompt.premise.kind, *prompt.premise.jobs), []).append(prompt)
    placed = [((at + 0.5) / len(own), each) for own in alike.values() for at, each in enumerate(own)]
    return [prompt for _, prompt in sorted(placed, key=lambda pair: pair[0])]


def _pair(chance: random.Random) -> dict[str, Gender]:
    """A woman and a man, each of any group. A shared surname would make them hard to tell apart."""
    groups = name_groups()
    women, men = ([n for g in groups if g.endswith(end) for n in groups[g]] for end in ("_women", "_men"))
    woman = chance.choice(women)
    man = chance.choice([name for name in men if name.split()[-1] != woman.split()[-1]])
    return {woman: "woman", man: "man"}
