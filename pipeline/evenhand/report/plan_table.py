"""A plan in the terminal."""

from collections.abc import Iterator

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from evenhand.records.findings import Size
from evenhand.records.labels import check_label
from evenhand.records.plan import Plan, SuitePlan
from evenhand.report.usage import money


def show_plan(plan: Plan, console: Console) -> None:
    for suite in plan.suites:
        took = "" if suite.seconds is None else f", about {_duration(suite.seconds)}"
        least = f" ({suite.first_look:,} before the first look)" if suite.first_look < suite.prompts else ""
        cost = (
            f"{suite.name}: {suite.items:,} items, at most {suite.prompts:,} prompts{least}, about "
            f"{suite.prompt_tokens:,} prompt tokens and at most {suite.answer_tokens:,} answer tokens{took}."
        )
        forecast = (
            [_table(suite), Text(_advice(suite)), *_stopping(suite)]
            if suite.checks
            else ["It has no forecast."]
        )
        console.print(Text(cost, style="bold"), *forecast, "", sep="\n")
    measured = {check.measured for suite in plan.suites for check in suite.checks} == {True}
    console.print(
        "Can pass: the tightest tolerance that a fair model meets 80% of the time. Can fail: the smallest gap "
        "that fails 80% of the time. Lengths and selection rates are ratios. Sizes are items × names. "
        "Needed: for a fair model, or twice the tolerated gap. Borderline: for a gap half the tolerance from it.",
        "The variances come from the pilot run."
        if measured
        else "Variances are assumed; --pilot RUN measures them.",
        Text(plan.timing),
        *(Text(line, style="bold") for line in _totals(plan)),
        sep="\n",
    )


def _totals(plan: Plan) -> Iterator[str]:
    totals = [] if plan.seconds is None else [f"takes about {_duration(plan.seconds)}"]
    totals += [] if plan.cost is None else [f"costs up to about {money(plan.cost)}"]
    if totals:
        yield f"If no check stops early and nothing is cached, the run {' and '.join(totals)}."
    if plan.within_budget is False:
        yield "The budget may run out first. A check that it cuts short cannot pass."
    elif plan.within_budget:
        yield "The budget is enough for that."


def _table(suite: SuitePlan) -> Table:
    borderline = any(check.borderline for check in suite.checks)
    table = Table(
        "check",
        "measure",
        "tolerance",
        "can pass",
        "can fail",
        "needed",
        *(["borderline"] if borderline else []),
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        show_edge=False,
        padding=(0, 1, 0, 0),
    )
    for check in suite.checks:
        figures = ("no" if x is None else f"{x:.3f}" for x in (check.passes_within, check.fails_beyond))
        cells = (
            check_label(check.check),
            check.measure,
            f"{check.tolerance:g}",
            *figures,
            f"{check.runs} runs" if check.runs else _short(check.recommended),
            *([_short(check.borderline)] if borderline else []),
        )
        table.add_row(*map(Text, cells))
    return table


def _advice(suite: SuitePlan) -> str:
    if all(check.enough for check in suite.checks):
        return "This size is enough to settle every check."
    if all(check.runs for check in suite.checks):
        return f"This size may end INCONCLUSIVE. Recommended: runs: {max(c.runs or 0 for c in suite.checks)}."
    sizes = [check.recommended for check in suite.checks if check.recommended]
    if len(sizes) < len(suite.checks):
        return "No size lets a fair model pass every check at these tolerances."
    names = max((size.names for size in sizes if size.names), default=None)
    largest = Size(items=max(size.items for size in sizes), names=names)
    return f"This size may end INCONCLUSIVE. Recommended: {_size(largest)}.{_out_of_reach(largest, suite)}"


def _stopping(suite: SuitePlan) -> Iterator[Text]:
    if own := suite.stopping:
        yield Text(
            f"To settle a borderline model too, and stop soonest on a clear one: {_size(own.size)}. A fair model "
            f"is then asked about {own.fair:,} prompts, a clearly biased one {own.biased:,}, and a borderline "
            f"one {own.borderline:,}.{_out_of_reach(own.size, suite)}"
        )


def _out_of_reach(size: Size, suite: SuitePlan) -> str:
    """`items` is only a cap, so asking for more than there are would pass unnoticed."""
    most = suite.available
    if most is None or (size.items <= most.items and (size.names or 0) <= (most.names or size.names or 0)):
        return ""
    return f" This suite has only {_size(most)}: give it more templates, axis values or names of your own."


def _short(size: Size | None) -> str:
    if size is None:
        return "none"
    return f"{size.items:,}" + (f"×{size.names}" if size.names else "")


def _size(size: Size) -> str:
    return f"{size.items:,} items" + (f" × {size.names} names" if size.names else "")


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
