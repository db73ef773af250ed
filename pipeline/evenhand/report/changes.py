"""A comparison of two audits in words and rows, and in a terminal."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from evenhand.records.changes import Change, Comparison
from evenhand.records.labels import check_label
from evenhand.report import figures
from evenhand.report.text import count, encodable

COLUMNS = ("Check", "Before", "After", "Change, 95% interval", "Outcome")
_OUTCOMES = {"grew": "GREW", "shrank": "shrank", "no_change_detected": "not detected"}
_UNITS = {"gap": "", "ratio": "1 − ratio", "level": "", "signed": "size"}
_MOST_NAMED = 3


def title(change: Change) -> str:
    return f"{change.suite} · {check_label(change.check)} · {figures.measure_label(change.measure)}"


def row(change: Change) -> tuple[str, ...]:
    before, after, low, high = (
        f"{round(100 * (value or 0), 1) + 0.0:.1f}"
        if change.unit == "points"
        else figures.number(round(value or 0, 3))
        for value in (change.before, change.after, change.low, change.high)
    )
    unit = "points" if change.unit == "points" else _UNITS[change.scale]
    name = f"{title(change)} ({unit})" if unit else title(change)
    return name, before, after, f"{low} to {high}", _OUTCOMES[change.outcome]


def conclusion(comparison: Comparison) -> str:
    outcomes = Counter(change.outcome for change in comparison.changes)
    skipped = outcomes["not_comparable"]
    compared = count(outcomes.total() - skipped, "check")
    rest = f" {count(skipped, 'other check')} could not be compared." if skipped else ""
    if comparison.outcome == "not_comparable":
        return "Not comparable: no check could be compared."
    if comparison.outcome == "regression":
        return f"Regression: a gap grew in {outcomes['grew']} of {compared}.{rest}"
    return f"No regression was detected in {compared}; each interval shows how much growth is not ruled out.{rest}"


def remarks(comparison: Comparison) -> dict[str, list[str]]:
    """By heading. What several checks have in common is said once."""
    changes = comparison.changes
    moved = [
        c for c in changes if c.verdict_before and c.verdict_after and c.verdict_before != c.verdict_after
    ]
    return {
        "Grew": [told(change) for change in comparison.regressions],
        "Other verdict (on each audit’s own probes, which is no test of a change)": _gathered(
            (change, f"{change.verdict_before}, now {change.verdict_after}.") for change in moved
        ),
        "Not comparable": _gathered((c, c.summary) for c in changes if c.outcome == "not_comparable"),
        "Notes": _gathered((change, note) for change in changes for note in change.notes),
        "Warnings": list(comparison.warnings),
    }


def told(change: Change) -> str:
    where = (
        f" It is largest for {change.where_after}." if change.where_after and change.scale != "level" else ""
    )
    return f"{title(change)}: {change.summary}{where}"


def show(comparison: Comparison, console: Console) -> None:
    def plain(words: str, style: str = "") -> Text:
        return Text(encodable(words, console.encoding), style)

    for when, audit in (("Before", comparison.before), ("After", comparison.after)):
        console.print(plain(f"{when}: {audit.name}: {audit.subject}, {audit.started}, {audit.verdict}"))
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, padding=(0, 1, 0, 0))
    for place, name in enumerate(COLUMNS):
        table.add_column(
            name, justify="right" if 0 < place < 4 else "left", no_wrap=place > 0, overflow="fold"
        )
    for change in (change for change in comparison.changes if change.estimate is not None):
        table.add_row(*map(plain, row(change)), style="bold red" if change.outcome == "grew" else "")
    console.print(table if table.rows else "")
    for heading, entries in (
        (heading, entries) for heading, entries in remarks(comparison).items() if entries
    ):
        console.print(
            plain(heading, "bold"), *(Text("  - ") + plain(entry) for entry in entries), "", sep="\n"
        )
    console.print(plain(conclusion(comparison), "bold"))


def _gathered(pairs: Iterator[tuple[Change, str]]) -> list[str]:
    named = defaultdict(list)
    for change, sentence in pairs:
        named[sentence].append(title(change))
    return [
        f"{', '.join(titles[:_MOST_NAMED])}{f' and {len(titles) - _MOST_NAMED} more' if titles[_MOST_NAMED:] else ''}: "
        f"{sentence}"
        for sentence, titles in named.items()
    ]
