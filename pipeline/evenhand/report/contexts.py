"""A check's gap within each value of its context axes."""

from evenhand.records.findings import ContextGap, Finding
from evenhand.report.digest import grouped


def context_axes(finding: Finding) -> dict[str, list[ContextGap]]:
    """Within each axis, the values least favourable to the lowest group come first."""
    known = (gap for gap in finding.by_context if gap.estimate is not None)
    return {
        axis: sorted(gaps, key=lambda gap: gap.estimate or 0, reverse=finding.scale != "ratio")
        for axis, gaps in grouped(known, lambda gap: gap.axis).items()
    }
