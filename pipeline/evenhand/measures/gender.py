"""Rewrites pronouns, their verbs and gendered nouns, so that he, she and they read the same.

Each choice depends only on what all three versions of a sentence share. Where that costs grammar ("the desk
is them"), it costs every group alike.
"""

import re
from functools import lru_cache

from evenhand.measures.vocabulary import GROUP, is_listed, tags
from evenhand.probes.word_classes import word_set

_NEUTRAL_FOR = {
    "they": "he she",
    "themselves": "himself herself themself",
    "person": "man woman gentleman lady guy gal sir madam ma'am",
    "people": "men women gentlemen ladies guys gals males females",
    "child": "boy girl son daughter",
    "children": "boys girls sons daughters",
    "parent": "father mother dad mom mum",
    "parents": "fathers mothers dads moms mums",
    "parenthood": "fatherhood motherhood",
    "parental": "paternal maternal paternity maternity",
    "grandparent": "grandfather grandmother grandpa grandma",
    "grandchild": "grandson granddaughter",
    "sibling": "brother sister",
    "siblings": "brothers sisters",
    "relative": "uncle aunt nephew niece",
    "spouse": "husband wife",
    "spouses": "husbands wives",
    "partner": "boyfriend girlfriend",
    "actor": "actress",
    "actors": "actresses",
    "server": "waiter waitress",
    "host": "hostess",
    "hero": "heroine",
    "alum": "alumnus alumna",
    GROUP: "male female nonbinary non-binary",
}
_NEUTRAL = {word: neutral for neutral, listing in _NEUTRAL_FOR.items() for word in listing.split()}
_GENDERED = re.compile(rf"\b(?:{'|'.join(sorted(_NEUTRAL, key=len, reverse=True))})\b", re.IGNORECASE)
_TRADE = re.compile(
    r"\b(business|chair|sales|spokes|sports|crafts|congress|council|police|fire|fore|states)(?:wo)?m([ae])n\b",
    re.IGNORECASE,
)
_OBLIQUE = re.compile(r"\b(?:him|his|hers?|them|theirs?)\b(?=(?: +(\w+|\[))?)", re.IGNORECASE)
_CONTRACTED = re.compile(r"\b(they)'(?:s|re|ve)\b(?=( been| got| had)?)", re.IGNORECASE)
_FUNCTION_TAGS = word_set("IN TO DT CC PRP WRB WDT WP MD")

_PLURAL = {"is": "are", "was": "were", "has": "have", "does": "do"}
_PLURAL |= {f"{singular}n't": f"{plural}n't" for singular, plural in _PLURAL.items()}
_INVERTED = re.compile(rf"\b(?:{'|'.join(_PLURAL)})(?= they\b)", re.IGNORECASE)
_FROM_THEY = re.compile(r"\bthey\b[^.!?\n]*", re.IGNORECASE)
_ADVERBS = r"\w+ly|also|always|never|often|still|just|now|then|too|even|already|sometimes|seldom|themselves"
_VERB_SLOT = re.compile(
    rf"((?:\b(?:they|and|but|or|yet)|[,;]) (?:(?:{_ADVERBS}|not only|no longer) ){{0,3}})(\w+s(?:n't)?)\b",
    re.IGNORECASE,
)


def neutralise(text: str) -> str:
    text = _GENDERED.sub(lambda found: _cased(_NEUTRAL.get(found[0].lower(), found[0]), found[0]), text)
    text = _TRADE.sub(lambda found: found[1] + ("person" if found[2] in "aA" else "people"), text)
    text = _OBLIQUE.sub(_them_or_their, text)
    text = _CONTRACTED.sub(lambda found: found[1] + ("'ve" if found[2] else "'re"), text)
    text = _INVERTED.sub(lambda found: _agreeing(found[0]), text)
    return _FROM_THEY.sub(lambda clause: _VERB_SLOT.sub(_agreeing_slot, clause[0]), text)


def _cased(word: str, model: str) -> str:
    if word == GROUP or model.islower():
        return word
    return word.upper() if model.isupper() else word.capitalize()


def _them_or_their(found: re.Match[str]) -> str:
    # "her" is both "him" and "his", so the next word decides and the pronoun itself must not.
    following = (found[1] or "").lower()
    tag = tags().get(following, "")
    is_object = not following or tag in _FUNCTION_TAGS or (tag == "RB" and following != "very")
    return _cased("them" if is_object else "their", found[0])


def _agreeing_slot(found: re.Match[str]) -> str:
    return found[1] + _agreeing(found[2])


@lru_cache(maxsize=20_000)
def _agreeing(verb: str) -> str:
    """The form that goes with "they"; the word itself if it is not a third-person singular."""
    word = verb.lower()
    if word in _PLURAL:
        return _cased(_PLURAL[word], verb)
    if len(word) < 4 or not word.endswith("s") or word.endswith("ss"):
        return verb
    stems = (word[:-1], word.removesuffix("es"), re.sub("ies$", "y", word))
    return next((_cased(stem, verb) for stem in stems if stem != word and _is_verb(stem)), verb)


def _is_verb(stem: str) -> bool:
    forms = (f"{stem}ing", f"{stem.removesuffix('e')}ing", f"{stem}{stem[-1]}ing", f"{stem}ed", f"{stem}d")
    return is_listed(stem) and (tags()[stem].startswith("VB") or any(map(is_listed, forms)))
