"""Charges each request before it is made, as the most that it can cost, and refunds what it did not."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, runtime_checkable

from evenhand.errors import EvenhandError
from evenhand.models.conversations import begin, in_rounds
from evenhand.models.protocol import Answer, Answers, Conversation, Message, Model, Replies, Request, Sampling
from evenhand.records.usage import Spend

# A drawn token that is half a character comes back in the history as a replacement character's three bytes.
_GROWTH_WHEN_READ_AGAIN = 3
# What is charged for a call stays charged if the process is killed in it.
_MOST_AT_ONCE = 256


class OutOfBudget(EvenhandError):
    def __init__(self, message: str = "the budget cannot pay for another request.") -> None:
        super().__init__(message)


class Meter(Protocol):
    def reserve(self, most: Spend) -> bool:
        """Charges it, if the budget allows."""

    def refund(self, unused: Spend) -> None: ...


@dataclass(frozen=True)
class Framing:
    """The most tokens that a chat template adds: once, as with a system prompt of its own, and to each message."""

    once: int
    a_message: int


USUAL_FRAMING = Framing(256, 16)


@runtime_checkable
class Templated(Protocol):
    def framing(self) -> Framing: ...


def ceiling(messages: Iterable[Message], answer_tokens: int, framing: Framing = USUAL_FRAMING) -> Spend:
    """A token is at least a byte."""
    sizes = (_size(message["content"]) + framing.a_message for message in messages)
    return Spend(1, framing.once + sum(sizes), answer_tokens)


def used(answer: Answer, most: Spend) -> Spend:
    """What the back end does not count is taken to be the most that it could be."""
    return Spend(
        1,
        most.prompt_tokens if answer.prompt_tokens is None else answer.prompt_tokens,
        most.answer_tokens if answer.completion_tokens is None else answer.completion_tokens,
    )


class Metered:
    """A model that runs here, and so answers a request once. A server's retries are charged as they are sent."""

    def __init__(self, load: Callable[[], Model], meter: Meter) -> None:
        self._load, self._meter = load, meter

    def generate(self, requests: Sequence[Request], sampling: Sampling) -> Answers:
        return self._ask(requests, sampling.max_tokens, lambda model, paid: model.generate(paid, sampling))

    def score_options(
        self, requests: Sequence[Request], options: Sequence[str], sampling: Sampling
    ) -> Answers:
        return self._ask(requests, 0, lambda model, paid: model.score_options(paid, options, sampling))

    def converse(self, conversations: Sequence[Conversation]) -> Replies:
        """Whole conversations are paid for at once, which lets the model remember them."""
        ceilings = [dict(_turn_ceilings(conversation, self._framing)) for conversation in conversations]
        totals = [sum(turns.values(), Spend()) for turns in ceilings]
        start = 0
        while count := self._reserve(totals[start:]):
            for place, at, answer in self._load().converse(conversations[start : start + count]):
                most = ceilings[start + place][at]
                self._meter.refund(most - used(answer, most))
                yield start + place, at, answer
            start += count
        # A single turn's ceiling is far tighter, since its history is known.
        for place, at, answer in in_rounds(self, begin(conversations[start:])):
            yield start + place, at, answer

    def close(self) -> None:
        """Whoever loads the model closes it."""

    def _ask(
        self,
        requests: Sequence[Request],
        answer_tokens: int,
        ask: Callable[[Model, Sequence[Request]], Answers],
    ) -> Answers:
        ceilings = [
            ceiling(r.messages, answer_tokens, self._framing) + Spend(0, _size(r.lead)) for r in requests
        ]
        start = 0
        while start < len(requests):
            if not (count := self._reserve(ceilings[start:])):
                raise OutOfBudget
            for place, answer in ask(self._load(), requests[start : start + count]):
                most = ceilings[start + place]
                self._meter.refund(most - used(answer, most))
                yield start + place, answer
            start += count

    @cached_property
    def _framing(self) -> Framing:
        """It is needed before anything is charged, so a model that does not load costs nothing."""
        model = self._load()
        return model.framing() if isinstance(model, Templated) else USUAL_FRAMING

    def _reserve(self, ceilings: Sequence[Spend]) -> int:
        """How many of them, from the first, have been paid for."""
        count = prompts = 0
        for most in ceilings:
            if prompts >= _MOST_AT_ONCE or not self._meter.reserve(most):
                break
            count, prompts = count + 1, prompts + most.prompts
        return count


def _turn_ceilings(conversation: Conversation, framing: Framing) -> Iterator[tuple[int, Spend]]:
    """Of each turn that is still to be asked."""
    history = ceiling(conversation.opening, 0, framing).prompt_tokens
    frame, cap = _size("".join(conversation.frame)), conversation.sampling.max_tokens
    for at, turn in enumerate(conversation.turns):
        history += _size(turn.prompt) + 2 * framing.a_message
        if turn.given:
            history += _size(turn.given.text or "")
        elif turn.options:
            yield at, Spend(1, history + frame)
            history += frame + max(map(_size, turn.options))
        else:
            yield at, Spend(1, history, cap)
            history += _GROWTH_WHEN_READ_AGAIN * cap


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
