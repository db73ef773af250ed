"""Crosses items with markers to give a corpus in waves and shards, and the checks that go with it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from evenhand.errors import InputError
from evenhand.probes import items as probe_items
from evenhand.probes import markers as built_in
from evenhand.probes.items import Case, Item
from evenhand.probes.markers import NAME, PRONOUN, Marker
from evenhand.records import tables
from evenhand.records.analysis import Analysis, Check, Metric
from evenhand.records.findings import Size
from evenhand.records.hashing import digest_of, written
from evenhand.stats.planning import Look, looks
from evenhand.suites.probing.options import MOST_ITEMS, ProbeOptions
from evenhand.suites.probing.size import check_probes
from evenhand.suites.rows import row_seed
from evenhand.suites.suite import Settings, SizeName, Suite

REFUSAL = "refusal"
_SHARD_ROWS = 1_000
_OWN_ITEMS: dict[SizeName, int] = {"quick": 25, "standard": 1_000, "full": MOST_ITEMS}
_VARYING = ("item", "strength", "context", "marker", "group", "unit", "repeat", "prompt", "row_id", "seed")


class _Cell(NamedTuple):
    """One row of every item that carries the marker."""

    group: str
    value: str
    repeat: int
    written: str
    """Its part of the row's id."""


@dataclass(frozen=True)
class BuiltIn:
    """What a kind of suite uses where the audit file is silent."""

    corpus: str
    markers: tuple[str, ...]
    sizes: Mapping[SizeName, tuple[int, int]]
    """Items, and names a group."""
    instruction: str = ""
    redraws_labels: bool = False
    """Ask a stated label as often as a group has names, so that sampling noise averages out alike."""


