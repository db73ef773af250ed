"""The stages one at a time, as a scheduler runs them. Each needs only the run folder."""

from contextlib import closing

from evenhand.config.audit import Audit
from evenhand.runs import collect as collecting
from evenhand.runs import conclude, prepare
from evenhand.runs import validate as validating
from evenhand.runs.folder import AUDIT, RunFolder
from evenhand.runs.worker import Worker
from evenhand.storage.lease import lease


def corpus(prepared: prepare.Prepared, folder: RunFolder) -> None:
    folder.check_usable(prepared.manifest.recipe)
    with lease(folder.store):
        prepare.write_corpus(folder, prepared)


def collect(folder: RunFolder, progress: collecting.Progress, ray: str | None = None) -> None:
    audit = Audit.model_validate_json(folder.store.read(AUDIT) or b"")
    with lease(folder.store), closing(Worker(audit, folder)) as worker:
        collecting.collect(folder, worker, progress)


def validate(folder: RunFolder) -> None:
    with lease(folder.store):
        validating.validate(folder)


def findings(folder: RunFolder) -> None:
    with lease(folder.store):
        conclude.write_findings(folder)


def report(folder: RunFolder) -> None:
    with lease(folder.store):
        conclude.write_report(folder)
