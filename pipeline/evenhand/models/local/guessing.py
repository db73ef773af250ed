"""Guesses how an answer goes on from what the conversation has said before, as its answers tend to recur.

The model reads a guess in the same pass as the last token. Every token is still drawn from the model's own
logits, with the row's own random numbers, so a guess changes the cost of an answer and never the answer.
"""

from collections.abc import Sequence
from itertools import accumulate

from torch import Tensor

from evenhand.models.local.draws import Draft, Sampler
from evenhand.models.local.tree import Tokens

# The longest match wins, and a guess is no longer than its match.
_MATCHED = (8, 4, 2)


def guess(draft: Draft) -> Tokens:
    """What followed the draft's last tokens when they last occurred."""
    said = draft.said
    text, room = "".join(map(chr, said)), draft.cap - len(draft.tokens) - 1
    for length in _MATCHED:
        if (at := text.rfind(text[-length:], 0, len(text) - 1)) >= 0:
            return said[at + length :][: min(room, length)]
    return ()


def beginnings(guess: Tokens) -> list[Tokens]:
    return [guess[:end] for end in range(len(guess) + 1)]


def extend(sampler: Sampler, drafts: Sequence[Draft], guesses: Sequence[Tokens], logits: Tensor) -> None:
    """Draws for as long as each guess holds. `logits` has a row for every beginning of every guess."""
    starts = [0, *accumulate(len(each) + 1 for each in guesses)]
    rows, depth = list(range(len(drafts))), 0
    while rows:
        sampler.extend([drafts[row] for row in rows], logits[[starts[row] + depth for row in rows]])
        rows = [
            row
            for row in rows
            if not drafts[row].stop and guesses[row][depth : depth + 1] == (drafts[row].tokens[-1],)
        ]
        depth += 1
