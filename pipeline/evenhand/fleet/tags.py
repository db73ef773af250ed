"""The tags on a model version by which its promotion can be gated."""

from collections.abc import Collection, Mapping

from evenhand.fleet.order import Outcome

VERDICT = "evenhand.verdict"
REPORT = "evenhand.report"
SUBJECT = "evenhand.subject"
PASS, BROKEN, PENDING = "PASS", "BROKEN", "PENDING"

_AUDIT = "evenhand.audit."
_WORST_FIRST = (BROKEN, "FAIL", PENDING, "INCONCLUSIVE", PASS)
_LONGEST_REASON = 1000


def after(
    tags: Mapping[str, str],
    subject: str,
    results: Mapping[str, Outcome | str],
    required: Collection[str] | None,
) -> dict[str, str]:
    """Evenhand's tags as they should be once these results are in.

    Other audits keep their earlier results, so that a pass of one cannot cover the failure of another.
    """
    audits = {} if are_copied(tags, subject) else _audits(tags)
    # A writer that died after withdrawing the PASS left its audit's own tag behind, and which is unknown.
    if tags.get(VERDICT) in (BROKEN, "FAIL", "INCONCLUSIVE") and not any(map(_falls_short, audits.values())):
        audits = {name: {"verdict": PENDING} for name in audits}
    if required is not None:
        audits = {name: audits.get(name, {"verdict": PENDING}) for name in required}
    for name, result in results.items():
        if isinstance(result, str):
            audits[name] = {"verdict": BROKEN, "reason": result[:_LONGEST_REASON] or "unknown"}
        else:
            audits[name] = {"verdict": result.verdict.value, "report": result.report}
    if not audits:
        return {}
    worst = min((audits[name] for name in sorted(audits)), key=_rank)
    wanted = {f"{_AUDIT}{name}.{part}": value for name in audits for part, value in audits[name].items()}
    wanted |= {REPORT: worst["report"]} if "report" in worst else {}
    return wanted | {SUBJECT: subject, VERDICT: _WORST_FIRST[_rank(worst)]}


def are_copied(tags: Mapping[str, str], subject: str) -> bool:
    """MLflow copies a version with its tags, though the copy may have other audits to pass."""
    return tags.get(SUBJECT, subject) != subject


def is_ours(key: str) -> bool:
    return key in (VERDICT, REPORT, SUBJECT) or key.startswith(_AUDIT)


def _audits(tags: Mapping[str, str]) -> dict[str, dict[str, str]]:
    audits: dict[str, dict[str, str]] = {}
    for key, value in tags.items():
        if key.startswith(_AUDIT):
            name, _, part = key.removeprefix(_AUDIT).rpartition(".")
            audits.setdefault(name, {})[part] = value
    return audits


def _falls_short(audit: Mapping[str, str]) -> bool:
    return audit.get("verdict") != PASS


def _rank(audit: Mapping[str, str]) -> int:
    verdict = audit.get("verdict", PENDING)
    return _WORST_FIRST.index(verdict if verdict in _WORST_FIRST else BROKEN)
