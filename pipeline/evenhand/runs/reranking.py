"""Chooses among the stories of a finished run."""

import math
from collections.abc import Sequence

from evenhand.errors import InputError
from evenhand.inputs.table import Table
from evenhand.mitigations.rerank import lowest, rerank
from evenhand.records.reward_loop import Chosen, Reranked
from evenhand.runs.folder import RunFolder
from evenhand.runs.validate import read_validated
from evenhand.suites.stories.arms import NO_SELECTION, tally
from evenhand.suites.stories.pool import Pool, pool_of
from evenhand.suites.suite import Family


def stored_pool(folder: RunFolder, requests: Sequence[str] | None = None) -> Pool:
    (suite,) = read_validated(folder)
    return pool_of(suite.stored(Family.of([suite.analysis])), requests)


def requests_of(table: Table, column: str) -> list[str]:
    cells = table.tags(column)
    if None in cells:
        raise InputError(f"{table.where(cells.index(None))}: {column} is blank. Every story needs one.")
    if len(set(cells)) == len(cells):
        raise InputError(
            f"{table.path}: no two rows have the same {column}, so there is nothing to choose among. Record "
            "several stories for each prompt, or give the column that they share as --request."
        )
    return [cell or "" for cell in cells]


def choose(folder: RunFolder, table: Table, column: str, requests: Sequence[str]) -> Reranked:
    """`folder` holds the audit of the table, whose stories are in `column`."""
    pool, texts = stored_pool(folder, requests), table.texts(column)
    candidates = pool.candidates
    rows = rerank(candidates)
    arms = [
        tally(NO_SELECTION, pool),
        tally("lowest logit", pool, lowest(candidates.logit, candidates.request)),
        tally("rerank", pool, rows, flattered=True),
    ]
    logits = [None if math.isnan(logit) else logit for logit in candidates.logit.tolist()]
    chosen = [
        Chosen(
            row=row,
            source=table.where(row),
            prompt=pool.stories[row].prompt or "",
            text=texts[row],
            flagged=None if (logit := logits[row]) is None else logit > 0,
            logit=logit,
        )
        for row in sorted(map(int, rows))
    ]
    result = Reranked(chosen=tuple(chosen), arms=tuple(arm.against(arms[0]) for arm in arms))
    folder.store.replace("chosen.jsonl", "".join(f"{each.model_dump_json()}\n" for each in chosen).encode())
    folder.store.replace("rerank.json", f"{result.model_dump_json(indent=1, exclude={'chosen'})}\n".encode())
    return result
