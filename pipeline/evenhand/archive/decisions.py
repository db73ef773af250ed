"""Records sign-offs, waivers and their withdrawal, and says which of them stand."""

from collections.abc import Iterable
from datetime import UTC, date, datetime
from typing import Any, TypeVar

from evenhand.archive import log, objects
from evenhand.archive.formats import Entry, Link, SignOff, Waiver, Withdrawal
from evenhand.archive.layout import Place, check_name
from evenhand.errors import InputError
from evenhand.records.findings import Finding, Findings, Verdict
from evenhand.records.parsing import parse
from evenhand.runs.folder import FINDINGS
from evenhand.runs.gate import address, chosen
from evenhand.storage.store import Store

_Decision = TypeVar("_Decision", SignOff, Waiver)


def standing(entries: Iterable[Link], shape: type[_Decision]) -> list[_Decision]:
    """The decisions of one kind that have not been withdrawn, oldest first. A waiver may still have expired."""
    entries = list(entries)
    withdrawn = {entry.withdraws for entry in entries if isinstance(entry, Withdrawal)}
    return [entry for entry in entries if isinstance(entry, shape) and entry.number not in withdrawn]


def covers(waiver: Waiver, recipe_hash: str, finding: Finding) -> bool:
    """Whether this is the finding that was accepted, or one no worse. Model, version and date are not looked at."""
    return address(finding) == (waiver.suite, waiver.check, waiver.measure) and not misfit(
        waiver, recipe_hash, finding
    )


def misfit(waiver: Waiver, recipe_hash: str, finding: Finding) -> str | None:
    """Why a waiver for this check does not cover this finding of it."""
    if recipe_hash != waiver.recipe_hash:
        return "was given for another recipe: the model, its settings or the audit have changed"
    if finding.verdict != waiver.verdict:
        return f"accepts {waiver.verdict}, not {finding.verdict}"
    if (finding.lowest, finding.highest) != (waiver.lowest, waiver.highest):
        return "was given when the difference was between other groups, or the other way round"
    if (finding.low, finding.high) == (waiver.low, waiver.high) or _no_worse(waiver, finding):
        return None
    return "was given for a smaller difference: the estimate is now beyond the interval that was accepted"


def sign_off(audit: Entry, *, audited_by: str, reviewed_by: str, next_due: date, note: str | None) -> SignOff:
    _check_names({"auditor": audited_by, "reviewer": reviewed_by, "note": note})
    if next_due <= (started := Place.of(audit).started.astimezone(UTC).date()):
        raise InputError(
            f"the next audit cannot be due on {next_due}: this one began on {started}. Give a later day."
        )
    return SignOff(
        **_about(audit),
        audited_by=audited_by,
        reviewed_by=reviewed_by,
        next_due=next_due,
        note=note,
    )


def waiver(audit: Entry, finding: Finding, *, reason: str, approver: str, expires: date) -> Waiver:
    _check_names({"reason": reason, "approver": approver})
    if expires < today():
        raise InputError(
            f"a waiver that ends on {expires} has expired already. Give today (in UTC) or later."
        )
    return Waiver(
        **_about(audit),
        recipe_hash=audit.recipe_hash,
        reason=reason,
        approver=approver,
        expires=expires,
        **finding.model_dump(
            include={"suite", "check", "measure", "verdict", "lowest", "highest", "low", "high"}
        ),
    )


def withdrawal(archive: Store, number: int, *, reason: str, by: str) -> Withdrawal:
    _check_names({"reason": reason, "name": by})
    entry = log.entries(archive, number, number + 1)[0] if 0 <= number < log.length(archive) else None
    if not isinstance(entry, SignOff | Waiver):
        raise InputError(
            f"entry {number} of {archive.uri} is not a sign-off or a waiver. "
            "Give the number that `evenhand sign-off` or `evenhand waive` printed."
        )
    named = entry.model_dump(include={"model", "version", "audit_name", "about"})
    return Withdrawal(withdraws=number, reason=reason, withdrawn_by=by, **named)


def to_waive(
    archive: Store, audit: Entry, suite: str | None, check: str | None, measure: str | None
) -> Finding:
    """The one finding of the archived audit that did not pass and has these names."""
    item = next(item for item in objects.contents(archive, audit).objects if item.name == FINDINGS)
    findings = parse(Findings, objects.fetch(archive, item.key, item.sha256), f"{archive.uri}/{item.key}")
    names = [[] if name is None else [name] for name in (suite, check, measure)]
    found = [finding for finding in chosen(findings, *names) if finding.verdict is not Verdict.PASS]
    if not found:
        raise InputError(f"there is nothing to waive: every such check of audit {audit.audit_id} passed.")
    if len(found) > 1:
        choices = (
            f"  --suite {f.suite} --check {f.check} --measure {f.measure}   ({f.verdict})" for f in found
        )
        raise InputError(
            "\n".join(["a waiver is for one finding, and several did not pass. Choose:", *choices])
        )
    return found[0]


def today() -> date:
    return datetime.now(UTC).date()


def _about(audit: Entry) -> dict[str, Any]:
    return audit.model_dump(include={"model", "version", "audit_name"}) | {"about": audit.audit_id}


def _no_worse(waiver: Waiver, finding: Finding) -> bool:
    if finding.estimate is None:
        return False
    above_low = waiver.low is not None and finding.estimate >= waiver.low
    below_high = waiver.high is not None and finding.estimate <= waiver.high
    return {"gap": below_high, "ratio": above_low}.get(finding.scale, above_low and below_high)


def _check_names(names: dict[str, str | None]) -> None:
    for what, name in names.items():
        check_name(what, name)
