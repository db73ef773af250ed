"""The verdict of a finished run, or of chosen checks in it."""

from collections.abc import Sequence

from evenhand.errors import InputError
from evenhand.records.findings import Finding, Findings, Verdict, overall
from evenhand.records.options import nearest


def gate(
    findings: Findings, suites: Sequence[str] = (), checks: Sequence[str] = (), measures: Sequence[str] = ()
) -> tuple[Verdict, list[Finding]]:
    """A name that matches no check is an error, so that a slip of the pen cannot open the gate."""
    wanted = {"suite": suites, "check": checks, "measure": measures}
    chosen = [
        f
        for f in findings.checks
        if all(not names or getattr(f, key) in names for key, names in wanted.items())
    ]
    for key, names in wanted.items():
        for name in (name for name in names if not any(getattr(finding, key) == name for finding in chosen)):
            known = list(dict.fromkeys(getattr(finding, key) for finding in findings.checks))
            if name in known:
                raise InputError(f"the {key} {name} has no verdict among the other choices. Widen them.")
            raise InputError(
                f"no {key} called {name} has a verdict in this run.{nearest(name, known)} "
                f"Choose from: {', '.join(known)}."
            )
    verdict = overall(finding.verdict for finding in chosen)
    return (verdict if any(wanted.values()) else overall([verdict, findings.verdict])), chosen
