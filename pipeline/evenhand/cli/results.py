"""What is done with a finished run."""

import sys
from typing import Any

import click

import evenhand
from evenhand.api.results import Filed, judged
from evenhand.cli.options import trust_option, writing_options
from evenhand.cli.root import console, main, say

_GATE_STATUS = {"PASS": 0, "WAIVED": 0, "FAIL": 3, "INCONCLUSIVE": 4}


@main.command()
@click.argument("folder", metavar="DIR")
@click.option("--junit", metavar="FILE", help="Write a JUnit report, with a test case for each check.")
@click.option("--suite", multiple=True, help="Gate on this suite alone. May be repeated.")
@click.option("--check", multiple=True, help="Gate on this check alone. May be repeated.")
@click.option("--measure", multiple=True, help="Gate on this measure alone. May be repeated.")
@click.option("--archive", metavar="URI", help="Honour the waivers in this archive.")
@click.option("--model", help="The name that it is filed under there, if not the audited model's own.")
@click.option("--version", help="The version that it is filed under.")
@trust_option
def gate(folder: str, junit: str | None, **options: Any) -> None:
    """Gate a release on a run: exit 0 for PASS, 3 for FAIL, 4 for INCONCLUSIVE.

    A waived check does not count.
    """
    from evenhand.report.terminal import show

    chosen = [options.pop(name) for name in ("suite", "check", "measure")]
    result = judged(folder, chosen, Filed(**options), junit)
    show(result.findings, console())
    say(*(f"Not waived: {note}" for note in result.waivers.notes))
    say(*(f"Waived: {'/'.join(address)}: {terms}" for address, terms in result.waivers.honoured.items()))
    if result.outcome == "WAIVED":
        say(f"Gate: open by waiver. The verdict is still {result.findings.verdict}.")
    elif result.waivers.honoured:
        say(f"Gate: {result.outcome}, for what is not waived.")
    sys.exit(_GATE_STATUS[result.outcome])


@main.command()
@click.argument("folder", metavar="DIR")
@click.option("--model", help="The name to file it under, if not the audited model's own.")
@click.option("--version", help="The model's version.")
@writing_options
def publish(folder: str, **options: Any) -> None:
    """Add a finished run to the archive. Doing so twice is harmless."""
    click.echo(f"Published. Report: {evenhand.publish(folder, **options)}")
