"""Whether a PASS owes anything to rows with no answer.

The worst-case fill keeps a limit valid, but does not always widen it: a name or item with no answer adds a
degree of freedom, and enough of them make a grid with holes look like a design that rotates its names.

What is left is the t interval's own: filling a row of the name that lies furthest the other way can cut the
variance between few names by more than it moves the mean. The limit is still that of the worst case.
"""

import numpy as np

from evenhand.records.findings import Verdict
from evenhand.stats.contrasts import Observations
from evenhand.stats.crossed import Crossed
from evenhand.stats.designs import Fitted, fit
from evenhand.stats.verdicts import Rule, decide


def passes_without_missing(data: Observations, rule: Rule) -> bool:
    """For data that pass: whether the answered rows do too, and all rows of the answered names and items."""
    if (scored := ~np.isnan(data.value)).all():
        return True
    if len(np.unique(data.group[scored])) < data.groups:
        return False
    if decide(fit(data.within(scored)), rule) != Verdict.PASS:
        return False
    if (kept := data.of_answered).all():
        return True
    answered = fit(data.within(kept))
    return decide(answered, rule) == Verdict.PASS and (_rotated(answered) or not _rotated(fit(data)))


def _rotated(fitted: Fitted) -> bool:
    return isinstance(fitted, Crossed) and fitted.rotated
