"""One actor's life: waiting for room, starting, and then working on a shard at a time."""

from contextlib import suppress
from importlib.metadata import version
from typing import Any

import ray
from ray.exceptions import GetTimeoutError
from ray.util.placement_group import placement_group, placement_group_table, remove_placement_group
from ray.util.scheduling_strategies import PlacementGroupSchedulingStrategy

from evenhand.runs.cluster.actor import Actor
from evenhand.runs.cluster.needs import Need
from evenhand.runs.cluster.outcomes import fetch
from evenhand.runs.worker import Shard


class Seat:
    """Room is reserved before the actor is made, since only that tells a full cluster from a slow start."""

    def __init__(self, need: Need) -> None:
        self._need = need
        wanted = {"CPU": need.each.cpus, "GPU": need.each.gpus}
        self._room = placement_group([{name: amount for name, amount in wanted.items() if amount}])
        self._actor: Any = None
        self._opening: Any = None
        self._counts: Any = None
        self.placement: dict[str, Any] | None = None
        self.shard: Shard | None = None

    @property
    def has_room(self) -> bool:
        return self._actor is not None

    @property
    def is_free(self) -> bool:
        return self.placement is not None and self.shard is None

    def open(self, uri: str, key: str) -> bool:
        """Takes the next step without waiting. True once the actor is up."""
        if self._actor is None:
            if placement_group_table(self._room)["state"] != "CREATED":
                return False
            kind: Any = ray.remote(Actor)
            self._actor = kind.options(
                num_cpus=self._need.each.cpus,
                num_gpus=self._need.each.gpus,
                scheduling_strategy=PlacementGroupSchedulingStrategy(self._room),
            ).remote()
            self._opening = self._actor.open.remote(uri, key, self._need, version("evenhand"))
        if _is_ready(self._opening):
            self.placement = fetch(self._opening, f"a {self._need.role}")
        return self.placement is not None

    def begin(self, shard: Shard) -> None:
        self.shard, self._counts = shard, self._actor.work.remote(shard)

    def poll(self) -> int:
        """The shard's responses in hand, or 0 with no news. `shard` becomes None when it is finished."""
        answered = 0
        while self.shard and _is_ready(self._counts):
            if (count := next(self._counts, None)) is None:
                self.shard = None
            else:
                answered = fetch(count, f"a {self._need.role}")
        return answered

    def unload(self) -> list[Any]:
        """Lets a free actor end its model's own processes. Returns what to wait for."""
        return [self._actor.close.remote()] if self.is_free else []

    def release(self) -> None:
        # Whatever cannot be released now goes when this process disconnects.
        with suppress(GetTimeoutError):
            remove_placement_group(self._room)
            if self._actor is not None:
                ray.kill(self._actor)


def _is_ready(reference: Any) -> bool:
    return bool(ray.wait([reference], timeout=0)[0])
