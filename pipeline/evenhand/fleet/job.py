"""One stage of one order: `python -m evenhand.fleet.job STAGE RUN_URI`.

Any stage can be run again. Each is a new process, so each imports only what it needs.
"""

from __future__ import annotations

import logging
import os
import sys
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from evenhand.errors import EvenhandError, InputError
from evenhand.fleet.handover import order_of, outcome, secret_names
from evenhand.fleet.order import OUTCOME, STAGES, Order, Outcome
from evenhand.records.findings import Findings, Verdict
from evenhand.records.hashing import digest
from evenhand.runs.folder import FINDINGS, MANIFEST, RunFolder
from evenhand.storage.store import Store, open_store

if TYPE_CHECKING:
    from evenhand.archive.formats import Entry

# Ray sets this for the entry point of a submitted job, and nowhere else.
_RAY_JOB = "RAY_JOB_CONFIG_JSON_ENV_VAR"

_log = logging.getLogger("evenhand")


def main(arguments: Sequence[str]) -> int:
    _log.handlers, _log.propagate = [logging.StreamHandler(sys.stderr)], False
    _log.setLevel(logging.INFO)
    try:
        if len(arguments) != 2 or arguments[0] not in STAGES:
            raise InputError(f"give a stage and a run folder. Stages: {', '.join(STAGES)}.")
        run_stage(*arguments)
    except EvenhandError as error:
        # On one line, because the scheduler shows the last one as the reason.
        _log.error("error: %s", " ".join(filter(None, map(str.strip, str(error).splitlines()))))
        return 2 if isinstance(error, InputError) else 1
    return 0


def run_stage(stage: str, run: str) -> None:
    order = order_of(run, None)
    if done := outcome(run, None):
        _log.info("Nothing to do: audit %s stands, with the verdict %s.", done.audit_id, done.verdict)
        return
    folder = RunFolder(run)
    if folder.completed(stage):
        _log.info("Nothing to do: %s had finished.", stage)
        return
    if (number := STAGES.index(stage)) and not folder.completed(before := STAGES[number - 1]):
        raise InputError(f"{stage} comes after {before}, which has not finished in {run}. Run that first.")
    if stage in ("corpus", "collect"):
        _check_secrets(order)
    if stage == "corpus":
        _corpus(order, folder)
    elif stage == "publish":
        _publish(order, folder)
    else:
        _middle(stage, folder)


def _check_secrets(order: Order) -> None:
    if absent := [name for name in secret_names(order) if not os.environ.get(name, "").strip()]:
        raise InputError(
            f"{order.model} needs {' and '.join(absent)}, which the cluster's environment lacks. A job carries "
            "no secret: set it on every Ray node, and run this again."
        )


def _corpus(order: Order, folder: RunFolder) -> None:
    from evenhand.archive import appending, retention
    from evenhand.fleet import checking, due
    from evenhand.runs.prepare import prepare

    audit = checking.audit_of(order)
    archive = open_store(order.archive)
    # Asked first, so that an archive which cannot be reached costs no download.
    last = due.last_audit(order, archive)
    _log.info("Building the corpus and identifying %s", audit.model.name)
    prepared = prepare(audit)
    if not folder.store.exists(MANIFEST):
        if audit.model.backend == "openai" and not audit.model.version:
            _log.info(
                "%s is hosted and has no pinned version, so only the cadence covers a change.", order.model
            )
        signed = due.sign_off(archive, last)
        decision = due.decide(order, digest(prepared.manifest.recipe), last, datetime.now(UTC), signed)
        decision = due.confirmed(archive, decision)
        _log.info("%s: %s.", "Not due" if decision.standing else "Due", decision.reason)
        if decision.standing:
            _conclude(order, folder, archive, decision.standing, audited=False)
            return
    from evenhand.runs import stages

    # A missing signing key is told before the audit is paid for.
    appending.check_open(retention.retained(archive))
    stages.corpus(prepared, folder)


def _middle(stage: str, folder: RunFolder) -> None:
    from evenhand.runs import stages

    if stage == "collect":
        from evenhand.report.progress import lines

        stages.collect(folder, lines, ray="auto" if _RAY_JOB in os.environ else None)
    else:
        {"validate": stages.validate, "findings": stages.findings, "report": stages.report}[stage](folder)
    _log.info("Finished %s.", stage)


def _publish(order: Order, folder: RunFolder) -> None:
    from evenhand.archive.publish import publish

    archive = open_store(order.archive)
    entry = publish(
        folder,
        archive,
        model=order.model,
        version=order.version,
        audit_name=order.audit_name,
        owner=order.owner,
    )
    _conclude(order, folder, archive, entry, audited=True)


def _conclude(order: Order, folder: RunFolder, archive: Store, entry: Entry, *, audited: bool) -> None:
    from evenhand.archive.log import report_uri
    from evenhand.fleet.production import against

    key = f"{entry.prefix}/{FINDINGS}"
    try:
        findings = Findings.model_validate_json(archive.read(key) or b"")
    except ValueError:
        raise EvenhandError(f"{archive.uri}/{key} is missing or damaged. Restore it from a copy.") from None
    if findings.verdict != entry.verdict:
        raise EvenhandError(
            f"{archive.uri}/{key} does not have its log entry's verdict. Run `evenhand verify`."
        )
    failed = (check.summary or check.reason for check in findings.checks if check.verdict is Verdict.FAIL)
    result = Outcome(
        audited=audited,
        verdict=entry.verdict,
        audit_id=entry.audit_id,
        report=report_uri(archive, entry),
        summaries=tuple(failed),
        against=against(order, folder, archive, entry),
    )
    folder.create_record(OUTCOME, result)
    _log.info("%s. The report is %s", result.verdict, result.report)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
