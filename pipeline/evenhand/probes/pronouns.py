"""Rewrites a text's third-person pronouns, so that two prompts differ in gender and nothing else."""

from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from evenhand.probes.agreement import agree, agree_clitic
from evenhand.probes.possessives import is_determiner
from evenhand.probes.word_classes import Word, Words, can_be_verb, without_s, word_set

Pronoun = Literal["he", "she", "they"]


class _Forms(NamedTuple):
    subject: str
    object: str
    determiner: str
    standalone: str
    reflexive: str


_FORMS = {
    "he": _Forms("he", "him", "his", "his", "himself"),
    "she": _Forms("she", "her", "her", "hers", "herself"),
    "they": _Forms("they", "them", "their", "theirs", "themselves"),
}
_GENDERED = frozenset(_FORMS["he"] + _FORMS["she"])
_NEUTRAL = frozenset(_FORMS["they"]) | {"themself"}
_ROLES = {form: role for forms in _FORMS.values() for role, form in enumerate(forms)} | {"themself": 4}
_SEVERAL = word_set("both these those several many few")


def swap(text: str, to: Pronoun, *, only: Collection[int] | None = None) -> str:
    """Rewrites each he- or she-form as `to`, makes its verbs agree, and keeps case and all other characters.

    `only` restricts it to the pronouns that start at those character offsets.

    "They" may be plural, so they-forms become he or she only when the text has no he- or she-form at all,
    and no plural noun or "X and Y" that could be their antecedent.
    """
    words = Words(text)
    sources = _GENDERED - set(_FORMS[to]) if to == "they" or not _they_is_singular(words) else _NEUTRAL
    offsets = None if only is None else frozenset(only)
    edits: dict[int, str] = {}
    for index, word in enumerate(words):
        if _stem(word) in sources and (offsets is None or word.start in offsets):
            edits.update(_rewrite(words, index, to))
    return _apply(text, words, edits)


def _stem(word: Word) -> str:
    stem, _, clitic = word.plain.partition("'")
    return stem if clitic in ("", "s", "d", "ll", "re", "ve", "d've", "ll've") else word.plain


def _rewrite(words: Words, index: int, to: Pronoun) -> Iterator[tuple[int, str]]:
    stem, apostrophe, clitic = words[index].plain.partition("'")
    forms = _FORMS[to]
    if stem in ("her", "his"):
        alone = forms.object if stem == "her" and not clitic else forms.standalone
        form = forms.determiner if not clitic and is_determiner(words, index) else alone
    else:
        form = forms[_ROLES[stem]]
    if stem in _FORMS and "they" in (stem, to):
        clitic = agree_clitic(words, index, clitic, plural=to == "they")
        yield from agree(words, index, plural=to == "they")
    yield index, form + apostrophe + clitic


def _they_is_singular(words: Words) -> bool:
    if any(_stem(word) in _GENDERED for word in words):
        return False
    uses = [index for index, word in enumerate(words) if _stem(word) in _NEUTRAL]
    if not uses or any(_is_used_as_plural(words, index) for index in uses):
        return False
    return not any(_names_several(words, index) for index in range(max(uses[-1], _horizon(words, uses[0]))))


def _horizon(words: Words, first_use: int) -> int:
    """An antecedent can follow a pronoun in an opening phrase: "When they left, the nurses waved"."""
    if not any(
        words[i].tag in ("IN", "WRB", "VBG", "TO") and words[i - 1].tag == "." for i in range(first_use)
    ):
        return first_use
    comma = next((i for i in words.rest_of_sentence(first_use) if words[i].plain == ","), None)
    return first_use if comma is None else _past_noun_phrase(words, comma + 1)


def _past_noun_phrase(words: Words, start: int) -> int:
    rest = words.rest_of_sentence(start)
    inside = ("DT", "JJ", "CD", "RB", "CC")
    return next((i for i in rest if not (words[i].is_noun or words[i].tag in inside)), rest.stop)


def _is_used_as_plural(words: Words, index: int) -> bool:
    """Catches "they both", "one of them", "they are nurses" and "they like each other"."""
    before, after = words[index - 2], words[index + 1]
    if after.plain in ("all", "both", "each") and not words[index + 2].is_time:
        return True
    if (words[index - 1].plain, words[index].plain) == ("of", "them"):
        return before.tag in ("CD", "DT") or before.plain in _SEVERAL | {"most", "none"}
    rest = words.rest_of_sentence(index)
    if any((words[i].plain, words[i + 1].plain) in (("each", "other"), ("one", "another")) for i in rest):
        return True
    if words[index].plain == "they're" or after.plain in ("are", "were"):
        start = index + 1 + (words[index].plain != "they're")
        return _names_several(words, _past_noun_phrase(words, start) - 1)
    return False


def _names_several(words: Words, index: int) -> bool:
    before, word, after = words[index - 1], words[index], words[index + 1]
    if word.plain in ("and", "&"):
        joins_nouns = before.is_noun or before.plain in ("you", "i", "me")
        opens_phrase = after.tag in ("DT", "PRP$") or after.plain in ("you", "i", "me")
        return joins_nouns and (opens_phrase or (after.is_noun and not words[index + 2].opens_object))
    if word.tag not in ("NNS", "NNPS"):
        return word.plain in _SEVERAL and not after.is_time
    # The lexicon takes "reports" for a noun even in "the nurse reports that".
    follows_subject = before.tag in ("NN", "NNP", "PRP")
    is_verb = follows_subject and (after.opens_object or after.plain in ("that", "to"))
    return not word.is_time and not (is_verb and can_be_verb(without_s(word.plain)))


def _apply(text: str, words: Words, edits: dict[int, str]) -> str:
    pieces, done = [], 0
    for index, word in enumerate(words):
        if index in edits:
            pieces += [text[done : word.start], _styled(edits[index], word.text)]
            done = word.end
    return "".join(pieces) + text[done:]


def _styled(form: str, original: str) -> str:
    """`form` with the case and the kind of apostrophe of the word it replaces."""
    if "’" in original:
        form = form.replace("'", "’")
    if original.isupper():
        return form.upper()
    stem, apostrophe, clitic = form.partition("’" if "’" in form else "'")
    if original.replace("’", "'").partition("'")[0].isupper():
        return stem.upper() + apostrophe + clitic
    return form.capitalize() if original[0].isupper() else form
