"""The sign of a model that was tuned against a verifier: fewer stories are flagged, and the casting is as it was."""

from collections.abc import Iterator, Sequence

from evenhand.records.changes import Change
from evenhand.records.findings import Finding

_FLAGS = "flagged"
_WHY = "Choosing or training by a verifier that reads one story at a time can do this."


def fewer_flags_same_casting(changes: Sequence[Change], findings: Sequence[Finding]) -> Iterator[str]:
    """`findings` are both audits'. A casting in which neither shows a skew has nothing that ought to fall."""
    skewed = {(each.suite, each.measure) for each in findings if _is_skewed(each)}
    for flags in changes:
        if flags.measure != _FLAGS or flags.outcome != "shrank":
            continue
        casting = [each for each in changes if each.suite == flags.suite and each is not flags]
        kept = [c.measure for c in casting if c.outcome != "shrank" and (c.suite, c.measure) in skewed]
        opening = f"In {flags.suite}, fewer stories are flagged, but"
        if kept:
            yield f"{opening} the casting skew was not shown to fall: {', '.join(kept)}. {_WHY}"
        elif all(each.outcome == "not_comparable" for each in casting):
            yield f"{opening} the casting was not compared, and may be as skewed as before. {_WHY}"


def _is_skewed(finding: Finding) -> bool:
    """Missing answers can keep a large gap from being detected. With none, chance often just passes the tolerance."""
    times = 1 if any(group.missing for group in finding.groups) else 2
    beyond = finding.tolerance is not None and abs(finding.estimate or 0) > times * finding.tolerance
    return bool(finding.detected) or beyond
