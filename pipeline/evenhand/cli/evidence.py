"""Comparing, reproducing, rescoring and exporting finished audits."""

import sys
from typing import Any

import click

import evenhand
from evenhand.cli.options import archive_option, json_option, trust_option, writing_options
from evenhand.cli.root import console, main, say

_GATE_STATUS = {"no_regression_detected": 0, "regression": 3, "partly_comparable": 4, "not_comparable": 4}
_DIFFERENCES_SHOWN = 40

_in_archive = click.option("--archive", metavar="URI", help="Where to find an audit that is given by its id.")


@main.command()
@click.argument("before")
@click.argument("after")
@_in_archive
@json_option
@click.option(
    "--gate", is_flag=True, help="Exit 3 if a gap grew, or else 4 if a check could not be compared."
)
def compare(before: str, after: str, archive: str | None, as_json: bool, gate: bool) -> None:
    """Test whether a gap grew between two audits: run folders, bundles or archived ids."""
    from evenhand.report.changes import show

    comparison = evenhand.compare(before, after, archive=archive)
    if as_json:
        click.echo(comparison.model_dump_json(indent=1).encode())
    else:
        show(comparison, console())
    sys.exit(_GATE_STATUS[comparison.outcome] if gate else 0)


@main.command()
@click.argument("audit")
@_in_archive
@trust_option
def reproduce(audit: str, **options: Any) -> None:
    """Compute an audit's findings again from its responses. Exit 1 if they differ."""
    found = evenhand.reproduce(audit, **options)
    say(*(f"note: {note}" for note in found.notes))
    say(*(f"DIFFERS: {difference}" for difference in found.differences[:_DIFFERENCES_SHOWN]))
    counts = f"findings: {found.findings:,}; differences: {len(found.differences):,}"
    say(f"Scores computed again: {found.scores:,}; {counts}")
    verdicts = f"The stored verdict is {found.verdict}, and the responses give {found.recomputed_verdict}."
    say(f"Reproduced: {found.verdict}." if found.ok else f"NOT REPRODUCED. {verdicts}")
    sys.exit(0 if found.ok else 1)


def _tolerances(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, float]:
    try:
        found = {name.strip(): float(value) for name, value in (pair.rsplit("=", 1) for pair in given)}
    except ValueError:
        raise click.BadParameter("write each as MEASURE=NUMBER, such as p_yes=0.03.") from None
    if len(found) < len(given):
        raise click.BadParameter("a measure is given twice. Give each once.")
    return found


@main.command()
@click.argument("audit_id")
@click.option(
    "--tolerance",
    "tolerances",
    multiple=True,
    callback=_tolerances,
    metavar="[SUITE/]MEASURE=X",
    help="Judge this measure against X. May be repeated.",
)
@click.option(
    "--measure",
    "measures",
    multiple=True,
    metavar="[SUITE/]MEASURE",
    help="Give it a verdict. May be repeated.",
)
@click.option(
    "--reason", required=True, help="Why the terms are changed. It is kept, and shown with the verdict."
)
@writing_options
def rescore(audit_id: str, archive: str, **options: Any) -> None:
    """Judge an archived audit's responses on other terms, as a new record. The model is not asked."""
    from evenhand.archive import log, opened
    from evenhand.report.terminal import show
    from evenhand.storage.store import open_store

    new, store = evenhand.rescore(audit_id, archive, **options), open_store(archive)
    show(opened.open_audit(store, log.find(store, new)).findings(), console())
    say(f"Archived as audit {new}.")


@main.command()
@click.argument("audit_id")
@archive_option
@click.option("--out", required=True, metavar="FILE", help="The zip file to write.")
def export(audit_id: str, archive: str, out: str) -> None:
    """Write an archived audit as one evidence bundle, which `reproduce` can check alone."""
    say(f"Wrote {evenhand.export(audit_id, archive, out)}. It holds every prompt and answer of the audit.")


@main.command()
@click.argument("audit")
@_in_archive
@click.option("--against", metavar="AUDIT", help="An earlier audit, from which to show the change.")
def summary(audit: str, **options: Any) -> None:
    """Print an audit as Markdown, for a model card or a pull request."""
    click.echo(evenhand.summary(audit, **options).encode(), nl=False)
