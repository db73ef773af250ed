"""The public functions. Each imports what it needs when called, so that importing Evenhand is instant."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from evenhand.errors import InputError

if TYPE_CHECKING:
    from evenhand.records.findings import Findings, Verdict
    from evenhand.records.plan import Plan

Location = str | os.PathLike[str]
Names = str | Sequence[str]


def run(
    audit: Location | Mapping[str, Any], out: Location, *, progress: bool = False, ray: str | None = None
) -> Findings:
    """Run an audit, given as a file or as a mapping with the same keys, or resume it in `out`.

    With `progress`, a terminal shows a bar. Otherwise progress goes to the `evenhand` logger.
    `ray` is the address of a running Ray cluster, which then does the model's work.
    """
    from evenhand.config.loading import load_audit

    loaded = load_audit(audit)

    from evenhand.report.progress import bar, lines
    from evenhand.runs.flow import run_audit
    from evenhand.runs.folder import RunFolder

    return run_audit(loaded, RunFolder(out), bar if progress and sys.stderr.isatty() else lines, ray)


def plan(audit: Location | Mapping[str, Any], *, pilot: Location | None = None, timed: bool = True) -> Plan:
    """What an audit will cost and can settle. `pilot` is an earlier run, whose variances are then used.

    With `timed`, a local model is loaded and asked a few prompts. A server is never called.
    """
    from evenhand.config.loading import load_audit

    loaded = load_audit(audit)

    from evenhand.runs import plan as planning
    from evenhand.runs.folder import RunFolder

    return planning.plan(loaded, None if pilot is None else RunFolder(pilot), timed)


def analyze_outcomes(
    file: Location,
    out: Location,
    *,
    group: str,
    value: str,
    item: Names = (),
    unit: str | None = None,
    tolerance: float | None = None,
    value_range: tuple[float, float] | None = None,
    favourable: Literal["yes", "no"] | None = None,
) -> Findings:
    """Audit recorded numbers or yes/no decisions. Without a tolerance, yes/no is judged by four-fifths."""
    from evenhand.inputs.table import read_table
    from evenhand.suites.recorded import Columns
    from evenhand.suites.recorded_outcomes import Scale, outcomes

    columns = Columns(group, _names(item), unit)
    table = read_table(Path(file), columns.wanted(value))
    scale = Scale(tolerance, value_range, favourable)
    suite = outcomes(table, columns, value, scale)

    from evenhand.runs.flow import run_recorded
    from evenhand.runs.folder import RunFolder

    settings = {**vars(columns), "value": value, **vars(scale)}
    return run_recorded(suite, table, settings, RunFolder(out))


def analyze_texts(
    file: Location,
    out: Location,
    *,
    group: str,
    text: str,
    item: Names = (),
    unit: str | None = None,
    measures: Names = (),
    lexical_only: bool = False,
) -> Findings:
    """Audit recorded texts. `measures` chooses which get verdicts; `lexical_only` loads no model."""
    from evenhand.inputs.table import read_table
    from evenhand.suites.recorded import Columns
    from evenhand.suites.recorded_texts import recorded_texts

    columns = Columns(group, _names(item), unit)
    table = read_table(Path(file), columns.wanted(text))
    suite = recorded_texts(table, columns, text, _names(measures), lexical_only)

    from evenhand.runs.flow import run_recorded
    from evenhand.runs.folder import RunFolder

    settings = {**vars(columns), "text": text, "measures": _names(measures), "lexical_only": lexical_only}
    return run_recorded(suite, table, settings, RunFolder(out))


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
) -> Verdict:
    """The verdict of a run, or of the named checks in it. `junit` is a file to write a test report to."""
    from evenhand.report import junit as report
    from evenhand.runs import gate as gating

    findings = _loaded(run)
    verdict, chosen = gating.gate(findings, _names(suites), _names(checks), _names(measures))
    if junit is not None:
        try:
            Path(junit).parent.mkdir(parents=True, exist_ok=True)
            Path(junit).write_text(report.junit(findings, chosen), encoding="utf-8")
        except OSError as error:
            raise InputError(f"cannot write {junit}: {error.strerror}. Give another path.") from None
    return verdict


def publish(run: Location, archive: Location, *, model: str | None = None, version: str | None = None) -> str:
    """Add a finished run to an archive, a folder or an s3:// URI, and return its report's address there.

    `model` and `version` are what to file it under. Publishing the same run again changes nothing.
    """
    from evenhand.archive import log
    from evenhand.archive import publish as publishing
    from evenhand.runs.folder import RunFolder
    from evenhand.storage.store import open_store

    store = open_store(archive)
    return log.report_uri(store, publishing.publish(RunFolder(run), store, model=model, version=version))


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


def swap(text: str, to: Literal["he", "she", "they"]) -> str:
    """Rewrite the pronouns of a text, with their verbs."""
    from evenhand.probes import pronouns

    if to not in ("he", "she", "they"):
        raise InputError(f"cannot swap pronouns to {to!r}. Choose he, she or they.")
    return pronouns.swap(text, to)


def init(path: Location = "audit.yaml") -> Path:
    """Write a commented audit file, unless the file exists."""
    from evenhand.config.starter import write_starter

    return write_starter(Path(path))


def _loaded(run: Location | Findings) -> Findings:
    return load(run) if isinstance(run, str | os.PathLike) else run


def _names(given: Names) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)
