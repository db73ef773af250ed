"""A ratio of times, and the clock that it is read from."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


class Clock:
    """Adds up CPU time, which other work on the machine disturbs far less than wall time.

    A GPU's work shows only in wall time. Every side reads its results back, which waits for the GPU.
    """

    def __init__(self, device: str) -> None:
        self.seconds = 0.0
        self._now = time.process_time if device == "cpu" else time.perf_counter

    @contextmanager
    def running(self) -> Iterator[None]:
        start = self._now()
        yield
        self.seconds += self._now() - start


@dataclass(frozen=True)
class Figure:
    work: str
    peer: str
    unit: str
    ours: float
    theirs: float
    """Seconds for each `unit`."""
    target: float | None
    notes: str

    def __str__(self) -> str:
        ratio, outcome = self.theirs / self.ours, ""
        if self.target:
            outcome = f" (target {self.target:g}×: {'met' if ratio >= self.target else 'MISSED'})"
        return (
            f"{self.work}: {ratio:.2f}×{outcome}\n"
            f"  ms a {self.unit}: Evenhand {1000 * self.ours:.2f}, {self.peer} {1000 * self.theirs:.2f}\n"
            f"  {self.notes}"
        )
