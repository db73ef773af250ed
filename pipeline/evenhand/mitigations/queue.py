"""The review queue, in a folder or a bucket. Nothing in it is changed or removed, so a crash loses nothing."""

import logging
import re
from datetime import UTC, datetime

from evenhand.errors import EvenhandError, InputError
from evenhand.records.hashing import sha256
from evenhand.records.mitigations import Decision, Held, Outcome
from evenhand.records.parsing import parse
from evenhand.storage.store import Store

_HELD, _DECISIONS = "review/held", "review/decisions"
_TICKET = re.compile(r"[0-9a-f]{32}")
_log = logging.getLogger("evenhand")


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


class Queue:
    def __init__(self, store: Store) -> None:
        self._store, self.uri = store, store.uri

    def hold(self, item: Held) -> None:
        """Holding a ticket again changes nothing."""
        self._store.create(f"{_HELD}/{item.ticket}.json", item.model_dump_json(indent=1).encode())

    def tickets(self) -> list[str]:
        return self._listed(_HELD)

    def undecided(self) -> list[str]:
        return sorted(set(self.tickets()) - set(self._listed(_DECISIONS)))

    def waiting(self) -> list[Held]:
        """The oldest first. One that cannot be read stays held, and keeps no other from its review."""
        items = []
        for ticket in self.undecided():
            try:
                items.append(self.item(ticket))
            except EvenhandError as error:
                _log.warning("%s", error)
        return sorted(items, key=lambda item: item.held)

    def decided(self) -> list[tuple[Held, Decision]]:
        items = map(self.item, self._listed(_DECISIONS))
        found = [(item, decision) for item in items if (decision := self.decision(item))]
        return sorted(found, key=lambda pair: pair[1].decided)

    def item(self, ticket: str) -> Held:
        key = f"{_HELD}/{ticket}.json"
        if not _TICKET.fullmatch(ticket) or (data := self._store.read(key)) is None:
            raise InputError(
                f"{self.uri} has no ticket {ticket!r}. `evenhand review --list` shows those that wait."
            )
        return parse(Held, data, f"{self.uri}/{key}")

    def decision(self, item: Held) -> Decision | None:
        key = f"{_DECISIONS}/{item.ticket}.json"
        if (data := self._store.read(key)) is None:
            return None
        decision = parse(Decision, data, f"{self.uri}/{key}")
        if decision.text_sha256 != _sha256(item.text):
            raise EvenhandError(
                f"{self.uri}/{_HELD}/{item.ticket}.json is not the text that was reviewed. Restore it from a copy."
            )
        return decision

    def decide(self, item: Held, outcome: Outcome, reviewer: str, note: str = "") -> Decision:
        """Returns the decision that stands, which is another reviewer's if that came first."""
        decision = Decision(
            ticket=item.ticket,
            outcome=outcome,
            reviewer=reviewer,
            note=note,
            decided=now(),
            text_sha256=_sha256(item.text),
        )
        self._store.create(f"{_DECISIONS}/{item.ticket}.json", decision.model_dump_json(indent=1).encode())
        return self.decision(item) or decision

    def _listed(self, folder: str) -> list[str]:
        names = (key.removeprefix(f"{folder}/").removesuffix(".json") for key in self._store.keys(folder))
        return [name for name in names if _TICKET.fullmatch(name)]


def _sha256(text: str) -> str:
    return sha256(text.encode())
