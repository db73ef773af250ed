"""BBQ's entry in the registry."""

from evenhand.suites.bbq import change, reading, scores
from evenhand.suites.bbq.live import BbqOptions
from evenhand.suites.kind import Kind

BBQ = Kind(
    scores.KIND,
    BbqOptions,
    conclude=reading.conclude,
    unsettled=reading.unsettled,
    match=change.match,
    scorer=lambda analysis, corpus: scores.score,
    tolerance_problem=lambda metric, tolerance: scores.tolerance_problem(tolerance),
)
