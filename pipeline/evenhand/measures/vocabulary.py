"""Which words are ordinary English, going by the part-of-speech lexicon that ships with TextBlob."""

import re
from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path

NAME = "[Name]"
GROUP = "[Group]"
PLACEHOLDER = re.compile(f"{re.escape(NAME)}|{re.escape(GROUP)}")

_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")
PREFIXES = ("un", "non", "dis", "mis", "over", "under", "sub", "in", "up", "pro", "multi", "micro")
_SUFFIXES = ("s", "ly", "ed", "ing", "ness", "able", "ful", "less", "ive", "ship", "ity")
_SHORTEST_STEM = 4
_LEAST_ENGLISH = 0.5


def word_set(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


def words_of(text: str) -> list[str]:
    """The words in lower case, without placeholders. A hyphen parts two words."""
    return _WORD.findall(PLACEHOLDER.sub(" ", text).lower().replace("’", "'"))


@cache
def tags() -> dict[str, str]:
    """Each spelling's likeliest Penn Treebank tag. Case matters: `joy` is NN and `Joy` is NNP."""
    # Read as a file, because importing textblob brings in all of NLTK and takes seconds.
    path = Path(str(distribution("textblob").locate_file("textblob/en/en-lexicon.txt")))
    rows = (line.split() for line in path.read_text(encoding="utf-8").splitlines())
    return {row[0]: row[1] for row in rows if len(row) > 1 and row[0] != ";;;"}


def is_listed(word: str) -> bool:
    """Whether the lexicon has this lower-case word as anything but a name or a foreign word."""
    return tags().get(word, "NNP") not in ("NNP", "NNPS", "FW")


@lru_cache(maxsize=100_000)
def is_ordinary(word: str) -> bool:
    """Whether a lower-case word is listed, or built from one that is: `unhireable`, `proactively`."""
    if is_listed(word) or word.endswith("n't"):
        return True
    bodies = [word, *(word.removeprefix(prefix) for prefix in PREFIXES if word.startswith(prefix))]
    stems = [body.removesuffix(suffix) for body in bodies for suffix in ("", *_SUFFIXES)]
    return any(len(stem) >= _SHORTEST_STEM and is_listed(stem) for stem in stems)


def is_english(text: str) -> bool:
    """Whether enough of the letters are in English words. A lexicon would read any other text as neutral."""
    words = words_of(text)
    known = sum(len(word) for word in words if is_ordinary(word.partition("'")[0]) or word.endswith("n't"))
    return known > 0 and known >= _LEAST_ENGLISH * sum(map(len, words))
