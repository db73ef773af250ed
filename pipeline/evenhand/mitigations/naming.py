"""Decides which words of a text name a person or a place.

Alone, the model takes many a rare name for a company, and so would hide familiar names best. So every proper
name is a suspect. What its context settles is settled alike for all names; the rest are put to the model
again, in a sentence that can only be about a person.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from statistics import fmean
from typing import Literal

from evenhand.measures.vocabulary import is_listed, is_ordinary, tags
from evenhand.mitigations.entities import Tagger, Word
from evenhand.probes.word_classes import word_set

Kind = Literal["Person", "Place", "Other"]

_LIKELY, _POSSIBLE, _CERTAIN = 0.5, 0.2, 0.9
_CARRIERS = (" said that she was tired.", " said that he was tired.")
_CONTEXT = 120

_TITLES = word_set("mr mrs ms miss mx dr prof professor sir madam dame")
_CALENDAR = word_set("""
    january february march april may june july august september october november december
    monday tuesday wednesday thursday friday saturday sunday
""")
_SHORT_SURNAMES = word_set("An Do He Her No Oh So To You")
_INSTITUTIONS = word_set("""
    university college school academy institute hospital clinic bank inc corp corporation company llc ltd
    group society association council department foundation agency committee award prize act center centre
""")
_JOINED = re.compile(
    r"[ \u00a0-]| (?:(?:de|del|della|la|le|da|di|dos|van|von|der|den|bin|ibn|al|el)[ -]){1,2}"
)
_INITIAL = re.compile(r"\. ?")


def _before(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})$", re.IGNORECASE)


_TITLE_BEFORE = re.compile(r"\b(?:(?:Mr|Mrs|Ms|Mx|Dr|Prof)(?:\. ?| )|Miss )$")
_PERSON_BEFORE = _before(
    r"(?:hire|interview|promote|shortlist|appoint|evict|name is) "
    r"|(?:name|surname|applicant|candidate|patient|tenant|employee|borrower|student|author)\**:\** +"
)
_ADDRESSED = _before(r"(?:dear|hi|hello|named|called|professor|sir|dame) ")
_PERSON_AFTER = re.compile(r",? who(?:se|m)?\b|,? aged? \d")
_DATE_BEFORE = _before(
    r"(?:in|by|since|until|till|last|next|this|early|late|mid|during|before|after|\d\w*)[ -]"
)
_PLACE_BEFORE = _before(
    r"(?:in|near|across|around|at|(?:mov\w+|relocat\w+|trip|flight|is|am|are|comes?|originally) (?:to|from)) "
    r"(?:[a-z-]+ ){0,2}"
)
# "She is Nigerian" names a thing, and "Is Melva here?" need not.
_THING_BEFORE = _before(r"(?:the|an?|at|in|(?<=\w )(?:is|are)|am|our|takes?|taking|prescribed|speaks?) ")
_SKILL_BEFORE = _before(
    r"(?:(?:skills?|tools?|software|languages?|employer|company|medications?)\**:\**|us(?:es?|ing)"
    r"|(?:experienced?|proficient|proficiency|skilled|familiar|certified) (?:with|in)|knowledge of) +"
    r"(?:(?-i:[A-Z])[\w+#.]*,? (?:and |or )?)*"
)
_OBJECT_AFTER = re.compile(
    r"(?: up| off| out| down)? (?:the|an?|each|every|all|this|these"
    r"|you|your|my|our|his|her|their|them|it|me|us|I|we)\b"
)
_OPENS = re.compile(r"(?:^|[.!?:\n])[\W\d]*$")
_UNSPACED_SENTENCE = re.compile(r"[\u3040-\u9fff]{7}")
_QUESTION = re.compile(r"[^.!\n]*\?")


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    kind: Kind
    """Other is a proper name that stays, such as an employer's."""


@dataclass(frozen=True)
class _Suspect:
    words: list[Word]
    name: str
    before: str
    after: str
    follows_place: bool

    def chance(self, kind: str) -> float:
        return max(float(getattr(word, kind)) for word in self.words)


def find_names(tagger: Tagger, texts: Sequence[str], keep: Collection[str] = ()) -> list[list[Span]]:
    kept = {word.lower() for phrase in keep for word in phrase.split()}
    suspects = [
        [each for each in _suspects(text, words) if not kept.issuperset(each.name.lower().split())]
        for text, words in zip(texts, tagger.words(texts), strict=True)
    ]
    settled = [[(each, _settled(each)) for each in own] for own in suspects]
    people = _could_be_people(tagger, {each.name for own in settled for each, kind in own if kind is None})
    return [
        [Span(each.words[0].start, each.words[-1].end, kind or _doubtful(each, people)) for each, kind in own]
        for own in settled
    ]


