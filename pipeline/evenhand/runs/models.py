"""A worker's models: behind the cache and the budget, and loaded only when a request gets past both."""

import socket
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import partial

from evenhand.config.audit import Audit
from evenhand.errors import EvenhandError
from evenhand.models.backends import ModelOptions
from evenhand.models.metering import Meter, Metered
from evenhand.models.protocol import Model
from evenhand.runs.budget import Allowance, ledger_of
from evenhand.runs.cache import Cached, is_reusable
from evenhand.storage.store import Store, open_store

Identity = Mapping[str, str]
_Key = tuple[ModelOptions, Meter | None]


class Models:
    def __init__(self, audit: Audit, run: Store, *, identified_here: bool) -> None:
        self._audited = audit.model
        self._cache = open_store(audit.cache) if audit.cache else None
        self._allowance = Allowance(ledger) if (ledger := ledger_of(audit, run)) else None
        # Files that changed after they were hashed would put wrong answers in the cache for good.
        self._trusted = identified_here and not self._cache
        self._loaded: dict[_Key, Model] = {}
        self._cached: dict[_Key, Cached] = {}

    def audited(self, identity: Identity) -> tuple[Model, Callable[[], bool]]:
        """With it, a function that tells whether every answer from now until then came from the cache."""
        model = self._model(self._audited, identity, self._allowance)
        if not isinstance(model, Cached):
            return model, lambda: False
        calls = model.calls
        return model, lambda: model.calls == calls

    def judge(self, options: ModelOptions, identity: Identity) -> Model:
        return self._model(options, identity, None)

    def spending_on(self, suite: str) -> AbstractContextManager[None]:
        return self._allowance.spending_on(suite) if self._allowance else nullcontext()

    def close(self) -> None:
        while self._loaded:
            self._loaded.popitem()[1].close()

    def _model(self, options: ModelOptions, identity: Identity, meter: Meter | None) -> Model:
        load = partial(self._metered, options, identity, meter)
        if not (self._cache and is_reusable(identity)):
            return load()
        if (options, meter) not in self._cached:
            self._cached[options, meter] = Cached(self._cache, identity, load)
        return self._cached[options, meter]

    def _metered(self, options: ModelOptions, identity: Identity, meter: Meter | None) -> Model:
        if meter is None:
            return self._once((options, None), identity, options.load)
        if options.backend == "openai":
            # Only the back end sees its own retries, so it does the charging.
            return self._once((options, meter), identity, partial(options.load, meter))
        return Metered(partial(self._once, (options, None), identity, options.load), meter)

    def _once(self, key: _Key, identity: Identity, load: Callable[[], Model]) -> Model:
        if key not in self._loaded:
            if not self._trusted:
                _check_identity(key[0], identity)
            self._loaded[key] = load()
        return self._loaded[key]


def _check_identity(options: ModelOptions, recorded: Identity) -> None:
    found = options.identity()
    if differing := [part for part in {**recorded, **found} if recorded.get(part) != found.get(part)]:
        raise EvenhandError(
            f"{options.name} on {socket.gethostname()} is not the model that this run began with: it differs "
            f"in its {', '.join(differing)}. Give every machine the same files (for a hub model, set "
            "`revision` to a commit), or audit the changed model in a new folder."
        )
