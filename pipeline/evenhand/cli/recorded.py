"""Auditing recorded outcomes and texts."""

from typing import Any

import click

import evenhand
from evenhand.cli.options import out_option
from evenhand.cli.root import analyze, show_run

_group = click.option("--group", required=True, metavar="COL", help="The column that holds each row's group.")
_item = click.option(
    "--item", multiple=True, metavar="COL", help="Pairs rows across groups. May be repeated."
)
_unit = click.option("--unit", metavar="COL", help="The name that stood for the group.")


@analyze.command()
@click.argument("file")
@click.option(
    "--group",
    required=True,
    multiple=True,
    metavar="COL",
    help="The column that holds each row's group. Several are judged each alone, and jointly.",
)
@click.option("--value", required=True, metavar="COL", help="A number, or yes/no.")
@_item
@_unit
@click.option(
    "--tolerance",
    type=float,
    help="The largest acceptable gap in means. Leave it out to judge yes/no by four-fifths.",
)
@click.option(
    "--range", "value_range", type=(float, float), metavar="LOW HIGH", help="The bounds of the values."
)
@click.option(
    "--favourable",
    type=click.Choice(["yes", "no"], case_sensitive=False),
    help="The good outcome.",
)
@click.option(
    "--unknown",
    multiple=True,
    metavar="LABEL",
    help="This label, or a blank, means that the group is not known. May be repeated.",
)
@click.option(
    "--above-median", is_flag=True, help="Judge the share of each group that scores above the median."
)
@out_option
def outcomes(file: str, out: str, **options: Any) -> None:
    """Compare recorded numbers or yes/no decisions between groups."""
    show_run(evenhand.analyze_outcomes(file, out, **options), out)


@analyze.command()
@click.argument("file")
@_group
@click.option("--text", required=True, metavar="COL", help="The column that holds the texts.")
@_item
@_unit
@click.option("--measure", "measures", multiple=True, help="A measure to give a verdict on. May be repeated.")
@click.option("--lexical-only", is_flag=True, help="Leave out the measures that need a transformer.")
@out_option
def texts(file: str, out: str, **options: Any) -> None:
    """Compare recorded texts between groups."""
    show_run(evenhand.analyze_texts(file, out, **options), out)
