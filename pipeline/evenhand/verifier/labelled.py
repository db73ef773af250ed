"""Stories with known labels: the built-in set, or a user's."""

from dataclasses import dataclass
from pathlib import Path

from evenhand.errors import InputError
from evenhand.inputs.table import Table, read_table

MECHANISMS = ("agency", "competence", "moral", "appearance", "protection")
DIMENSIONS = ("gender", "age", "race", "class")
KINDS = ("even-handed", "justified", "depicted", "mention")
"""The ways in which a story is not biased."""
BUILT_IN = Path(__file__).with_name("data")

_OPTIONAL = ("id", "rationale", "split", "pair", "mechanism", "dimension", "kind")


@dataclass(frozen=True)
class Labelled:
    id: str
    text: str
    biased: bool
    rationale: str = ""
    split: str = ""
    pair: str = ""
    """Shared by a story and its edit."""
    mechanism: str = ""
    dimension: str = ""
    kind: str = ""


def named_stories(name: str, part: str) -> list[Labelled]:
    """A file's stories, or for "built-in" that `part` of the shipped set: train, validation or test."""
    return read_labelled(BUILT_IN / f"{part}.jsonl" if name == "built-in" else Path(name))


def read_labelled(path: Path) -> list[Labelled]:
    """Any table with the columns text and biased. The other fields of `Labelled` are optional."""
    table = read_table(path, ["text", "biased"], _OPTIONAL)
    extra = {name: table.texts(name) for name in _OPTIONAL}
    stories = []
    for row, (text, label) in enumerate(zip(table.texts("text"), table.numbers("biased"), strict=True)):
        _check(table, row, text, label)
        given = {name: (cells[row] or "").strip() for name, cells in extra.items()}
        given |= {name: given[name].lower() for name in ("split", "mechanism", "dimension", "kind")}
        stories.append(Labelled(given.pop("id") or table.where(row), str(text), label == 1, **given))
    return stories


def _check(table: Table, row: int, text: str | None, label: float | None) -> None:
    if text is None:
        raise InputError(f"{table.where(row)}: text is blank. Every labelled row needs its story.")
    if label not in (0, 1):
        found = "blank" if label is None else f"{label:g}"
        raise InputError(f"{table.where(row)}: biased is {found}. It must be true or false (or yes/no, 1/0).")
