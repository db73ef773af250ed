"""Runs rows concurrently on an event loop in its own thread, and hands back answers as they finish.

Tasks and not threads, because a task can be cancelled in the middle of a request. A thread of its own,
because the caller may be inside a running loop already, as in a notebook.
"""

import asyncio
import contextlib
import queue
import threading
from collections.abc import Awaitable, Callable

from evenhand.errors import EvenhandError
from evenhand.models.protocol import Answer, Answers

_LEAD = 4
"""Answers per worker that may await the caller. More would be paid for, and lost if the run is killed."""
_STOP_SECONDS = 5.0


class Dispatcher:
    def __init__(self, concurrency: int) -> None:
        self._concurrency = concurrency
        self._closed = False
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="evenhand-hosted", daemon=True)
        self._thread.start()

    def run(self, rows: int, answer: Callable[[int], Awaitable[Answer]]) -> Answers:
        """Rows start in order. If one raises, the answers already finished are yielded first."""
        if self._closed:
            raise _closed()
        if not rows:
            return
        finished: queue.SimpleQueue[tuple[int, Answer] | BaseException] = queue.SimpleQueue()
        room = asyncio.Semaphore(_LEAD * self._concurrency)
        indices = iter(range(rows))
        stopped = threading.Event()

        async def work() -> None:
            while await room.acquire() and (index := next(indices, None)) is not None:
                finished.put((index, await answer(index)))

        async def supervise() -> None:
            workers = [asyncio.create_task(work()) for _ in range(min(self._concurrency, rows))]
            failure: BaseException = _closed()
            try:
                await asyncio.gather(*workers)
            except Exception as error:
                failure = error
            finally:
                await _cancel(workers)
                finished.put(failure)
                stopped.set()

        call = asyncio.run_coroutine_threadsafe(supervise(), self._loop)
        try:
            for _ in range(rows):
                item = finished.get()
                if isinstance(item, BaseException):
                    raise item
                yield item
                if not self._closed:
                    self._loop.call_soon_threadsafe(room.release)
        finally:
            if not self._closed:
                call.cancel()
                # The garbage collector may close a forgotten generator on the loop's own thread.
                if threading.current_thread() is not self._thread:
                    stopped.wait(_STOP_SECONDS)

    def close(self, release: Callable[[], Awaitable[None]]) -> None:
        """Cancels what is running, awaits `release`, and ends the thread."""
        if self._closed:
            return
        self._closed = True

        async def wind_down() -> None:
            await _cancel([task for task in asyncio.all_tasks() if task is not asyncio.current_task()])
            await release()
            await self._loop.shutdown_asyncgens()

        with contextlib.suppress(TimeoutError):
            asyncio.run_coroutine_threadsafe(wind_down(), self._loop).result(_STOP_SECONDS)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


async def _cancel(tasks: list[asyncio.Task[None]]) -> None:
    # Repeated, because the HTTP library can absorb a cancellation that lands while it connects.
    while running := [task for task in tasks if not task.done()]:
        for task in running:
            task.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.wait(running, timeout=0.1)
    for task in tasks:
        if not task.cancelled():
            task.exception()  # or asyncio logs it as never retrieved


def _closed() -> EvenhandError:
    return EvenhandError("The model was closed while answers were still wanted. Load it again.")
