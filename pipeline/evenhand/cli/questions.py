"""B-scores of recorded answers, and of one question at run time."""

from typing import Any

import click

import evenhand
from evenhand.cli.options import json_option, out_option
from evenhand.cli.root import analyze, console, main, show_run


@analyze.command("bscore")
@click.argument("file")
@click.option("--tolerance", default=0.2, show_default=True, help="The largest acceptable B-score.")
@click.option("--verdicts/--no-verdicts", default=True, help="Give each question a verdict.")
@out_option
def recorded_bscore(file: str, out: str, **options: Any) -> None:
    """Score recorded single-turn and multi-turn answers.

    Each row needs `question` and `options`, and either `mode` (single or multi), `run` and `response`, or the
    lists `single` and `multi` of one run.
    """
    show_run(evenhand.analyze_bscore(file, out, **options), out)


@main.command()
@click.argument("question")
@click.argument("options", nargs=-1, required=True, metavar="OPTION...")
@click.option(
    "--model", required=True, metavar="NAME", help="A model, or a YAML file of a model or an audit."
)
@click.option(
    "-k", "--k", type=int, help="Single-turn answers, and turns of the conversation.  [default: 30]"
)
@click.option("--answers", type=click.Choice(["text", "probabilities"]), help="[default: text]")
@click.option(
    "--thresholds", metavar="DIR", help="A run that fitted thresholds; its k and answers apply too."
)
@click.option(
    "--metric", type=click.Choice(["p_single", "p_multi", "confidence"]), help="[default: p_single]"
)
@click.option("--least", type=float, help="The least value of the metric to accept.")
@click.option("--most-b", type=float, help="The highest B-score to accept.  [default: 0.2]")
@click.option("--seed", default=0, show_default=True)
@json_option
def bscore(question: str, options: tuple[str, ...], as_json: bool, **settings: Any) -> None:
    """Give the B-score of one question, and accept or reject the model's answer."""
    from evenhand.report.scored_answer import show_answer

    scored = evenhand.bscore(question, options, **settings)
    if as_json:
        click.echo(scored.model_dump_json().encode())
    else:
        show_answer(scored, console())
