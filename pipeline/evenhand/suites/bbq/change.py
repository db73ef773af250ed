"""BBQ's bias scores, on the questions that both audits asked. Templates are the sample."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evenhand.stats.contrasts import Codes
from evenhand.stats.paired import Figures, Paired, Sums, by_item, stacked
from evenhand.suites.bbq.checks import BiasCheck
from evenhand.suites.bbq.reading import questions_of
from evenhand.suites.bbq.scores import STEREOTYPED
from evenhand.suites.changes.sides import (
    Matched,
    NotComparableError,
    Side,
    codes,
    count,
    left_out,
    look_share,
    shared,
)


def match(sides: Sequence[Side]) -> Matched:
    lists = shared(sides[0].rows, sides[1].rows, ["item", "group", "context", "prompt"])
    checks = [
        BiasCheck(side.stored, side.check, questions_of(replace(side.stored, rows=own)))
        for side, own in zip(sides, lists, strict=True)
    ]
    frames = [check.targeted for check in checks]
    if frames[0].empty:
        raise NotComparableError("The two audits share no such question whose stereotyped answer is known.")
    items, templates = codes(frames, ["item"]), codes(frames, ["template"])
    sizes = count(items), count(templates)
    # As with a verdict: where the right answers lean one way, a change must also hold with that lean taken out.
    readings = [
        [
            Paired(_score(check, item, template, sizes, without_key), "signed")
            for check, item, template in zip(checks, items, templates, strict=True)
        ]
        for without_key in ([False, True] if checks[0].key().sum() else [False])
    ]
    return Matched(
        readings=readings,
        labels=["towards the stereotype", "away from the stereotype"],
        scale="signed",
        reach=1.0,
        items=sizes[0],
        missing=float(np.mean([frame[STEREOTYPED].isna().mean() for frame in frames])),
        share=look_share(sides, lists),
        notes=left_out(sides, lists),
    )


def _score(
    check: BiasCheck, item: Codes, template: Codes, sizes: Sequence[int], without_key: bool
) -> Figures:
    one = np.zeros_like(item)
    seen, low, high = (Sums(one, *check.filled(fill, check.key() * without_key), 1) for fill in (0, -1, 1))
    figures = by_item(seen, low, high, (item, item), sizes[0], 2.0)
    # With the items as the cells, the variance is the larger of the items' and the templates'.
    return replace(
        figures,
        names=stacked(low.moves(template, sizes[1]), high.moves(template, sizes[1])),
        cells=figures.items,
        df=low.clusters(template) - 1,
    )
