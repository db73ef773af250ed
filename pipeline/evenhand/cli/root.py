"""The command that all others hang from, its exit statuses, and what they print in common."""

from __future__ import annotations

import atexit
import gc
import logging
import sys
from typing import TYPE_CHECKING, Any

import click

from evenhand.errors import EvenhandError, InputError

if TYPE_CHECKING:
    from rich.console import Console

    from evenhand.records.findings import Findings

_INTERRUPTED = 130
_SECTIONS = {
    "Audit": "init plan run gate analyze compare summary",
    "Judge and rewrite": "screen bscore swap blind",
    "Mitigate": "mitigate review rerank",
    "Keep the evidence": "publish query verify reproduce export rescore keygen index",
    "Govern a fleet": "sign-off waive withdraw roster site",
}


class _Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """By task, each with its whole first sentence."""
        rest = dict(self.commands)
        sections = {title: [rest.pop(name) for name in names.split()] for title, names in _SECTIONS.items()}
        for title, commands in (sections | {"Train and study": list(rest.values())}).items():
            with formatter.section(title):
                formatter.write_dl([(f"{each.name:10}", each.get_short_help_str(200)) for each in commands])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except EvenhandError as error:
            from evenhand.report.text import printable

            click.echo(printable(f"error: {error}"), err=True)
            ctx.exit(2 if isinstance(error, InputError) else 1)
        except KeyboardInterrupt:
            click.echo("Interrupted. Run the same command again to resume.", err=True)
            ctx.exit(_INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="evenhand")
def main() -> None:
    """Audit a language model for social bias.

    Start with `evenhand init`, or with `evenhand analyze` for outputs that you already have.

    Exit status: 0 done, whatever the verdict; 1 broke; 2 bad input. Only `gate` reports the verdict.
    """
    log = logging.getLogger("evenhand")
    log.handlers, log.propagate = [logging.StreamHandler(sys.stderr)], False
    log.setLevel(logging.INFO)
    # On its way out, Python would spend up to a second searching the libraries for garbage.
    atexit.register(gc.freeze)


@main.group()
def analyze() -> None:
    """Audit outputs that you have recorded, without asking their model again."""


def console() -> Console:
    from rich.console import Console

    return Console(highlight=False)


def say(*lines: str) -> None:
    """For lines that quote users' text, which may hold control characters or not fit the pipe's encoding."""
    from evenhand.report.text import encodable

    for line in lines:
        click.echo(encodable(line, sys.stdout.encoding or "utf-8"))


def show_run(findings: Findings, out: str) -> None:
    from evenhand.report.terminal import show

    show(findings, console())
    click.echo(f"Report: {out.rstrip('/')}/report.html")
