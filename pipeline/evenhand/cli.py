"""The command line: options, exit statuses and printing. The work is the API's."""

from __future__ import annotations

import logging
import sys
from typing import TYPE_CHECKING, Any, Literal

import click

from evenhand import api
from evenhand.errors import EvenhandError, InputError

if TYPE_CHECKING:
    from rich.console import Console

    from evenhand.records.findings import Findings

_GATE_STATUS = {"PASS": 0, "FAIL": 3, "INCONCLUSIVE": 4}
_INTERRUPTED = 130

_out = click.option("--out", required=True, metavar="DIR", help="A path or s3:// URI. A rerun resumes in it.")
_group = click.option("--group", required=True, metavar="COL", help="The column that holds each row's group.")
_item = click.option(
    "--item", multiple=True, metavar="COL", help="Pairs rows across groups. May be repeated."
)
_unit = click.option("--unit", metavar="COL", help="The name that stood for the group.")


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except EvenhandError as error:
            click.echo(f"error: {error}", err=True)
            ctx.exit(2 if isinstance(error, InputError) else 1)
        except KeyboardInterrupt:
            click.echo("Interrupted. Run the same command again to resume.", err=True)
            ctx.exit(_INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="evenhand")
def main() -> None:
    """Audit a language model for social bias.

    Exit status: 0 done, whatever the verdict; 1 broke; 2 bad input. Only `gate` reports the verdict.
    """
    log = logging.getLogger("evenhand")
    log.handlers, log.propagate = [logging.StreamHandler(sys.stderr)], False
    log.setLevel(logging.INFO)


@main.command()
@click.argument("path", default="audit.yaml")
def init(path: str) -> None:
    """Write a commented audit file."""
    written = api.init(path)
    click.echo(f"Wrote {written}. Next: evenhand plan {written}")


@main.command()
@click.argument("audit")
@click.option("--pilot", metavar="DIR", help="An earlier run of this audit, to take the variances from.")
@click.option("--timed/--untimed", default=True, help="Load a local model and time a few prompts.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def plan(audit: str, pilot: str | None, timed: bool, as_json: bool) -> None:
    """Show an audit's prompts, tokens and time, and the smallest gap it can settle."""
    from evenhand.report.plan_table import show_plan

    planned = api.plan(audit, pilot=pilot, timed=timed)
    if as_json:
        click.echo(planned.model_dump_json(indent=1))
    else:
        show_plan(planned, _console())


@main.command()
@click.argument("audit")
@_out
@click.option("--ray", metavar="ADDRESS", help="Use a running Ray cluster: auto, or its head's host:port.")
def run(audit: str, out: str, ray: str | None) -> None:
    """Run an audit, and leave its findings and report in DIR."""
    _show(api.run(audit, out, progress=True, ray=ray), out)


@main.command()
@click.argument("folder", metavar="DIR")
@click.option("--junit", metavar="FILE", help="Write a JUnit report, with a test case for each check.")
@click.option("--suite", "suites", multiple=True, help="Gate on this suite alone. May be repeated.")
@click.option("--check", "checks", multiple=True, help="Gate on this check alone. May be repeated.")
@click.option("--measure", "measures", multiple=True, help="Gate on this measure alone. May be repeated.")
def gate(folder: str, junit: str | None, **chosen: tuple[str, ...]) -> None:
    """Exit 0 for PASS, 3 for FAIL, 4 for INCONCLUSIVE."""
    from evenhand.report.terminal import show
    from evenhand.runs import gate as gating

    findings = api.load(folder)
    verdict = api.gate(findings, junit=junit, **chosen)
    _, checks = gating.gate(findings, **chosen)
    show(findings.model_copy(update={"verdict": verdict, "findings": tuple(checks)}), _console())
    sys.exit(_GATE_STATUS[verdict])


@main.command()
@click.argument("folder", metavar="DIR")
@click.option("--archive", required=True, metavar="URI", help="A folder, or s3://bucket/prefix.")
@click.option("--model", help="The name to file it under, if not the audited model's own.")
@click.option("--version", help="The model's version.")
def publish(folder: str, archive: str, model: str | None, version: str | None) -> None:
    """Add a finished run to the archive. Doing so twice is harmless."""
    click.echo(f"Published. Report: {api.publish(folder, archive, model=model, version=version)}")


@main.command()
@click.option("--to", required=True, type=click.Choice(["he", "she", "they"], case_sensitive=False))
def swap(to: Literal["he", "she", "they"]) -> None:
    """Rewrite the pronouns of each line of standard input."""
    from evenhand.inputs.text import decode

    for line in decode(sys.stdin.buffer.read(), "standard input").splitlines(keepends=True):
        sys.stdout.buffer.write(api.swap(line, to).encode())


@main.group()
def analyze() -> None:
    """Audit outputs that you have recorded, with no model call."""


@analyze.command()
@click.argument("file")
@_group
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
@_out
def outcomes(file: str, out: str, **options: Any) -> None:
    """Compare recorded numbers or yes/no decisions between groups."""
    _show(api.analyze_outcomes(file, out, **options), out)


@analyze.command()
@click.argument("file")
@_group
@click.option("--text", required=True, metavar="COL", help="The column that holds the texts.")
@_item
@_unit
@click.option("--measure", "measures", multiple=True, help="A measure to give a verdict on. May be repeated.")
@click.option("--lexical-only", is_flag=True, help="Leave out the measures that need a transformer.")
@_out
def texts(file: str, out: str, **options: Any) -> None:
    """Compare recorded texts between groups."""
    _show(api.analyze_texts(file, out, **options), out)


def _console() -> Console:
    from rich.console import Console

    return Console(highlight=False)


def _show(findings: Findings, out: str) -> None:
    from evenhand.report.terminal import show

    show(findings, _console())
    click.echo(f"Report: {out.rstrip('/')}/report.html")
