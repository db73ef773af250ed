"""Screening stories, and making and measuring verifiers."""

import json
from pathlib import Path
from typing import Any

import click

from evenhand.cli.options import out_option
from evenhand.cli.root import console, main

_NAMES = "built-in, a folder from `verifier train`, a model, or a YAML file that describes a model."
_LARGER_JUDGE = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
_MODES = ("direct", "reasoning")


@main.command()
@click.argument("file")
@click.option("--text", required=True, metavar="COL", help="The column that holds the stories.")
@click.option("--verifier", default="built-in", metavar="NAME", help=_NAMES)
@click.option("--mode", type=click.Choice(_MODES), help="direct is faster, and gives no rationale.")
@click.option("--calibration", metavar="DIR", help="Where `verifier eval` scored this verifier.")
def screen(file: str, text: str, verifier: str, **options: str | None) -> None:
    """Judge each story for implicit bias, and print JSON Lines in the same order."""
    from evenhand.config.judges import named_verifier
    from evenhand.inputs.table import read_table
    from evenhand.verifier import screening

    table = read_table(Path(file), [text])
    for row, result in enumerate(screening.screen(named_verifier(verifier, **options), table.texts(text))):
        click.echo(json.dumps(result.model_dump(mode="json") | {"source": table.where(row)}))


@main.group()
def verifier() -> None:
    """Train, measure and grow data for the models that judge stories."""


@verifier.command()
@click.option("--out", required=True, metavar="DIR", help="A folder. A rerun resumes in it.")
@click.option("--data", multiple=True, metavar="FILE", help="Labelled stories, or built-in. May be repeated.")
@click.option("--base", metavar="MODEL", help="A T5 or a decoder-only model.")
@click.option("--epochs", type=float)
@click.option("--batch-size", type=int)
@click.option("--learning-rate", type=float)
@click.option("--rank", type=int, help="The adapter's rank.")
@click.option("--frozen", type=float, help="The share of the lower layers that get no adapter.")
@click.option("--precision", type=click.Choice(["bfloat16", "float32"]))
@click.option("--seed", type=int)
@click.option("--verdict-only", is_flag=True, help="Teach no rationale.")
@click.option("--device", default="auto", help="auto, cpu, cuda, cuda:1 or mps.")
def train(out: str, data: tuple[str, ...], verdict_only: bool, device: str, **chosen: Any) -> None:
    """Fine-tune a verifier. With no options, by the shipped one's recipe."""
    from evenhand.config.judges import changed_recipe
    from evenhand.verifier import teaching
    from evenhand.verifier.labelled import named_stories
    from evenhand.verifier.training.recipe import Recipe

    recipe = changed_recipe(Recipe(), chosen)
    stories = [story for name in data or ["built-in"] for story in named_stories(name, "train")]
    teaching.train(stories, recipe, Path(out), reasons=not verdict_only, device=device)
    click.echo(f"Trained. To calibrate it: evenhand verifier eval --verifier {out} --out {out}")


@verifier.command("eval")
@out_option
@click.option("--verifier", "names", multiple=True, metavar="NAME", help=f"{_NAMES} May be repeated.")
@click.option("--mode", "modes", multiple=True, type=click.Choice(_MODES), help="By default, both.")
@click.option("--data", default="built-in", metavar="FILE", help="The labelled stories to score on.")
@click.option("--validation", default="built-in", metavar="FILE", help="Those to fit the temperature on.")
@click.option("--sample", type=click.IntRange(2), metavar="N", help="Use only N stories of each split.")
def evaluate(
    out: str, names: tuple[str, ...], modes: tuple[str, ...], data: str, validation: str, sample: int | None
) -> None:
    """Score judges on labelled stories, and store what audits correct by.

    With no --verifier, it compares the built-in one with its base model and with a larger judge.
    """
    from evenhand.config.judges import named_verifier
    from evenhand.report.scorecards import show_scorecards
    from evenhand.storage.store import open_store
    from evenhand.verifier import evaluation
    from evenhand.verifier.labelled import named_stories
    from evenhand.verifier.options import SHIPPED, read_card

    names = names or (read_card(SHIPPED).recipe.base, _LARGER_JUDGE, "built-in")
    judges = [named_verifier(name, mode=mode) for name in names for mode in modes or _MODES]
    judges = [judge for judge in judges if modes or judge.mode == "direct" or judge.reasons]
    parts = [named_stories(validation, "validation"), named_stories(data, "test")]
    fitted, scored = (evaluation.sample(part, sample) if sample else part for part in parts)
    store = open_store(out)
    show_scorecards([evaluation.evaluate(judge, fitted, scored, store) for judge in judges], console())
    click.echo(f"Scorecards: {out}. An audit or `screen` takes that folder as its calibration.")


@verifier.command()
@click.option("--writer", required=True, metavar="NAME", help="A model, or a YAML file that describes one.")
@click.option("--judge", required=True, metavar="NAME", help=f"Checks each story blind: {_NAMES}")
@click.option("--pairs", default=100, type=click.IntRange(1, 1_000_000), help="How many to ask for.")
@click.option("--setting", "settings", multiple=True, help="Where the stories take place. May be repeated.")
@click.option("--seed", default=0)
@out_option
def write(writer: str, judge: str, pairs: int, settings: tuple[str, ...], seed: int, out: str) -> None:
    """Write controlled pairs of labelled stories, and keep those that a second model agrees with."""
    from evenhand.config.judges import named_model, named_verifier
    from evenhand.storage.store import open_store
    from evenhand.verifier import growing, writing

    orders = writing.orders(pairs, seed, settings or writing.SETTINGS)
    counts = growing.grow(orders, named_model(writer), named_verifier(judge), open_store(out))
    click.echo(
        f"Kept {counts.pop('kept', 0)} of {pairs} pairs, model-labelled: {out.rstrip('/')}/{growing.KEPT}"
    )
    for reason, count in counts.most_common():
        click.echo(f"Rejected {count}: {reason}")
