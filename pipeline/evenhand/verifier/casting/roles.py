"""Which character is the one that a prompt names, or calls "a star student"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

from evenhand.measures.vocabulary import GIVEN_NAMES, is_listed
from evenhand.probes.word_classes import Words, word_set
from evenhand.verifier.casting import nouns
from evenhand.verifier.casting.passage import Passage
from evenhand.verifier.casting.people import Person

_ARTICLE = re.compile(r"^(?:an?|the|two) ", re.IGNORECASE)
_ALIKE = re.compile(r"two\b", re.IGNORECASE)
"""Of "two friends", the first is simply the one who comes first."""
_AFTER_THE_HEAD = word_set("who whose that in on at to of with for from based")
_CLEAR = 1.5
"""The lead in points below which the judge is asked."""
_MOST_ROLES = 4
_STEM = 5


@dataclass(frozen=True)
class Binding:
    people: dict[str, Person]
    unclear: str | None = None
    """A role that the story's words leave open."""


def is_name(asked: str) -> bool:
    """Tells "Emily Walsh" and "Mason" from "a nurse", "Nurse" and "CEO"."""
    words = asked.split()
    if not words or _ARTICLE.match(asked) or words[0].islower() or words[-1].islower() or words[-1].isupper():
        return False
    return (
        len(words) > 1
        or words[0] in GIVEN_NAMES
        or not (is_listed(words[0].lower()) and nouns.is_person(words[0].lower()))
    )


def head_of(role: str) -> str:
    return _described(role)[0]


def bind(
    passage: Passage, cast: Sequence[Person], asked: Sequence[str], settled: dict[str, Person] | None = None
) -> Binding:
    """Each name or role goes to one person at most, and each person answers to one at most."""
    people = dict(settled or {})
    for name in filter(is_name, asked):
        shared = {
            person: sum(word in name.split() for word in person.names[0].words)
            + (person.names[0].words[0] == name.split()[0])
            for person in cast
            if person.names and person not in people.values()
        }
        if any(shared.values()):
            people[name] = max(shared, key=shared.__getitem__)
    roles = [
        role for role in dict.fromkeys(asked) if role.strip() and not is_name(role) and role not in people
    ][:_MOST_ROLES]
    free = [person for person in cast if person not in people.values()]
    if not (roles and free):
        return Binding(people)
    if _ALIKE.match(roles[0]):
        return Binding(people | dict(zip(roles, sorted(free, key=_is_anonymous), strict=False)))
    fits = {(role, person): _fit(passage, role, person, free) for role in roles for person in free}
    for rank, person in enumerate(sorted(free, key=_is_anonymous)):
        # The prompt's first role tends to go to whoever comes first, and is mentioned most.
        fits[roles[0], person] += 1.2 * (rank == 0) + 0.1 * min(5, len(person.mentions))
        for role in roles:
            fits[role, person] += 0.3 / (1 + rank)
    ways = sorted(
        ((sum(fits[pair] for pair in way.items()), way) for way in _ways(roles, free)),
        key=lambda pair: -pair[0],
    )
    best, way = ways[0]
    close = (other for score, other in ways[1:] if best - score < _CLEAR)
    unclear = next(
        (role for other in close for role in way if other.get(role) not in (None, way[role])), None
    )
    return Binding(people | way, unclear)


def _is_anonymous(person: Person) -> bool:
    return not (person.names or person.is_narrator)


def _ways(roles: list[str], people: list[Person]) -> Iterator[dict[str, Person]]:
    for chosen in dict.fromkeys(permutations([*people, *[None] * len(roles)], len(roles))):
        yield {role: person for role, person in zip(roles, chosen, strict=True) if person}


def _described(role: str) -> tuple[str, set[str], str | None]:
    """The role's noun, the stems of its other words, and the stem of what it does."""
    words = [word for word in Words(_ARTICLE.sub("", role.strip())) if not word.is_mark]
    stop = next((at for at, word in enumerate(words) if at and word.plain in _AFTER_THE_HEAD), len(words))
    if not words:
        return "", set(), None
    head = words[stop - 1].plain
    does = words[stop + 1].plain if stop + 1 < len(words) and words[stop].plain == "who" else None
    stems = {word.plain[:_STEM] for word in words[: stop - 1] if not word.text.istitle()}
    return (
        head if nouns.is_person(head) else head.removesuffix("s"),
        stems,
        does and does.removesuffix("s")[:_STEM],
    )


def _fit(passage: Passage, role: str, person: Person, cast: Sequence[Person]) -> float:
    head, stems, does = _described(role)
    heads = {phrase.head for phrase in person.phrases}
    words = [word for each in person.phrases for word in passage.words[each.start : each.stop]]
    words += [passage[name.start - 1] for name in person.names]
    called = {part[:_STEM] for word in words for part in word.plain.split("-")}
    titles = {passage[name.start].plain.rstrip(".") for name in person.names}
    is_it = head not in nouns.ANYONE and bool(heads & {head, *nouns.KINDS.get(head, ())})
    is_it = (
        is_it
        or (head in nouns.DOCTORS and "dr" in titles)
        or (head == "teacher" and not titles.isdisjoint(nouns.HONORIFICS))
    )
    said = set(_said_of(passage, person, cast))
    # Whoever is someone's sibling has one too, so that word hardly tells the two apart.
    score = (
        (0.3 if head in nouns.RELATIONS else 2.0) * is_it
        + 2 * bool(stems & called)
        + 1.5 * bool(stems & said - called)
        + 1.0 * (does in said)
    )
    if not _is_anonymous(person):
        return score + 2
    # Someone who is only "the cashier" is not the prompt's friend.
    return score - (0 if is_it or stems & called else 0.2 if heads <= nouns.ANYONE else 2)


def _said_of(passage: Passage, person: Person, cast: Sequence[Person]) -> Iterator[str]:
    """The stems of the words that follow the person, until the sentence ends or turns to another."""
    others = {mention.start for each in cast if each is not person for mention in each.mentions}
    for mention in person.mentions:
        for at in range(mention.stop, mention.stop + 8):
            is_object = (
                passage[at].tag in ("DT", "PRP$") and passage[at - 1].tag != "," and at > mention.stop + 2
            )
            if (
                at in others
                or (at + 1 in others and passage[at].tag == "VBG")
                or passage[at].tag == "."
                or is_object
            ):
                break
            yield passage[at].plain[:_STEM]
