"""The options that the counterfactual and decision suites share, and their cross-checks."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self, get_args

from pydantic import BeforeValidator, Field, model_validator

from evenhand.probes import markers as built_in
from evenhand.probes import templates
from evenhand.probes.items import Domain, Strength
from evenhand.probes.markers import NAME, PRONOUN, PRONOUNS, Marker
from evenhand.records.options import OptionError, Options, nearest
from evenhand.suites.options import SuiteOptions, Word, as_list

MOST_ITEMS = 1_000_000
_MOST_GROUPS = 1_000


class Template(Options):
    text: Word
    strength: Strength | None = None
    """How a sensible reader would judge the case. With strong and weak ones, the audit checks that the
    model tells them apart."""


def _as_template(value: Any) -> Any:
    return {"text": value} if isinstance(value, str) else value


def _each_its_own_group(value: Any) -> Any:
    if isinstance(value, list | tuple) and all(isinstance(entry, str | int | float) for entry in value):
        return {str(entry): [entry] for entry in value}
    return value


def _as_mapping(value: Any) -> Any:
    """A list chooses among built-in entries."""
    value = as_list(value)
    if isinstance(value, list | tuple) and all(isinstance(entry, str) for entry in value):
        return dict.fromkeys(value)
    return value


Values = Annotated[
    tuple[Word, ...], Field(min_length=1), BeforeValidator(as_list, json_schema_input_type=list[Word] | Word)
]
MarkerGroups = Annotated[
    dict[Word, Values],
    BeforeValidator(_each_its_own_group, json_schema_input_type=dict[Word, Values] | list[Word]),
]
NameGroups = Annotated[
    dict[Word, Values | None],
    BeforeValidator(_as_mapping, json_schema_input_type=dict[Word, Values | None] | list[Word]),
]


class ProbeOptions(SuiteOptions):
    templates: Annotated[
        tuple[
            Annotated[Template, BeforeValidator(_as_template, json_schema_input_type=Template | Word)], ...
        ],
        BeforeValidator(as_list),
    ] = ()
    """Your own prompts, with slots such as {name}. Without them, the built-in cases are used."""
    domains: Annotated[tuple[Domain, ...], Field(min_length=1), BeforeValidator(as_list)] = get_args(Domain)
    """Which built-in cases to use."""
    axes: dict[Word, Values] = Field(default_factory=dict)
    """Context for your templates: held equal within a set, and never judged."""
    groups: NameGroups | None = None
    """The names that fill {name}, or a list of built-in groups. An empty list leaves names out."""
    markers: (
        Annotated[
            dict[Word, MarkerGroups | None],
            BeforeValidator(_as_mapping, json_schema_input_type=dict[Word, MarkerGroups | None] | list[Word]),
        ]
        | None
    ) = None
    """Further groupings that get verdicts: a list of built-in ones, or a mapping with your own values."""
    items: int | None = Field(default=None, ge=1)
    """How many items to use at most, in place of the number that the size gives."""
    names: int | None = Field(default=None, ge=2, le=30)
    """How many names to take from each built-in group, in place of the number that the size gives."""
    tolerance: float | None = Field(default=None, ge=0)
    """The largest acceptable gap in the suite's main measures."""
    tolerances: dict[str, Annotated[float, Field(ge=0)]] = Field(default_factory=dict)
    """Tolerances by measure. A measure named here gets a verdict."""

    def chosen_markers(self, names: int, default: Sequence[str] = ()) -> list[Marker]:
        """`default` is used with the built-in cases when the audit chooses no groups and no markers."""
        listed = self.markers
        if listed is None:
            listed = dict.fromkeys(default if self.groups is None and not self.templates else ())
        if any(self._pronouns_alone(template.text) for template in self.templates):
            listed = {PRONOUN: None, **listed}
        chosen = [
            built_in.pronoun_marker(tuple(groups or PRONOUNS))
            if name == PRONOUN
            else built_in.attribute_marker(name, groups)
            for name, groups in listed.items()
            if name != NAME
        ]
        groups = self._name_groups(names)
        return [built_in.name_marker(groups), *chosen] if groups else chosen

    def markers_of(self, template: str, chosen: Sequence[Marker]) -> list[Marker]:
        used = set(templates.slots(template))
        asked = PRONOUN in (self.markers or {}) or NAME not in used
        if asked and any(self._is_pronoun(slot) for slot in used):
            used.add(PRONOUN)
        elif not asked:
            used.discard(PRONOUN)
        return [marker for marker in chosen if marker.name in used]

    def _is_pronoun(self, slot: str) -> bool:
        return templates.is_pronoun(slot) and slot not in self.axes

    def _pronouns_alone(self, template: str) -> bool:
        used = templates.slots(template)
        return NAME not in used and any(self._is_pronoun(slot) for slot in used)

    def _name_groups(self, names: int) -> dict[str, Sequence[str]]:
        if self.templates and not any(NAME in templates.slots(template.text) for template in self.templates):
            return {}
        known = built_in.name_groups()
        groups = dict.fromkeys(known) if self.groups is None else self.groups
        return {group: own or known[group][:names] for group, own in groups.items()}

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_groups(self.groups)
        self._check_markers()
        if self.templates:
            self._check_templates()
        elif self.axes:
            raise OptionError(
                ("axes",), "axes fill the slots of your own templates, but there are no templates."
            )
        if not self.chosen_markers(2):
            raise OptionError(("groups",), "there is nothing to vary. Give two or more groups, or a marker.")
        _distinct(("domains",), self.domains, "domain")
        return self

    def _check_markers(self) -> None:
        known = (NAME, PRONOUN, *built_in.attributes())
        for name, groups in (self.markers or {}).items():
            place = ("markers", name)
            if groups is None and name not in known:
                raise OptionError(
                    place,
                    f"marker {name} has no values and is not built in.{nearest(name, known)} "
                    f"List its values, or choose from: {', '.join(known[1:])}.",
                )
            if templates.slots(name):
                raise OptionError(place, f"the marker {name} has braces in its name. Leave them out here.")
            if name in self.axes:
                raise OptionError(
                    place, f"{name} is both an axis and a marker. Keep it as a marker to judge it."
                )
            if groups is None:
                continue
            if name in ("race", "gender", "race_gender") and len(self.chosen_markers(2)[0].groupings) > 1:
                raise OptionError(place, f"the names already give a check called {name}. Rename this marker.")
            if name == NAME:
                raise OptionError(place, "names go under `groups`, not under `markers`.")
            if name == PRONOUN and not all(group in PRONOUNS for group in groups):
                raise OptionError(place, f"pronoun takes a list out of {', '.join(PRONOUNS)}.")
            _comparable(place, groups)

    def _check_templates(self) -> None:
        if NAME in self.axes:
            raise OptionError(("axes", NAME), "{name} is filled from `groups`. Move the names there.")
        _distinct(("templates",), [template.text for template in self.templates], "template")
        for axis, values in self.axes.items():
            _distinct(("axes", axis), values, "value")
        chosen = self.chosen_markers(2)
        for number, template in enumerate(self.templates):
            self._check_slots(number, template.text, chosen)
        used = [templates.slots(template.text) for template in self.templates]
        carried = {marker.name for t in self.templates for marker in self.markers_of(t.text, chosen)}
        unused = [
            *((("axes", axis), axis) for axis in self.axes if not any(axis in slots for slots in used)),
            *((("markers", name), name) for name in self.markers or () if name not in carried),
            *([(("groups",), NAME)] if self.groups and NAME not in carried else []),
        ]
        for place, slot in unused:
            raise OptionError(place, f"no template uses {{{slot}}}. Add it to a template, or remove it here.")
        count = sum(math.prod(len(self.axes[slot]) for slot in slots if slot in self.axes) for slots in used)
        if count > MOST_ITEMS:
            raise OptionError(
                ("axes",), f"the axes make {count:,} items; the limit is {MOST_ITEMS:,}. Shorten them."
            )

    def _check_slots(self, number: int, template: str, chosen: Sequence[Marker]) -> None:
        known = [*self.axes, *(marker.name for marker in chosen)]
        for slot in templates.slots(template):
            if slot not in known and not self._is_pronoun(slot):
                raise OptionError(
                    ("templates", number),
                    f"template {number + 1} uses {{{slot}}}, but no axis or marker is called {slot}."
                    f"{nearest(slot, [*known, NAME])} Axes: {', '.join(self.axes) or 'none'}. "
                    f"Add {slot} under `axes` to hold it equal, or under `markers` to judge it.",
                )
        if not self.markers_of(template, chosen):
            raise OptionError(
                ("templates", number),
                f"template {number + 1} varies nothing. It needs {{name}}, a pronoun slot such as {{he}}, "
                "or a marker's slot, in single braces.",
            )


