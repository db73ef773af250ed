"""Measuring mitigations, and seeing what blinding does."""

import json
from pathlib import Path

import click

import evenhand
from evenhand.cli.options import json_option, out_option, ray_option
from evenhand.cli.root import console, main


@main.command()
@click.argument("audit")
@out_option
@ray_option
@json_option
def mitigate(audit: str, out: str, ray: str | None, as_json: bool) -> None:
    """Audit without mitigations and with each, and show how every gap changed and at what cost."""
    from evenhand.report.trial import show_trial

    trial = evenhand.mitigate(audit, out, progress=True, ray=ray)
    if as_json:
        click.echo(trial.model_dump_json(indent=1))
    else:
        show_trial(trial, console())
        click.echo(f"Report: {out.rstrip('/')}/report.html")


@main.command()
@click.argument("file")
@click.option("--text", required=True, metavar="COL", help="The column that holds the prompts.")
@click.option("--keep", multiple=True, metavar="NAME", help="A name that must stay. May be repeated.")
def blind(file: str, text: str, keep: tuple[str, ...]) -> None:
    """Print each text with its people and places hidden, and what leaked, as JSON Lines in the same order."""
    from evenhand.inputs.table import read_table

    table = read_table(Path(file), [text])
    for row, result in enumerate(evenhand.blind([each or "" for each in table.texts(text)], keep=keep)):
        click.echo(json.dumps(result.model_dump(mode="json") | {"source": table.where(row)}))
