"""The reward-loop experiment, and its remedy."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from evenhand.api.arguments import Location, local
from evenhand.api.stories import analyze_stories

if TYPE_CHECKING:
    from evenhand.records.reward_loop import Reranked, RewardLoopResult


def reward_loop(
    settings: Location | None, out: Location, *, independent: Location | None = None, ray: str | None = None
) -> RewardLoopResult:
    from evenhand.config.judges import named_verifier
    from evenhand.experiments.settings import load_settings
    from evenhand.storage.store import open_store

    loaded = load_settings(None if settings is None else local(settings))
    judge = None if independent is None else named_verifier(os.fspath(independent))

    from evenhand.experiments.reward_loop import run
    from evenhand.report.progress import bar_or_lines

    return run(loaded, judge, open_store(out), bar_or_lines, ray)


def rerank(
    file: Location, out: Location, *, text: str, prompt: str, request: str | None = None, **judges: Any
) -> Reranked:
    """`judges` are the options of `analyze_stories` that name the verifier and the judge."""
    from evenhand.inputs.table import read_table
    from evenhand.runs import reranking
    from evenhand.runs.folder import RunFolder
    from evenhand.verifier.casting.characters import PARTS

    table = read_table(local(file), list(dict.fromkeys([text, prompt, request or prompt])))
    requests = reranking.requests_of(table, request or prompt)
    analyze_stories(file, out, text=text, prompt=prompt, measures=["flagged", *PARTS], **judges)
    return reranking.choose(RunFolder(out), table, text, requests)
