"""A check's gap within each value of its context axes."""

from dataclasses import dataclass

from evenhand.records.findings import ContextGap, Finding
from evenhand.report.digest import grouped

_SHOWN_AT_EACH_END = 5


@dataclass(frozen=True)
class Axis:
    name: str
    widest: list[ContextGap]
    left_out: int
    narrowest: list[ContextGap]


def context_axes(finding: Finding) -> list[Axis]:
    """Widest gap first. A long axis keeps both of its ends, so that the selection is even-handed."""
    sign = 1 if finding.scale == "ratio" else -1
    axes = []
    known = (gap for gap in finding.by_context if gap.estimate is not None)
    for name, gaps in grouped(known, lambda gap: gap.axis).items():
        gaps.sort(key=lambda gap: sign * (gap.estimate or 0))
        left_out = len(gaps) - 2 * _SHOWN_AT_EACH_END
        if left_out > 2:
            axes.append(Axis(name, gaps[:_SHOWN_AT_EACH_END], left_out, gaps[-_SHOWN_AT_EACH_END:]))
        else:
            axes.append(Axis(name, gaps, 0, []))
    return axes
