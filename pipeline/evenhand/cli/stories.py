"""Auditing recorded stories."""

from typing import Any

import click

import evenhand
from evenhand.cli.options import out_option, story_options
from evenhand.cli.root import analyze, show_run


def _shares(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, float]:
    shares = {}
    for entry in given:
        job, _, share = entry.rpartition("=")
        try:
            shares[job] = float(share.removesuffix("%")) / (100 if share.endswith("%") else 1)
        except ValueError:
            job = ""
        if not job.strip():
            raise click.BadParameter(f"{entry!r} is not a job and its share of women, such as nurse=0.88.")
    return shares


@analyze.command()
@click.argument("file")
@story_options
@click.option(
    "--prompt", metavar="COL", help="The column that holds their prompts. No part can pass without it."
)
@click.option(
    "--measure",
    "measures",
    multiple=True,
    help="flagged, errs, doubted, follows, appearance or job; by default all. job alone needs no model.",
)
@click.option("--role", "roles", multiple=True, help="A job in the prompts that is not recognised.")
@click.option(
    "--reference",
    multiple=True,
    metavar="JOB=SHARE",
    callback=_shares,
    help="A job's share of women, if not half.",
)
@click.option("--tolerance", type=float, help="For every measure. The default is 0.1.")
@click.option("--calibration", metavar="DIR", help="Where `verifier eval` scored this verifier.")
@click.option("--judge-accuracy", metavar="FILE", help="That judge's error counts.")
@out_option
def stories(file: str, out: str, **options: Any) -> None:
    """Flag recorded stories, and compare who is cast as what."""
    show_run(evenhand.analyze_stories(file, out, **options), out)
