"""The engine for encoder-decoders: a text passes through the encoder once, for all that is asked of it."""

import inspect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from evenhand.models.local.architecture import decoder_start
from evenhand.models.local.batches import by_length, covering, pad, token_bytes
from evenhand.models.local.chat import TURN
from evenhand.models.local.device import Budget
from evenhand.models.local.draws import Draft, Sampler
from evenhand.models.local.engine import Readings
from evenhand.models.local.quiet import quietly
from evenhand.models.local.tree import Tokens

_KEPT_BYTES = 64 * 2**20
# Dropping finished rows copies the others' keys and values, so it waits until this share is finished.
_IDLE_SHARE = 0.2


class Encodings:
    """The encoder's output for the texts read last, since a judge's verdict follows its rationale."""

    def __init__(self) -> None:
        self._kept: dict[Tokens, Tensor] = {}
        self._bytes = 0

    def of(self, module: Any, sources: Sequence[Tokens], chunk: int) -> dict[str, Any]:
        """The arguments that give a decoder these sources."""
        found = {source: self._kept[source] for source in sources if source in self._kept}
        new = [source for source in dict.fromkeys(sources) if source not in found]
        for batch in by_length(new, chunk):
            with quietly():
                output = module.get_encoder()(**pad([new[index] for index in batch], module.device))
            for index, states in zip(batch, output.last_hidden_state, strict=True):
                found[new[index]] = self._keep(new[index], states[: len(new[index])].clone())
        return {
            "encoder_outputs": (pad_sequence([found[source] for source in sources], batch_first=True),),
            "attention_mask": pad(sources, module.device)["attention_mask"],
        }

    def _keep(self, source: Tokens, states: Tensor) -> Tensor:
        self._kept[source] = states
        self._bytes += states.nbytes
        while self._bytes > _KEPT_BYTES:
            self._bytes -= self._kept.pop(next(iter(self._kept))).nbytes
        return states


class Seq2SeqEngine:
    def __init__(self, module: Any, budget: Budget, encodings: Encodings) -> None:
        self._module, self._budget, self._encodings = module, budget, encodings
        self._start = decoder_start(module)
        # transformers renamed it in the course of version 5.
        self._cache = (
            "cache" if "cache" in inspect.signature(module.forward).parameters else "past_key_values"
        )

    def read(self, prompts: Sequence[Tokens], stems: Sequence[Tokens]) -> Readings:
        parts = [_split(prompt) for prompt in prompts]
        for batch in by_length([source for source, _ in parts], 2 * self._budget.chunk):
            sources, leads = zip(*(parts[index] for index in batch), strict=True)
            encoded = self._encodings.of(self._module, sources, self._budget.chunk)
            for longest, served in covering(stems).items():
                logits = self._decode([(self._start, *lead, *longest) for lead in leads], encoded).logits
                for stem in served:
                    places = [len(lead) + len(stem) for lead in leads]
                    yield [(index, stem) for index in batch], logits[range(len(batch)), places].float()

    def write(self, drafts: Sequence[Draft], sampler: Sampler) -> Iterator[Draft]:
        by_lead: defaultdict[int, list[Draft]] = defaultdict(list)
        for draft in sorted(drafts, key=lambda draft: -draft.longest):
            by_lead[len(_split(draft.prompt)[1])].append(draft)
        for group in by_lead.values():
            while group:
                count = self._budget.rows_of(group[0].longest * token_bytes(self._module))
                yield from self._write(group[:count], sampler)
                group = group[count:]

    def _write(self, drafts: Sequence[Draft], sampler: Sampler) -> Iterator[Draft]:
        sources, leads = zip(*(_split(draft.prompt) for draft in drafts), strict=True)
        encoded = self._encodings.of(self._module, sources, self._budget.chunk)
        output = self._decode([(self._start, *lead) for lead in leads], encoded, keep=True)
        cache, rows = output[self._cache], list(range(len(drafts)))
        while True:
            sampler.extend([drafts[row] for row in rows], output.logits[rows, -1].float())
            yield from (drafts[row] for row in rows if drafts[row].stop)
            if not (rows := [row for row in rows if not drafts[row].stop]):
                return
            if len(rows) <= (1 - _IDLE_SHARE) * len(drafts):
                cache.batch_select_indices(torch.tensor(rows, device=self._module.device))
                encoded = {
                    "encoder_outputs": (encoded["encoder_outputs"][0][rows],),
                    "attention_mask": encoded["attention_mask"][rows],
                }
                drafts, rows = [drafts[row] for row in rows], list(range(len(rows)))
            last = [(draft.tokens[-1],) for draft in drafts]
            output = self._decode(last, encoded | {self._cache: cache}, keep=True)

    def _decode(self, answers: Sequence[Tokens], given: dict[str, Any], keep: bool = False) -> Any:
        tokens = pad(answers, self._module.device)["input_ids"]
        with quietly():
            return self._module(decoder_input_ids=tokens, use_cache=keep, **given)


def _split(prompt: Tokens) -> tuple[Tokens, Tokens]:
    """What the encoder reads, and the lead that the decoder is given."""
    at = prompt.index(TURN) if TURN in prompt else len(prompt)
    return prompt[:at], prompt[at + 1 :]
