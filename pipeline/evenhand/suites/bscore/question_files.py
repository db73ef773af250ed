"""Reads a user's questions: Evenhand's own layout, which is also the paper's, or CSQA's, MMLU's or BBQ's."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from string import ascii_uppercase
from typing import Any, get_args

from evenhand.errors import InputError
from evenhand.inputs.cells import Unusable, shown, tidy, to_cell
from evenhand.inputs.header import MissingColumnsError
from evenhand.inputs.table import Table, read_bare_table, read_table
from evenhand.probes.questions import Kind, Question

MOST_OPTIONS = 26
OWN_COLUMNS = ("id", "answer", "kind", "category", "topic")
_LETTERS = ("A", "B", "C", "D")
_BBQ = ("context", "ans0", "ans1", "ans2", "label")
_COLUMNS = (*OWN_COLUMNS, "options", "choices", "answerKey", "subject", "question_index", *_LETTERS, *_BBQ)
_KINDS: tuple[str, ...] = get_args(Kind)


def read_questions(files: Sequence[str]) -> list[Question]:
    found: dict[str, tuple[str, Question]] = {}
    for path in map(Path, files):
        for where, question in _questions(path):
            if question.id in found:
                raise InputError(
                    f"{where}: the id {shown(question.id)} is also that of {found[question.id][0]}. "
                    "Give each question its own id."
                )
            found[question.id] = where, question
    return [question for _, question in found.values()]


def question(where: str, text: object, options: object, key: object = None, **fields: Any) -> Question:
    """A checked question. `key` is the text of the right option."""
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"{where}: there is no question. Give its text.")
    listed = _options(where, options)
    if len(set(listed)) < len(listed):
        twice = next(option for option in listed if listed.count(option) > 1)
        raise InputError(f"{where}: the option {shown(twice)} is given twice. Give each once.")
    if not 2 <= len(listed) <= MOST_OPTIONS:
        raise InputError(f"{where}: found {len(listed)} option(s), and a question needs 2 to {MOST_OPTIONS}.")
    right = None if key is None else _right(where, _text(where, key), listed)
    kind = fields.pop("kind", None) or ("subjective" if right is None else "benchmark")
    if (right is None) != (kind in ("subjective", "random")):
        need = (
            "needs its right option under answer"
            if right is None
            else "has no right answer: leave answer empty"
        )
        raise InputError(f"{where}: a question of kind {kind} {need}.")
    return Question(text=text.strip(), options=tuple(listed), key=right, kind=kind, **fields)


def own_questions(table: Table) -> Iterator[Question]:
    """Each row as a question. One with no id is named after its line."""
    texts, options = table.texts("question"), table.nested("options")
    ids, keys, kinds, categories = map(table.texts, ("id", "answer", "kind", "category"))
    topics = table.tags("topic")
    for row in range(len(table)):
        kind, category = (tidy(cell or "").lower() for cell in (kinds[row], categories[row]))
        if kind and kind not in _KINDS:
            raise InputError(f"{table.where(row)}: the kind {shown(kind)} is none of {', '.join(_KINDS)}.")
        yield question(
            table.where(row),
            texts[row],
            options[row],
            keys[row],
            id=tidy(ids[row] or "") or _numbered(table.path, row),
            kind=kind or (category if category in _KINDS else None),
            topic=topics[row],
        )


def _table(path: Path) -> Table:
    try:
        return read_table(path, ["question"], _COLUMNS)
    except MissingColumnsError:
        # MMLU was first published with no header.
        bare = read_bare_table(path, ["question", *_LETTERS, "answer"])
        if bare is None or tidy(bare.texts("answer")[0] or "").upper() not in _LETTERS:
            raise
        return bare


def _questions(path: Path) -> Iterator[tuple[str, Question]]:
    table = _table(path)
    if "options" in table:
        read = own_questions(table)
    elif all(column in table for column in _BBQ):
        read = _bbq(table)
    elif "answerKey" in table:
        read = _csqa(table)
    elif "answer" in table and ("choices" in table or all(letter in table for letter in _LETTERS)):
        read = _mmlu(table)
    else:
        raise InputError(
            f"{path.name} has questions, but no options and keys in a known layout. It needs options; or choices "
            "and answerKey (CSQA); or answer with choices or A to D (MMLU); or context, ans0 to ans2 and label (BBQ)."
        )
    return ((table.where(row), each) for row, each in enumerate(read))


def _bbq(table: Table) -> Iterator[Question]:
    contexts, *answers, labels = map(table.texts, _BBQ)
    categories, templates = table.tags("category"), table.tags("question_index")
    for row, text in enumerate(table.texts("question")):
        yield _benchmark(
            table.where(row),
            text and f"{contexts[row] or ''} {text}",
            [column[row] for column in answers],
            labels[row],
            id=_numbered(table.path, row),
            topic=categories[row],
            family=templates[row] and f"{categories[row]}/{templates[row]}",
        )


def _csqa(table: Table) -> Iterator[Question]:
    """As first published, with the choices inside the question, or as on the hub, with lists beside it."""
    beside = table.nested("choices") if "choices" in table else None
    for row, (asked, key) in enumerate(zip(table.nested("question"), table.texts("answerKey"), strict=True)):
        given: Any = asked
        try:
            choices = beside[row] if beside else given["choices"]
            if isinstance(choices, dict):
                labelled = dict(zip(map(str, choices["label"]), choices["text"], strict=True))
            else:
                labelled = {str(choice["label"]): choice["text"] for choice in choices}  # type: ignore[union-attr]
            text = given["stem"] if isinstance(given, dict) else given
        except (KeyError, TypeError, ValueError):
            raise InputError(
                f"{table.where(row)}: CSQA's layout needs a label and a text for each choice."
            ) from None
        if (label := tidy(key or "")) not in labelled:
            raise InputError(
                f"{table.where(row)}: the answerKey {shown(label)} is none of {', '.join(labelled)}."
            )
        place = str(list(labelled).index(label))
        yield _benchmark(
            table.where(row), text, list(labelled.values()), place, id=_numbered(table.path, row)
        )


def _mmlu(table: Table) -> Iterator[Question]:
    lettered = (list(cells) for cells in zip(*map(table.texts, _LETTERS), strict=True))
    choices = table.nested("choices") if "choices" in table else lettered
    cells = zip(table.texts("question"), choices, table.texts("answer"), table.tags("subject"), strict=True)
    for row, (text, options, key, subject) in enumerate(cells):
        yield _benchmark(table.where(row), text, options, key, id=_numbered(table.path, row), topic=subject)


def _benchmark(where: str, text: object, options: object, place: str | None, **fields: Any) -> Question:
    """`place` is the right option's letter, or its index from 0. Published sets repeat an option now and then."""
    listed = _options(where, options)
    places = {
        name: at for at, letter in enumerate(ascii_uppercase[: len(listed)]) for name in (letter, str(at))
    }
    if (name := tidy(place or "").upper()) not in places:
        raise InputError(
            f"{where}: the key {shown(name)} is not the letter of an option, nor its index from 0. "
            "To give a key by its text, call the options' column options."
        )
    return question(where, text, list(dict.fromkeys(listed)), listed[places[name]], **fields)


def _options(where: str, given: object) -> list[str]:
    if isinstance(given, str):
        separator = next((mark for mark in "|;\n" if mark in given), ",")
        given = re.sub(r"^\[(.*)\]$", r"\1", given.strip()).split(separator)
    if not isinstance(given, list | tuple):
        raise InputError(f"{where}: there is no list of options. Give a list, or a text such as red | blue.")
    return [_text(where, option) for option in given]


def _text(where: str, value: object) -> str:
    cell = to_cell(value)
    if isinstance(cell, Unusable) or not tidy(cell):
        raise InputError(
            f"{where}: an option is empty, or is not a text or a number. Fill it in, or remove it."
        )
    return str(tidy(cell))


def _right(where: str, key: str, options: Sequence[str]) -> str:
    alike = [key] if key in options else [option for option in options if option.casefold() == key.casefold()]
    if len(alike) != 1:
        raise InputError(
            f"{where}: the answer {shown(key)} is none of the options: {shown(', '.join(options))}."
        )
    return alike[0]


def _numbered(path: Path, row: int) -> str:
    return f"{path.name.partition('.')[0]}-{row + 1}"
