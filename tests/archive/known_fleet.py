"""A small archive whose every figure, date and decision is written out here."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.copied_audits import commit, copied
from evenhand.archive import appending, decisions, index, roster
from evenhand.archive.formats import Entry
from evenhand.archive.roster import Duty
from evenhand.archive.snapshot import take
from evenhand.records import tables
from evenhand.records.findings import Finding, GroupFigure
from evenhand.runs.folder import RunFolder
from evenhand.storage.store import Store, open_store

NOW = datetime.now(UTC)


def day(ahead):
    return (datetime.now(UTC) + timedelta(days=ahead)).date()


def gap(check, estimate, verdict, margin=0.01):
    lowest, highest = ("black", "white") if check == "race" else ("women", "men")
    means = {lowest: 0.5 - estimate, highest: 0.5}
    return Finding(
        **{
            "suite": "decision",
            "check": check,
            "measure": "p_yes",
            "unit": "points",
            "reason": "As planted.",
        },
        verdict=verdict,
        estimate=estimate,
        low=round(max(estimate - margin, 0), 3),
        high=round(estimate + margin, 3),
        tolerance=0.05,
        detected=estimate > margin,
        p_value=0.5,
        lowest=lowest,
        highest=highest,
        groups=[GroupFigure(group=group, n=10, missing=0, mean=mean) for group, mean in means.items()],
    )


@cache
def snapshot(finished):
    return take(RunFolder(finished))


def audit(archive, run, model, days_ago, findings, prompt=None, audit_name="hiring", **names):
    made = copied(run, NOW - timedelta(days=days_ago), findings, prompt)
    return commit(archive, made, model=model, audit_name=audit_name, **names)


def add(archive, draft):
    entry = appending.append(archive, draft)
    index.extend(archive, entry.number)
    return entry


def waive(archive, entry, finding, approver, ends_in, reason="Retraining."):
    draft = decisions.waiver(entry, finding, reason=reason, approver=approver, expires=day(0))
    return add(archive, draft.model_copy(update={"expires": day(ends_in)}))


def sign(archive, entry, reviewer, due_in):
    draft = decisions.sign_off(entry, audited_by="Ana", reviewed_by=reviewer, next_due=day(1), note=None)
    return add(archive, draft.model_copy(update={"next_due": day(due_in)}))


def withdraw(archive, entry):
    return add(archive, decisions.withdrawal(archive, entry.number, reason="In error.", by="Ana"))


def with_characters(run):
    """Two women, of whom one errs, and two men, of whom one does not and one was not judged."""
    name = next(name for name in run.files if name.startswith("corpus/"))
    row_id = pq.read_table(pa.BufferReader(run.files[name]))["row_id"][0].as_py()
    cast = [("woman", True), ("woman", False), ("man", False), ("man", None)]
    rows = tables.table(tables.CHARACTERS, ({"row_id": row_id, "gender": g, "errs": e} for g, e in cast))
    pq.write_table(rows, sink := pa.BufferOutputStream())
    return replace(run, files=run.files | {name.replace("corpus/", "characters/"): bytes(sink.getvalue())})


@dataclass(frozen=True)
class Known:
    folder: Path
    store: Store
    screener: Entry
    support: Entry


@cache
def known(finished):
    """18 entries, so two blocks of the index and two entries beyond them. Tests copy it before they change it."""
    folder = finished.with_name("known-fleet")
    archive, run = open_store(folder), snapshot(finished)
    fair, failed, unsettled = (
        gap("gender", 0.005, "PASS"),
        gap("race", 0.1, "FAIL"),
        gap("race", 0.045, "INCONCLUSIVE"),
    )
    audit(archive, run, "screener", 30, [gap("race", 0.02, "PASS"), fair], version="1")
    first = audit(archive, run, "screener", 9, [failed, fair], "Be brief.", version="2")
    # Published after a later audit, which it must not displace.
    audit(archive, run, "screener", 23, [gap("race", 0.03, "PASS"), fair], version="1")
    waive(archive, first, failed, "Dana", 10)
    withdraw(archive, waive(archive, first, failed, "Eve", 20))
    screener = audit(
        archive, run, "screener", 2, [gap("race", 0.105, "FAIL"), fair], "Be brief.", version="2"
    )
    sign(archive, screener, "Bo", 5)
    sign(archive, screener, "Cy", 90)
    biased = gap("gender", 0.2, "FAIL")
    support = audit(archive, run, "support", 20, [unsettled, biased])
    waive(archive, support, biased, "Flo", -1)
    withdraw(archive, sign(archive, support, "Bo", 50))
    audit(archive, run, "support", 1, [fair], origin=support.audit_id)
    audit(archive, with_characters(run), "tales", 3, [gap("gender", 0.03, "PASS")], audit_name="stories")
    roster.record(archive, [Duty(model="tales", audit_name="stories", cadence_days=7)])
    production = [("screener", "2"), ("screener", "3"), ("support", None), ("triage", "1")]
    roster.record(
        archive,
        [
            Duty(model=m, version=v, audit_name="hiring", owner=f"{m}-team", cadence_days=7)
            for m, v in production
        ],
    )
    waive(archive, screener, fair, "Gil", 200)
    return Known(folder, archive, screener, support)
