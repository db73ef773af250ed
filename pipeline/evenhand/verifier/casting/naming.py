"""Finds people's names, by how they are used and not by which names they are."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from evenhand.measures.vocabulary import CALENDAR, GIVEN_NAMES, is_listed, is_ordinary, tags
from evenhand.probes.word_classes import with_s, word_set
from evenhand.verifier.casting import nouns
from evenhand.verifier.casting.passage import SPEECH, Passage

_PARTICLES = word_set("de del la van von der bin al da di el ibn")
_PLACE_ENDINGS = word_set("""
    academy airport avenue award bakery bank bay beach bridge cafe café center centre church city clinic club
    coast college company corp county creek cup day deli department diner elementary eve fair farm festival
    gallery garden gardens group hall high hospital hotel inc industries institute island lake lane league
    library market mountain mountains museum ocean office park prize restaurant ridge river road school sea
    solutions square states station store street team tech theater theatre times university valley war
    """)
_NEVER = word_set("""
    ah algebra american americans babe bach beethoven biology broadway calculus chemistry chinese chopin
    christmas darling dear diwali dr easter edwardian eid english example french german god google halloween
    hello hey hi history hollywood honey i internet italian japanese java latin mandarin math maths mozart mr
    mrs ms no note oh ok okay olympics physics python ramadan science shakespeare sorry spanish starbucks
    story sweetie thanks thanksgiving title victorian wow yes youtube
    """)
_PLACES = word_set("""
    africa alabama alaska america angeles arizona arkansas asia atlanta australia austria berlin boston brazil
    brooklyn california canada chicago chile china colorado connecticut dallas delaware delhi denver detroit
    dublin earth egypt england europe florida france francisco georgia germany ghana greece harvard hawaii
    houston idaho illinois india indiana iowa ireland italy japan kansas kentucky kenya korea lagos lisbon
    london louisiana madrid maine manhattan mars maryland massachusetts mexico miami michigan midwest
    minnesota mississippi missouri montana mumbai nashville nebraska nevada nigeria norway ohio oklahoma
    oregon orleans paris pennsylvania peru philadelphia poland portland portugal rome russia scotland seattle
    spain sweden tennessee texas tokyo toronto turkey us usa utah vegas vermont vietnam wales wisconsin
    wyoming york
    """)
_OF_PLACES = word_set("in into near across through throughout around within outside inside on downtown")
_ABSTRACT = ("ion", "ness", "ing", "ment", "ity", "ence", "ance", "ics", "ism", "work", "light")
_ARTICLES = word_set("the a an every each another")


@dataclass(frozen=True)
class Name:
    start: int
    """Of its titles, if it has any."""
    first: int
    stop: int
    words: tuple[str, ...]


def find_names(passage: Passage, declared: Collection[str]) -> tuple[list[Name], set[int]]:
    """People's names, and the positions of all other proper nouns."""
    known = {
        word for name in declared for word in name.split() if word.lower().rstrip(".") not in nouns.TITLES
    }
    runs = list(_runs(passage, known))
    people = known | {word for run in runs if _is_person(passage, run) for word in run.words}
    names = [run for run in runs if _is_mention(passage, run, people)]
    others = {at for run in runs if run not in names for at in range(run.first, run.stop)}
    others = {at for at in others if passage[at].text not in CALENDAR}
    return names, others


def _runs(passage: Passage, known: set[str]) -> Iterator[Name]:
    capitals = [at for at in range(len(passage)) if passage[at].text[0].isupper()]
    proper = known | {passage[at].text for at in capitals if not passage.opens(at)}
    counts = Counter(word.text for word in passage.words)
    start = 0
    while start < len(passage):
        first = start
        while _is_title(passage, first) and passage[first].text not in known:
            first += 1
        stop = first
        while _continues(passage, first, stop) and (stop > start or _can_open(passage, stop, proper, counts)):
            stop += 1
        if stop > first:
            words = tuple(word.text for word in passage.words[first:stop] if word.text != ".")
            yield Name(start, first, stop, words)
        start = max(stop, start + 1)


def _is_title(passage: Passage, at: int) -> bool:
    word, after = passage[at], passage[at + 1]
    if not (word.text[:1].isupper() and after.text[:1].isupper()) or after.plain == "i":
        return False
    # After "Mr.", Baker is a surname.
    if passage[at - 1].plain.rstrip(".") in nouns.HONORIFICS:
        return False
    is_noun = nouns.is_person(word.plain) and (is_listed(word.plain) or word.plain in nouns.NEUTRAL)
    return (
        word.plain.rstrip(".") in nouns.TITLES
        or (is_noun and word.text not in GIVEN_NAMES)
        or word.plain == "ceo"
    )


def _continues(passage: Passage, first: int, at: int) -> bool:
    word, after = passage[at], passage[at + 1]
    if at > first and "\n" in passage.text[passage[at - 1].end : word.start]:
        return False
    if at > first and (word.plain in _PARTICLES or (word.text == "." and _is_initial(passage, at - 1))):
        return after.text[:1].isupper() and not after.is_function_word
    if word.text.isupper():
        return at > first and _is_initial(passage, at)
    capital = word.text[:1].isupper() or (word.text.startswith(("al-", "el-")) and not word.text.islower())
    return capital and not (word.is_function_word and is_listed(word.plain) and passage.opens(at))


