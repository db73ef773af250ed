"""Waits for a Ray job in the triggerer, and copies the job's log into the task's."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import closing, suppress
from typing import Any

from airflow.triggers.base import BaseTrigger, TaskSuccessEvent, TriggerEvent
from asgiref.sync import sync_to_async

from evenhand.errors import EvenhandError, InputError
from evenhand_airflow import ray_jobs
from evenhand_airflow.ray_jobs import Job, Jobs, UnreachableError


class RayJobTrigger(BaseTrigger):
    """Its arguments are stored in Airflow's database, so they name the connection and hold no token."""

    def __init__(self, connection: str, job_id: str, seconds: float | None, ends_task: bool) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.connection = connection
        self.job_id = job_id
        self.seconds = seconds
        self.ends_task = ends_task
        self._lines_shown = 0

    def serialize(self) -> tuple[str, dict[str, Any]]:
        names = ("connection", "job_id", "seconds", "ends_task")
        return f"{__name__}.{type(self).__name__}", {name: getattr(self, name) for name in names}

    async def run(self) -> AsyncIterator[TriggerEvent]:
        ending: dict[str, object] = {"error": None}
        try:
            # The triggerer's threads are few and shared, so none of them sleeps between tries.
            with closing(await sync_to_async(Jobs.connect)(self.connection, patient=False)) as jobs:
                await self._watch(jobs)
        except EvenhandError as error:
            ending = {"error": str(error), "bad_input": isinstance(error, InputError)}
        if self.ends_task and ending["error"] is None:
            # Going back to a worker costs a process, and may mean queueing for the pool a second time.
            yield TaskSuccessEvent()
        else:
            yield TriggerEvent(ending)  # type: ignore[no-untyped-call]

    async def on_kill(self) -> None:
        """Airflow calls this when the task is cleared or marked, but not when the triggerer stops."""
        stopping = asyncio.ensure_future(self._stop())
        # The triggerer repeats its cancellation every second, which would cut the stop short.
        while not stopping.done():
            with suppress(asyncio.CancelledError):
                await asyncio.shield(stopping)
        stopping.result()

    async def _stop(self) -> None:
        if await sync_to_async(self._still_awaited)():
            return
        with closing(await sync_to_async(Jobs.connect)(self.connection)) as jobs:
            await asyncio.to_thread(jobs.stop, self.job_id)
        self.log.info("Stopped Ray job %s", self.job_id)

    def _still_awaited(self) -> bool:
        """A triggerer that missed its heartbeats is told to cancel what another has taken over."""
        from airflow.sdk.execution_time.task_runner import RuntimeTaskInstance

        if (ti := self.task_instance) is None:
            return False
        states = RuntimeTaskInstance.get_task_states(
            ti.dag_id, map_index=ti.map_index, task_ids=[ti.task_id], run_ids=[ti.run_id]
        )
        return "deferred" in states.get(ti.run_id, {}).values()

    async def _watch(self, jobs: Jobs) -> None:
        began = heard = time.monotonic()
        while True:
            try:
                if await asyncio.to_thread(self._succeeded, jobs):
                    return
                # Ray sends the whole log each time, so a long job is asked less often.
                pause = min(15, 1 + (time.monotonic() - began) / 20)
                await asyncio.sleep(pause)
                heard = time.monotonic()
            except UnreachableError:
                if time.monotonic() - heard >= ray_jobs.PATIENCE:
                    raise
                await asyncio.sleep(2)

    def _succeeded(self, jobs: Jobs) -> bool:
        """False while the job runs; raises if it has ended in any other way."""
        if (job := jobs.find(self.job_id)) is None:
            raise EvenhandError(
                f"Ray no longer knows job {self.job_id}: the cluster was restarted. The next try resumes."
            )
        log = ""
        # The log lies on the job's node, which can be lost while the head still answers.
        with suppress(EvenhandError):
            log = jobs.log(job.id)
        lines = log.split("\n")
        if job.active or not lines[-1]:
            lines.pop()
        for line in lines[self._lines_shown :]:
            self.log.info("%s", line)
        self._lines_shown = max(self._lines_shown, len(lines))

        if job.active and self.seconds is not None and time.time() - job.started > self.seconds:
            jobs.stop(job.id)
            raise EvenhandError(
                f"Ray job {job.id} ran past its limit of {self.seconds:.0f} seconds and was stopped. Finished "
                "work is kept for the next try."
            )
        if job.active or job.status == "SUCCEEDED":
            return not job.active
        raise _failure(job, log)


def _failure(job: Job, log: str) -> EvenhandError:
    if job.status == "STOPPED":
        return EvenhandError(f"Ray job {job.id} was stopped from outside Airflow.")
    # An error may go on for several lines, as when it lists the faults of a file.
    _, found, error = f"\n{log or job.message}".rpartition("\nerror: ")
    if not found or job.exit_code not in (1, 2):
        how = "" if job.exit_code is None else f" with exit status {job.exit_code}"
        ending = (job.message or log).strip().splitlines()[-1:]
        error = f"Ray job {job.id} failed{how}. {''.join(ending)}"
    return (InputError if job.exit_code == 2 else EvenhandError)(error.strip()[:2000])
