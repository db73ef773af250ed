"""Whether an audit must run, or an archived one still stands."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from evenhand.archive import decisions, log
from evenhand.archive.formats import Addendum, Entry, SignOff
from evenhand.fleet.order import Order
from evenhand.storage.store import Store

_MOST_SLACK = timedelta(days=3)
_BETWEEN_SCHEDULES = timedelta(days=7)


@dataclass(frozen=True)
class Decision:
    standing: Entry | None
    """The audit that still stands; None if a new one is due."""
    reason: str


def decide(
    order: Order, recipe_hash: str, last: Entry | None, now: datetime, signed: SignOff | None = None
) -> Decision:
    if order.cadence_days is None:
        return Decision(None, "it was forced")
    if last is None:
        return Decision(None, "the archive has no such audit")
    if last.recipe_hash != recipe_hash:
        return Decision(None, f"the recipe differs from that of audit {last.audit_id}")
    # The next schedule would be too late.
    if signed and signed.next_due < (now.astimezone(UTC) + _BETWEEN_SCHEDULES).date():
        return Decision(None, f"sign-off {signed.number} asks for the next audit by {signed.next_due}")
    cadence, age = timedelta(days=order.cadence_days), now - datetime.fromisoformat(last.started)
    said = f"audit {last.audit_id} is {age / timedelta(days=1):.1f} days old"
    said += f", and the cadence is {order.cadence_days:g} days"
    # An audit starts some time after its schedule fires, so a week later it is not quite a week old.
    if age >= cadence - min(cadence / 4, _MOST_SLACK):
        return Decision(None, said)
    return Decision(last, f"nothing has changed, {said}")


def last_audit(order: Order, archive: Store) -> Entry | None:
    """The latest of this very version: otherwise two versions in use would make each other due."""
    return log.latest(archive, order.model, order.audit_name, version=order.version)


def confirmed(archive: Store, decision: Decision) -> Decision:
    """The last audit is found by its claim. A later one that has lost its claim may have failed."""
    if (last := decision.standing) is None:
        return decision
    series, started = (last.model, last.version, last.audit_name), datetime.fromisoformat(last.started)
    for entry in log.since(archive, last.number + 1):
        if (
            isinstance(entry, Entry)
            and not entry.origin
            and (entry.model, entry.version, entry.audit_name) == series
            and datetime.fromisoformat(entry.started) >= started
        ):
            return Decision(None, f"the log has a later audit, {entry.audit_id}. Run `evenhand verify`")
    return decision


def sign_off(archive: Store, last: Entry | None) -> SignOff | None:
    """The one that asks soonest for an audit after `last`. Of an audit's sign-offs, the newest counts."""
    if last is None:
        return None
    newest = {
        signed.about: signed
        for signed in decisions.standing(log.addenda(archive, last.model, Addendum), SignOff)
        if (signed.version, signed.audit_name) == (last.version, last.audit_name)
    }
    started = datetime.fromisoformat(last.started)
    unmet = [
        s
        for s in newest.values()
        if s.about == last.audit_id or datetime.fromisoformat(s.published) > started
    ]
    return min(unmet, key=lambda signed: signed.next_due, default=None)
