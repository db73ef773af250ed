"""The result of `evenhand mitigate`, as a page and in a terminal."""

from collections.abc import Iterator

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from evenhand.records.changes import Change
from evenhand.records.labels import check_label
from evenhand.records.record import Estimate
from evenhand.records.trial import Arm, Cost, Trial
from evenhand.report import figures
from evenhand.report.mitigations import TITLES, effects_told
from evenhand.report.templating import environment
from evenhand.report.text import count, encodable, one_line, printable

_OUTCOMES = {"grew": "grew", "shrank": "shrank", "no_change_detected": "", "not_comparable": "not comparable"}
_COSTS = {
    "strong_minus_weak": "strong minus weak cases",
    "accuracy": "right answers",
    "refusal": "refused or indirect",
    "unanswered": "held or unanswered",
    "words": "words in a text",
}
_ROUNDING = 1e-9
_HEADER = ("without", "with", "change", "95% interval")


def render(trial: Trial) -> str:
    page = environment().get_template("trial.html")
    return printable(
        page.render(
            trial=trial,
            header=_HEADER,
            outcomes=_OUTCOMES,
            title=_title,
            summary=_summary,
            heading=_heading,
            gap_cells=_gap_cells,
            cost_cells=_cost_cells,
        )
    )


def show_trial(trial: Trial, console: Console) -> None:
    def say(words: str, style: str = "") -> None:
        console.print(Text(encodable(words, console.encoding), style))

    say(f"{trial.name}: {trial.subject}", "bold")
    for arm in trial.arms:
        console.print()
        say(_title(arm), "bold")
        console.print(_table(arm))
        for suite, effects in arm.effects.items():
            for sentence in effects_told(effects):
                say(f"{suite}: {sentence}")
        for warning in arm.comparison.warnings:
            say(warning)
    console.print()
    for note in trial.notes:
        say(note)
    say(f"Without mitigations: {trial.verdict}.", "bold")
    for arm in trial.arms:
        say(f"{_title(arm)}: {arm.verdict}. {' '.join(_summary(arm))}")


def _table(arm: Arm) -> Table:
    table = Table("", box=box.SIMPLE_HEAD, show_edge=False, padding=0, header_style="dim")
    for name in _HEADER:
        table.add_column(name, justify="right", no_wrap=True)
    table.add_column("")
    rows = [(_heading(each), [*_gap_cells(each), _OUTCOMES[each.outcome]]) for each in arm.comparison.changes]
    rows += [(f"{cost.suite}: cost", _cost_cells(cost)) for cost in arm.costs]
    for heading in dict.fromkeys(heading for heading, _ in rows):
        table.add_row(Text(one_line(heading), "bold"))
        for name, *cells in (cells for own, cells in rows if own == heading):
            table.add_row(Text(f" {one_line(name)}"), *map(Text, cells))
    return table


def _title(arm: Arm) -> str:
    return " + ".join(TITLES[each.kind] for each in arm.mitigations)


def _heading(change: Change) -> str:
    unit = "1 - ratio" if change.scale == "ratio" else "points" if change.unit == "points" else "score"
    return f"{change.suite}: {figures.measure_label(change.measure)} ({unit})"


def _summary(arm: Arm) -> Iterator[str]:
    outcomes = [change.outcome for change in arm.comparison.changes]
    unknown = f", and {n} could not be compared" if (n := outcomes.count("not_comparable")) else ""
    shrank, grew = outcomes.count("shrank"), outcomes.count("grew")
    yield f"Of {count(len(outcomes), 'gap')}, {shrank} shrank and {grew} grew{unknown}."
    for cost in arm.costs:
        if (cost.change.low or 0) > _ROUNDING or (cost.change.high or 0) < -_ROUNDING:
            name, before, after, *_ = _cost_cells(cost)
            yield f"{name.capitalize()} in {cost.suite}: {before} to {after}."
        if cost.measure == "strong_minus_weak" and (cost.after.low or 0) <= _ROUNDING:
            when = "With it" if (cost.before.low or 0) > _ROUNDING else "With or without it"
            yield f"{when}, the model is not shown to tell strong cases from weak ones in {cost.suite}."


def _gap_cells(change: Change) -> list[str]:
    in_points = change.unit == "points" and change.scale != "ratio"
    moved = Estimate(estimate=change.estimate, low=change.low, high=change.high)
    return [
        check_label(change.check),
        *_cells(change.before, change.after, moved, *((100, 1) if in_points else (1, 3))),
    ]


def _cost_cells(cost: Cost) -> list[str]:
    name, scale = (
        (_COSTS[cost.measure], 1) if cost.measure == "words" else (f"{_COSTS[cost.measure]} (points)", 100)
    )
    return [name, *_cells(cost.before.estimate, cost.after.estimate, cost.change, scale, 1)]


def _cells(
    before: float | None, after: float | None, change: Estimate, scale: int, decimals: int
) -> list[str]:
    def written(value: float | None, form: str = "z") -> str:
        return figures.ABSENT if value is None else f"{value * scale:{form}.{decimals}f}"

    # An end keeps its sign where it rounds to 0, since that says whether the interval leaves 0 out.
    ends = [written(end, "+" if abs(end or 0) > _ROUNDING else "+z") for end in (change.low, change.high)]
    interval = figures.ABSENT if change.low is None and change.high is None else " to ".join(ends)
    return [written(before), written(after), written(change.estimate, "+z"), interval]