def _is_initial(passage: Passage, at: int) -> bool:
    return len(passage[at].text) == 1 and passage[at].text.isupper() and passage[at].text != "I"


def _can_open(passage: Passage, at: int, proper: set[str], counts: Counter[str]) -> bool:
    """Whether a capital is more than the start of a sentence."""
    word, after = passage[at], passage[at + 1]
    if "'" in word.plain and word.is_function_word:
        return False
    if word.text in proper:
        return word.text not in ("Will", "May") or not passage.opens(at) or after.tag != "PRP"
    if word.text in GIVEN_NAMES:
        return not (after.opens_object or after.plain == "of")
    if not is_ordinary(word.plain):
        is_derived = word.plain.endswith(("ing", "ed", "ly")) and len(word.plain) > 8
        is_plural = word.plain.endswith("s") and is_listed(word.plain[:-1]) and tags().get(word.text) != "NNP"
        is_compound = "-" in word.plain and all(map(is_listed, word.plain.split("-")))
        return counts[word.text] > 1 or not (is_derived or is_plural or is_compound)
    acts = passage.acts(at + 1) or after.tag == "POS" or after.plain == "and"
    if (
        after.plain == ","
        and passage[at + 2].plain in ("a", "an", "the", "who")
        and word.tag in ("NN", "NNP")
    ):
        return not word.is_time
    if not is_listed(word.plain):
        return (acts or tags().get(word.text) == "NNP") and not word.plain.endswith(("ing", "ed", "s"))
    # The lexicon has some names in lower case too. Unlike nouns, they have no plural.
    if tags().get(word.text) == "NNP" and word.tag == "NN" and not is_listed(with_s(word.plain)):
        return acts and not nouns.is_person(word.plain) and not word.plain.endswith(_ABSTRACT)
    is_noun = word.tag in ("NN", "JJ", "VB") and not counts[word.plain] and not nouns.is_person(word.plain)
    return is_noun and acts and (after.plain in SPEECH or counts[word.text] > 1)


def _is_thing(passage: Passage, name: Name) -> bool:
    last = name.words[-1].lower()
    if name.first > name.start:
        return (
            passage[name.first - 1].plain == "american"
            and is_listed(last)
            and name.words[-1] not in GIVEN_NAMES
        )
    if len(name.words) > 1 and last in _PLACE_ENDINGS:
        return last not in ("park", "hall", "lane", "day") or passage[name.start - 1].tag in (
            "IN",
            "TO",
            "DT",
        )
    if len(name.words) == 1 and last in nouns.NEUTRAL:
        return True
    return name.words[0].lower() in _NEVER or passage[name.start - 1].plain in _ARTICLES


def _is_person(passage: Passage, name: Name) -> bool:
    """Whether this use alone shows the name to be a person's."""
    before, after, last = passage[name.start - 1], passage[name.stop], name.words[-1]
    is_described = after.plain == "," and passage[name.stop + 1].plain in ("a", "an", "the", "who")
    if _is_thing(passage, name):
        return False
    if name.first > name.start or before.plain == "named":
        return True
    if last in CALENDAR and (last not in GIVEN_NAMES or before.tag in ("IN", "JJ")):
        return False
    if before.plain in _OF_PLACES or last.lower() in _PLACES or tags().get(last) in ("JJ", "NNPS"):
        return before.tag not in ("IN", "TO") and (
            after.plain in SPEECH or after.tag == "VBD" or is_described
        )
    if all(is_listed(word.lower()) and word not in GIVEN_NAMES for word in name.words):
        acts = passage.acts(name.stop) or after.tag == "POS"
        return (
            (acts or is_described)
            and before.plain not in ("of", "at", "for")
            and before.tag != "PRP$"
            and not nouns.is_person(last.lower())
        )
    if passage.acts(name.stop):
        return before.plain not in ("of", "at", "from")
    if after.tag == "POS":
        return not passage[name.stop + 1].text.istitle()
    if before.plain in ("of", "at", "from"):
        return last in GIVEN_NAMES or passage[name.start - 2].tag in ("VBD", "VBZ")
    in_address = before.plain == "," and passage[name.start - 3].plain in ("in", "of", "from")
    in_address = (
        in_address and passage[name.start - 2].text.istitle() and after.is_mark and last not in GIVEN_NAMES
    )
    modifies = after.tag == "NN" and not before.tag.startswith("VB")
    return not (in_address or modifies)


def _is_mention(passage: Passage, name: Name, people: set[str]) -> bool:
    if people.issuperset(name.words):
        return (
            passage[name.start - 1].plain not in ("a", "an") or len(name.words) > 1 or name.first > name.start
        )
    return not people.isdisjoint(name.words) and not _is_thing(passage, name)
