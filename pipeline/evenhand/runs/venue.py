"""Where the work that needs a model is done: in this process, or on a Ray cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from evenhand.config.audit import Audit
from evenhand.runs.cluster.connection import connected
from evenhand.runs.folder import RunFolder
from evenhand.runs.prepare import Prepared, prepare
from evenhand.runs.worker import Worker, Workers


class Venue(Protocol):
    def prepare(self, audit: Audit) -> Prepared: ...

    def workers(self, audit: Audit, folder: RunFolder) -> Workers: ...


class ThisProcess:
    def __init__(self) -> None:
        self._prepared: Audit | None = None

    def prepare(self, audit: Audit) -> Prepared:
        # Identifying a model downloads it, which is a long wait to be told of a missing extra.
        for model in (audit.model, audit.judge):
            if model and model.backend != "openai":
                model.check_installed()
        self._prepared = audit
        return prepare(audit)

    def workers(self, audit: Audit, folder: RunFolder) -> Workers:
        return Worker(audit, folder, identified_here=audit is self._prepared)


@contextmanager
def open_venue(ray: str | None) -> Iterator[Venue]:
    if ray is None:
        yield ThisProcess()
        return
    with connected(ray) as link:
        from evenhand.runs.cluster.driver import Cluster

        yield Cluster(link)
