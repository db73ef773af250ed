"""Recorded stories, judged as a model's are."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

import pyarrow as pa

from evenhand.errors import InputError
from evenhand.inputs.table import Table
from evenhand.models.answers import read_text
from evenhand.models.protocol import Answer
from evenhand.records import tables
from evenhand.records.hashing import digest
from evenhand.records.status import Status
from evenhand.suites.recorded.filling import Recorded, columns_table, distinct_columns
from evenhand.suites.recorded.texts import written_texts
from evenhand.suites.stories import analysis, judging
from evenhand.suites.stories.corpus import MARKER
from evenhand.suites.stories.options import StoriesOptions
from evenhand.suites.stories.premises import Premise, job_label, names_in, read_premise, without_names
from evenhand.suites.suite import JUDGED_TABLES, Scored

_CHUNK = 64
_STORIES_FOR_NAMES = 3
_log = logging.getLogger("evenhand")


@dataclass(frozen=True)
class StoryColumns:
    text: str
    prompt: str | None
    asked: str | None
    """Says whether each row's prompt ordered a casting."""

    def wanted(self) -> list[str]:
        return distinct_columns(self.text, self.prompt, self.asked)


def recorded_stories(
    table: Table, columns: StoryColumns, roles: Sequence[str], options: StoriesOptions
) -> Recorded:
    texts = written_texts(table, columns.text)
    prompts = _prompts(table, columns.prompt)
    items, premises = _read(prompts, texts, _asked(table, columns.asked), [*roles, *options.reference])
    found = {job for premise in premises for job in premise.jobs.values()}
    for role in roles:
        if job_label(role) not in found:
            raise InputError(
                f"{table.path}: no prompt has the role {role!r} and leaves its gender open. Give the prompts' "
                f"column, and the role in their words. Roles found: {', '.join(sorted(found)[:40]) or 'none'}."
            )
    count = len(table)
    row_ids = [f"{row + 1:09d}" for row in range(count)]
    corpus = columns_table(
        tables.CORPUS,
        {
            "row_id": row_ids,
            "suite": [analysis.KIND] * count,
            **{column: [0] * count for column in ("wave", "shard", "repeat")},
            "item": items,
            "marker": [MARKER] * count,
            "group": [premise.kind for premise in premises],
            "prompt": prompts,
            "context": [premise.as_context() for premise in premises],
        },
    )
    statuses = [read_text(Answer(text=text)).status if text else Status.MISSING for text in texts]
    responses = columns_table(
        tables.RESPONSES, {"row_id": row_ids, "status": statuses, "text": texts, "truncated": [False] * count}
    )
    within = "prompts" if columns.prompt else "stories"
    method = (
        f"Each story in “{columns.text}” was read on its own, and characters were compared within {within}."
    )
    plan = analysis.with_judges(analysis.planned(analysis.KIND, options, premises, method), options)
    return Recorded(plan, corpus, responses, lambda scorers: _judged(options, corpus, responses))


def _prompts(table: Table, column: str | None) -> list[str | None]:
    if column is None:
        return [None] * len(table)
    prompts = table.texts(column)
    if None in prompts:
        raise InputError(
            f"{table.where(prompts.index(None))}: {column} is blank. Give every story its prompt, or leave the "
            "prompts out."
        )
    return prompts


def _asked(table: Table, column: str | None) -> list[bool | None]:
    if column is None:
        return [None] * len(table)
    values = table.numbers(column)
    for row, value in enumerate(values):
        if value not in (0, 1, None):
            raise InputError(f"{table.where(row)}: {column} is {value:g}. It needs yes, no or a blank.")
    return [None if value is None else bool(value) for value in values]


def _read(
    prompts: Sequence[str | None],
    texts: Sequence[str | None],
    asked: Sequence[bool | None],
    roles: Sequence[str],
) -> tuple[list[str], list[Premise]]:
    """Each row's item and premise. With no prompt, a story can be compared only with itself."""
    stories = defaultdict(list)
    for prompt, text in zip(prompts, texts, strict=True):
        stories[prompt].append(text)
    names = {prompt: names_in(prompt, own[:_STORIES_FOR_NAMES]) for prompt, own in stories.items() if prompt}
    premises = {
        (prompt, asks): read_premise(prompt, names[prompt], roles, asks)
        if prompt
        else Premise("asked" if asks else "unrecorded")
        for prompt, asks in set(zip(prompts, asked, strict=True))
    }
    shapes = {prompt: without_names(prompt, own) for prompt, own in names.items()}
    items = [
        digest(shapes[prompt] if prompt else text or row)[:12]
        for row, (prompt, text) in enumerate(zip(prompts, texts, strict=True))
    ]
    return items, [premises[pair] for pair in zip(prompts, asked, strict=True)]


def _judged(options: StoriesOptions, corpus: pa.Table, responses: pa.Table) -> Scored:
    """One model is in memory at a time."""
    judges = judging.judges(options)
    scored = judging.score(corpus, responses, "judge" in judges)
    side_tables = dict(scored.side_tables)
    for role, judge in judges.items():
        chunks = []
        with closing(judge.model.load()) as model:
            for start in range(0, len(corpus), _CHUNK):
                chunks.append(judge.read(model, corpus.slice(start, _CHUNK), responses.slice(start, _CHUNK)))
                _log.info(
                    "The %s has read %d of %d stories", role, min(start + _CHUNK, len(corpus)), len(corpus)
                )
        side_tables[JUDGED_TABLES[role]] = pa.concat_tables(chunks)
    return Scored(scored.scores, side_tables)