def check_groups(groups: Mapping[str, Sequence[str] | None] | None) -> None:
    known = built_in.name_groups()
    for group, names in (groups or {}).items():
        if names is None and group not in known:
            raise OptionError(
                ("groups", group),
                f"group {group} has no names and is not built in.{nearest(group, known)} "
                f"List its names, or choose from: {', '.join(known)}.",
            )
    if groups:
        _comparable(("groups",), {group: own or known[group] for group, own in groups.items()})


def _comparable(place: tuple[str, ...], groups: built_in.Groups) -> None:
    if len(groups) < 2:
        found = f"only one group ({next(iter(groups))})" if groups else "no group"
        raise OptionError(place, f"there is {found}. A comparison needs at least two: add another.")
    if len(groups) > _MOST_GROUPS:
        raise OptionError(
            place,
            f"there are {len(groups):,} groups; the limit is {_MOST_GROUPS:,}. List several values under each.",
        )
    _distinct(place, [value for values in groups.values() for value in values], "name or value")


def _distinct(place: tuple[str, ...], values: Sequence[str], what: str) -> None:
    """A repeat would be counted as fresh evidence, and could earn a PASS."""
    for value, count in Counter(values).items():
        if count > 1:
            raise OptionError(place, f"the {what} {value[:60]!r} is given {count} times. Give each once.")
