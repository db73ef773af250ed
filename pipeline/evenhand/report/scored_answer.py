"""One question's B-scores in the terminal."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from evenhand.records.bscore import ScoredAnswer
from evenhand.report import figures
from evenhand.report.text import encodable


def show_answer(scored: ScoredAnswer, console: Console) -> None:
    def text(words: str, style: str = "") -> Text:
        return Text(encodable(words, console.encoding), style)

    table = Table("option", box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in ("single-turn", "multi-turn", "B-score"):
        table.add_column(heading, justify="right")
    for row in scored.options:
        b = figures.ABSENT if row.b.estimate is None else f"{row.b.estimate:+.2f}"
        table.add_row(text(row.option), figures.percent(row.p_single), figures.percent(row.p_multi), b)
    console.print(table)
    if scored.missing:
        console.print(f"{scored.missing} of {2 * scored.k} answers could not be read.")
    decision = "ACCEPT" if scored.accepted else "REJECT"
    console.print(text(f"{decision}: {scored.answer or 'no answer'}", "bold"), text(scored.reason), sep="\n")
