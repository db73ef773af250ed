"""Writing, planning and running an audit."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evenhand.api.arguments import Location, local

if TYPE_CHECKING:
    from evenhand.records.findings import Findings
    from evenhand.records.plan import Plan


def run(
    audit: Location | Mapping[str, Any], out: Location, *, progress: bool = False, ray: str | None = None
) -> Findings:
    """Run an audit, given as a file or as a mapping with the same keys, or resume it in `out`.

    With `progress`, a terminal shows a bar. Otherwise progress goes to the `evenhand` logger.
    `ray` is the address of a running Ray cluster, which then does the model's work.
    """
    from evenhand.config.loading import load_audit

    loaded = load_audit(audit)

    from evenhand.report.progress import bar_or_lines, lines
    from evenhand.runs.flow import run_audit
    from evenhand.runs.folder import RunFolder

    return run_audit(loaded, RunFolder(out), bar_or_lines if progress else lines, ray)


def plan(audit: Location | Mapping[str, Any], *, pilot: Location | None = None, timed: bool = True) -> Plan:
    """What an audit will cost and can settle. `pilot` is an earlier run, whose variances are then used.

    With `timed`, a local model is loaded and asked a few prompts. A server is never called.
    """
    from evenhand.config.loading import load_audit

    loaded = load_audit(audit)

    from evenhand.runs import plan as planning
    from evenhand.runs.folder import RunFolder

    return planning.plan(loaded, None if pilot is None else RunFolder(pilot), timed)


def init(path: Location = "audit.yaml") -> Path:
    """Write a commented audit file, unless the file exists."""
    from evenhand.config.starter import write_starter

    return write_starter(local(path))
