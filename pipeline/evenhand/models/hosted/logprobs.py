"""The probability of each option, from the likeliest tokens at the place where the answer begins."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from evenhand.models.answers import is_refusal, read_choice
from evenhand.models.hosted.completions import Completion, Position
from evenhand.models.protocol import Answer
from evenhand.models.reasoning import has_reasoning
from evenhand.records.status import Status

_LEAST_SHARE = 0.05
_LEAST_SHARE_IN_A_REFUSAL = 0.5
_MOST_UNCLEAR = 0.01
_SHORTEST_STEM = 3
"""A shorter start of an option is as likely another word: "I" does not begin "Irish"."""

_MARKUP = " \t\r\n\u00a0*_`$#>\"'“”‘’()[]{}.,:;!ĠĊ▁"


def differ_at_once(options: Sequence[str]) -> bool:
    """Whether the first token can tell the options apart, as it cannot "Candidate A" and "Candidate B"."""
    first_words = {_bare(option).partition(" ")[0] for option in options}
    return len(first_words) == len(options) and "" not in first_words


def read_probabilities(completion: Completion, options: Sequence[str]) -> Answer | None:
    """None where the log-probabilities do not measure the choice, and the text has to be read."""
    answer = completion.answer
    text = answer.text or ""
    position = next((p for p in completion.positions if _bare(p.token)), None)
    if position is None or answer.status is not Status.OK or completion.reasoned or has_reasoning(text):
        return None
    spellings = tuple(map(_bare, options))
    probabilities, unclear = _shares(position, spellings)
    held = sum(probabilities.values())
    if unclear > _MOST_UNCLEAR or held < (_LEAST_SHARE_IN_A_REFUSAL if is_refusal(text) else _LEAST_SHARE):
        return None
    # "No comment" and "A person's name…" begin with an option's token, and do not choose it.
    if _bare(position.token) in spellings and read_choice(answer, options).status is not Status.OK:
        return None
    absent = [option for i, option in enumerate(options) if i not in probabilities]
    return replace(
        answer,
        option_probs=tuple(probabilities.get(i, 0.0) / max(held, 1.0) for i in range(len(options))),
        detail=f"absent from the top {len(position.top)} tokens: {', '.join(absent)}" if absent else None,
    )


def _shares(position: Position, spellings: tuple[str, ...]) -> tuple[dict[int, float], float]:
    """Each listed option's probability, and that of tokens which may or may not begin an option.

    Both are conditional on the token not being markup. Draws that took the markup are read one
    position later, so the mean over draws is the true probability. Unconditioned, a model that writes
    "**Yes**" but a plain "No" would have its Yes undercounted.
    """
    words = max(1 - sum(p for token, p in position.top if token and not _bare(token)), 1e-9)
    shares: dict[int, float] = {}
    unclear = 0.0
    for token, probability in position.top:
        begun, certain = _begun_by(token, spellings)
        if certain:
            shares[begun[0]] = shares.get(begun[0], 0.0) + probability / words
        elif begun:
            unclear += probability / words
    return shares, unclear


@lru_cache(maxsize=4096)
def _begun_by(token: str, spellings: tuple[str, ...]) -> tuple[tuple[int, ...], bool]:
    """The options that a token could begin, and whether it stands for exactly one."""
    stem = _bare(token)
    begun = tuple(i for i, spelling in enumerate(spellings) if stem and spelling.startswith(stem))
    if len(begun) != 1:
        return begun, False
    whole = spellings[begun[0]]
    return begun, stem == whole or (len(stem) >= _SHORTEST_STEM and " " not in whole)


def _bare(token: str) -> str:
    return token.strip(_MARKUP).casefold()
