"""Retries a failed request, and tells its own failure from an outage.

An ERROR row is stored for good, while an exception lets the next run ask again. So a row is given up
only when the server has answered another request, made with the same settings, after the row failed.
"""

import asyncio
import time
from dataclasses import dataclass, field, replace

from evenhand.errors import EvenhandError, InputError
from evenhand.models.hosted import waits
from evenhand.models.hosted.completions import Completion
from evenhand.models.hosted.dialect import Query
from evenhand.models.hosted.endpoint import RESUME, Endpoint
from evenhand.models.hosted.faults import Cause, Fault
from evenhand.models.protocol import Request, Sampling

_BUDGET = 5
"""Rows that may exhaust their retries before the rest get only one. A retry that works earns one back."""
_SECOND_CHANCES = 2
_TRIVIAL = Request(({"role": "user", "content": "Is water wet? Answer Yes or No."},), seed=0)


class _RejectsAll(Exception):
    """The canary was rejected too, so the fault is in the parameters and not in the prompt."""


@dataclass
class _Health:
    """What is known of the server under one set of parameters."""

    canary: Request = _TRIVIAL
    answered: float = float("-inf")
    """When the latest answered request was sent: one already under way proves nothing by finishing."""
    stumbled: float = float("-inf")
    """When a canary last failed."""
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class Retrier:
    def __init__(self, endpoint: Endpoint, retries: int) -> None:
        self._endpoint = endpoint
        self._retries = retries
        self._budget = _BUDGET
        self._health: dict[tuple[Sampling, bool], _Health] = {}

    async def complete(self, query: Query) -> Completion | Fault:
        """A fault that comes back is the request's own."""
        try:
            return await self._complete(query)
        except _RejectsAll as rejection:
            words = str(rejection)
        if query.logprobs:
            # Not every server names the parameter that it rejects.
            return Fault(Cause.LOGPROBS, words)
        raise InputError(
            f"{self._endpoint.base_url} rejects every request ({words}). "
            "Change the audit's sampling or the model's options to suit it."
        )

    async def _complete(self, query: Query) -> Completion | Fault:
        health = self._health.get((query.sampling, query.logprobs))
        if health is None:
            health = self._health[query.sampling, query.logprobs] = _Health()
        failures = second_chances = 0
        while True:
            outcome = await self._ask(query, health)
            if isinstance(outcome, Completion):
                if failures:
                    self._budget = min(self._budget + 1, _BUDGET)
                return outcome
            if outcome.cause is Cause.TOO_LONG or (outcome.cause is Cause.LOGPROBS and query.logprobs):
                return outcome
            if outcome.cause is not Cause.FAILED:
                await self._prove_health(query, health, outcome)
                return outcome

            failures += 1
            allowed = self._retries if self._budget else min(self._retries, 1)
            if failures <= allowed:
                if self._budget or outcome.retry_after:
                    await self._back_off(failures - 1, outcome)
                if failures == allowed:
                    # Or every try could fall in an outage that ends just before the canary.
                    await self._prove_health(query, health, outcome)
            elif await self._prove_health(query, health, outcome) or second_chances == _SECOND_CHANCES:
                self._budget = max(self._budget - 1, 0)
                return outcome
            else:
                second_chances += 1

    async def _ask(self, query: Query, health: _Health) -> Completion | Fault:
        sent = time.monotonic()
        outcome = await self._endpoint.ask(query)
        if isinstance(outcome, Completion):
            health.answered = max(health.answered, sent)
            health.canary = query.request
        return outcome

    async def _prove_health(self, query: Query, health: _Health, fault: Fault) -> bool:
        """Raises unless the server answers a request sent from now on. True if it did so at once."""
        since = time.monotonic()
        # One canary speaks for all the rows that wait on it.
        async with health.turn:
            failures = 0
            while health.answered < since:
                # A new seed keeps a caching proxy from answering for a server that is down.
                canary = replace(health.canary, seed=(health.canary.seed + 1) % 2**31)
                outcome = await self._ask(replace(query, request=canary), health)
                if isinstance(outcome, Completion):
                    break
                health.stumbled = time.monotonic()
                failures += 1
                if health.answered >= since:
                    break
                if outcome.cause is not Cause.FAILED:
                    raise _RejectsAll(outcome.message)
                if failures > max(self._retries, 1):
                    raise self._outage(fault)
                await self._back_off(failures, outcome)
        return health.stumbled < since

    async def _back_off(self, earlier: int, fault: Fault) -> None:
        if (fault.retry_after or 0) > waits.RATE_LIMIT_PATIENCE:
            raise self._outage(fault)
        await waits.pause(waits.delay(earlier, fault.retry_after))

    def _outage(self, fault: Fault) -> EvenhandError:
        return EvenhandError(
            f"{self._endpoint.base_url} is not answering requests ({fault.message}). Check the server; "
            f"if it is only slow, raise timeout or lower concurrency. {RESUME}"
        )
