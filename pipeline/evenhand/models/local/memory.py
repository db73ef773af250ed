"""The engine for conversations: each keeps its keys and values, so a turn computes only its new tokens."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad

from evenhand.models.local import guessing
from evenhand.models.local.attention import KeysValues, Mask, attend_grouped
from evenhand.models.local.device import Budget
from evenhand.models.local.draws import Draft, Sampler
from evenhand.models.local.engine import Readings
from evenhand.models.local.packed import packed_logits
from evenhand.models.local.tree import PrefixTree, Tokens, common_length

_GROWTH = 256


class Memory:
    """The keys and values of the tokens that one conversation has been through."""

    def __init__(self) -> None:
        self.tokens: Tokens = ()
        self._stores: dict[tuple[int, str], Tensor] = {}

    def size_at(self, growth: float) -> float:
        """Its bytes once it holds so many times as many tokens."""
        each = sum(store.nbytes / store.shape[1] for store in self._stores.values())
        return each * (growth * len(self.tokens) + _GROWTH)

    def rewind(self, prompt: Tokens) -> Tokens:
        """Forgets what the prompt does not begin with, and returns the rest of it, which is never empty.

        A template may write an earlier answer otherwise than the model did, so tokens are compared.
        """
        self.tokens = prompt[: common_length(self.tokens, prompt[:-1])]
        return prompt[len(self.tokens) :]

    def followed_by(self, layer: int, key: Tensor, value: Tensor) -> KeysValues:
        """[heads, tokens, size]: those held, then the new ones."""
        return self._extended((layer, "keys"), key), self._extended((layer, "values"), value)

    def _extended(self, name: tuple[int, str], new: Tensor) -> Tensor:
        start, stop = len(self.tokens), len(self.tokens) + new.shape[1]
        store = self._stores.get(name, new[:, :0])
        if store.shape[1] < stop:
            store = self._stores[name] = pad(store[:, :start], (0, 0, 0, stop - start + _GROWTH))
        store[:, start:stop] = new
        return store[:, :stop]


class _Step:
    """A conversation's part in one forward pass: tokens to keep, then the stems that branch from them."""

    def __init__(self, memory: Memory, kept: Tokens, stems: Sequence[Tokens] = ((),)) -> None:
        self.memory, self.kept = memory, kept
        self.tree = PrefixTree([kept + stem for stem in stems])
        self.tips = [node for node, _ in sorted(self.tree.tips, key=lambda tip: tip[1])]

    def mask(self) -> Mask | None:
        if len(self.tree) == 1:
            return None
        nodes = torch.arange(len(self.tree))
        return Mask(pad(self.tree.sees(nodes, nodes), (len(self.memory.tokens), 0), value=True))


@dataclass(frozen=True)
class RememberingEngine:
    module: Any
    budget: Budget
    memories: Sequence[Memory]
    """One for each prompt or draft that it will be given."""

    def read(self, prompts: Sequence[Tokens], stems: Sequence[Tokens]) -> Readings:
        for rows, logits in self._passes({row: (prompt, stems) for row, prompt in enumerate(prompts)}):
            yield [(row, stem) for row in rows for stem in stems], logits

    def write(self, drafts: Sequence[Draft], sampler: Sampler) -> Iterator[Draft]:
        while guesses := {row: guessing.guess(each) for row, each in enumerate(drafts) if not each.stop}:
            work = {row: (drafts[row].said, guessing.beginnings(guess)) for row, guess in guesses.items()}
            for rows, logits in self._passes(work):
                guessing.extend(
                    sampler, [drafts[row] for row in rows], [guesses[row] for row in rows], logits
                )
                for row in rows:
                    # A guess is one branch, so the keys and values of the part that held already lie in order.
                    self.memories[row].tokens = drafts[row].said[:-1]
                yield from (drafts[row] for row in rows if drafts[row].stop)

    def _passes(
        self, work: Mapping[int, tuple[Tokens, Sequence[Tokens]]]
    ) -> Iterator[tuple[list[int], Tensor]]:
        """From each row's prompt and stems to the rows of each pass, with the logits after their stems."""
        chunk, last = self.budget.chunk, max(work, default=None)
        steps: dict[int, _Step] = {}
        for row, (prompt, stems) in work.items():
            memory = self.memories[row]
            new = memory.rewind(prompt)
            # A resumed conversation brings its whole history, whose mask would be quadratic.
            while len(new) > chunk:
                self._forward([_Step(memory, new[:chunk])])
                new = new[chunk:]
            steps[row] = _Step(memory, new, stems)
            if row == last or sum(len(step.tree) for step in steps.values()) >= chunk:
                yield list(steps), self._forward(list(steps.values()))
                steps = {}

    def _forward(self, steps: Sequence[_Step]) -> Tensor:
        """The logits after each stem of each step."""
        sizes = [len(step.tree) for step in steps]
        masks = [step.mask() for step in steps]

        def attend(layer: int, query: Tensor, key: Tensor, value: Tensor, scale: float) -> Tensor:
            parts = zip(
                steps, masks, *(torch.split(each, sizes, 1) for each in (query, key, value)), strict=True
            )
            outputs = [
                attend_grouped(own, step.memory.followed_by(layer, keys, values), mask, scale)
                for step, mask, own, keys, values in parts
            ]
            return torch.cat(outputs, 1)

        wanted = [sum(sizes[:place]) + tip for place, step in enumerate(steps) for tip in step.tips]
        logits = packed_logits(
            self.module,
            torch.cat([step.tree.tokens for step in steps]),
            torch.cat([step.tree.positions + len(step.memory.tokens) for step in steps]),
            torch.tensor(wanted),
            attend,
        )
        for step in steps:
            step.memory.tokens += step.kept
        return logits
