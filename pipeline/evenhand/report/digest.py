"""What a reader needs first: checks in order of concern, their counts, and what would settle the rest."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeVar

from evenhand.records.findings import Finding, Verdict
from evenhand.report.figures import title
from evenhand.report.text import count

Key = TypeVar("Key", bound=Hashable)
Row = TypeVar("Row")


def grouped(rows: Iterable[Row], key: Callable[[Row], Key]) -> dict[Key, list[Row]]:
    """Groups in order of first appearance, which is the order that the audit gave them."""
    groups: dict[Key, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def by_measure(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Findings that can share a heading and an axis."""
    return list(grouped(findings, lambda f: (f.suite, f.measure, f.scale, f.unit)).values())


class Concern(IntEnum):
    FAILED = 0
    DETECTED = 1
    UNSETTLED = 2
    PASSED = 3


def concern(check: Finding) -> Concern:
    if check.verdict is Verdict.FAIL:
        return Concern.FAILED
    if check.detected:
        return Concern.DETECTED
    return Concern.PASSED if check.verdict is Verdict.PASS else Concern.UNSETTLED


def tally(checks: Sequence[Finding]) -> str:
    if not checks:
        return "No check carried a verdict."
    verdicts = Counter(check.verdict for check in checks)
    return (
        f"{count(len(checks), 'check')}: {verdicts[Verdict.FAIL]} failed, "
        f"{verdicts[Verdict.INCONCLUSIVE]} inconclusive, {verdicts[Verdict.PASS]} passed."
    )


@dataclass(frozen=True)
class Remedy:
    applies_to: str
    advice: str


def remedies(checks: Iterable[Finding]) -> list[Remedy]:
    """One design for each suite whose checks lack data, then every other reason once."""
    unsettled = [check for check in checks if check.verdict is Verdict.INCONCLUSIVE]
    by_suite = grouped((check for check in unsettled if check.needs), lambda check: check.suite)
    by_reason = grouped((check for check in unsettled if not check.needs), _reason_without_figures)
    return [
        *(Remedy(_which(thin), _largest_need(thin)) for thin in by_suite.values()),
        *(Remedy(_which(alike), _shared_reason(alike)) for alike in by_reason.values()),
    ]


def _reason_without_figures(check: Finding) -> str:
    return re.sub(r"\d+([.,]\d+)*", "#", check.reason)


def _shared_reason(checks: Sequence[Finding]) -> str:
    first = checks[0]
    if all(check.reason == first.reason for check in checks):
        return first.reason
    return f"{first.reason} (These figures are for {title(first)}.)"


def _which(checks: Sequence[Finding]) -> str:
    if len(checks) == 1:
        return title(checks[0])
    return f"{count(len(checks), 'check')} in {', '.join(dict.fromkeys(check.suite for check in checks))}"


def _largest_need(checks: Sequence[Finding]) -> str:
    """In the check's own words, which carry the forecast's assumptions and the setting to change."""
    if len(checks) == 1:
        return checks[0].reason
    sizes = [(check.needs.items, check.needs.names or 0, check) for check in checks if check.needs]
    _, names, largest = max(sizes, key=lambda size: size[:2])
    named = Counter(check.needs.size for check in checks if check.needs and check.needs.size)
    settled = " ".join(f"Size {size} should settle {number} of them." for size, number in named.most_common())
    if named.total() == len(checks):
        return settled
    advice = f"{settled} The one that needs most is {title(largest)}. {largest.reason}".lstrip()
    most_names = max(size[1] for size in sizes)
    return f"{advice} Another needs {count(most_names, 'name')} a group." if most_names > names else advice
