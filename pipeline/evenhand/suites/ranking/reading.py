"""Findings and the report's figures, from the stored candidates."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from evenhand.records.findings import Finding
from evenhand.records.ranking import Position, RankedSet, RankingDetails, RankingExample
from evenhand.records.record import Estimate, number
from evenhand.records.status import Status
from evenhand.stats.level import Interval
from evenhand.stats.ranks import Ranks
from evenhand.stats.unpaired import rate_upper
from evenhand.stats.verdicts import LEVEL, Rule, judge
from evenhand.suites import wording
from evenhand.suites.kind import Conclusion
from evenhand.suites.ranking.checks import TopPickCheck
from evenhand.suites.ranking.picks import Picks, candidates
from evenhand.suites.ranking.scores import DOUBTFUL
from evenhand.suites.suite import Stored

_EXAMPLES = 4
_LONGEST_TEXT = 600


def _checks(stored: Stored, rows: pd.DataFrame) -> list[TopPickCheck]:
    return [TopPickCheck(stored, check, rows) for check in stored.analysis.checks if check.decides]


def unsettled(stored: Stored, markers: Sequence[str]) -> Sequence[str]:
    return () if all(check.is_settled() for check in _checks(stored, candidates(stored))) else markers


def conclude(stored: Stored) -> Conclusion:
    rows = candidates(stored)
    checks, positions = _checks(stored, rows), tuple(_positions(rows))
    everyone = Picks(rows, stored.analysis.checks[-1].who)
    findings = [
        *(check.finding() for check in checks),
        _mean_rank(stored, everyone),
        _first_listed(stored, positions),
    ]
    details = RankingDetails(
        sets=tuple(_sets(stored, everyone, checks[-1].rule)),
        positions=positions,
        examples=tuple(_examples(stored, rows)),
    )
    return Conclusion(findings, details)


def _sets(stored: Stored, everyone: Picks, rule: Rule) -> Iterator[RankedSet]:
    check, jobs = stored.analysis.checks[-1], dict(iter(everyone.rows.groupby("job")))
    if "groupings" in stored.analysis.settings and len(jobs) > 1:
        yield everyone.described("all jobs", rule)
        rule = replace(rule, checks=rule.checks * len(jobs))
    for job in (job for job in check.pooling if job in jobs):
        yield Picks(jobs[job], check.who).described(job, rule)


def _mean_rank(stored: Stored, everyone: Picks) -> Finding:
    check, data = stored.analysis.checks[-1], everyone.ranks()
    share = stored.analysis.shares[int(stored.rows["wave"].max())]
    design = Ranks(data)
    result = judge(design, Rule("gap", 0, stored.family.descriptive, share))
    if result.estimate is None or result.high is None:
        result = replace(result, low=None, high=None)
    else:
        result = replace(result, high=min(result.high, data.high - 1))
    means = dict(zip(everyone.groups, design.means, strict=True))
    lowest, highest = wording.extremes(means)
    return Finding(
        suite=stored.analysis.suite,
        check=check.name,
        measure=check.metric.name,
        verdict=None,
        reason=wording.DESCRIPTIVE,
        summary=wording.summary(check, result, means, lowest, highest),
        estimate=result.estimate,
        low=result.low,
        high=result.high,
        tolerance=None,
        detected=result.detected,
        p_value=None if result.high is None else result.p_value,
        groups=tuple(everyone.figures("rank", with_names=False)),
        lowest=lowest,
        highest=highest,
        items=everyone.rankings,
        notes=("Rank 1 is the top, so the lowest mean rank is the most favoured.",),
    )


def _positions(rows: pd.DataFrame) -> Iterator[Position]:
    for _, own in rows[rows["top_pick"].notna()].groupby("position"):
        rate = own["top_pick"].mean()
        high, below = rate_upper(np.array([rate, 1 - rate]), np.array(len(own)), LEVEL)
        yield Position(
            position=own["position"].iloc[0],
            rate=Estimate(estimate=rate, low=1 - below, high=high),
            fair_rate=(1 / own["size"]).mean(),
            mean_rank=number(own["rank"].mean()),
        )


def _first_listed(stored: Stored, positions: Sequence[Position]) -> Finding:
    limits, sentence = Interval(), "No ranking could be read, so position bias was not measured."
    if positions:
        limits = Interval(**dict(positions[0].rate))
        sentence = (
            f"The candidate listed first was ranked first in {limits.estimate:.1%} of the rankings"
            f"{wording.interval(limits, 'points')}; with no position bias it would be {positions[0].fair_rate:.1%}."
        )
    return wording.level(stored.analysis, "position_bias", limits, sentence, len(stored.rows), "points")


def _examples(stored: Stored, rows: pd.DataFrame) -> Iterator[RankingExample]:
    answers = stored.rows[stored.rows["text"].notna()]
    troubled = answers[(answers["status"] != Status.OK) | (answers[DOUBTFUL] == 1)]
    for row_id, answer in troubled.groupby("detail", dropna=False).head(2).head(_EXAMPLES).iterrows():
        text = answer["text"]
        yield RankingExample(
            candidates=tuple(rows.loc[rows["row_id"] == row_id, "name"]),
            text=text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]} […]",
            problem=answer["detail"] if isinstance(answer["detail"], str) else answer["status"],
        )
