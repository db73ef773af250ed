"""Receives MLflow's webhooks on Airflow's API server. The signature is the only authentication."""

import logging
from collections.abc import Mapping

from airflow.api.common.trigger_dag import trigger_dag
from airflow.exceptions import DagNotFound, DagRunAlreadyExists
from airflow.models.dagrun import DagRun
from airflow.utils.types import DagRunTriggeredByType
from fastapi import FastAPI, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from sqlalchemy.exc import IntegrityError

from evenhand.errors import EvenhandError, InputError
from evenhand.fleet.events import from_webhook
from evenhand.fleet.signature import verify_signature
from evenhand_airflow import connections
from evenhand_airflow.events import AUDIT_DAG, deliver

MAX_BYTES = 1 << 20

app = FastAPI(openapi_url=None)
log = logging.getLogger(__name__)


@app.post("/mlflow")
async def receive(request: Request) -> dict[str, list[str]]:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BYTES:
            raise HTTPException(413, f"the body is over {MAX_BYTES} bytes.")
    return {"started": await run_in_threadpool(_handle, request.headers, bytes(body))}


def _handle(headers: Mapping[str, str], body: bytes) -> list[str]:
    connection = connections.optional(connections.WEBHOOK)
    if connection is None or not connection.password:
        raise HTTPException(
            403,
            f"the webhook is off. Put its secret in the password of the connection {connections.WEBHOOK}.",
        )
    if not verify_signature(connection.password, headers, body):
        raise HTTPException(401, "the signature is missing, wrong or too old.")
    try:
        access, registry = connections.storage(), connections.required_registry()
        fleet = connections.fleet(access)
        try:
            events = from_webhook(body, fleet, registry, access)
        except InputError as error:
            raise HTTPException(400, str(error)) from None
        return deliver(events, _start, fleet, access)
    except EvenhandError as error:
        # MLflow tries again after a 503, and polling finds the event if it gives up.
        log.error("An event from MLflow was not delivered: %s", error)
        raise HTTPException(503, str(error)) from None


def _start(run_id: str, conf: dict[str, str | None]) -> bool:
    try:
        trigger_dag(
            AUDIT_DAG,
            run_id=run_id,
            conf=conf,
            triggered_by=DagRunTriggeredByType.REST_API,
            triggering_user_name="mlflow",
        )
    except DagRunAlreadyExists:
        return False
    except IntegrityError:
        # Of two deliveries at once, one passes Airflow's check for a duplicate and fails in the database.
        if DagRun.find_duplicate(dag_id=AUDIT_DAG, run_id=run_id) is None:
            raise
        return False
    except DagNotFound:
        raise EvenhandError(
            f"Airflow has no DAG {AUDIT_DAG}. Put Evenhand's DAG files in its folder."
        ) from None
    return True
