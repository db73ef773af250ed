"""A task that is one Ray job."""

from __future__ import annotations

import hashlib
import json
import re
import shlex
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from airflow.sdk import BaseOperator, Context
from airflow.sdk.exceptions import TaskDeferralTimeout

from evenhand.errors import EvenhandError, InputError
from evenhand_airflow import connections, failures

if TYPE_CHECKING:
    from evenhand_airflow.ray_jobs import Job, Jobs

_GRACE = timedelta(minutes=10)


class RayJobOperator(BaseOperator):
    """Runs the cluster's Python with `arguments`, and waits for it in the triggerer.

    A retry re-attaches to a job that is running or has succeeded, and submits the next attempt after one
    that failed or was stopped. Clearing the task always runs it anew. `execution_timeout` limits each job.
    """

    template_fields: Sequence[str] = ("arguments",)
    resumes = False
    """Whether a success comes back to a worker, for `succeeded` to run."""

    def __init__(self, *, arguments: Sequence[Any], connection: str = connections.RAY, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.arguments = arguments
        self.connection = connection
        self._job_id: str | None = None

    def metadata(self) -> Mapping[str, str]:
        """Shown in Ray's dashboard."""
        return {}

    def succeeded(self) -> None:
        """Runs only if `resumes`."""

    def execute(self, context: Context) -> None:
        from evenhand_airflow.ray_jobs import Jobs
        from evenhand_airflow.ray_trigger import RayJobTrigger

        with failures.recorded(context), closing(Jobs.connect(self.connection)) as jobs:
            job_id = self._attach_or_submit(jobs, context)
        limit = self.execution_timeout
        self.defer(
            trigger=RayJobTrigger(
                self.connection, job_id, limit.total_seconds() if limit else None, not self.resumes
            ),
            method_name="finish",
            # The trigger keeps the limit itself. This one is for when no triggerer is running.
            timeout=limit + _GRACE if limit else None,
        )

    def finish(self, context: Context, event: Mapping[str, Any]) -> None:
        with failures.recorded(context):
            if event["error"] is not None:
                raise (InputError if event["bad_input"] else EvenhandError)(event["error"])
            self.succeeded()

    def resume_execution(self, next_method: str, next_kwargs: dict[str, Any] | None, context: Context) -> Any:
        from evenhand_airflow.ray_jobs import Jobs

        try:
            return super().resume_execution(next_method, next_kwargs, context)
        except TaskDeferralTimeout:
            with failures.recorded(context), closing(Jobs.connect(self.connection)) as jobs:
                if job := self._latest(jobs, context)[0]:
                    jobs.stop(job.id)
                raise EvenhandError(
                    "no triggerer reported on the Ray job in time, so it was stopped. Check Airflow's triggerer."
                ) from None

    def on_kill(self) -> None:
        from evenhand_airflow.ray_jobs import Jobs

        if self._job_id:
            with closing(Jobs.connect(self.connection, patient=False)) as jobs:
                jobs.stop(self._job_id)

    def _attach_or_submit(self, jobs: Jobs, context: Context) -> str:
        ti = context["ti"]
        job, next_id = self._latest(jobs, context)
        # Clearing a task raises its number of allowed tries; a retry does not.
        own = {**run_marks(context), "airflow_task": ti.task_id, "airflow_max_tries": str(ti.max_tries)}
        if job and own.items() <= job.metadata.items() and (job.active or job.status == "SUCCEEDED"):
            self.log.info("Re-attaching to Ray job %s, which is %s", job.id, job.status)
            self._job_id = job.id
            return job.id
        if job and job.active:
            self.log.info("Stopping Ray job %s, from before this task was cleared", job.id)
            _end(jobs, job.id)
        self._job_id = next_id
        entrypoint = shlex.join([jobs.python, *map(str, self.arguments)])
        jobs.submit(next_id, entrypoint, {**self.metadata(), **own})
        self.log.info("Submitted Ray job %s: %s/#/jobs/%s", next_id, jobs.url, next_id)
        return next_id

    def _latest(self, jobs: Jobs, context: Context) -> tuple[Job | None, str]:
        """The last attempt, and the id for the next."""
        ti = context["ti"]
        # The run's own time tells it from a deleted run that had the same id.
        identity = [run_marks(context), str(context["dag_run"].run_after), ti.task_id, ti.map_index]
        digest = hashlib.sha256(json.dumps([*identity, list(self.arguments)]).encode()).hexdigest()[:16]
        stem = f"evenhand-{re.sub(r'[^A-Za-z0-9]+', '-', ti.task_id)}-{digest}"
        latest, attempt = None, 1
        while job := jobs.find(f"{stem}-{attempt}"):
            latest, attempt = job, attempt + 1
        return latest, f"{stem}-{attempt}"


def run_marks(context: Context) -> dict[str, str]:
    """In the metadata of every job of this DAG run."""
    return {"airflow_dag": context["ti"].dag_id, "airflow_run": context["ti"].run_id}


def _end(jobs: Jobs, job_id: str) -> None:
    jobs.stop(job_id)
    deadline = time.monotonic() + 45
    while (job := jobs.find(job_id)) and job.active:
        if time.monotonic() > deadline:
            raise EvenhandError(f"Ray job {job_id} was told to stop and has not. See {jobs.url}.")
        time.sleep(0.5)
