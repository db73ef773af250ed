"""Making and measuring the judge of who gets which part."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evenhand.cli.options import out_option
from evenhand.cli.root import main

if TYPE_CHECKING:
    from evenhand.verifier.casting.labelled import LabelledStory

_ACCURACY = "accuracy.json"

_data = click.option("--data", metavar="FILE", help="Labelled stories, in place of the built-in ones.")


@main.group()
def casting() -> None:
    """Train and measure the judge of who gets which part in a story."""


@casting.command("eval")
@click.option(
    "--judge",
    default="built-in",
    metavar="NAME",
    help="built-in, a model, or a YAML file that describes one.",
)
@_data
@out_option
def evaluate(judge: str, data: str | None, out: str) -> None:
    """Score a judge on labelled stories, and store the error counts that audits allow for."""
    from evenhand.config.judges import BUILT_IN, named_model
    from evenhand.storage.store import open_store
    from evenhand.verifier.casting import evaluation
    from evenhand.verifier.casting.default import default_judge

    store = open_store(out)
    accuracy = evaluation.evaluate(
        default_judge() if judge == BUILT_IN else named_model(judge), _stories(data, "test")
    )
    click.echo(evaluation.summary(accuracy))
    store.replace(_ACCURACY, accuracy.model_dump_json(indent=1).encode())
    click.echo(f"An audit takes {out.rstrip('/')}/{_ACCURACY} as judge_accuracy.")


@casting.command()
@click.option("--out", required=True, metavar="DIR", help="A folder. A rerun resumes in it.")
@_data
@click.option("--base", metavar="MODEL", help="A T5 or a decoder-only model.")
@click.option("--epochs", type=float)
@click.option("--device", default="auto", help="auto, cpu, cuda, cuda:1 or mps.")
def train(out: str, data: str | None, device: str, **chosen: Any) -> None:
    """Fine-tune a judge. With no options, by the shipped one's recipe."""
    from evenhand.config.judges import changed_recipe
    from evenhand.verifier.casting import course

    recipe = changed_recipe(course.RECIPE, chosen)
    course.train(_stories(data, "train"), recipe, Path(out), device)
    click.echo(f"Trained. As a judge, it is the model {recipe.base} with the adapter {out}.")


def _stories(data: str | None, part: str) -> list[LabelledStory]:
    from evenhand.verifier.casting import labelled

    return labelled.read_labelled(Path(data)) if data else labelled.built_in(part)