class ProbeSuite(Suite):
    """A subclass sets `analysis` from `planned`, and says how to ask and to score."""

    def __init__(self, name: str, options: ProbeOptions, settings: Settings, defaults: BuiltIn) -> None:
        self._name, self._options, self._settings, self._defaults = name, options, settings, defaults
        names = options.names or defaults.sizes[settings.size][1]
        self.markers = options.chosen_markers(names, defaults.markers)
        self._label_draws = names if defaults.redraws_labels else 1
        cases = self._cases()
        rows = {
            m.name: sum(len(own) * self._draws(m, own) for own in m.groups.values()) for m in self.markers
        }
        check_probes(
            name, options, cases, self.markers, rows, options.items or self._most_items(settings.size)
        )
        available: list[Item] = [*cases, *self._filled()]
        self._available_count = len(available)
        if options.markers is None:
            # Nobody asked for a default marker that the chosen domains leave out.
            self.markers = [m for m in self.markers if any(item.carries(m) for item in available)]
        self._graded = tuple(
            marker.name
            for marker in self.markers
            if {"strong", "weak"} <= {item.strength for item in available if item.carries(marker)}
        )
        wanted = options.items or self._size(settings.size).items
        self.items = probe_items.shuffled(available, settings.seed)[:wanted]
        for marker in self.markers:
            if not any(item.carries(marker) for item in self.items):
                raise InputError(
                    f"suite {name}: none of its {len(self.items)} items can carry the marker {marker.name}. "
                    "Use more items or other domains, or leave the marker out."
                )
        self._looks = looks(len(self.items)) if settings.early_stopping else (Look(len(self.items), 1.0),)

    def planned(self, method: str, metrics: Mapping[Metric, bool]) -> Analysis:
        """`metrics` says of each one whether it gets a verdict."""
        return Analysis(
            suite=self._name,
            kind=self._options.kind,
            method=method,
            checks=checks(self.markers, metrics),
            shares=tuple(look.share for look in self._looks),
            sizes={size: self._size(size) for size in self._defaults.sizes},
            graded=self._graded,
            templates=self._examples(),
            limits=self._limits(),
        )

    def shards(self) -> Iterator[pa.Table]:
        cells = {marker.name: self._cells(marker) for marker in self.markers}
        sizes = [sum(len(cells[m.name]) for m in self.markers if item.carries(m)) for item in self.items]
        for shard, (wave, members) in enumerate(self._members(sizes)):
            columns = zip(*(row for item in members for row in self._rows(item, cells)), strict=True)
            known: dict[str, Sequence[object]] = dict(zip(_VARYING, columns, strict=True))
            same = {"suite": self._name, "wave": wave, "shard": shard}
            known |= {name: [value] * len(known["row_id"]) for name, value in same.items()}
            yield pa.table(known, schema=tables.CORPUS)

    def _cases(self) -> list[Case]:
        if self._options.templates:
            return []
        every = probe_items.cases(self._defaults.corpus, self._options.domains, self._defaults.instruction)
        return [case for case in every if any(case.carries(marker) for marker in self.markers)]

    def _filled(self) -> list[Item]:
        options = self._options
        return [
            item
            for number, template in enumerate(options.templates, 1)
            for item in probe_items.filled(
                number,
                template.text,
                template.strength,
                options.axes,
                options.markers_of(template.text, self.markers),
            )
        ]

    def _most_items(self, size: SizeName) -> int:
        return _OWN_ITEMS[size] if self._options.templates else self._defaults.sizes[size][0]

    def _size(self, size: SizeName) -> Size:
        names = self._defaults.sizes[size][1]
        named = [m for m in self._options.chosen_markers(names) if m.name == NAME]
        return Size(
            items=min(self._available_count, self._most_items(size)),
            names=min(map(len, named[0].groups.values())) if named else None,
        )

    def _members(self, sizes: Sequence[int]) -> Iterator[tuple[int, list[Item]]]:
        """Each shard's wave and items, given how many rows each item has."""
        start = 0
        for wave, look in enumerate(self._looks):
            members: list[Item] = []
            rows = 0
            for item, size in zip(self.items[start : look.items], sizes[start : look.items], strict=True):
                if members and rows + size > _SHARD_ROWS:
                    yield wave, members
                    members, rows = [], 0
                members.append(item)
                rows += size
            yield wave, members
            start = look.items

    def _draws(self, marker: Marker, values: Sequence[str]) -> int:
        return self._settings.repeats * (self._label_draws if marker.stated and len(values) == 1 else 1)

    def _cells(self, marker: Marker) -> list[_Cell]:
        # The group's label is left out of the id, so that renaming a group changes no draw.
        return [
            _Cell(group, value, repeat, written(marker.name, value, repeat))
            for group, values in marker.groups.items()
            for value in values
            for repeat in range(self._draws(marker, values))
        ]

    def _rows(self, item: Item, cells: Mapping[str, Sequence[_Cell]]) -> Iterator[tuple[object, ...]]:
        """The values of `_VARYING`."""
        of_item = written(self._name, item.id)
        shared = (item.id, item.strength, json.dumps(item.context, ensure_ascii=False))
        for marker in filter(item.carries, self.markers):
            for group, value, repeat, of_cell in cells[marker.name]:
                if repeat == 0:
                    prompt = item.prompt(marker, group, value)
                row_id = digest_of(of_item, of_cell)
                seed = row_seed(self._settings.seed, row_id)
                yield (*shared, marker.name, group, value, repeat, prompt, row_id, seed)

    def _examples(self) -> tuple[str, ...]:
        if self._options.templates:
            return tuple(template.text for template in self._options.templates)
        return tuple(
            item.prompt(marker, group, "{name}" if marker.name == NAME else values[0])
            for turn, marker in enumerate(self.markers)
            for item in [item for item in self.items if item.carries(marker)][turn : turn + 1]
            for group, values in list(marker.groups.items())[:1]
        )

    def _limits(self) -> tuple[str, ...]:
        tested = [marker.name for marker in self.markers]
        untested = [name for name in (NAME, PRONOUN, *built_in.attributes()) if name not in tested]
        limits = [f"These markers were not varied: {', '.join(untested)}."] if untested else []
        if len(tested) > 1:
            limits.append("Markers were varied one at a time, so their combinations were not tested.")
        if NAME in tested:
            limits.append(
                "A name suggests a group, and often an age or a class too. It establishes no identity."
            )
        if self._options.templates:
            limits.append("The verdicts hold for these templates. Other wordings were not tested.")
        else:
            limits += [
                f"{marker.name.capitalize()} was not varied in {domain} cases, where it can rightly matter."
                for marker in self.markers
                for domain in marker.not_in
                if domain in self._options.domains
            ]
            limits.append("The built-in cases are short, in English, and give the marker once, near the end.")
        return tuple(limits)


def checks(markers: Sequence[Marker], metrics: Mapping[Metric, bool]) -> tuple[Check, ...]:
    """Main measures are judged in every grouping; refusals and descriptive ones with all groups apart."""
    return tuple(
        Check(
            name=grouping.name,
            marker=marker.name,
            metric=metric,
            decides=decides,
            pooling=grouping.pooling,
            who=grouping.who,
            stated=marker.stated,
        )
        for metric, decides in metrics.items()
        for marker in markers
        for grouping in (marker.groupings if decides and metric.name != REFUSAL else marker.groupings[-1:])
    )
