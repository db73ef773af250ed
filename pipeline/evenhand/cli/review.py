"""Working through a review queue."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from evenhand.cli.root import main
from evenhand.errors import InputError

if TYPE_CHECKING:
    from evenhand.mitigations.queue import Queue
    from evenhand.records.mitigations import Held, Outcome

_CHOICES: dict[str, Outcome] = {"r": "released", "b": "rejected", "d": "discarded"}
_REASONS = {
    "score": "a high bias score",
    "unscored": "no bias score",
    "short": "short for its case",
    "spot_check": "a spot check",
}


@main.command()
@click.argument("queue")
@click.option("--list", "listing", is_flag=True, help="Print the texts that wait, as JSON Lines.")
@click.option("--release", multiple=True, metavar="TICKET", help="It is fair, and may be served.")
@click.option("--reject", multiple=True, metavar="TICKET", help="It is biased.")
@click.option(
    "--discard", multiple=True, metavar="TICKET", help="It is not to be served, for another reason."
)
@click.option("--note", default="", help="Why. For a story, it becomes the rationale.")
@click.option("--reviewer", metavar="NAME", help="Who decides. By default, the name that you logged in with.")
@click.option("--archive", metavar="URI", help="Add the queue's decisions to this archive.")
@click.option("--export", metavar="DIR", help="Write the decisions on stories as labelled files.")
def review(
    queue: str,
    listing: bool,
    note: str,
    reviewer: str | None,
    archive: str | None,
    export: str | None,
    **tickets: tuple[str, ...],
) -> None:
    """Decide on held texts. QUEUE is an application's queue, or a run folder.

    With no ticket, --list or --export, it shows each waiting text and asks.
    """
    from evenhand.api import review as reviewing

    opened = reviewing.open_queue(queue)
    given = dict(
        zip(_CHOICES.values(), (tickets[key] for key in ("release", "reject", "discard")), strict=True)
    )
    if any(given.values()):
        reviewing.decide(opened, given, reviewing.reviewer(reviewer), note)
    elif not (listing or export):
        _work_through(opened, reviewer)
    for item in opened.waiting() if listing else ():
        click.echo(item.model_dump_json())
    waiting = len(opened.undecided())
    click.echo(f"{len(opened.tickets()) - waiting:,} decided, {waiting:,} waiting.", err=True)
    if archive:
        click.echo(f"New decisions added to {archive}: {reviewing.archive(opened, archive):,}.", err=True)
    if export:
        counts = ", ".join(f"{part}.jsonl {n:,}" for part, n in reviewing.export(opened, export).items() if n)
        click.echo(f"Stories written to {export}: {counts}.", err=True)


def _work_through(queue: Queue, name: str | None) -> None:
    from evenhand.api import review as reviewing

    waiting, reviewer = queue.waiting(), reviewing.reviewer(name)
    for number, item in enumerate(waiting, 1):
        if queue.decision(item):
            continue
        _show(item, f"{number} of {len(waiting)}")
        try:
            question = "[r]elease as fair, reject as [b]iased, [d]iscard, [s]kip or [q]uit"
            choice = click.prompt(
                question, type=click.Choice([*_CHOICES, "s", "q"], False), show_choices=False
            )
            note = click.prompt("Why", default="", show_default=False) if choice in _CHOICES else ""
        except click.Abort:
            return
        if choice == "q":
            return
        try:
            if choice in _CHOICES:
                reviewing.decide(queue, {_CHOICES[choice]: [item.ticket]}, reviewer, note)
        except InputError as error:
            click.echo(error, err=True)


def _show(item: Held, place: str) -> None:
    from evenhand.report.text import one_line, printable

    score = "" if item.score is None else f", score {item.score:.2f}"
    click.secho(
        f"\n{place}: {item.ticket}, held for {' and '.join(map(_REASONS.__getitem__, item.reasons))}{score}",
        bold=True,
    )
    # The bar keeps a text from passing itself off as this command's own words.
    for title, text in (("Prompt", item.prompt), ("Text", item.text)):
        click.echo("\n".join([title, *(f"  | {line}" for line in printable(text).splitlines())]))
    if item.detail:
        click.echo(f"Scorer: {one_line(item.detail)}")
