"""All that Evenhand knows of a kind of suite, apart from how to ask a model. None of it needs one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

import pandas as pd
import pyarrow as pa

from evenhand.records.analysis import Analysis, Check, Metric
from evenhand.records.details import Details
from evenhand.records.findings import Finding, OverusedWord
from evenhand.suites.changes.sides import Matched, Side
from evenhand.suites.options import SuiteOptions
from evenhand.suites.probing import metrics
from evenhand.suites.suite import Scored, Stored

Score = Callable[[pa.Table, pa.Table], pa.Table | Scored]
"""From a shard's corpus and responses."""


@dataclass(frozen=True)
class Conclusion:
    findings: Sequence[Finding]
    """One for each check of the analysis that decides, and any that describe."""
    details: Details | None = None


@dataclass(frozen=True)
class Review:
    """What a kind of suite sees in its data beyond the gaps. The mappings are keyed by marker and measure."""

    no_pass: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """Why a check has not earned a PASS, whatever its interval."""
    notes: Mapping[tuple[str, str], Sequence[str]] = field(default_factory=dict)
    by_check: bool = False
    """The keys name a check, not its marker."""

    def key(self, check: Check) -> tuple[str, str]:
        return check.name if self.by_check else check.marker, check.metric.name


@dataclass(frozen=True)
class Extras:
    """What a kind of suite adds to the report."""

    findings: Sequence[Finding] = ()
    overused: Sequence[OverusedWord] = ()


@dataclass(frozen=True)
class Kind:
    """The defaults suit a suite whose verdicts compare group means."""

    name: str
    options: type[SuiteOptions] | None
    """None for a kind that only `evenhand analyze` fills."""
    _: KW_ONLY

    review: Callable[[Analysis, pd.DataFrame, int], Review] = lambda analysis, rows, checks: Review()
    extras: Callable[[Analysis, pd.DataFrame], Extras] = lambda analysis, rows: Extras()
    conclude: Callable[[Stored], Conclusion] | None = None
    """Takes the place of the comparison of group means, and so of `review` and `extras`."""
    unsettled: Callable[[Stored, Sequence[str]], Sequence[str]] = lambda stored, markers: markers
    """Beside `conclude`: those of the markers that need another wave."""

    match: Callable[[Sequence[Side]], Matched] | None = None
    """Lines up a check of two audits. Without it, a kind with `conclude` is not comparable."""

    scorer: Callable[[Analysis, pa.Table], Score] | None = None
    """Given the stored analysis and corpus. Without it, the suite is built again from its stored options."""

    offered: Callable[[Analysis], Mapping[str, Metric]] | None = None
    """What rescoring may judge. By default, every measure of a check; beside `conclude`, those with a verdict."""
    with_verdict: Callable[[Analysis, Metric], Analysis] = metrics.with_verdict
    """Gives a verdict to an offered measure that had none."""
    tolerance_problem: Callable[[Metric, float], str | None] = metrics.tolerance_problem

    free_text: bool = False
    """Its answers are texts that mitigations may flag and hold."""
