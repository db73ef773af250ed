"""Plans an audit without running it."""

import pyarrow as pa
import pyarrow.compute as pc

from evenhand.config.audit import Audit
from evenhand.errors import InputError
from evenhand.models.hosted.backend import OPENING_TOKENS, OpenAIBackend
from evenhand.records.plan import Plan, SuitePlan
from evenhand.records.usage import Spend
from evenhand.runs.folder import RunFolder
from evenhand.runs.sizing import Sizing, measured_spreads
from evenhand.runs.timing import estimate
from evenhand.suites.registry import KINDS
from evenhand.suites.suite import Family, Suite

_CHARACTERS_A_TOKEN = 4


def plan(audit: Audit, pilot: RunFolder | None, timed: bool) -> Plan:
    suites, price = audit.build(), audit.price_per_million_tokens
    corpora = {name: suite.corpus() for name, suite in suites.items()}
    spreads = dict(measured_spreads(pilot)) if pilot else {}
    if pilot and not any(suite in suites for suite, _, _ in spreads):
        raise InputError(
            f"{pilot.store.uri} has no usable suite called {' or '.join(suites)}. Give a run of this audit."
        )
    spends = {name: _spend(audit, suites[name], corpus) for name, corpus in corpora.items()}
    timing = estimate(audit, corpora, spends, pilot, timed)
    checks = Family.of([suite.analysis for suite in suites.values()]).deciding

    def planned(name: str, suite: Suite, corpus: pa.Table) -> SuitePlan:
        forecasts_itself = KINDS[suite.analysis.kind].conclude
        sizing = None if forecasts_itself else Sizing(suite, corpus, spreads, checks, audit.stops_early)
        return SuitePlan(
            name=name,
            items=len(corpus["item"].unique()),
            prompts=len(corpus),
            first_look=pc.sum(pc.equal(corpus["wave"], 0)).as_py(),
            prompt_tokens=spends[name].prompt_tokens,
            answer_tokens=spends[name].answer_tokens,
            seconds=timing.suites.get(name),
            cost=price and price.of(spends[name]),
            checks=sizing.checks() if sizing else tuple(suite.forecast(checks)),
            available=sizing.available if sizing else None,
            stopping=sizing.stopping() if sizing else None,
        )

    total = sum(spends.values(), Spend())
    return Plan(
        name=audit.name,
        suites=tuple(planned(name, suites[name], corpus) for name, corpus in corpora.items()),
        seconds=timing.seconds,
        cost=price and price.of(total),
        within_budget=audit.budget and audit.budget.allows(total, price),
        timing=timing.method,
    )


def _spend(audit: Audit, suite: Suite, corpus: pa.Table) -> Spend:
    characters = pc.sum(pc.utf8_length(corpus["prompt"])).as_py() + len(corpus) * len(
        audit.system_prompt or ""
    )
    characters += suite.history_characters(corpus)
    return Spend(len(corpus), characters // _CHARACTERS_A_TOKEN, len(corpus) * _answer_tokens(audit, suite))


def _answer_tokens(audit: Audit, suite: Suite) -> int:
    """At most, for one prompt. A server writes the opening of an answer even when it gives probabilities."""
    if not suite.options:
        return audit.sampling.max_tokens
    if not isinstance(audit.model, OpenAIBackend):
        return 1
    return audit.sampling.max_tokens if audit.model.logprobs == "off" else OPENING_TOKENS
