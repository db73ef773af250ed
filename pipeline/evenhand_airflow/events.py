"""Turns the registry's events into runs of `registry_audit`, one run for each."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from airflow.sdk import get_current_context, task
from airflow.sdk.exceptions import AirflowSkipException

from evenhand_airflow import connections, failures

if TYPE_CHECKING:
    from evenhand.fleet.events import Event
    from evenhand.fleet.file import Fleet
    from evenhand.storage.store import S3Access

AUDIT_DAG = "registry_audit"
Start = Callable[[str, dict[str, str | None]], bool]
"""Creates a run with this id and conf. False if there already is one."""

log = logging.getLogger(__name__)


def deliver(events: Iterable[Event], start: Start, fleet: Fleet, access: S3Access | None) -> list[str]:
    """Returns the new runs' ids. An event is marked last, so a crash repeats it rather than losing it."""
    from evenhand.fleet.events import mark_delivered

    started = []
    for event in events:
        if start(event.id, {"model": event.model, "version": event.version, "alias": event.alias}):
            log.info("Started run %s of %s", event.id, AUDIT_DAG)
            started.append(event.id)
        mark_delivered(event, fleet, access)
    return started


@task(multiple_outputs=False)
def poll() -> list[str]:
    from evenhand.fleet import events

    with failures.recorded(get_current_context()):
        if (registry := connections.registry()) is None:
            raise AirflowSkipException(
                f"There is no connection {connections.MLFLOW}, so no registry to poll."
            )
        access = connections.storage()
        fleet = connections.fleet(access)
        return deliver(events.poll(fleet, registry, access), _start_from_task, fleet, access)


def _start_from_task(run_id: str, conf: dict[str, str | None]) -> bool:
    """Sends the request that TriggerDagRunOperator does, which would take a task for each event."""
    from airflow.sdk.exceptions import AirflowRuntimeError, ErrorType
    from airflow.sdk.execution_time.comms import ErrorResponse, TriggerDagRun
    from airflow.sdk.execution_time.task_runner import SUPERVISOR_COMMS

    reply = SUPERVISOR_COMMS.send(TriggerDagRun(dag_id=AUDIT_DAG, run_id=run_id, conf=conf))
    if isinstance(reply, ErrorResponse) and reply.error != ErrorType.DAGRUN_ALREADY_EXISTS:
        raise AirflowRuntimeError(reply)
    return not isinstance(reply, ErrorResponse)
