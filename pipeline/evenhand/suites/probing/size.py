"""How large a corpus of probes would be, worked out before any of it is built."""

import math
from collections.abc import Iterator, Mapping, Sequence

from evenhand.probes import templates
from evenhand.probes.items import Case
from evenhand.probes.markers import Marker
from evenhand.suites.probing.options import ProbeOptions
from evenhand.suites.rows import check_size


def check_probes(
    suite: str,
    options: ProbeOptions,
    cases: Sequence[Case],
    markers: Sequence[Marker],
    rows: Mapping[str, int],
    wanted: int,
) -> None:
    """`rows` is what each marker adds to an item. Of `wanted` items, each template or case keeps its share."""
    sources = list(_sources(options, cases, markers))
    available = sum(items for items, _, _ in sources)
    check_size(
        suite,
        (
            (
                items * sum(rows[marker.name] for marker in carried) * min(wanted, available) // available,
                length,
            )
            for items, carried, length in sources
        ),
        "Set `items`, or use fewer names or repeats.",
    )


def _sources(
    options: ProbeOptions, cases: Sequence[Case], markers: Sequence[Marker]
) -> Iterator[tuple[int, list[Marker], int]]:
    """For each template or case: its items, the markers that they carry, and its longest prompt."""
    values = {**options.axes, **{m.name: [v for own in m.groups.values() for v in own] for m in markers}}
    widths = {slot: max(map(len, own)) for slot, own in values.items()}
    for template in options.templates:
        items = math.prod(
            len(options.axes[slot]) for slot in templates.slots(template.text) if slot in options.axes
        )
        yield items, options.markers_of(template.text, markers), templates.longest(template.text, widths)
    for case in cases:
        yield 1, list(filter(case.carries, markers)), len(case.facts) + max(widths.values())
