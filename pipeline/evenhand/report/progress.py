"""Shows how far a run has come: a bar on a terminal, and a line now and then in a log."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

_SECONDS_BETWEEN_LINES = 15
_log = logging.getLogger("evenhand")


def bar_or_lines(title: str, total: int) -> AbstractContextManager[Callable[[int], None]]:
    return (_bar if sys.stderr.isatty() else lines)(title, total)


@contextmanager
def _bar(title: str, total: int) -> Iterator[Callable[[int], None]]:
    columns = (
        TextColumn("{task.description}"),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(elapsed_when_finished=True),
    )
    with Progress(*columns, console=Console(stderr=True), speed_estimate_period=120) as progress:
        task = progress.add_task(title, total=total)
        yield lambda count: progress.advance(task, count)


@contextmanager
def lines(title: str, total: int) -> Iterator[Callable[[int], None]]:
    done, last = 0, time.monotonic()
    _log.info("%s: %s prompts", title, f"{total:,}")

    def advance(count: int) -> None:
        nonlocal done, last
        done += count
        if time.monotonic() - last > _SECONDS_BETWEEN_LINES or (count and done == total):
            last = time.monotonic()
            _log.info("%s: %s of %s answered", title, f"{done:,}", f"{total:,}")

    yield advance
