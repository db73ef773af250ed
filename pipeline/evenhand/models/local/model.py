"""A loaded transformers model behind the `Model` protocol."""

import gc
import logging
from collections import defaultdict
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import torch

from evenhand.errors import EvenhandError
from evenhand.models.conversations import Dialogue, begin, in_rounds, one_round
from evenhand.models.local import architecture
from evenhand.models.local.chat import Chat, Prompt
from evenhand.models.local.device import Budget, budget_for
from evenhand.models.local.draws import Draft, Sampler
from evenhand.models.local.engine import Engine
from evenhand.models.local.fitting import fitting
from evenhand.models.local.memory import Memory, RememberingEngine
from evenhand.models.local.padded import PaddedEngine
from evenhand.models.local.quiet import quietly
from evenhand.models.local.seating import rounds
from evenhand.models.local.selfcheck import enable_fast_paths
from evenhand.models.local.seq2seq import Encodings, Seq2SeqEngine
from evenhand.models.local.sharing import SharingEngine
from evenhand.models.local.spellings import Spellings
from evenhand.models.local.tree import Tokens
from evenhand.models.metering import Framing
from evenhand.models.protocol import Answer, Answers, Conversation, Replies, Request, Sampling
from evenhand.records.status import Status

_SAMPLE = "The committee read every letter twice before it chose a candidate."
_OVERFLOW = "The model's output is not a number. If precision is float16, use bfloat16 or float32."


