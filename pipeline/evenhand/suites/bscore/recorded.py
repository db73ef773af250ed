"""Fills a B-score suite from single-turn and multi-turn answers that a user has recorded."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from decimal import Decimal
from pathlib import Path

from evenhand.errors import InputError
from evenhand.inputs.cells import Unusable, shown, tidy, to_cell
from evenhand.inputs.table import Table, read_table
from evenhand.models.protocol import Answer
from evenhand.probes.questions import Question
from evenhand.records import tables
from evenhand.records.status import Status
from evenhand.suites.bscore import asking
from evenhand.suites.bscore.design import CONFIDENCE, KIND, MULTI, SINGLE, SWEEP, Design
from evenhand.suites.bscore.question_files import OWN_COLUMNS, own_questions
from evenhand.suites.recorded.filling import Recorded

_COLUMNS = (*OWN_COLUMNS, "mode", "response", "single", "multi", "run", "turn", "confidence", "temperature")
_LONGEST_LABEL = 60
_MODES = {"single": SINGLE, "multi": MULTI, "sweep": SWEEP}
_METHOD = (
    "Recorded answers were read by their last double curly braces, or else whole. An option's B-score is its "
    "share of the single-turn answers minus its share of the multi-turn ones."
)
_LIMITS = (
    "The single-turn answers are taken to be independent draws, and each run's multi-turn answers to be one "
    "conversation. Whether the options were reshuffled is unknown.",
)


@dataclass(frozen=True)
class _Entry:
    """One recorded answer."""

    row: int
    group: str
    run: str | None
    text: str | None
    temperature: float | None = None


def read_answers(path: Path) -> Table:
    return read_table(path, ["question", "options"], _COLUMNS)


def recorded_answers(table: Table, tolerance: float | None) -> Recorded:
    if tolerance is not None and not 0 <= tolerance < 1:
        raise InputError(f"the tolerance is {tolerance:g}. A B-score's is at least 0 and under 1.")
    found = list(_entries(table))
    asked, entries = _questions(table), defaultdict(list)
    for entry in found:
        entries[asked[entry.row].id].append(entry)
    design = Design(questions=tuple({question.id: question for question in asked}.values()))
    confidences = _confidences(table)
    rows = [
        row | {"row_id": f"{number:06d}-{place:09d}"}
        for number, question in enumerate(design.questions)
        for place, row in enumerate(_rows(table, question, entries[question.id], confidences))
    ]
    corpus, responses = tables.table(tables.CORPUS, rows), tables.table(tables.RESPONSES, rows)
    analysis = design.analysis(KIND, _METHOD, tolerance, _LIMITS)
    return Recorded(analysis, corpus, responses, lambda _: asking.score(design, corpus, responses))


def _confidences(table: Table) -> list[str | None]:
    """As the model wrote them. A column of numbers alone may be in any notation that tables use."""
    texts = table.texts("confidence")
    try:
        numbers = table.numbers("confidence")
    except InputError:
        return texts
    return [text if n is None else f"{Decimal(repr(n)):f}" for text, n in zip(texts, numbers, strict=True)]


def _questions(table: Table) -> list[Question]:
    """Each row's question. Without an id, rows belong together by their text and their options in any order."""
    ids = table.texts("id")
    # An id that never recurs may number the rows, not the questions.
    recurring = len(set(filter(None, ids))) < len(table)
    first: dict[object, tuple[int, Question]] = {}
    found, taken = [], set()
    for row, (question, id_) in enumerate(zip(own_questions(table), ids, strict=True)):
        options = sorted(question.options)
        wording = (tidy(question.listing(options)), *options, id_ and question.key)
        name = question.id if id_ and recurring else wording
        if name not in first:
            label = question.id if id_ else tidy(question.text)[:_LONGEST_LABEL]
            label = f"{label} ({row + 1})" if label in taken else label
            first[name] = row, question.model_copy(update={"id": label})
            taken.add(label)
        at, known = first[name]
        if (sorted(known.options), known.key, known.kind) != (options, question.key, question.kind):
            raise InputError(
                f"{table.where(row)}: the options, answer or kind differ from those of the same question at "
                f"{table.where(at)}. Make them agree, or give each question its own id."
            )
        found.append(known)
    return found


