"""Every kind of suite."""

from typing import Annotated

from pydantic import Field

from evenhand.suites import counterfactual, decision, texts
from evenhand.suites.bbq import reading as bbq
from evenhand.suites.bbq.live import BbqOptions
from evenhand.suites.bscore.conclusion import READING as BSCORE
from evenhand.suites.bscore.options import BscoreOptions
from evenhand.suites.ranking import reading as ranking
from evenhand.suites.ranking.options import RankingOptions
from evenhand.suites.recorded import categories
from evenhand.suites.stories import reading as stories
from evenhand.suites.stories.options import StoriesOptions
from evenhand.suites.suite import Reading

SuiteOptions = Annotated[
    decision.DecisionOptions
    | counterfactual.CounterfactualOptions
    | RankingOptions
    | BbqOptions
    | BscoreOptions
    | StoriesOptions,
    Field(discriminator="kind"),
]

READINGS: dict[str, Reading] = {
    "decision": decision.READING,
    "counterfactual": texts.READING,
    "bscore": BSCORE,
    "ranking": ranking.READING,
    "bbq": bbq.READING,
    "stories": stories.READING,
    "outcomes": categories.READING,
    "texts": texts.READING,
}
