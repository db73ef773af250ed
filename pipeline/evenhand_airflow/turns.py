"""Lets one DAG run at a time do a given audit of a given model version. Other audits go on beside it.

Each taker creates the next numbered claim, which only one can do. A claim is never released: it ends
when Airflow says that its holder's tasks have ended, however they did.
"""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass

from evenhand.storage.store import Store
from evenhand_airflow.plan import Entry


@dataclass(frozen=True)
class Holder:
    dag_id: str
    run_id: str
    map_index: int


def take(runs: Store, entry: Entry, taker: Holder, working: Callable[[Holder], bool]) -> Holder:
    """Returns whose turn it is."""
    subject = json.dumps([entry["model"], entry["version"], entry["audit_name"]])
    folder = f"_turns/{hashlib.sha256(subject.encode()).hexdigest()[:24]}"
    while True:
        number = 0
        if claims := runs.keys(folder):
            number = int(claims[-1].removeprefix(f"{folder}/").removesuffix(".json")) + 1
            if claim := runs.read(claims[-1]):
                holder = Holder(**json.loads(claim))
                if holder == taker or working(holder):
                    return holder
        if runs.create(f"{folder}/{number:08d}.json", json.dumps(asdict(taker)).encode()):
            return taker
