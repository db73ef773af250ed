"""The last task of each auditing DAG: it lists the results, tags versions, notifies, and sets the run's state."""

from __future__ import annotations

import hashlib
import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from airflow.sdk import Context, TriggerRule, get_current_context, task
from airflow.sdk.exceptions import AirflowFailException

from evenhand.errors import EvenhandError, InputError
from evenhand_airflow import connections
from evenhand_airflow.audit import TASK_IDS
from evenhand_airflow.failures import REASON
from evenhand_airflow.plan import PLAN, Entry
from evenhand_airflow.ray_operator import run_marks

if TYPE_CHECKING:
    from evenhand.fleet.order import Against, Outcome

BROKEN = "BROKEN"
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Result:
    entry: Entry
    outcome: Outcome | str
    """Or why the audit broke."""

    @property
    def status(self) -> str:
        if isinstance(self.outcome, str):
            return BROKEN
        return self.outcome.verdict.value if self.outcome.audited else "still current"

    @property
    def against(self) -> Against | None:
        return None if isinstance(self.outcome, str) else self.outcome.against

    @property
    def is_news(self) -> bool:
        """A gap can grow and still pass, and a comparison that broke could be hiding one."""
        compared = self.against and self.against.outcome
        return self.status in ("FAIL", BROKEN) or compared in ("regression", "broken")

    @property
    def line(self) -> str:
        if isinstance(self.outcome, str):
            return f"{self.entry['label']}: {BROKEN}. {self.outcome}"
        earlier = "" if self.outcome.audited else f" ({self.outcome.verdict.value})"
        change = (
            f" Against v{own.version}, in production: {own.summaries[0]}" if (own := self.against) else ""
        )
        return f"{self.entry['label']}: {self.status}{earlier}.{change} Report: {self.outcome.report}"


@task(trigger_rule=TriggerRule.ALL_DONE)
def summary() -> None:
    conclude(get_current_context())


def conclude(context: Context) -> None:
    """Airflow takes a run's state from its last task, so this one has to fail if any audit broke."""
    faults: list[str] = []

    @contextmanager
    def going_on() -> Iterator[None]:
        try:
            yield
        except EvenhandError as error:
            faults.append(str(error))

    results = list(_results(context))
    text = "\n".join(result.line for result in results) or "The fleet has no audit for this run."
    log.info("Summary\n%s", text)
    context["ti"].xcom_push("summary", [_fields(result) | {"status": result.status} for result in results])

    with going_on():
        for result in results:
            if result.is_news:
                _notify_once(result, context)
    _tag(results, going_on)
    broken = sum(result.status == BROKEN for result in results)
    if broken:
        _stop_leftovers(context)
    if faults:
        raise EvenhandError("\n".join([*dict.fromkeys(faults), text]))
    if broken:
        raise AirflowFailException(f"{broken} of {len(results)} audits broke.\n{text}")


def _results(context: Context) -> Iterator[Result]:
    from evenhand.fleet.handover import outcome

    ti = context["ti"]
    states = ti.get_task_states(ti.dag_id, run_ids=[ti.run_id])[ti.run_id]

    def reason(task_id: str, index: int) -> str:
        why = ti.xcom_pull(task_id, key=REASON, map_indexes=index) or "see the task's log."
        return f"Task {task_id} failed: {why}"

    if states.get(PLAN) != "success" or (entries := ti.xcom_pull(PLAN, map_indexes=-1)) is None:
        model = context["params"].get("model") or "the fleet"
        nothing = Entry(
            label=model,
            model=model,
            version=None,
            audit_name="",
            owner=None,
            required=[],
            order=None,
            reason=None,
        )
        yield Result(nothing, reason(PLAN, -1))
        return
    access, outage = connections.storage(), None
    for index, entry in enumerate(entries):
        if failed := [name for name in TASK_IDS if states.get(f"{name}_{index}") == "failed"]:
            yield Result(entry, reason(failed[0], index))
            continue
        run = ti.xcom_pull(TASK_IDS[0], map_indexes=index)
        found: Outcome | str | None
        try:
            found = outage or (outcome(run, access) if run else None)
        except InputError as error:
            found = str(error)
        except EvenhandError as error:
            # A published audit is called broken only when the store has stayed away for every try.
            if ti.try_number <= (ti.max_tries or 0):
                raise
            # Waiting for the store once for each audit could outlast this task, and no one would be told.
            found = outage = f"Its outcome cannot be read: {error}"
        yield Result(entry, found or "It ended without being published: a task was skipped or marked.")


def _tag(results: Sequence[Result], going_on: Callable[[], AbstractContextManager[None]]) -> None:
    versions: dict[tuple[str, str], list[Result]] = defaultdict(list)
    for result in results:
        if version := result.entry["version"]:
            versions[result.entry["model"], version].append(result)
    for (model, version), own in versions.items():
        outcomes = {result.entry["audit_name"]: result.outcome for result in own}
        with going_on():
            connections.required_registry().tag_version(model, version, outcomes, own[0].entry["required"])


def _fields(result: Result) -> dict[str, object]:
    entry, outcome = result.entry, result.outcome
    return {
        "model": entry["model"],
        "version": entry["version"],
        "audit": entry["audit_name"],
        "owner": entry["owner"],
        "verdict": BROKEN if isinstance(outcome, str) else outcome.verdict.value,
        "report": None if isinstance(outcome, str) else outcome.report,
        "reason": outcome if isinstance(outcome, str) else " ".join(outcome.summaries) or None,
        "change": result.against and result.against.outcome,
        "production": result.against and result.against.version,
    }


def _notify_once(result: Result, context: Context) -> None:
    """The task's state outlives a retry or a clearing, so neither repeats a message."""
    from evenhand_airflow import notify

    sent, key = context["task_state_store"], f"sent-{hashlib.sha256(result.line.encode()).hexdigest()[:24]}"
    if sent.get(key):
        return
    lines = [f"Evenhand: {result.line}"]
    if not isinstance(result.outcome, str):
        lines += result.outcome.summaries[:10]
    if result.against:
        lines += result.against.summaries[1:11]
    if owner := result.entry["owner"]:
        lines.append(f"Owner: {owner}")
    if notify.send("\n".join(lines), _fields(result) | run_marks(context)):
        sent.set(key, True)


def _stop_leftovers(context: Context) -> None:
    """A task that was marked failed while no triggerer held it could not stop its own job."""
    from evenhand_airflow.ray_jobs import Jobs

    try:
        with closing(Jobs.connect(patient=False)) as jobs:
            for job in jobs.active():
                if run_marks(context).items() <= job.metadata.items():
                    jobs.stop(job.id)
                    log.info("Stopped Ray job %s, which no task was waiting for", job.id)
    except EvenhandError as error:
        log.warning("Ray jobs of this run may still be running: %s", error)
