"""How long to wait before asking again, in seconds."""

import asyncio
import random

FIRST_DELAY = 0.25
LONGEST_DELAY = 30.0
RATE_LIMIT_PATIENCE = 900.0
"""Counted from the last answer to any request, so a slow run that makes progress never reaches it."""
RECONNECT_PATIENCE = 10.0

# Unseeded, so that separate workers do not come back in step. No result depends on it.
_jitter = random.Random()


def delay(earlier: int, retry_after: float | None = None) -> float:
    """Exponential in the number of earlier waits, and never less than the server asked for."""
    back_off = min(FIRST_DELAY * 2.0 ** min(earlier, 20), LONGEST_DELAY) * _jitter.uniform(0.5, 1)
    if retry_after is None:
        return back_off
    asked = retry_after * _jitter.uniform(1, 1.1)
    return asked if earlier == 0 else max(asked, back_off)


async def pause(seconds: float) -> None:
    await asyncio.sleep(seconds)
