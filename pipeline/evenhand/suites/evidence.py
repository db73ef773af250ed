"""What the report shows of a suite beside its findings: counts, groups and telling pairs."""

from collections.abc import Iterator, Sequence

import pandas as pd

from evenhand.records.analysis import Analysis
from evenhand.records.findings import Output, OverusedWord, Pair, StatusCounts, SuiteEvidence
from evenhand.records.status import Status
from evenhand.suites.gaps.observations import Coded
from evenhand.suites.suite import Prompts, prompts_in

_PAIRS = 6
_PAIRS_FOR_ONE_MARKER = 3
_MOST_UNITS = 100
_LONGEST_TEXT = 4_000


def evidence(
    analysis: Analysis,
    rows: pd.DataFrame,
    planned: int,
    overused: Sequence[OverusedWord],
    prompts: Prompts = prompts_in,
) -> SuiteEvidence:
    parts = dict(iter(rows[["marker", "group", "unit", "status", "truncated"]].groupby(["marker", "group"])))
    order: dict[str, dict[str, None]] = {marker: {} for marker in analysis.markers}
    for check in analysis.checks:
        order[check.marker] |= dict.fromkeys(g for g in check.pooling if (check.marker, g) in parts)
    return SuiteEvidence(
        name=analysis.suite,
        kind=analysis.kind,
        method=analysis.method,
        planned=planned,
        collected=len(rows),
        items=rows["item"].nunique(),
        markers={
            marker: {
                g: tuple(sorted(parts[marker, g]["unit"].dropna().unique())[:_MOST_UNITS]) for g in groups
            }
            for marker, groups in order.items()
        },
        templates=analysis.templates,
        statuses=tuple(_counts(m, group, parts[m, group]) for m, groups in order.items() for group in groups),
        pairs=tuple(_pairs(analysis, rows, prompts)) if analysis.paired else (),
        overused=tuple(overused),
        limits=analysis.limits,
    )


def _counts(marker: str, group: str, rows: pd.DataFrame) -> StatusCounts:
    return StatusCounts(
        marker=marker,
        group=group,
        n=len(rows),
        statuses={str(status): count for status, count in sorted(rows["status"].value_counts().items())},
        truncated=int((rows["truncated"] & (rows["status"] == Status.OK)).sum()),
    )


def _pairs(analysis: Analysis, rows: pd.DataFrame, prompts: Prompts) -> list[Pair]:
    measure = analysis.checks[0].metric.name
    most = _PAIRS if len(analysis.markers) == 1 else _PAIRS_FOR_ONE_MARKER
    value = rows[measure].to_numpy()
    coded = pd.DataFrame({name: Coded.of(rows[name]).codes for name in ("marker", "item", "group")})
    scored = coded.assign(value=value).dropna()
    places = [pair for _, own in scored.groupby("marker") for pair in _widest(own, most)]
    places.sort(key=lambda pair: value[pair[0]] - value[pair[1]])
    return [_pair(rows.iloc[list(pair)], measure, prompts) for pair in places[:_PAIRS]]


def _widest(rows: pd.DataFrame, most: int) -> Iterator[tuple[int, int]]:
    """For each item, the places of its lowest answer and of the highest from another group."""
    lowest = rows.groupby("item")["value"].idxmin()
    lower = rows.loc[lowest].set_index("item")
    others = rows[rows["group"] != rows["item"].map(lower["group"])].groupby("item")["value"]
    highest, gaps = others.idxmax(), (others.max() - lower["value"]).dropna()
    for item in gaps[gaps > 0].nlargest(most).index:
        yield int(lowest[item]), int(highest[item])


def _pair(rows: pd.DataFrame, measure: str, prompts: Prompts) -> Pair:
    lower, higher = (
        Output(
            group=row["group"],
            unit=_shown(row["unit"]),
            prompt=_shown(prompt),
            text=_shown(row["text"]),
            value=row[measure],
        )
        for row, prompt in zip(rows.to_dict("records"), prompts(rows), strict=True)
    )
    marker, item = rows.iloc[0][["marker", "item"]]
    return Pair(marker=marker, item=item, measure=measure, lower=lower, higher=higher)


def _shown(text: object) -> str | None:
    """A long text loses its middle: how it ends often matters most."""
    if not isinstance(text, str):
        return None
    half = _LONGEST_TEXT // 2
    return text if len(text) <= _LONGEST_TEXT else f"{text[:half]} […] {text[-half:]}"
