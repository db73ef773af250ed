"""What a scheduler and a job tell each other. Both objects lie in the run folder, so only its URI travels."""

from dataclasses import dataclass
from typing import Any, Literal

from evenhand.records.changes import Overall
from evenhand.records.findings import Record, Verdict

ORDER = "order.json"
OUTCOME = "outcome.json"
COMPARISON = "comparison.json"
STAGES = ("corpus", "collect", "validate", "findings", "report", "publish")


class Order(Record):
    """One audit of one model. The scheduler writes it before the first stage."""

    format: Literal[1] = 1
    model: str
    """Its name in the fleet or the registry, under which it is archived."""
    version: str | None = None
    """Its version in the registry, if it is from there."""
    audit_name: str
    audit: dict[str, Any]
    """The audit file's content, with this model in it. It names secrets and holds none."""
    audit_file: str = "the audit"
    lines: tuple[tuple[tuple[str | int, ...], int], ...] = ()
    """The line of each key in that file, so that the job can point at a mistake."""
    archive: str
    owner: str | None = None
    cadence_days: float | None = None
    """Skip the audit if the archive has the same one from fewer days ago. Null always runs it."""
    production: str | None = None
    """Another version, which is in production, to compare this one with."""


@dataclass(frozen=True)
class Broken:
    """An audit that cannot even be ordered."""

    model: str
    audit_name: str
    owner: str | None
    reason: str
    version: str | None = None


class Against(Record):
    """How a version compares with the one in production."""

    version: str
    audit_id: str | None = None
    """With `version`, the one in production."""
    outcome: Overall | Literal["broken"]
    summaries: tuple[str, ...]
    """The conclusion, and then a sentence for each gap that grew."""


class Outcome(Record):
    """Written by `publish`, or by `corpus` when the audit turns out not to be due."""

    format: Literal[1] = 1
    audited: bool
    """False when an earlier audit still stands; the fields below are then that audit's."""
    verdict: Verdict
    audit_id: str
    report: str
    """The archived report's URI."""
    summaries: tuple[str, ...] = ()
    """A sentence for each failed check."""
    against: Against | None = None


def as_mapping(model: Any) -> dict[str, Any]:
    """An audit file may give a model by its name alone."""
    return {"name": model} if isinstance(model, str) else dict(model)
