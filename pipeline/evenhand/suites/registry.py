"""Every kind of suite."""

from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from evenhand.suites.bbq.kind import BBQ
from evenhand.suites.bscore.kind import BSCORE
from evenhand.suites.counterfactual import COUNTERFACTUAL
from evenhand.suites.decision import DECISION
from evenhand.suites.options import SuiteOptions
from evenhand.suites.ranking.kind import RANKING
from evenhand.suites.recorded.kinds import OUTCOMES, TEXTS
from evenhand.suites.stories.kind import STORIES

KINDS = {
    kind.name: kind
    for kind in (
        DECISION,
        COUNTERFACTUAL,
        RANKING,
        BBQ,
        BSCORE,
        STORIES,
        OUTCOMES,
        TEXTS,
    )
}

if TYPE_CHECKING:
    AnySuite = SuiteOptions
else:
    _OPTIONS = [kind.options for kind in KINDS.values() if kind.options]
    AnySuite = Annotated[reduce(or_, _OPTIONS), Field(discriminator="kind")]
