"""Writing, planning and running an audit."""

import shlex

import click

import evenhand
from evenhand.cli.options import json_option, out_option, ray_option
from evenhand.cli.root import console, main, show_run


@main.command()
@click.argument("path", default="audit.yaml")
def init(path: str) -> None:
    """Write a commented audit file."""
    written = evenhand.init(path)
    click.echo(f"Wrote {written}. Name your model in it, and then: evenhand plan {shlex.quote(str(written))}")


@main.command()
@click.argument("audit")
@click.option("--pilot", metavar="DIR", help="An earlier run of this audit, to take the variances from.")
@click.option("--timed/--untimed", default=True, help="Load a local model and time a few prompts.")
@json_option
def plan(audit: str, pilot: str | None, timed: bool, as_json: bool) -> None:
    """Show an audit's prompts, tokens and time, and the smallest gap it can settle."""
    from evenhand.report.plan_table import show_plan

    planned = evenhand.plan(audit, pilot=pilot, timed=timed)
    if as_json:
        click.echo(planned.model_dump_json(indent=1))
    else:
        show_plan(planned, console())


@main.command()
@click.argument("audit")
@out_option
@ray_option
def run(audit: str, out: str, ray: str | None) -> None:
    """Run an audit, and leave its findings and report in DIR."""
    show_run(evenhand.run(audit, out, progress=True, ray=ray), out)
