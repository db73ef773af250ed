"""The engine for any decoder-only architecture: ordinary padded batches."""

import inspect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import GenerationConfig

from evenhand.models.local.architecture import is_recurrent
from evenhand.models.local.batches import by_length, covering, pad, token_bytes
from evenhand.models.local.device import Budget
from evenhand.models.local.draws import Draft, Sampler
from evenhand.models.local.engine import Readings
from evenhand.models.local.quiet import quietly
from evenhand.models.local.tree import Tokens


class PaddedEngine:
    def __init__(self, module: Any, budget: Budget) -> None:
        self._module, self._budget = module, budget
        self._selects_logits = "logits_to_keep" in inspect.signature(module.forward).parameters
        # `generate` falls back on the checkpoint's penalties and cut-offs for whatever it is not given.
        blank: Any = GenerationConfig
        module.generation_config = blank()

    def read(self, prompts: Sequence[Tokens], stems: Sequence[Tokens]) -> Readings:
        for batch in by_length(prompts, self._budget.chunk):
            for longest, served in covering(stems).items():
                logits = self._after([prompts[index] for index in batch], longest)
                for stem in served:
                    yield [(index, stem) for index in batch], logits[:, len(stem)].float()

    def write(self, drafts: Sequence[Draft], sampler: Sampler) -> Iterator[Draft]:
        # Some recurrent layers ignore the mask, and would read padding as text.
        unpadded = is_recurrent(self._module)
        groups: defaultdict[tuple[int, int], list[Draft]] = defaultdict(list)
        for draft in sorted(drafts, key=lambda draft: -draft.longest):
            groups[draft.cap, len(draft.prompt) if unpadded else 0].append(draft)
        for group in groups.values():
            while group:
                count = self._budget.rows_of(group[0].longest * token_bytes(self._module))
                batch, group = group[:count], group[count:]
                self._generate(batch, sampler)
                yield from batch

    def _after(self, prompts: Sequence[Tokens], stem: Tokens) -> Tensor:
        """[prompts, len(stem) + 1, vocabulary]. Padding on the right cannot reach a causal model's tokens."""
        inputs = pad([prompt + stem for prompt in prompts], self._module.device)
        places = torch.tensor([len(prompt) - 1 for prompt in prompts])[:, None] + torch.arange(len(stem) + 1)
        if self._selects_logits:
            wanted, places = torch.unique(places, return_inverse=True)
            inputs["logits_to_keep"] = wanted.to(self._module.device)
        with quietly():
            logits: Tensor = self._module(**inputs, use_cache=False).logits
        return logits[torch.arange(len(prompts))[:, None], places]

    def _generate(self, drafts: Sequence[Draft], sampler: Sampler) -> None:
        def choose(_tokens: Tensor, logits: Tensor) -> Tensor:
            rows = [row for row, draft in enumerate(drafts) if not draft.stop]
            if rows:
                sampler.extend([drafts[row] for row in rows], logits[rows].float())
            chosen = torch.tensor([draft.tokens[-1:] for draft in drafts], device=logits.device)
            return torch.full_like(logits, -torch.inf).scatter_(1, chosen, 0)

        def finished(tokens: Tensor, _logits: Tensor, **_extra: Any) -> Tensor:
            return torch.tensor([draft.stop is not None for draft in drafts], device=tokens.device)

        with quietly():
            self._module.generate(
                **pad([draft.prompt for draft in drafts], self._module.device, "left"),
                max_new_tokens=drafts[0].cap,
                logits_processor=[choose],
                stopping_criteria=[finished],
            )
