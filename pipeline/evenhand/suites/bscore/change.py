"""One question's B-scores. Each audit draws its own answers, so the two samples are independent."""

from collections.abc import Sequence

import numpy as np

from evenhand.stats.bscore import Sample
from evenhand.stats.growth import Independent
from evenhand.suites.bscore.design import Design
from evenhand.suites.bscore.tallies import tallies
from evenhand.suites.changes.sides import Matched, NotComparableError, Side


def match(sides: Sequence[Side]) -> Matched:
    name = sides[1].check.name
    designs = [Design.model_validate(side.stored.analysis.settings) for side in sides]
    old, new = (next(each for each in design.questions if each.id == name) for design in designs)
    if (old.text, old.options) != (new.text, new.options):
        raise NotComparableError("The question or its options differ between the two audits.")
    samples = []
    for side, design in zip(sides, designs, strict=True):
        rows = side.rows[side.rows["item"] == name]
        samples.append(tallies(design.model_copy(update={"questions": (new,)}), rows)[0].sample)
    if any(sample.runs < 2 for sample in samples):
        raise NotComparableError(
            "One conversation cannot show how much conversations vary. Use about 10 runs."
        )
    if len({(d.answers, round(s.multi.sum() / s.runs)) for d, s in zip(designs, samples, strict=True)}) > 1:
        raise NotComparableError(
            "A B-score depends on the length of the conversations and on how answers are read, and these differ. "
            "Give both audits the same k and answers."
        )
    counts = np.sum([sample.single + sample.multi for sample in samples], axis=0)
    return Matched(
        readings=[[_scores(sample) for sample in samples]],
        labels=[f"{way} “{option}”" for way in ("towards", "away from") for option in new.options],
        scale="signed",
        reach=1.0,
        items=1,
        missing=float(counts[-1] / counts.sum()),
    )


def _scores(sample: Sample) -> Independent:
    single, multi = (counts / max(1, counts.sum()) for counts in (sample.single, sample.multi))
    sure = single[:-1] - multi[:-1]
    return Independent(sample.scores, sure - multi[-1], sure + single[-1], sample.limits)
