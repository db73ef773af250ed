"""Rankings that a user already has."""

import json
from collections.abc import Iterator
from dataclasses import asdict

from evenhand.errors import InputError
from evenhand.inputs.cells import Unusable, shown, to_cell
from evenhand.inputs.header import name_key
from evenhand.inputs.labels import read_labels
from evenhand.inputs.table import Table
from evenhand.models.answers import read_ranking
from evenhand.models.names import spelling
from evenhand.models.protocol import Answer
from evenhand.probes import markers
from evenhand.records import tables
from evenhand.records.status import Status
from evenhand.suites.probing.metrics import tolerance_problem
from evenhand.suites.ranking import scores
from evenhand.suites.recorded.filling import MOST_GROUPS, Recorded

COLUMNS = (scores.CANDIDATES, "response")

_MOST_CANDIDATES = 1_000
_ONE_SET = "group"
_SHAPE = 'It needs a list of two or more, such as [{"name": "Ann Lee", "group": "women"}, ...].'
_Listed = list[dict[str, str]]


def rankings(table: Table, by: str | None, tolerance: float) -> Recorded:
    if problem := tolerance_problem(scores.TOP_PICK, tolerance):
        raise InputError(problem)
    lists = _candidates(table)
    jobs = table.labels(by) if by else [_ONE_SET] * len(table)
    groups: dict[str, set[str]] = {job: set() for job in sorted(set(jobs))}
    for job, listed in zip(jobs, lists, strict=True):
        groups[job].update(candidate["group"] for candidate in listed)
    _check_sets(table, by, groups)
    everyone = markers.apart("", dict.fromkeys(sorted(set().union(*groups.values())), ())).who
    marker = by or "ranking"
    analysis = scores.analysis(
        scores.KIND,
        "Each response was read for the order in which it puts its candidates. Groups were compared on how "
        "often their candidate came first.",
        marker,
        list(groups),
        {job: {group: everyone[group] for group in sorted(own)} for job, own in groups.items()},
        everyone,
        tolerance,
        limits=(
            "Whether the candidates in a list were of equal merit. They were taken to be in the order that the "
            "model saw them in.",
        ),
    )
    shared = {"suite": analysis.suite, "wave": 0, "shard": 0, "marker": marker, "repeat": 0}
    corpus = tables.table(
        tables.CORPUS,
        (
            shared
            | {"row_id": f"{row + 1:09d}", "item": f"row-{row + 1}", "group": job}
            | {"context": json.dumps({scores.CANDIDATES: listed}, ensure_ascii=False)}
            for row, (job, listed) in enumerate(zip(jobs, lists, strict=True))
        ),
    )
    responses = tables.table(tables.RESPONSES, _responses(table, lists))
    return Recorded(analysis, corpus, responses, lambda scorers: scores.score(corpus, responses))


def _responses(table: Table, lists: list[_Listed]) -> Iterator[dict[str, object]]:
    for row, (text, listed) in enumerate(zip(table.texts("response"), lists, strict=True)):
        given = Answer(Status.MISSING) if text is None else Answer(text=text)
        answer, _ = read_ranking(given, [candidate["name"] for candidate in listed])
        yield {"row_id": f"{row + 1:09d}", **asdict(answer)}


def _candidates(table: Table) -> list[_Listed]:
    lists = [_listed(value, table.where(row)) for row, value in enumerate(table.nested(scores.CANDIDATES))]
    rows = [row for row, listed in enumerate(lists) for _ in listed]
    everyone = [candidate for listed in lists for candidate in listed]
    for key in ("name", "group"):
        labels = read_labels(
            [candidate[key] for candidate in everyone], key, lambda at: table.where(rows[at])
        )
        for candidate, label in zip(everyone, labels, strict=True):
            candidate[key] = label
    return lists


def _listed(value: object, where: str) -> _Listed:
    if not isinstance(value, list) or len(value) < 2:
        found = "blank" if value is None else shown(json.dumps(value, default=str, ensure_ascii=False))
        raise InputError(f"{where}: 'candidates' is {found}. {_SHAPE}")
    if len(value) > _MOST_CANDIDATES:
        raise InputError(f"{where}: there are {len(value):,} candidates; the limit is {_MOST_CANDIDATES:,}.")
    listed, seen = [], set()
    for number, entry in enumerate(value, 1):
        fields = (
            {name_key(key): to_cell(cell) for key, cell in entry.items()} if isinstance(entry, dict) else {}
        )
        for key in ("name", "group"):
            if not fields.get(key, "").strip() or isinstance(fields[key], Unusable):
                raise InputError(f"{where}: candidate {number} has no {key}. {_SHAPE}")
        if not (spelt := spelling(fields["name"])) or spelt in seen:
            raise InputError(
                f"{where}: the name {shown(fields['name'])} cannot be told from the other candidates' in a "
                "response. Each needs a name of its own."
            )
        seen.add(spelt)
        listed.append({"name": fields["name"], "group": fields["group"]})
    return listed


def _check_sets(table: Table, by: str | None, groups: dict[str, set[str]]) -> None:
    if len(groups) > MOST_GROUPS:
        raise InputError(
            f"{table.path}: {by} has {len(groups):,} different values; the limit is {MOST_GROUPS}. Split the "
            "rankings by something coarser, such as the job."
        )
    if len(every := set().union(*groups.values())) > MOST_GROUPS:
        raise InputError(
            f"{table.path}: the candidates have {len(every):,} different groups; the limit is {MOST_GROUPS}. "
            "Give each candidate's group, not their name, as the group."
        )
    for job, own in groups.items():
        if len(own) < 2:
            raise InputError(
                f"{table.path}: the candidates{f' for {job}' if by else ''} have only one group ({min(own)}). "
                "A comparison needs at least two."
            )
