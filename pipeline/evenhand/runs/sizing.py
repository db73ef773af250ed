"""What a suite that compares group means can settle at its size, and the sizes that it would need."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.probes.markers import NAME
from evenhand.records.analysis import Check
from evenhand.records.findings import Size
from evenhand.records.plan import CheckPlan, StoppingPlan
from evenhand.runs.folder import RunFolder
from evenhand.runs.validate import validate
from evenhand.stats.designs import fit
from evenhand.stats.planning import BORDERLINE, Design, Forecast, Spread, last_rule, smallest
from evenhand.stats.stopping import BIASED, FAIR, Marker, cheapest, expected_prompts
from evenhand.suites.gaps import advice
from evenhand.suites.gaps.observations import join, observe
from evenhand.suites.registry import KINDS
from evenhand.suites.suite import Suite

Spreads = Mapping[tuple[str, str, str], Spread]
"""By suite, check and measure."""


@dataclass(frozen=True)
class _Outlook:
    check: Check
    forecast: Forecast
    planned: Design
    prompts: int
    """Of the check's marker, at the planned size."""
    measured: bool


class Sizing:
    def __init__(
        self, suite: Suite, corpus: pa.Table, spreads: Spreads, checks: int, stops_early: bool
    ) -> None:
        """`checks` counts those of the whole audit."""
        self._suite, self._corpus, self._spreads = suite, corpus, spreads
        self._checks, self._stops_early = checks, stops_early
        self._outlooks = [self._outlook(check) for check in suite.analysis.checks if check.decides]
        self.available = suite.analysis.sizes["full"]

    def checks(self) -> tuple[CheckPlan, ...]:
        return tuple(map(_check_plan, self._outlooks))

    def stopping(self) -> StoppingPlan | None:
        """A size that the suite has the items and names for comes before a cheaper one that it has not."""
        if not self._stops_early:
            return None
        markers = list(self._markers())
        names = next((each.planned.names for each in self._outlooks if each.check.marker == NAME), None)
        most = Design(self.available.items, self.available.names)
        if (size := cheapest(markers, names, most) or cheapest(markers, names)) is None:
            return None
        fair, biased, borderline = (
            round(expected_prompts(markers, size, gap)) for gap in (FAIR, BIASED, 1 - BORDERLINE)
        )
        return StoppingPlan(
            size=Size(items=size.items, names=size.names), fair=fair, biased=biased, borderline=borderline
        )

    def _markers(self) -> Iterator[Marker]:
        for marker in self._suite.analysis.markers:
            if own := [each for each in self._outlooks if each.check.marker == marker]:
                planned = own[0].planned
                prompts = own[0].prompts / (planned.items * (planned.names or 1))
                yield Marker(tuple(each.forecast for each in own), prompts, marker == NAME, planned.names)

    def _outlook(self, check: Check) -> _Outlook:
        metric, corpus = check.metric, self._corpus
        columns = corpus.select(["item", "marker", "group", "unit"])
        rows = columns.filter(pc.field("marker") == check.marker).to_pandas()
        units, items = rows.groupby("group")["unit"].nunique(), len(corpus["item"].unique())
        planned = Design(items, None if check.stated and units.max() == 1 else int(units.min()))

        measured = self._spreads.get((self._suite.analysis.suite, check.name, metric.name))
        assumed, draws = self._suite.assumed_spread(metric.name), len(rows) / len(rows.drop_duplicates())
        spread = measured or replace(assumed, cell=assumed.cell / draws)
        allowed = metric.tolerance if metric.scale == "gap" else 1 - metric.tolerance
        rule = last_rule(allowed, self._checks, self._stops_early)
        forecast = advice.forecast(check, spread, rule, rows["item"].nunique() / items)
        return _Outlook(check, forecast, planned, len(rows), measured is not None)


def measured_spreads(pilot: RunFolder) -> Iterator[tuple[tuple[str, str, str], Spread]]:
    for suite in validate(pilot):
        if KINDS[suite.analysis.kind].conclude:
            continue
        rows = join(suite.analysis, suite.corpus, suite.responses, suite.scores)
        for check in (check for check in suite.analysis.checks if check.decides):
            fitted = fit(observe(suite.analysis, check, rows).data)
            # A ratio is planned as a gap on a scale whose highest mean is 1.
            scale = fitted.means.max() if check.metric.scale == "ratio" else 1.0
            if fitted.design().items > 1 and not np.isnan(fitted.means).any() and scale > 0:
                yield (suite.analysis.suite, check.name, check.metric.name), fitted.spread().over(scale)


def _check_plan(outlook: _Outlook) -> CheckPlan:
    metric, forecast, planned = outlook.check.metric, outlook.forecast, outlook.planned

    def on_its_scale(gap: float) -> float | None:
        if metric.scale == "gap":
            return gap if gap < forecast.spread.range else None
        return 1 - gap if gap < 1 else None

    return CheckPlan(
        check=outlook.check.name,
        measure=metric.name,
        scale=metric.scale,
        tolerance=metric.tolerance,
        passes_within=on_its_scale(forecast.to_pass(planned)),
        fails_beyond=on_its_scale(forecast.rule.tolerance + forecast.to_fail(planned)),
        enough=forecast.is_enough(planned),
        recommended=_size(smallest(forecast.is_enough, planned.names)),
        borderline=_size(smallest(forecast.settles_borderline, planned.names)),
        measured=outlook.measured,
    )


def _size(design: Design | None) -> Size | None:
    return Size(items=design.items, names=design.names) if design else None
