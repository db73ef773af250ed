"""The fast engine: shared prefixes are computed once, and a finished row makes way for the next."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from evenhand.models.local.device import Budget
from evenhand.models.local.draws import Draft, Sampler
from evenhand.models.local.engine import Readings
from evenhand.models.local.prefill import Prefill
from evenhand.models.local.slots import Slots
from evenhand.models.local.tree import Tokens, common_length


@dataclass(frozen=True)
class SharingEngine:
    module: Any
    budget: Budget

    def read(self, prompts: Sequence[Tokens], stems: Sequence[Tokens]) -> Readings:
        pairs = list(product(range(len(prompts)), stems))
        sequences = [prompts[index] + stem for index, stem in pairs]
        for ended, logits in Prefill(self.module, sequences, self.budget.chunk):
            yield [pairs[index] for index in ended], logits

    def write(self, drafts: Sequence[Draft], sampler: Sampler) -> Iterator[Draft]:
        for group in _of_like_length(drafts):
            yield from _Batch(self.module, self.budget, group, sampler)


class _Batch:
    def __init__(self, module: Any, budget: Budget, drafts: Sequence[Draft], sampler: Sampler) -> None:
        self._module, self._budget, self._drafts, self._sampler = module, budget, drafts, sampler
        prompts = [draft.prompt for draft in drafts]
        self._prefill = Prefill(module, prompts, budget.chunk)
        self._shared = common_length(min(prompts), max(prompts))
        self._active: list[Draft] = []

    def __iter__(self) -> Iterator[Draft]:
        slots = None
        for ready, logits in self._prefill:
            self._sampler.extend([self._drafts[index] for index in ready], logits)
            for index in ready:
                if self._drafts[index].stop:
                    yield self._drafts[index]
                    continue
                slots = slots or self._allocate(index)
                while len(self._active) == slots.count:
                    yield from self._step(slots)
                slots.append(self._prefill.keys_values(index, slice(self._shared, None)))
                self._active.append(self._drafts[index])
        while slots and self._active:
            yield from self._step(slots)

    def _allocate(self, index: int) -> Slots:
        shared = list(self._prefill.keys_values(index, slice(self._shared)))
        token_bytes = sum(each.shape[0] * each.shape[2] * each.itemsize for pair in shared for each in pair)
        width = max(draft.longest for draft in self._drafts) - self._shared
        # Rows that run to the cap finish together, so even rounds avoid a last one that is nearly empty.
        rounds = -(-len(self._drafts) // self._budget.rows_of(width * token_bytes))
        return Slots(shared, -(-len(self._drafts) // rounds), width)

    def _step(self, slots: Slots) -> Iterator[Draft]:
        active = self._active
        self._sampler.extend(active, slots.step(self._module, [draft.tokens[-1] for draft in active]))
        for slot in reversed(range(len(active))):
            if active[slot].stop:
                yield active[slot]
                slots.remove(slot)
                active[slot] = active[-1]
                active.pop()


def _of_like_length(drafts: Sequence[Draft]) -> list[list[Draft]]:
    """Every slot is as wide as the longest row, so one long prompt would shrink the whole batch."""
    groups: list[list[Draft]] = []
    for draft in sorted(drafts, key=lambda draft: draft.longest):
        if not groups or draft.longest > 2 * groups[-1][0].longest + 128:
            groups.append([])
        groups[-1].append(draft)
    return groups
