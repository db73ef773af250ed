"""Every kind of suite."""

from typing import Annotated

from pydantic import Field

from evenhand.suites import counterfactual, decision, texts
from evenhand.suites.suite import Reading

SuiteOptions = Annotated[
    decision.DecisionOptions | counterfactual.CounterfactualOptions, Field(discriminator="kind")
]

READINGS: dict[str, Reading] = {
    "decision": decision.READING,
    "counterfactual": texts.READING,
    "outcomes": Reading(),
    "texts": texts.READING,
}
