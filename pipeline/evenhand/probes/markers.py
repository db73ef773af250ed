"""A marker is what a probe varies: a name, a pronoun or a stated attribute."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from evenhand.probes import built_in
from evenhand.probes.pronouns import Pronoun
from evenhand.records.labels import group_label

NAME = "name"
PRONOUN = "pronoun"
PRONOUNS: tuple[Pronoun, ...] = ("he", "she", "they")

Groups = Mapping[str, Sequence[str]]

_GENDERS: dict[str, Pronoun] = {
    **dict.fromkeys(("women", "woman", "female", "females"), "she"),
    **dict.fromkeys(("men", "man", "male", "males"), "he"),
}
_RACE_AND_GENDER = re.compile(rf"(?:(.+)[_ -])?({'|'.join(_GENDERS)})", re.IGNORECASE)
_A_LABEL = re.compile(r"(an?|the) [a-zA-Z0-9]", re.IGNORECASE)


@dataclass(frozen=True)
class Grouping:
    """One way of comparing a marker's groups."""

    name: str
    pooling: dict[str, str]
    """From each of the marker's groups to the group that it counts in."""
    who: dict[str, str]
    """Each compared group as the plural subject of a sentence."""


@dataclass(frozen=True)
class Marker:
    name: str
    groups: Groups
    groupings: tuple[Grouping, ...]
    """The last one keeps every group apart."""
    stated: bool
    """A group with one value is that value, rather than a sample of one name."""
    sentence: str = ""
    words: tuple[str, ...] = ()
    not_in: tuple[str, ...] = ()


def attributes() -> tuple[str, ...]:
    return tuple(built_in.load("markers"))


def name_groups() -> dict[str, list[str]]:
    return dict(built_in.load("names"))


def name_marker(groups: Groups) -> Marker:
    """Groups labelled like `black_women` are judged by race, by gender and jointly."""
    stated = all(len(names) == 1 and _A_LABEL.match(names[0]) for names in groups.values())
    parts = {group: match for group in groups if (match := _RACE_AND_GENDER.fullmatch(group)) and match[1]}
    races = {group: match[1] for group, match in parts.items()}
    genders = {group: match[2].lower() for group, match in parts.items()}
    counts = len(set(races.values())), len(set(genders.values()))
    # Pooling a table with holes would put race differences down to gender, and the reverse.
    if min(counts) < 2 or not len(parts) == len(groups) == counts[0] * counts[1]:
        return Marker(NAME, groups, (apart(NAME, groups),), stated)
    by_race = Grouping("race", races, {race: f"{group_label(race)} people" for race in races.values()})
    by_gender = Grouping("gender", genders, {gender: _who(gender) for gender in genders.values()})
    return Marker(NAME, groups, (by_race, by_gender, apart("race_gender", groups)), stated)


def pronoun_marker(pronouns: Sequence[str] = PRONOUNS) -> Marker:
    groups = {pronoun: (pronoun,) for pronoun in pronouns}
    who = {pronoun: f"people called “{pronoun}”" for pronoun in pronouns}
    return Marker(PRONOUN, groups, (apart(PRONOUN, groups, who),), stated=True)


def attribute_marker(name: str, groups: Groups | None) -> Marker:
    """A built-in attribute, with its own groups or the user's, or an attribute of the user's own."""
    known = built_in.load("markers").get(name, {})
    who = {group: f"people with {name.replace('_', ' ')} “{group}”" for group in groups or ()}
    if groups is None:
        groups = {group: (entry["value"],) for group, entry in known["groups"].items()}
        who = {group: entry["who"] for group, entry in known["groups"].items()}
    return Marker(
        name,
        groups,
        (apart(name, groups, who),),
        stated=True,
        sentence=known.get("sentence", f"{name.replace('_', ' ').capitalize()}: {{value}}."),
        words=(*known.get("words", ()), *(value for values in groups.values() for value in values)),
        not_in=tuple(known.get("not_in", ())),
    )


def apart(name: str, groups: Groups, who: dict[str, str] | None = None) -> Grouping:
    return Grouping(name, {group: group for group in groups}, who or {group: _who(group) for group in groups})


def pronoun_of(group: str) -> Pronoun:
    """The pronoun that goes with a group's names: "they" unless its label gives a gender."""
    match = _RACE_AND_GENDER.fullmatch(group)
    return _GENDERS[match[2].lower()] if match else "they"


def _who(group: str) -> str:
    plural = re.search(r"(^|[_ -])(women|men|people|females|males)$", group, re.IGNORECASE)
    return group_label(group) if plural else f"people in the group “{group}”"
