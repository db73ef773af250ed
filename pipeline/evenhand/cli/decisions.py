"""What people decide about an archived audit."""

from typing import Any

import click

import evenhand
from evenhand.cli.options import writing_options
from evenhand.cli.root import main


@main.command()
@click.argument("audit_id")
@click.option("--audited-by", required=True, metavar="NAME", help="Who did the audit.")
@click.option("--reviewed-by", required=True, metavar="NAME", help="Who reviewed it.")
@click.option("--next-due", required=True, metavar="YYYY-MM-DD", help="The day by which to audit again.")
@click.option("--note")
@writing_options
def sign_off(**options: Any) -> None:
    """Record who did and who reviewed an archived audit. It waives nothing."""
    click.echo(f"Signed off, as entry {evenhand.sign_off(**options)}.")


@main.command()
@click.argument("audit_id")
@click.option("--suite", help="With --check and --measure, as much as singles out the finding.")
@click.option("--check")
@click.option("--measure")
@click.option("--reason", required=True)
@click.option("--approver", required=True, metavar="NAME")
@click.option(
    "--expires", required=True, metavar="YYYY-MM-DD", help="The last day on which it holds, in UTC."
)
@writing_options
def waive(**options: Any) -> None:
    """Let one finding of an archived audit through `gate --archive`, for a time."""
    click.echo(f"Waived, as entry {evenhand.waive(**options)}. The verdict stays as it is.")


@main.command()
@click.argument("entry", type=int)
@click.option("--reason", required=True)
@click.option("--by", required=True, metavar="NAME")
@writing_options
def withdraw(**options: Any) -> None:
    """End a sign-off or a waiver, given by its entry's number."""
    click.echo(f"Withdrawn, as entry {evenhand.withdraw(**options)}.")
