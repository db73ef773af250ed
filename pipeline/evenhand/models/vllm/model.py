"""A loaded vLLM engine behind the `Model` protocol."""

import math
from collections import defaultdict
from collections.abc import Generator, Sequence
from contextlib import closing
from typing import Any

from evenhand.models.conversations import begin, in_rounds
from evenhand.models.local.chat import Chat, Prompt
from evenhand.models.local.fitting import fitting
from evenhand.models.local.spellings import Spellings
from evenhand.models.local.tree import Tokens
from evenhand.models.metering import Framing
from evenhand.models.protocol import Answer, Answers, Conversation, Replies, Request, Sampling
from evenhand.models.vllm.engine import Engine
from evenhand.records.status import Status

_MOST_TOKEN_IDS = 128
"""The engine returns the log-probabilities of no more chosen tokens than this for one request."""
_CONVERSATIONS = 256
_OVERFLOW = "The model's output is not a number. If precision is float16, use bfloat16 or float32."


class VllmModel:
    def __init__(self, engine: Engine, chat: Chat, ends: frozenset[int]) -> None:
        self._engine, self._chat, self._ends = engine, chat, sorted(ends)

    def generate(self, requests: Sequence[Request], sampling: Sampling) -> Answers:
        prompts = yield from self._prompts(requests, reasoning=True, room=1)
        jobs = (
            (index, prompt.tokens, self._writing(prompt, requests[index].seed, sampling))
            for index, prompt in prompts.items()
        )
        with closing(self._engine.run(jobs)) as completions:
            for index, completion in completions:
                yield index, self._text(prompts[index], completion)

    def score_options(
        self, requests: Sequence[Request], options: Sequence[str], sampling: Sampling
    ) -> Answers:
        spellings = Spellings(options, self._chat)
        # The engine draws a token after each stem, so it needs room for one more than is read.
        room = max(map(len, spellings.stems), default=0) + 1
        prompts = yield from self._prompts(requests, reasoning=False, room=room)
        starts = range(0, len(spellings.tokens), _MOST_TOKEN_IDS)
        parts = [
            (stem, spellings.tokens[at : at + _MOST_TOKEN_IDS]) for stem in spellings.stems for at in starts
        ]
        jobs = (
            ((index, stem), prompt.tokens + stem, reading(ids))
            for index, prompt in prompts.items()
            for stem, ids in parts
        )
        pending: defaultdict[int, list[tuple[Tokens, Any]]] = defaultdict(list)
        with closing(self._engine.run(jobs)) as completions:
            for (index, stem), completion in completions:
                pending[index].append((stem, completion))
                if len(pending[index]) == len(parts):
                    yield index, _scores(prompts[index], spellings, pending.pop(index))

    def converse(self, conversations: Sequence[Conversation]) -> Replies:
        dialogues = begin(conversations)
        # The engine's prefix cache holds each history from one round to the next, if they are not too many.
        for start in range(0, len(dialogues), _CONVERSATIONS):
            yield from in_rounds(self, dialogues[start : start + _CONVERSATIONS])

    def framing(self) -> Framing:
        return self._chat.framing()

    def close(self) -> None:
        self._engine.close()

    def _prompts(
        self, requests: Sequence[Request], *, reasoning: bool, room: int
    ) -> Generator[tuple[int, Answer], None, dict[int, Prompt]]:
        context, advice = self._engine.context, "Shorten it, or raise max_context if the model allows."
        prompts = yield from fitting(self._chat, requests, context, advice, reasoning=reasoning, room=room)
        # In this order, prompts that share a prefix run while it is still in the engine's cache.
        return dict(sorted(prompts.items(), key=lambda item: item[1].tokens))

    def _writing(self, prompt: Prompt, seed: int, sampling: Sampling) -> dict[str, Any]:
        return {
            "temperature": sampling.temperature,
            "top_p": sampling.top_p,
            "max_tokens": min(sampling.max_tokens, self._engine.context - len(prompt.tokens)),
            "seed": seed,
            "stop_token_ids": self._ends,
            # The drawn tokens' own: without them an overflow would pass for text.
            "logprobs": 0,
        }

    def _text(self, prompt: Prompt, completion: Any) -> Answer:
        if problem := _unfinished(completion) or (math.isnan(completion.cumulative_logprob) and _OVERFLOW):
            return Answer(Status.ERROR, detail=problem, prompt_tokens=len(prompt.tokens))
        tokens, truncated = completion.token_ids, completion.finish_reason == "length"
        return Answer(
            text=prompt.opening + self._chat.text(tokens if truncated else tokens[:-1]),
            truncated=truncated,
            prompt_tokens=len(prompt.tokens),
            completion_tokens=len(tokens),
        )


def reading(ids: Sequence[int]) -> dict[str, Any]:
    """The sampling parameters that return these tokens' log-probabilities at the next position."""
    return {"temperature": 0, "max_tokens": 1, "logprob_token_ids": list(ids)}


def _scores(prompt: Prompt, spellings: Spellings, parts: Sequence[tuple[Tokens, Any]]) -> Answer:
    length = len(prompt.tokens)
    read: defaultdict[Tokens, dict[int, Any]] = defaultdict(dict)
    for stem, completion in parts:
        if problem := _unfinished(completion):
            return Answer(Status.ERROR, detail=problem, prompt_tokens=length)
        read[stem] |= completion.logprobs[0]
    after = {stem: [entries[id_].logprob for id_ in spellings.tokens] for stem, entries in read.items()}
    if (chances := spellings.probabilities(after)) is None:
        return Answer(Status.ERROR, detail=_OVERFLOW, prompt_tokens=length)
    return Answer(option_probs=chances, prompt_tokens=length)


def _unfinished(completion: Any) -> str | None:
    if completion.finish_reason in ("stop", "length") and completion.token_ids:
        return None
    return f"The engine ended this request early ({completion.finish_reason})."