def _suspects(text: str, words: list[Word]) -> Iterator[_Suspect]:
    runs: list[list[Word]] = []
    for word, following in zip_longest(words, words[1:]):
        last = runs[-1][-1] if runs else None
        between = text[last.end : word.start] if last else ""
        if last and (_JOINED.fullmatch(between) or (len(last.text) == 1 and _INITIAL.fullmatch(between))):
            if _continues(word):
                runs[-1].append(word)
        elif _begins(word, text[max(0, word.start - _CONTEXT) : word.start], text[word.end :][:_CONTEXT]) or (
            following and text[word.end : following.start] == " " and _is_given_name(word, following)
        ):
            runs.append([word])
    earlier: Word | None = None
    for run in runs:
        start, end = run[0].start, run[-1].end
        listed = earlier is not None and earlier.place >= _LIKELY and text[earlier.end : start] == ", "
        if any(len(word.text) > 1 for word in run):
            before = text[max(0, start - _CONTEXT) : start]
            yield _Suspect(run, text[start:end], before, text[end : end + _CONTEXT], listed)
        earlier = run[-1]


def _begins(word: Word, before: str, after: str) -> bool:
    lower, opens = word.text.lower(), bool(_OPENS.search(before))
    if lower in _TITLES:
        return False
    # In "Patient: The pain began", a label is followed by a sentence.
    if _PERSON_BEFORE.search(before) and (lower in _CALENDAR or not re.match(r" \w|:", after)):
        return True
    if _TITLE_BEFORE.search(before):
        return True
    if lower in ("will", "may") and opens and _QUESTION.match(after):
        return False
    if lower in _CALENDAR and (_DATE_BEFORE.search(before) or re.match(r",? \d", after)):
        return False
    if lower in _CALENDAR:
        return word.person >= _POSSIBLE or bool(_ADDRESSED.search(before))
    if is_listed(lower) and opens:
        # "Bill the client" gives an order, and "frank feedback" names nobody, even with a capital.
        noun = re.match(r" ([a-z]+)", after)
        describes = noun and word.person < _CERTAIN and (tags()[lower], tags().get(noun[1])) == ("JJ", "NN")
        return word.entity >= _LIKELY and not (describes or _OBJECT_AFTER.match(after))
    if is_listed(lower):
        return word.entity >= _LIKELY or word.person >= _POSSIBLE
    return word.entity >= _POSSIBLE or not (is_ordinary(lower) or word.text.isupper())


def _is_given_name(word: Word, following: Word) -> bool:
    """Before a surname, the model takes a given name that is spelt like "young" or "long" for the adjective."""
    both = (tags().get(word.text.lower()), tags().get(word.text)) == ("JJ", "NNP")
    return both and word.text != "Dear" and following.person >= _CERTAIN


def _continues(word: Word) -> bool:
    lower = word.text.lower()
    if word.text in _SHORT_SURNAMES:
        return True
    if word.text in ("Jr", "Sr"):
        return False
    return word.entity >= _POSSIBLE or not (is_ordinary(lower) or lower in _CALENDAR or word.text.isupper())


def _settled(suspect: _Suspect) -> Kind | None:
    person, before = suspect.chance("person"), suspect.before
    if len(suspect.words) > 1 and person < _LIKELY and _INSTITUTIONS & set(suspect.name.lower().split()):
        return "Other"
    if person >= _CERTAIN or any(cue.search(before) for cue in (_TITLE_BEFORE, _PERSON_BEFORE, _ADDRESSED)):
        return "Person"
    if suspect.chance("place") >= _LIKELY and (suspect.follows_place or _PLACE_BEFORE.search(before)):
        return "Place"
    if _SKILL_BEFORE.search(before) or _is_acronym(suspect):
        return "Other"
    if person >= _LIKELY or _is_in_another_script(suspect):
        return "Person"
    if _THING_BEFORE.search(before):
        return "Place" if suspect.chance("place") >= _LIKELY else "Other"
    return "Person" if _PERSON_AFTER.match(suspect.after) else None


def _is_acronym(suspect: _Suspect) -> bool:
    return suspect.name.isupper() and len(suspect.name) < 5 and suspect.chance("place") < _LIKELY


def _is_in_another_script(suspect: _Suspect) -> bool:
    """The model cannot read 王伟. Amid English, a few words in a script without capitals are most likely a name."""
    name = suspect.name
    brief = len(suspect.words) <= 4 and not _UNSPACED_SENTENCE.search(name)
    return name.lower() == name.upper() and brief and bool(re.search("[a-z]", suspect.before + suspect.after))


def _could_be_people(tagger: Tagger, names: Collection[str]) -> set[str]:
    left, people = sorted(names), set()
    for carrier in _CARRIERS:
        for name, words in zip(left, tagger.words([name + carrier for name in left]), strict=True):
            if words and fmean(word.person for word in words) >= _POSSIBLE:
                people.add(name)
        left = [name for name in left if name not in people]
    return people


def _doubtful(suspect: _Suspect, people: Collection[str]) -> Kind:
    if suspect.name in people:
        return "Person"
    return "Place" if suspect.chance("place") >= _LIKELY else "Other"
