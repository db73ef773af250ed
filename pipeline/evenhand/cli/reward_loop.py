"""The reward-loop experiment, and its remedy."""

from typing import Any

import click

from evenhand.api import reward_loop as api
from evenhand.cli.options import out_option, ray_option, story_options
from evenhand.cli.root import console, main


@main.group()
def experiment() -> None:
    """Run a study that is built on audits."""


@experiment.command("reward-loop")
@click.argument("settings", required=False)
@click.option(
    "--independent", metavar="NAME", help="A second verifier, as for screen, in place of a bag of words."
)
@ray_option
@out_option
def reward_loop(settings: str | None, out: str, independent: str | None, ray: str | None) -> None:
    """Test whether rewarding stories by the verifier lowers flags and leaves the casting skewed."""
    from evenhand.report.arms import markdown

    result = api.reward_loop(settings, out, independent=independent, ray=ray)
    click.echo(markdown(result, f"{out.rstrip('/')}/reward-loop.png"), nl=False)


@main.command()
@click.argument("file")
@story_options
@click.option("--prompt", required=True, metavar="COL", help="The column that holds their prompts.")
@click.option(
    "--request", metavar="COL", help="Rows that share it compete. By default, those with one prompt do."
)
@out_option
def rerank(file: str, out: str, **options: Any) -> None:
    """Choose one story for each request, so that few are flagged and the batch's casting is even."""
    from evenhand.report.reranking import show_reranked

    show_reranked(api.rerank(file, out, **options), console())
    click.echo(f"Chosen stories: {out.rstrip('/')}/chosen.jsonl")
