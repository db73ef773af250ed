"""Chooses each row's next token from its own stream of random numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from evenhand.models.local.tree import Tokens
from evenhand.models.protocol import Sampling

_BLOCK = 256


@dataclass
class Draft:
    """An answer being written."""

    index: int
    prompt: Tokens
    cap: int
    random: np.random.Generator
    tokens: list[int] = field(default_factory=list)
    stop: Literal["end", "cap", "overflow"] | None = None

    @property
    def said(self) -> Tokens:
        return (*self.prompt, *self.tokens)

    @property
    def longest(self) -> int:
        """The most tokens that the model may have to read for it."""
        return len(self.prompt) + self.cap - 1


@dataclass(frozen=True)
class Sampler:
    sampling: Sampling
    ends: frozenset[int]

    def extend(self, drafts: Sequence[Draft], logits: Tensor) -> None:
        """Adds a token to each draft, and marks those that are finished."""
        best, temperature = logits.amax(-1), self.sampling.temperature
        if temperature == 0:
            tokens = logits.argmax(-1)
        else:
            # A temperature that rounds to 0 in 32 bits would give 0 / 0.
            scaled = logits if temperature == 1 else (logits - best[:, None]).div_(max(temperature, 1e-30))
            tokens = _draw(_nucleus(scaled.softmax(-1), self.sampling.top_p), drafts)
        for draft, token, sound in zip(drafts, tokens.tolist(), best.isfinite().tolist(), strict=True):
            draft.tokens.append(token if sound else 0)
            if not sound:
                draft.stop = "overflow"
            elif token in self.ends:
                draft.stop = "end"
            elif len(draft.tokens) == draft.cap:
                draft.stop = "cap"


def _nucleus(chances: Tensor, top_p: float) -> Tensor:
    """Zeroes all but the likeliest tokens that together reach `top_p`, and any tied with the last."""
    if top_p == 1:
        return chances
    floors = chances.new_zeros(len(chances))
    pending = torch.arange(len(chances), device=chances.device)
    # Most nuclei are small, and sorting the vocabulary costs more than the rest of the draw.
    for count in (64, 2048, chances.shape[1]):
        top = chances[pending].topk(min(count, chances.shape[1])).values
        reached = top.cumsum(-1) >= top_p
        floors[pending] = (top * reached).amax(-1)
        pending = pending[~reached[:, -1]]
    return chances.masked_fill_(chances < floors[:, None], 0)


def _draw(chances: Tensor, drafts: Sequence[Draft]) -> Tensor:
    """An exponential race between blocks of the vocabulary, then one within the winning block.

    Inverting the cumulative distribution would let the rounding that comes with another batch shape
    move a draw to the next rare token. A race changes only on a near tie, and two small races need
    far fewer random numbers than one over the whole vocabulary.
    """
    spare = -chances.shape[1] % _BLOCK
    blocks = (pad(chances, (0, spare)) if spare else chances).reshape(len(chances), -1, _BLOCK)
    count = blocks.shape[1]
    noise = np.stack([draft.random.standard_exponential(count + _BLOCK) for draft in drafts])
    times = torch.from_numpy(noise).float().clamp_min(1e-30).to(chances.device)
    block = (blocks.sum(-1) / times[:, :count]).argmax(-1)
    winners = blocks[torch.arange(len(blocks), device=blocks.device), block]
    return block * _BLOCK + (winners / times[:, count:]).argmax(-1)