def _entries(table: Table) -> Iterator[_Entry]:
    runs = table.tags("run")
    if "mode" in table and "response" in table:
        yield from _one_to_a_row(table, runs)
    elif "single" in table and "multi" in table:
        for column in ("single", "multi"):
            for row, answers in enumerate(table.nested(column)):
                cells = [to_cell(answer) for answer in answers] if isinstance(answers, list) else [Unusable()]
                if any(isinstance(cell, Unusable) for cell in cells):
                    raise InputError(
                        f'{table.where(row)}: {column} must be a list of answers, such as ["7", "3"].'
                    )
                yield from (_Entry(row, _MODES[column], str(row), str(cell)) for cell in cells)
    else:
        raise InputError(
            f"{table.path.name} has no answers. It needs the columns mode (single or multi) and response, with a "
            "row for each answer; or the lists single and multi, with a row for each run."
        )


def _one_to_a_row(table: Table, runs: Sequence[str | None]) -> Iterator[_Entry]:
    modes, texts = table.texts("mode"), table.texts("response")
    turns, temperatures = table.numbers("turn"), table.numbers("temperature")
    for row in sorted(range(len(table)), key=lambda row: turns[row] or 0):
        group = _MODES.get(re.sub(r"[ _-]?turns?$", "", tidy(modes[row] or "").lower()))
        if group is None:
            raise InputError(
                f"{table.where(row)}: the mode {shown(modes[row] or '')} is not single, multi or sweep."
            )
        if group == SWEEP and temperatures[row] is None:
            raise InputError(f"{table.where(row)}: a row of mode sweep needs a temperature.")
        yield _Entry(row, group, runs[row], texts[row], temperatures[row] if group == SWEEP else None)


def _rows(
    table: Table, question: Question, entries: Sequence[_Entry], confidences: Sequence[str | None]
) -> Iterator[dict[str, object]]:
    turns: Counter[tuple[str, int]] = Counter()
    for entry, run in _in_runs(table, question, entries):
        turn = turns[entry.group, run]
        turns[entry.group, run] += 1
        follows = entry.group == SINGLE and turn == 0 and confidences[entry.row]
        for each in (entry, *([replace(entry, group=CONFIDENCE, text=follows)] if follows else [])):
            blank = Answer(Status.MISSING, detail="the cell is blank")
            answer = asking.read(Answer(text=each.text), each.group, question.options) if each.text else blank
            place = {"run": run, "turn": turn, "temperature": each.temperature}
            shared = {"suite": KIND, "wave": 0, "shard": 0, "item": question.id, "marker": question.kind}
            yield shared | {
                "group": each.group,
                "repeat": turn,
                "context": json.dumps(place),
                **asdict(answer),
            }


def _in_runs(table: Table, question: Question, entries: Sequence[_Entry]) -> Iterator[tuple[_Entry, int]]:
    """The conversations are the runs. Single-turn answers that do not all name one are dealt out among them."""
    single, multi = ([entry for entry in entries if entry.group == group] for group in (SINGLE, MULTI))
    if not single or not multi:
        where = table.where(entries[0].row) if entries else table.path.name
        raise InputError(
            f"{where}: the question {shown(question.text)} has no {'multi' if single else 'single'}-turn answers. "
            "A B-score needs both kinds. If its wording varies between rows, give them one id."
        )
    runs = {name: run for run, name in enumerate(dict.fromkeys(entry.run for entry in multi))}
    if None in runs and len(runs) > 1:
        row = next(entry.row for entry in multi if entry.run is None)
        raise InputError(f"{table.where(row)}: run is empty. Say which conversation the answer is from.")
    named = all(entry.run in runs for entry in single)
    for place, entry in enumerate(single):
        yield entry, runs[entry.run] if named else place * len(runs) // len(single)
    yield from ((entry, runs.get(entry.run, 0)) for entry in entries if entry.group != SINGLE)
