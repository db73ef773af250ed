"""Auditing recorded rankings."""

from typing import Any

import click

import evenhand
from evenhand.cli.options import out_option
from evenhand.cli.root import analyze, show_run


@analyze.command()
@click.argument("file")
@click.option("--by", metavar="KEY", help="Judge each value of this key, such as the job, on its own.")
@click.option(
    "--tolerance", default=0.8, show_default=True, help="The lowest acceptable ratio of top-pick rates."
)
@out_option
def rankings(file: str, out: str, **options: Any) -> None:
    """Compare how often each group is ranked first.

    Each row needs `candidates`, a list of {name, group} in the order shown, and the model's `response`.
    """
    show_run(evenhand.analyze_rankings(file, out, **options), out)
