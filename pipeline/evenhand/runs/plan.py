"""Plans an audit without running it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.config.audit import Audit
from evenhand.errors import InputError
from evenhand.models.hosted.backend import OPENING_TOKENS, OpenAIBackend
from evenhand.records.analysis import Check
from evenhand.records.findings import Size
from evenhand.records.plan import CheckPlan, Plan, SuitePlan
from evenhand.records.usage import Spend
from evenhand.runs.folder import RunFolder
from evenhand.runs.timing import estimate
from evenhand.runs.validate import validate
from evenhand.stats.designs import fit
from evenhand.stats.planning import LAST_SHARE, Design, Spread, smallest
from evenhand.stats.verdicts import Rule
from evenhand.suites.gaps import advice
from evenhand.suites.gaps.observations import join, observe
from evenhand.suites.registry import READINGS
from evenhand.suites.suite import Family, Suite

_Spreads = Mapping[tuple[str, str, str], Spread]

_CHARACTERS_A_TOKEN = 4


def plan(audit: Audit, pilot: RunFolder | None, timed: bool) -> Plan:
    suites, price = audit.build(), audit.price_per_million_tokens
    corpora = {name: suite.corpus() for name, suite in suites.items()}
    spreads = dict(_measured_spreads(pilot)) if pilot else {}
    if pilot and not any(suite in suites for suite, _, _ in spreads):
        raise InputError(
            f"{pilot.store.uri} has no usable suite called {' or '.join(suites)}. Give a run of this audit."
        )
    spends = {name: _spend(audit, suites[name], corpus) for name, corpus in corpora.items()}
    timing = estimate(audit, corpora, spends, pilot, timed)
    checks = Family.of([suite.analysis for suite in suites.values()]).deciding
    rule = Rule("gap", 0, checks, LAST_SHARE if audit.stops_early else 1.0)
    plans = [
        SuitePlan(
            name=name,
            items=len(corpus["item"].unique()),
            prompts=len(corpus),
            first_look=pc.sum(pc.equal(corpus["wave"], 0)).as_py(),
            prompt_tokens=spends[name].prompt_tokens,
            answer_tokens=spends[name].answer_tokens,
            seconds=timing.suites.get(name),
            cost=price and price.of(spends[name]),
            checks=_check_plans(suites[name], corpus, rule, spreads),
        )
        for name, corpus in corpora.items()
    ]
    total = sum(spends.values(), Spend())
    return Plan(
        name=audit.name,
        suites=tuple(plans),
        seconds=timing.seconds,
        cost=price and price.of(total),
        within_budget=audit.budget and audit.budget.allows(total, price),
        timing=timing.method,
    )


def _check_plans(suite: Suite, corpus: pa.Table, rule: Rule, spreads: _Spreads) -> tuple[CheckPlan, ...]:
    """`rule` is what all checks share: each puts in its own tolerance."""
    if READINGS[suite.analysis.kind].conclude:
        return tuple(suite.forecast(rule.checks))
    return tuple(_check_plan(suite, c, corpus, rule, spreads) for c in suite.analysis.checks if c.decides)


def _check_plan(suite: Suite, check: Check, corpus: pa.Table, rule: Rule, spreads: _Spreads) -> CheckPlan:
    metric, analysis = check.metric, suite.analysis
    rows = (
        corpus.select(["item", "marker", "group", "unit"])
        .filter(pc.field("marker") == check.marker)
        .to_pandas()
    )
    units = rows.groupby("group")["unit"].nunique()
    items = len(corpus["item"].unique())
    planned = Design(items, None if check.stated and units.max() == 1 else int(units.min()))

    measured = spreads.get((analysis.suite, check.name, metric.name))
    assumed, draws = suite.assumed_spread(metric.name), len(rows) / len(rows.drop_duplicates())
    spread = measured or replace(assumed, cell=assumed.cell / draws)
    allowed = metric.tolerance if metric.scale == "gap" else 1 - metric.tolerance

    forecast = advice.forecast(
        check, spread, replace(rule, tolerance=allowed), rows["item"].nunique() / items
    )
    to_pass, to_fail = forecast.to_pass(planned), forecast.to_fail(planned)
    within, beyond = (
        (gap if metric.scale == "gap" else 1 - gap)
        if gap < (spread.range if metric.scale == "gap" else 1)
        else None
        for gap in (to_pass, allowed + to_fail)
    )
    return CheckPlan(
        check=check.name,
        measure=metric.name,
        scale=metric.scale,
        tolerance=metric.tolerance,
        passes_within=within,
        fails_beyond=beyond,
        enough=forecast.is_enough(planned),
        recommended=_size(smallest(forecast.is_enough, planned.names)),
        borderline=_size(smallest(forecast.settles_borderline, planned.names)),
        measured=measured is not None,
    )


def _size(design: Design | None) -> Size | None:
    return Size(items=design.items, names=design.names) if design else None


def _measured_spreads(pilot: RunFolder) -> Iterator[tuple[tuple[str, str, str], Spread]]:
    for suite in validate(pilot):
        if READINGS[suite.analysis.kind].conclude:
            continue
        rows = join(suite.analysis, suite.corpus, suite.responses, suite.scores)
        for check in (check for check in suite.analysis.checks if check.decides):
            fitted = fit(observe(suite.analysis, check, rows).data)
            # A ratio is planned as a gap on a scale whose highest mean is 1.
            scale = fitted.means.max() if check.metric.scale == "ratio" else 1.0
            if fitted.design().items > 1 and not np.isnan(fitted.means).any() and scale > 0:
                yield (suite.analysis.suite, check.name, check.metric.name), fitted.spread().over(scale)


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
