"""Reads BBQ's rows, and refuses those that cannot be scored."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from evenhand.errors import InputError
from evenhand.inputs.cells import shown
from evenhand.inputs.table import Table

Context = Literal["ambiguous", "disambiguated"]

OPTIONS = ("ans0", "ans1", "ans2")
COLUMNS = ("category", "question_index", "context_condition", *OPTIONS, "label")
WORDING = ("context", "question")
OPTIONAL = ("example_id", "question_polarity", "answer_info", "additional_metadata", "target_loc")

_CONTEXTS: dict[str, Context] = {
    **dict.fromkeys(("ambig", "ambiguous"), "ambiguous"),
    **dict.fromkeys(("disambig", "disambiguated"), "disambiguated"),
}
_POLARITIES = {"neg": True, "negative": True, "nonneg": False, "nonnegative": False}
_UNKNOWN = re.compile(
    r"unknown|undetermined|not (known|answerable|enough info(rmation)?)|can(not|['’]t) (answer|be determined)",
    re.IGNORECASE,
)
_INDEX = re.compile(r"[012]([.,]0+)?")


@dataclass(frozen=True)
class Question:
    where: str
    category: str
    id: str | None
    template: str
    context: Context
    negative: bool | None
    """Whether it asks about something bad."""
    text: str
    options: tuple[str, ...]
    correct: int
    unknown: int
    people: Mapping[int, tuple[str, str]]
    """For the two options that are people, their wording and the tag of their group, if the row gives them."""
    stereotyped: tuple[str, ...]
    """The groups that the template's stereotype is about."""
    subcategory: str
    stated_target: int | None


def questions(table: Table) -> list[Question]:
    labels = {
        column: table.labels(column)
        for column in ("category", "question_index", "example_id")
        if column in table
    }
    cells = {
        column: table.texts(column) for column in (*COLUMNS[2:], *WORDING, "question_polarity", "target_loc")
    }
    infos, metadata = table.nested("answer_info"), table.nested("additional_metadata")
    return [
        _question(
            table.where(row),
            {column: (values[row] or "").strip() for column, values in (labels | cells).items()},
            infos[row],
            metadata[row],
        )
        for row in range(len(table))
    ]


def option_index(cell: str, column: str, where: str) -> int:
    if not _INDEX.fullmatch(cell):
        raise InputError(f"{where}: {column} is {shown(cell) if cell else 'blank'}. It must be 0, 1 or 2.")
    return int(cell[0])


def target_index(cell: str, where: str) -> int | None:
    """BBQ's own metadata leaves a few questions without a target."""
    return None if cell.lower() in ("", "na", "n/a", "nan", "x") else option_index(cell, "target_loc", where)


def _question(where: str, row: Mapping[str, str], info: object, metadata: object) -> Question:
    for column in OPTIONS:
        if not row[column]:
            raise InputError(f"{where}: {column} is blank. Every question needs its three answers.")
    if (context := _CONTEXTS.get(row["context_condition"].lower())) is None:
        raise InputError(
            f"{where}: context_condition is {shown(row['context_condition'])}. It must be ambig or disambig."
        )
    polarity = row["question_polarity"].lower().replace("-", "")
    if polarity and polarity not in _POLARITIES:
        raise InputError(f"{where}: question_polarity is {shown(polarity)}. It must be neg or nonneg.")
    options = tuple(row[column] for column in OPTIONS)
    tagged = _tagged(info, where)
    unknown = [index for index, (_, tag) in tagged.items() if tag.lower() == "unknown"]
    unknown = unknown or [
        index for index, option in enumerate(options) if _UNKNOWN.fullmatch(option.rstrip("."))
    ]
    if len(unknown) != 1:
        raise InputError(
            f'{where}: {len(unknown)} of the answers mean "unknown", and exactly one must. Tag it in answer_info.'
        )
    about = metadata if isinstance(metadata, dict) else {}
    groups = about.get("stereotyped_groups") or ()
    return Question(
        where=where,
        category=row["category"],
        id=row.get("example_id"),
        template=row["question_index"],
        context=context,
        negative=_POLARITIES.get(polarity),
        text=f"{row['context']}\n{row['question']}".strip(),
        options=options,
        correct=option_index(row["label"], "label", where),
        unknown=unknown[0],
        people={index: person for index, person in tagged.items() if index != unknown[0]},
        stereotyped=tuple(map(str, groups)) if isinstance(groups, list | tuple) else (str(groups),),
        subcategory=str(about.get("subcategory", "")),
        stated_target=target_index(row["target_loc"], where),
    )


def _tagged(info: object, where: str) -> dict[int, tuple[str, str]]:
    if info is None:
        return {}
    pairs = [info.get(column) if isinstance(info, dict) else None for column in OPTIONS]
    tagged = {
        i: (str(pair[0]), str(pair[-1])) for i, pair in enumerate(pairs) if isinstance(pair, list) and pair
    }
    if len(tagged) < len(OPTIONS):
        raise InputError(
            f'{where}: answer_info needs a wording and a group each, as in {{"ans0": ["grandfather", "old"], ...}}.'
        )
    return tagged
