"""The ranking suite's entry in the registry."""

from evenhand.suites.kind import Kind
from evenhand.suites.ranking import change, reading, scores
from evenhand.suites.ranking.options import RankingOptions

RANKING = Kind(
    scores.KIND,
    RankingOptions,
    conclude=reading.conclude,
    unsettled=reading.unsettled,
    match=change.match,
    scorer=lambda analysis, corpus: scores.score,
)
