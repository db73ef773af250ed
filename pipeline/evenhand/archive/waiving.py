"""Which of a run's findings the archive's waivers let through a gate today."""

from collections.abc import Sequence
from dataclasses import dataclass

from evenhand.archive import decisions, log, signing
from evenhand.archive.formats import Addendum, Waiver
from evenhand.archive.verify import history
from evenhand.errors import EvenhandError
from evenhand.records.findings import Finding, Verdict
from evenhand.runs.gate import Address, Waivers, address
from evenhand.storage.store import Store


@dataclass(frozen=True)
class Gated:
    """What is at the gate."""

    model: str
    version: str | None
    recipe_hash: str
    checks: Sequence[Finding]


def waivers(archive: Store, gated: Gated, trusted: frozenset[str]) -> Waivers:
    """A withdrawal counts whoever signed it, since it can only close the gate."""
    open_checks = [check for check in gated.checks if check.verdict is not Verdict.PASS]
    addenda = log.addenda(archive, gated.model, Addendum)
    given = [entry for entry in reversed(addenda) if isinstance(entry, Waiver)]
    standing = {waiver.number for waiver in decisions.standing(addenda, Waiver)}
    honoured: dict[Address, str] = {}
    notes = []
    if fit := [w.number for w in given for check in open_checks if not _unfit(w, gated, check, standing)]:
        # A withdrawal whose claim was deleted is not among the addenda, so the log itself is read.
        standing &= {waiver.number for waiver in decisions.standing(log.since(archive, min(fit)), Waiver)}
        notes += _check_versions(archive, min(fit))
    for check in open_checks:
        own = [waiver for waiver in given if (waiver.suite, waiver.check, waiver.measure) == address(check)]
        judged = [(w, _unfit(w, gated, check, standing) or _unproven(archive, w, trusted)) for w in own]
        if waiver := next((waiver for waiver, objection in judged if objection is None), None):
            honoured[address(check)] = (
                f"waiver {waiver.number}, approved by {waiver.approver} until {waiver.expires}: {waiver.reason}"
            )
        else:
            notes += [
                f"{'/'.join(address(check))}: waiver {w.number} {objection}." for w, objection in judged
            ]
    if open_checks and not given:
        notes.append(
            f"{archive.uri} has no waiver for {gated.model}. If it is filed otherwise, give --model."
        )
    return Waivers(honoured, tuple(notes))


def _unfit(waiver: Waiver, gated: Gated, check: Finding, standing: set[int]) -> str | None:
    if waiver.number not in standing:
        return "was withdrawn"
    if waiver.expires < decisions.today():
        return f"expired after {waiver.expires}"
    if waiver.version != gated.version:
        return f"is for version {waiver.version} (see --version)" if waiver.version else "is for no version"
    return decisions.misfit(waiver, gated.recipe_hash, check)


def _check_versions(archive: Store, start: int) -> list[str]:
    """A log that has lost its end is sound, but a bucket that keeps versions remembers. Returns notes."""
    try:
        problems = history.overwritten(archive, start)
    except EvenhandError as error:
        return [f"Earlier versions of the log were not looked at: {error}"]
    for key, problem in problems:
        raise EvenhandError(f"{archive.uri}/{key} {problem}. It may have withdrawn a waiver. Restore it.")
    return []


def _unproven(archive: Store, waiver: Waiver, trusted: frozenset[str]) -> str | None:
    if waiver.signer and not signing.signed_by(log.stored(archive, waiver.number), waiver.signer):
        return "does not match its signature"
    return "is not signed by a trusted key" if trusted and waiver.signer not in trusted else None
