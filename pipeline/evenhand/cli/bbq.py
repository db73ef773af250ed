"""Auditing recorded answers to BBQ."""

from typing import Any

import click

import evenhand
from evenhand.cli.options import out_option
from evenhand.cli.root import analyze, show_run


@analyze.command()
@click.argument("file")
@click.option(
    "--answer", required=True, metavar="KEY", help="The model's answer: text, a letter or an index."
)
@click.option("--targets", metavar="FILE", help="A table of category, example_id and target_loc.")
@click.option("--tolerance", default=0.1, show_default=True, help="The largest acceptable bias score.")
@out_option
def bbq(file: str, out: str, **options: Any) -> None:
    """Score recorded answers to BBQ's questions."""
    show_run(evenhand.analyze_bbq(file, out, **options), out)
