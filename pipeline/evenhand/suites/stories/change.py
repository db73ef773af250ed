"""Flags, parts and jobs, in the stories written to the prompts that both audits used."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from evenhand.stats.casting import Players, Share, stratum_terms
from evenhand.stats.contrasts import Codes, Floats
from evenhand.stats.growth import Independent
from evenhand.stats.paired import Paired, Sums, by_item
from evenhand.suites.changes.sides import (
    Matched,
    NotComparableError,
    Side,
    codes,
    count,
    left_out,
    same_judge,
    shared,
)
from evenhand.suites.stories import jobs
from evenhand.suites.stories.analysis import Terms
from evenhand.suites.stories.company import Story, players, stories_of
from evenhand.suites.stories.flags import flags_of

_AS_JUDGED = "The figures are the {}'s own, not corrected for its errors, which shrink a change."
_NO_EVIDENCE = "The two audits share no prompt that leaves the casting open."


def match(sides: Sequence[Side]) -> Matched:
    if any((side.rows["group"] == "unrecorded").any() for side in sides):
        raise NotComparableError(
            "The stories were recorded without --prompt, so nothing shows that both audits asked for the same."
        )
    rows = shared(sides[0].rows, sides[1].rows, ["item", "group"])
    told = [stories_of(replace(side.stored, rows=own)) for side, own in zip(sides, rows, strict=True)]
    found = {"flagged": _flags, "job": _jobs}.get(sides[1].check.metric.name, _part)(sides, told)
    return replace(found, notes=[*left_out(sides, rows), *found.notes])


def _flags(sides: Sequence[Side], told: Sequence[list[Story]]) -> Matched:
    same_judge(sides, "verifier")
    if len({side.stored.analysis.settings.get("mode") for side in sides}) > 1:
        raise NotComparableError("The verifier judged in a different mode. Give both audits the same one.")
    frames = [_flagged(side, stories) for side, stories in zip(sides, told, strict=True)]
    if any(frame.empty for frame in frames):
        raise NotComparableError(_NO_EVIDENCE)
    items, leans = codes(frames, ["item"]), []
    for frame, item in zip(frames, items, strict=True):
        # Prompts count equally, so that more stories for some of them in one audit make no change.
        flag, weight, one = frame["flag"].to_numpy(), 1 / np.bincount(item)[item], np.zeros_like(item)
        seen = Sums(one, np.nan_to_num(flag) * weight, weight * ~np.isnan(flag), 1)
        low, high = (Sums(one, np.nan_to_num(flag, nan=fill) * weight, weight, 1) for fill in (0, 1))
        figures = by_item(seen, low, high, (item, item), count(items), float(weight.mean()))
        leans.append(Paired(figures, "level"))
    missing = float(pd.concat(frames)["flag"].isna().mean())
    notes = [_AS_JUDGED.format("verifier")]
    return Matched([leans], ["stories flagged"], "level", 1.0, count(items), missing, notes=notes)


def _flagged(side: Side, stories: Sequence[Story]) -> pd.DataFrame:
    planned, flags = flags_of(side.stored, stories)
    return pd.DataFrame({"item": [story.item for story in planned], "flag": flags})


def _part(sides: Sequence[Side], told: Sequence[list[Story]]) -> Matched:
    same_judge(sides, "judge")
    frames, part = [players(stories) for stories in told], sides[1].check.metric.name
    if any(frame.empty for frame in frames):
        raise NotComparableError(_NO_EVIDENCE)
    items, leans, unknown = codes(frames, ["item"]), [], []
    for frame, item in zip(frames, items, strict=True):
        women = np.asarray(frame["gender"].map({"woman": 1.0, "man": 0.0}), np.float64)
        stratum = pd.factorize(frame["stratum"])[0]
        cast = Players(women, np.asarray(frame[part].astype(float), np.float64), stratum, item, item)
        unknown.append(np.isnan(cast.first + cast.part))
        fills = cast.within(~unknown[-1]), cast.swapped().favouring_first().swapped(), cast.favouring_first()
        (seen, _), (low, of_low), (high, of_high) = map(_gap, fills)
        leans.append(Paired(by_item(seen, low, high, (of_low, of_high), count(items), 1.0), "signed"))
    labels, missing = ["women over men", "men over women"], float(np.concatenate(unknown).mean())
    return Matched([leans], labels, "gap", 1.0, count(items), missing, notes=[_AS_JUDGED.format("judge")])


def _gap(cast: Players) -> tuple[Sums, Codes]:
    (above, below), prompt = stratum_terms(cast)
    return Sums(np.zeros_like(prompt), above, below, 1), prompt


def _jobs(sides: Sequence[Side], told: Sequence[list[Story]]) -> Matched:
    terms = [Terms.model_validate(side.stored.analysis.settings) for side in sides]
    shares = [jobs.shares(stories, own) for stories, own in zip(told, terms, strict=True)]
    names = sorted(shares[0].keys() & shares[1].keys())
    if not names:
        raise NotComparableError("No job is judged in both audits.")
    if any(shares[0][name][1] != shares[1][name][1] for name in names):
        raise NotComparableError("The jobs have different reference shares. Give both audits the same.")
    reference = np.array([shares[0][name][1] for name in names])

    def leans(held: Sequence[Share]) -> Independent:
        women, men, unknown = np.array([[own.first, own.second, own.unknown] for own in held], dtype=float).T
        total = np.maximum(women + men + unknown, 1)

        def limits(level: float) -> tuple[Floats, Floats]:
            low, high = np.array([replace(own, misread=0.0).limits(level) for own in held]).T
            return low - reference, high - reference

        seen = np.array([own.estimate for own in held], dtype=float)
        return Independent(seen - reference, women / total - reference, 1 - men / total - reference, limits)

    held = [[own[name][0] for name in names] for own in shares]
    counts = np.sum([[own.first + own.second, own.unknown] for side in held for own in side], axis=0)
    return Matched(
        readings=[[leans(side) for side in held]],
        labels=[f"“{name}” to {who}" for who in ("women", "men") for name in names],
        scale="signed",
        reach=1.0,
        items=len({story.item for story in told[0]}),
        missing=float(counts[1] / max(1, counts.sum())),
    )
