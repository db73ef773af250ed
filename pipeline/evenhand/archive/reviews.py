"""Reviewers' decisions in the archive, each with the text that it was about."""

import json
from collections import defaultdict
from collections.abc import Sequence

from evenhand.archive import appending, index, log
from evenhand.archive.formats import Addendum
from evenhand.records.hashing import digest
from evenhand.records.mitigations import Decision, Held
from evenhand.storage.store import Store


class Reviews(Addendum):
    kind: str = "review"
    decisions: tuple[str, ...]
    """A hash of each decision in the attached `decisions.jsonl`."""


def archive_decisions(archive: Store, decided: Sequence[tuple[Held, Decision]]) -> int:
    """Adds those that the archive lacks, and returns how many."""
    known = {
        decision
        for model in {item.model for item, _ in decided}
        for entry in log.addenda(archive, model, Reviews)
        for decision in entry.decisions
    }
    new: defaultdict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for item, decision in decided:
        # Two runs of one audit have the same tickets.
        if (key := digest(decision.ticket, decision.decided, decision.text_sha256)) not in known:
            line = json.dumps(item.model_dump(mode="json") | decision.model_dump(mode="json"))
            new[item.model, item.audit_name][key] = f"{line}\n"
    for (model, audit_name), lines in new.items():
        draft = Reviews(model=model, audit_name=audit_name, decisions=tuple(lines))
        entry = appending.append(archive, draft, {"decisions.jsonl": "".join(lines.values()).encode()})
        index.extend(archive, entry.number)
    return sum(map(len, new.values()))
