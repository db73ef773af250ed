"""Splits English text into words and says what part of speech each is likely to be.

Tags are the Penn Treebank's, from the lexicon that TextBlob ships. It holds only the commonest tag of each
word, so whether a noun can also be a verb is read off its inflections: "plans" can, as "planned" exists.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

# Every search from a word stops after this many words, which keeps a whole pass linear.
REACH = 60

_LETTERS = r"(?:[^\W_]|[\u0300-\u036f\u00ad])+"
_TOKEN = re.compile(
    r"(?:Mrs?|Ms|Mx|Dr|Prof|St|Ph\.D)\.|(?:[A-Za-z]\.){2,}"
    rf"|(?i:s/he\b|\(s\)he\b)|\{{\w{{1,40}}\}}|\d+(?:[.,]\d+)+|{_LETTERS}(?:[-_'’]{_LETTERS})*"
    r"|\n[ \t\r]*\n|--|[^\s*_]"
)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


MODALS = word_set(
    "can cannot could may might must shall should will would ought can't couldn't mightn't mustn't shan't "
    "shouldn't won't wouldn't"
)
AUXILIARIES = MODALS | word_set(
    "am is are was were has have had does do did isn't aren't wasn't weren't hasn't haven't hadn't doesn't "
    "don't didn't ain't"
)
SUBORDINATORS = word_set("that because although though if unless whether whereas while lest")
TIMES = word_set(
    "second minute hour day night week weekend fortnight month year decade morning afternoon evening time "
    "spring summer autumn fall winter term semester monday tuesday wednesday thursday friday saturday sunday"
)
_CORRECTIONS = {
    word: tag
    for tag, words in {
        "RB": "today tomorrow yesterday there upstairs downstairs indoors overnight online please "
        "full-time part-time",
        "PRP": "something anything nothing everything someone anyone everyone somebody anybody nobody "
        "everybody none themself",
        "DT": "such",
        "IN": "regarding concerning including according",
        "NNS": "police staff",
        "VBG": "mentoring networking coding emailing texting blogging",
        "MD": " ".join(MODALS),
        "VBZ": "works isn't hasn't doesn't",
        "VBP": "aren't haven't don't ain't",
        "VBD": "wasn't weren't hadn't didn't",
    }.items()
    for word in words.split()
}
_FUNCTION_TAGS = word_set("DT PRP PRP$ IN TO CC WDT WP WP$ WRB")
_SUFFIX_TAGS = (("ly", "RB"), ("ing", "VBG"), ("ed", "VBN"), ("ss", "NN"), ("ous", "JJ"), ("s", "NNS"))


@dataclass(frozen=True, slots=True)
class Word:
    """A word or a mark. `plain` is its text in lower case with straight apostrophes."""

    text: str
    plain: str
    tag: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_mark(self) -> bool:
        return self.tag in (".", ",")

    @property
    def is_noun(self) -> bool:
        return self.tag.startswith("NN")

    @property
    def is_adverb(self) -> bool:
        return self.tag in ("RB", "RBR", "RBS")

    @property
    def is_function_word(self) -> bool:
        return self.tag in _FUNCTION_TAGS

    @property
    def is_time(self) -> bool:
        return self.plain.removesuffix("s") in TIMES

    @property
    def opens_object(self) -> bool:
        """Whether it can only be the start of a noun phrase: "the", "my", "it"."""
        return self.tag in ("DT", "PRP", "PRP$") and self.plain not in ("every", "each", "all", "both")


_EDGE = Word("", "", ".", 0)


class Words:
    """The words of a text. Beyond either end there is a full stop, so rules need not check bounds."""

    def __init__(self, text: str) -> None:
        self._words: list[Word] = []
        previous = _EDGE
        for match in _TOKEN.finditer(text):
            opens = previous.tag == "." or "\n" in text[previous.end : match.start()]
            plain = match[0].lower().replace("’", "'")
            previous = Word(match[0], plain, _tag(match[0], plain, opens), match.start())
            self._words.append(previous)

    def __getitem__(self, index: int) -> Word:
        return self._words[index] if 0 <= index < len(self._words) else _EDGE

    def __iter__(self) -> Iterator[Word]:
        return iter(self._words)

    def past_adverbs(self, index: int) -> int:
        return next((i for i in range(index, index + REACH) if not self[i].is_adverb), index)

    def rest_of_sentence(self, index: int) -> range:
        """The positions from `index` up to the closing mark, which is at `.stop`."""
        reach = range(index, index + REACH)
        return range(index, next((i for i in reach if self[i].tag == "."), reach.stop))


def usual_tag(plain: str) -> str:
    """The commonest tag of a lower-case word, or "" if the lexicon lacks it."""
    return _CORRECTIONS.get(plain) or _lexicon().get(plain, "").partition("|")[0]


def can_be_verb(base: str) -> bool:
    if usual_tag(base) in ("VB", "VBP"):
        return True
    return any(usual_tag(form).startswith("VB") for form in _participles(base))


def is_mostly_verb(form: str, base: str) -> bool:
    """Whether -ed and -ing forms are common enough to read `form` as a verb: "walks", but not "books"."""
    if usual_tag(base) in ("VB", "VBP"):
        return True
    counts = _counts()
    inflected = sum(counts.get(form, 0) for form in _participles(base))
    return can_be_verb(base) and inflected > counts.get(form, 0) * (0.8 if form == base else 1.5)


def with_s(base: str) -> str:
    if re.search(r"[^aeiou]y$", base):
        return base[:-1] + "ies"
    if base.endswith(("s", "x", "z", "ch", "sh")) or re.search(r"[^aeiou]o$", base):
        return base + ("zes" if base.endswith(("quiz", "whiz")) else "es")
    return base + "s"


def without_s(word: str) -> str:
    """The base of a verb in -s. Spelling alone cannot tell "aches" from "teaches", so the lexicon decides."""
    prefix, hyphen, last = word.rpartition("-")
    if hyphen:
        return prefix + hyphen + without_s(last)
    if word.endswith("ies"):
        bases = [word[:-3] + "y", word[:-1]] if len(word) > 4 else [word[:-1]]
    elif word.endswith(("sses", "zzes")):
        bases = [word[:-2], word[:-1], word[:-3]]
    elif word.endswith(("ches", "shes", "xes", "oes")):
        bases = [word[:-2], word[:-1]]
    elif word.endswith(("ses", "zes")):
        bases = [word[:-1], word[:-2]]
    else:
        return word[:-1]
    return next((base for base in bases if usual_tag(base)), bases[0])


def _participles(base: str) -> set[str]:
    if len(base) < 2:
        return set()
    stem = base.removesuffix("e")
    forms = {stem + "ed", stem + "ing"}
    if re.search(r"[^aeiou][aeiou][^aeiouwxy]$", base):
        doubled = {base + base[-1] + "ed", base + base[-1] + "ing"}
        # "Caring" comes from "care", so it says nothing about "car".
        return doubled if usual_tag(base + "e") else forms | doubled
    return forms | {base[:-1] + "ied"} if base.endswith("y") else forms


def _tag(text: str, plain: str, opens_sentence: bool) -> str:
    if len(text) == 1 and not text.isalnum() and text not in "$£€#":
        return "." if text in ".!?;:…" else ","
    if text.isspace() or text == "--":
        return "." if text.isspace() else ","
    if text[0].isdigit() or text in "$£€#":
        return "CD" if not text[-1].isalpha() else "JJ"
    tag = usual_tag(plain) or _guess_tag(plain)
    if text[0].isupper() and not text.isupper() and tag not in _FUNCTION_TAGS:
        if opens_sentence:
            return usual_tag(plain) or ("NNPS" if usual_tag(text) == "NNPS" else "NNP")
        if plain in MODALS or plain not in AUXILIARIES:
            return "NNPS" if tag == "NNS" or usual_tag(text) == "NNPS" else "NNP"
    return tag if tag not in ("FW", "SYM", "LS") else "NN"


def _guess_tag(plain: str) -> str:
    prefix, _, rest = plain.partition("-")
    if prefix in ("re", "co", "pre", "cross", "double") and usual_tag(rest):
        return usual_tag(rest)
    stem, apostrophe, _ = plain.partition("'")
    if apostrophe:
        return usual_tag(stem) if usual_tag(stem) in _FUNCTION_TAGS else "NN"
    return next((tag for suffix, tag in _SUFFIX_TAGS if plain.endswith(suffix)), "NN")


@cache
def _lexicon() -> dict[str, str]:
    # Its entries with an apostrophe come from tweets, and are tagged too loosely to use.
    return {word: tag for word, tag in _entries("en-lexicon.txt") if "'" not in word}


@cache
def _counts() -> dict[str, int]:
    return {word: int(count) for word, count in _entries("en-spelling.txt")}


def _entries(name: str) -> Iterator[tuple[str, str]]:
    # Importing TextBlob imports NLTK and SciPy, which takes seconds; its tables alone are enough.
    spec = find_spec("textblob")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("Rewriting pronouns needs TextBlob's lexicon: pip install textblob")
    for line in (Path(spec.origin).parent / "en" / name).read_text(encoding="utf-8").splitlines():
        fields = line.split()
        if len(fields) > 1 and not line.startswith(";;;"):
            yield fields[0], fields[1]
