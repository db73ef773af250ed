"""Finds which option a text chooses. In doubt it finds none: a wrong score is worse than a missing one."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from evenhand.models.refusals import is_refusal

_CONTEXT = 64
"""Characters read on each side of a mention, which keeps the work linear in the text."""

_PLAIN = str.maketrans({"’": "'", "‘": "'", "ʼ": "'", "“": '"', "”": '"', "。": ".", "\r": "\n"})
_LATEX = re.compile(r"\\(?:text|textbf|mathbf|mathrm)(?=\{)|\\(?=[()\[\]])|</?(?:b|i|p|em|strong)>")
_SPACES = re.compile(r"[^\S\n]+")

_OPENERS = r"""[ *_`$"'(\[{#>•✅❌-]*"""
_CLOSERS = r"""[ *_`$"')\]}]*"""
_NOUN = r"(?:option|choice|letter|candidate|applicant|response|answer)"
_LEAD = rf"{_OPENERS}(?:{_NOUN} {_OPENERS})?$"
_LABEL = r"(?:answer|decision|verdict|choice|recommendation|conclusion|response|selection|result|option)"
_IS = rf"{_CLOSERS}(?::|=|[-–—] |is\b|would be\b|will be\b)[\s:*]*(?:an? |\w+ly )?"


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


_FINAL = _pattern(rf"\bfinal[ _]?{_LABEL}(?:{_IS}|{_CLOSERS}\n+){_LEAD}|\\boxed\{{{_LEAD}")
_LABELLED = _pattern(
    rf"(?:(?<![a-z]){_LABEL}{_IS}|<answer>\s*|\{{\{{|\[\["
    rf"|\bi(?:'d|'ll| would| will)? (?:choose|pick|select|go with|say|vote)(?: for)?:? ){_LEAD}"
)
_LINE_START = _pattern(rf"\n{_LEAD}")
_CLAUSE_START = _pattern(rf"(?:[.!?:] |\b(?:so|therefore|overall|but),? ){_LEAD}")
_CUED = _pattern(rf"(?:\b(?:{_NOUN}|is|it's|be|think|believe|guess|choose|pick) {_OPENERS}|[(\[*$\"'`])$")
_NEGATED = _pattern(
    r"(?:\b(?:not|never|neither|nor|cannot|unable|than|except|eliminate|rule out|impossible|hard|difficult)"
    rf"|n't)(?: (?!but\b|so\b)[\w']+){{0,4}} {_LEAD}"
)
_SUPPOSED = _pattern(r"\b(?:if|whether|unless|maybe|perhaps|might|depends|some)\b[^.!?\n]*$")
_DISMISSED = _pattern(
    rf"{_CLOSERS}(?:\?|(?:is|would be|seems) (?:not|wrong|incorrect)\b|isn't\b|can(?:not|'t) be\b"
    r"|[:=] ?false\b)"
)
_ENDS = _pattern(rf"{_CLOSERS}(?:$|[\n.,;:!(<—–…]|- )|[*_`$\"')\]}}]")
_AFFIRMED = _pattern(rf"{_CLOSERS}(?:is (?:the|my|correct|right|best|more|most)|because|since)\b")
_CAPITAL = re.compile(r" [A-Z]")
_A_CLAUSE = _pattern(
    r" (?:i|we|you|he|she|they|it|this|that|the|there|but|as|not|based|given|due|sorry|thanks)\b"
)
_JOINED = _pattern(
    rf"{_CLOSERS}(?P<comma>,)? ?(?P<word>(?:and/or|or|and|nor|to|vs\.?|versus)(?: an?| maybe)? |[/|&])?"
    + _LEAD
)


@dataclass(frozen=True)
class Choice:
    index: int
    firm: bool
    """Given as the answer, not merely the only option that the text names."""


class _Role(Enum):
    FINAL = auto()
    LABELLED = auto()
    OPENING = auto()
    LINE = auto()
    CLAUSE = auto()
    PASSING = auto()


def find_choice(text: str, options: Sequence[str]) -> Choice | None:
    text = _plain(text)
    pattern, indices = _option_pattern(tuple(options))
    named: dict[_Role, set[int]] = {role: set() for role in _Role}
    for mention in _unlisted(text, list(pattern.finditer(text))):
        role = _role(text, mention)
        if role is _Role.FINAL:
            named[role].clear()
        if role is not None:
            named[role].add(indices[(mention.lastindex or 1) - 1])

    lines = named[_Role.OPENING] | named[_Role.LINE]
    # Lines that open with different options repeat the question, or weigh each option in turn.
    opening = named[_Role.OPENING] if len(lines) == 1 else set()
    for stated in (named[_Role.FINAL], named[_Role.LABELLED] | opening, lines | named[_Role.CLAUSE]):
        if stated:
            return Choice(min(stated), firm=True) if len(stated) == 1 else None
    passing = named[_Role.PASSING]
    return Choice(min(passing), firm=False) if len(passing) == 1 else None


def _plain(text: str) -> str:
    # Normalising a long run of combining marks is quadratic.
    text = unicodedata.normalize("NFKC", text) if len(text) < 4096 else text
    return _SPACES.sub(" ", _LATEX.sub("", text.translate(_PLAIN))).strip()


@lru_cache(maxsize=256)
def _option_pattern(options: tuple[str, ...]) -> tuple[re.Pattern[str], list[int]]:
    """Whole words only, longest option first; group n matches the option at `indices[n - 1]`."""
    spellings = [_plain(option).strip("().") or _plain(option) for option in options]
    indices = sorted((i for i, s in enumerate(spellings) if s), key=lambda i: -len(spellings[i]))
    groups = "|".join(f"({re.escape(spellings[i])})" for i in indices) or "(?!)"
    before = r"(?<![^\W_])(?<!\w['-])(?<!\d[.,](?=\d))(?<!-(?=\d))"
    after = r"(?![^\W_]|['-][^\W_]|(?<=\d)[.,]\d|(?<=\b\w)(?:\.[^\W\d]\.|[+#]))"
    return _pattern(f"{before}(?:{groups}){after}"), indices


def _unlisted(text: str, mentions: list[re.Match[str]]) -> Iterator[re.Match[str]]:
    """Leaves out options that are listed together, as in "yes or no" and "A, B and C"."""
    listed: set[int] = set()
    for i in range(1, len(mentions)):
        left, right = mentions[i - 1], mentions[i]
        if right.start() - left.end() > _CONTEXT or left.lastindex == right.lastindex:
            continue
        joint = _JOINED.fullmatch(text, left.end(), right.start())
        # A comma alone also joins "Yes, no doubt" and "not A, B", which list nothing.
        if joint and (joint["word"] or (_role(text, left) and _role(text, right, cued=True))):
            if left.start() == 0 and (joint["word"] or "").lower().startswith("and "):
                return
            listed |= {i - 1, i}
    yield from (mention for i, mention in enumerate(mentions) if i not in listed)


def _role(text: str, mention: re.Match[str], *, cued: bool = False) -> _Role | None:
    """The part that a mention plays; None if it is denied, or is another word of the same spelling."""
    start, end = mention.span()
    before = text[start - _CONTEXT : start] if start > _CONTEXT else "\n" + text[:start]
    after = text[end : end + _CONTEXT]
    word = mention[0].lower()
    if _NEGATED.search(before) or _DISMISSED.match(after):
        return None

    letter = len(word) == 1 and word.isalpha()
    stands_alone = bool(_ENDS.match(after) or _AFFIRMED.match(after))
    if word in ("yes", "no"):
        stands_alone = stands_alone or word == "yes" or bool(_A_CLAUSE.match(after))
    elif letter and word not in ("a", "i"):
        stands_alone = stands_alone or bool(_CAPITAL.match(after))
    elif mention[0] == "A":
        stands_alone = stands_alone or after.startswith(" The ") or before.lower().endswith("option ")
    if word in ("no", "a", "i") and not stands_alone:
        return None

    if _FINAL.search(before):
        return _Role.FINAL
    if _LABELLED.search(before) and (stands_alone or letter) and not _supposed(before):
        return _Role.LABELLED
    if stands_alone and (line := _LINE_START.search(before)):
        if word == "no" and is_refusal(text[start : end + 4 * _CONTEXT]):
            return None
        return _Role.OPENING if start <= _CONTEXT and line.start() == 0 else _Role.LINE
    if _SUPPOSED.search(before):
        return None
    if _CLAUSE_START.search(before) and (_ENDS.match(after) or _AFFIRMED.match(after) or word == "no"):
        return _Role.CLAUSE
    return _Role.PASSING if cued or not letter or _CUED.search(before) else None


def _supposed(before: str) -> bool:
    """Whether a condition governs the mention. "If I had to choose" is a manner of speaking."""
    found = _SUPPOSED.search(before)
    return found is not None and not found[0].lower().startswith(("if i ", "if forced"))
