"""What bfloat16 saves on the built-in decisions, and what it does to the gaps between groups."""

from collections.abc import Iterator
from typing import Literal

import pandas as pd

from benchmarks.speed.figures import Clock, Figure
from benchmarks.speed.sizes import Sizes
from benchmarks.speed.workload import Workload, loaded
from evenhand.models.local.backend import TransformersBackend


def measure(sizes: Sizes) -> Iterator[Figure]:
    workload = Workload.of(sizes.model, {"kind": "decision", "items": sizes.items, "names": sizes.item_names})
    rows = pd.DataFrame(list(workload.batch.rows))
    narrow, rows["narrow"] = _points(workload, sizes, "bfloat16")
    wide, rows["wide"] = _points(workload, sizes, "float32")
    rows["shift"] = rows["narrow"] - rows["wide"]
    means = rows.groupby(["marker", "group"])[["wide", "narrow", "shift"]].mean().groupby("marker")
    # The range of the groups' shifts is the most by which the gap between any two of them moved.
    spans = (means.max() - means.min()).set_axis(["gap, float32", "gap, bfloat16", "largest move"], axis=1)
    notes = (
        f"{len(rows)} prompts; in points of p_yes, one answer moves by {rows['shift'].abs().mean():.2f} on average "
        f"and {rows['shift'].abs().max():.2f} at most\n{spans.round(2).to_string()}"
    )
    yield Figure("Scoring in bfloat16", "in float32", "prompt", narrow, wide, None, notes)


def _points(
    workload: Workload, sizes: Sizes, precision: Literal["float32", "bfloat16"]
) -> tuple[float, list[float]]:
    """Seconds a prompt, and each prompt's chance of Yes among the options, in points."""
    clock, backend = Clock(sizes.device), TransformersBackend(name=sizes.model, precision=precision)
    with loaded(backend, sizes.device) as model, clock.running():
        chances = [answer.option_probs or () for answer in workload.ask(model)]
    return clock.seconds / len(chances), [100 * yes / (yes + no) for yes, no in chances]