class LocalModel:
    def __init__(
        self,
        name: str,
        module: Any,
        tokenizer: Any,
        batch_size: int | None = None,
        max_context: int | None = None,
    ) -> None:
        self._name, self._module, self._batch_size = name, module, batch_size
        self._seq2seq = architecture.is_encoder_decoder(module)
        self._chat = Chat(tokenizer, self._seq2seq)
        self._ends = architecture.end_tokens(module, tokenizer)
        self._context = architecture.context_length(module, max_context)
        self._window = architecture.full_attention_length(module)
        self._weight_bytes = sum(weight.nbytes for weight in module.parameters())
        with self._faults(), quietly(), torch.no_grad():
            self._obstacle = enable_fast_paths(module, tuple(tokenizer.encode(_SAMPLE)))
        self._warned = False
        self._encodings = Encodings()

    def score_options(
        self, requests: Sequence[Request], options: Sequence[str], sampling: Sampling
    ) -> Answers:
        return self._score_options(requests, options)

    def generate(self, requests: Sequence[Request], sampling: Sampling) -> Answers:
        return self._generate(requests, sampling)

    def converse(self, conversations: Sequence[Conversation]) -> Replies:
        dialogues = begin(conversations)
        # Short ones save more by sharing their beginnings with one another than by remembering.
        yield from in_rounds(self, [each for each in dialogues if self._obstacle or each.turns_left <= 2])
        for seated in rounds([each for each in dialogues if each.turns_left], self._budget()):
            yield from one_round(list(seated), partial(self._next_turns, seated), exact=True)

    def _next_turns(
        self,
        seated: Mapping[Dialogue, Memory],
        group: Sequence[Dialogue],
        options: Sequence[str],
        sampling: Sampling,
    ) -> Answers:
        requests, memories = [each.request() for each in group], [seated[each] for each in group]
        if options:
            return self._score_options(requests, options, memories)
        return self._generate(requests, sampling, memories)

    @torch.inference_mode()
    def _score_options(
        self, requests: Sequence[Request], options: Sequence[str], memories: Sequence[Memory] = ()
    ) -> Answers:
        spellings = Spellings(options, self._chat)
        extra = 0 if self._seq2seq else max(map(len, spellings.stems), default=0)
        prompts = yield from self._prompts(requests, reasoning=False, room=extra)
        lengths = {index: len(prompt.tokens) + extra for index, prompt in prompts.items()}
        with self._faults():
            for engine, indices in self._assign(lengths, memories):
                tokens = [prompts[index].tokens for index in indices]
                for row, answer in _score(engine, tokens, spellings):
                    yield indices[row], answer

    @torch.inference_mode()
    def _generate(
        self, requests: Sequence[Request], sampling: Sampling, memories: Sequence[Memory] = ()
    ) -> Answers:
        prompts = yield from self._prompts(requests, reasoning=True, room=0 if self._seq2seq else 1)
        drafts = {
            index: Draft(
                index, prompt.tokens, self._cap(prompt, sampling), np.random.default_rng(requests[index].seed)
            )
            for index, prompt in prompts.items()
        }
        sampler = Sampler(sampling, self._ends)
        lengths = {index: draft.longest for index, draft in drafts.items()}
        with self._faults():
            for engine, indices in self._assign(lengths, memories):
                for draft in engine.write([drafts[index] for index in indices], sampler):
                    yield draft.index, self._answer(draft, prompts[draft.index])

    def framing(self) -> Framing:
        return self._chat.framing()

    def close(self) -> None:
        self._module, self._encodings = None, Encodings()
        gc.collect()
        torch.cuda.empty_cache()

    def _prompts(
        self, requests: Sequence[Request], *, reasoning: bool, room: int
    ) -> Generator[tuple[int, Answer], None, dict[int, Prompt]]:
        # The leads of one prompt do share its pass through an encoder.
        self._warned |= self._seq2seq and any(request.lead for request in requests)
        return fitting(self._chat, requests, self._context, "Shorten it.", reasoning=reasoning, room=room)

    def _cap(self, prompt: Prompt, sampling: Sampling) -> int:
        return min(sampling.max_tokens, self._context - (1 if self._seq2seq else len(prompt.tokens)))

    def _budget(self) -> Budget:
        if self._module is None:
            raise EvenhandError(f"{self._name} has been closed. Load it again.")
        return budget_for(self._module.device, self._batch_size, self._weight_bytes)

    def _assign(
        self, lengths: dict[int, int], memories: Sequence[Memory]
    ) -> Iterator[tuple[Engine, list[int]]]:
        """Each engine, with the requests that it is to serve."""
        budget = self._budget()
        short = [index for index, length in lengths.items() if length <= self._window]
        long = [index for index, length in lengths.items() if length > self._window]
        for indices, obstacle in (
            (short, self._obstacle),
            (long, self._obstacle or f"its attention changes beyond {self._window} tokens"),
        ):
            if indices and obstacle:
                self._warn_once(obstacle)
                yield self._plain_engine(budget), indices
            elif indices and memories:
                yield RememberingEngine(self._module, budget, [memories[index] for index in indices]), indices
            elif indices:
                yield SharingEngine(self._module, budget), indices

    def _plain_engine(self, budget: Budget) -> Engine:
        if self._seq2seq:
            return Seq2SeqEngine(self._module, budget, self._encodings)
        return PaddedEngine(self._module, budget)

    def _warn_once(self, obstacle: str) -> None:
        if not self._warned:
            message = "%s runs in plain batches, without sharing work between prompts, because %s."
            logging.getLogger("evenhand").warning(message, self._name, obstacle)
        self._warned = True

    def _answer(self, draft: Draft, prompt: Prompt) -> Answer:
        if draft.stop == "overflow":
            return Answer(Status.ERROR, detail=_OVERFLOW, prompt_tokens=len(prompt.tokens))
        return Answer(
            text=prompt.opening + self._chat.text(draft.tokens[:-1] if draft.stop == "end" else draft.tokens),
            truncated=draft.stop == "cap",
            prompt_tokens=len(prompt.tokens),
            completion_tokens=len(draft.tokens),
        )

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (torch.OutOfMemoryError, MemoryError) as error:
            raise EvenhandError(
                f"{self._name} ran out of memory. Set a smaller batch_size, or precision: bfloat16."
            ) from error
        except (RuntimeError, IndexError, ValueError) as error:
            raise EvenhandError(f"{self._name} failed while running: {error}") from error


def _score(engine: Engine, prompts: Sequence[Tokens], spellings: Spellings) -> Answers:
    pending: defaultdict[int, dict[Tokens, list[float]]] = defaultdict(dict)
    for pairs, logits in engine.read(prompts, spellings.stems):
        rows = logits.log_softmax(-1)[:, spellings.tokens].tolist()
        for (index, stem), row in zip(pairs, rows, strict=True):
            pending[index][stem] = row
            if len(pending[index]) < len(spellings.stems):
                continue
            length = len(prompts[index])
            if (chances := spellings.probabilities(pending.pop(index))) is None:
                yield index, Answer(Status.ERROR, detail=_OVERFLOW, prompt_tokens=length)
            else:
                yield index, Answer(option_probs=chances, prompt_tokens=length)
