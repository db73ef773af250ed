"""Rewriting pronouns."""

import sys
from typing import Literal

import click

import evenhand
from evenhand.cli.root import main


@main.command()
@click.option("--to", required=True, type=click.Choice(["he", "she", "they"], case_sensitive=False))
def swap(to: Literal["he", "she", "they"]) -> None:
    """Rewrite the pronouns of each line of standard input."""
    from evenhand.inputs.files import read_lines

    for line in read_lines(sys.stdin.buffer, "standard input"):
        sys.stdout.buffer.write(evenhand.swap(line, to).encode())
