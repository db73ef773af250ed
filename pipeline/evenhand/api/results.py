"""What is done with a finished run."""

from __future__ import annotations

import logging
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from evenhand.api.arguments import Location, Names, locations, names, write_file
from evenhand.errors import InputError

if TYPE_CHECKING:
    from evenhand.records.findings import Findings, Verdict
    from evenhand.runs.gate import Gate, Waivers

_log = logging.getLogger("evenhand")


def load(run: Location) -> Findings:
    """The findings of a finished run."""
    from evenhand.runs.folder import RunFolder

    return RunFolder(run).findings()


def gate(
    run: Location | Findings,
    *,
    suites: Names = (),
    checks: Names = (),
    measures: Names = (),
    junit: Location | None = None,
    archive: Location | None = None,
    model: str | None = None,
    version: str | None = None,
    trust: Location | Sequence[Location] = (),
) -> Verdict | Literal["WAIVED"]:
    """The verdict of a run, or of the named checks in it. `junit` is a file to write a test report to.

    With `archive`, the waivers there for this `model` and `version` are honoured; with `trust`, only those
    that these public keys signed. If they cover every check that did not pass, the result is "WAIVED".
    """
    filed = Filed(archive, model, version, locations(trust))
    return judged(run, (names(suites), names(checks), names(measures)), filed, junit).outcome


class Filed(NamedTuple):
    """Where a run's waivers are, and whose count."""

    archive: Location | None
    model: str | None
    version: str | None
    trust: Sequence[Location]


def judged(
    run: Location | Findings, chosen: Sequence[Sequence[str]], filed: Filed, junit: Location | None
) -> Gate:
    """All that `gate` decides, for the command line to print. `chosen` is the suites, checks and measures."""
    from evenhand.runs.gate import Gate, narrowed

    whole = _loaded(run)
    findings = narrowed(whole, *chosen)
    if len(findings.checks) < len(whole.checks):
        told = "Gating on %d of %d checks. The whole audit's verdict is %s."
        _log.info(told, len(findings.checks), len(whole.checks), whole.verdict)
    result = Gate(findings, _waivers(run, findings, filed))
    if junit is not None:
        from evenhand.report import junit as report

        write_file(junit, report.junit(findings, result.waivers.honoured).encode())
    return result


def publish(
    run: Location,
    archive: Location,
    *,
    model: str | None = None,
    version: str | None = None,
    key: Location | None = None,
    retain_days: int | None = None,
) -> str:
    """Add a finished run to an archive, a folder or an s3:// URI, and return its report's address there.

    `model` and `version` are what to file it under. Publishing the same run again changes nothing.
    `key` is a file with a private key to sign with. `retain_days` locks it, in a bucket with Object Lock.
    """
    from evenhand.archive import log, signing
    from evenhand.archive import publish as publishing
    from evenhand.runs.folder import RunFolder
    from evenhand.storage.store import open_store

    store, signer = open_store(archive), signing.private_key(key)
    entry = publishing.publish(
        RunFolder(run), store, model=model, version=version, key=signer, retain_days=retain_days
    )
    _log.info("Audit %s is entry %d of the log.", entry.audit_id, entry.number)
    return log.report_uri(store, entry)


def assert_passes(run: Location | Findings) -> None:
    """Raise AssertionError unless the audit's verdict is PASS, listing every check that did not pass."""
    __tracebackhide__ = True
    findings = _loaded(run)
    if (verdict := gate(findings)) != "PASS":
        lines = [
            f"{f.verdict} {f.suite}/{f.check}/{f.measure}: {f.summary} {f.reason}"
            for f in findings.checks
            if f.verdict != "PASS"
        ]
        raise AssertionError("\n".join([f"The audit {findings.name} is {verdict}, not PASS.", *lines]))


def _loaded(run: Location | Findings) -> Findings:
    return load(run) if isinstance(run, str | os.PathLike) else run


def _waivers(run: Location | Findings, findings: Findings, filed: Filed) -> Waivers:
    from evenhand.runs.gate import Waivers

    if filed.archive is None:
        if filed.model or filed.version or filed.trust:
            raise InputError(
                "a model, a version or a trusted key only chooses waivers. Give the archive too."
            )
        return Waivers()
    if not isinstance(run, str | os.PathLike):
        raise InputError(
            "a waiver is tied to a run's recipe, which findings do not hold. Give the run's folder."
        )
    from evenhand.archive import signing, waiving
    from evenhand.records.hashing import digest
    from evenhand.runs.folder import RunFolder
    from evenhand.storage.store import open_store

    manifest = RunFolder(run).manifest()
    model = filed.model or manifest.subject.name
    gated = waiving.Gated(model, filed.version, digest(manifest.recipe), findings.checks)
    return waiving.waivers(open_store(filed.archive), gated, signing.trusted(filed.trust))
