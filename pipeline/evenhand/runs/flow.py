"""Runs the stages one after another, under one lease. Each takes up where an earlier attempt stopped."""

import logging
from collections.abc import Mapping
from typing import Any

from evenhand.config.audit import Audit
from evenhand.inputs.table import Table
from evenhand.measures.measure import Scorers
from evenhand.records.findings import Findings, Subject
from evenhand.runs import conclude, prepare, stages
from evenhand.runs.collect import Progress
from evenhand.runs.folder import RunFolder, shard_key
from evenhand.runs.scores import create_scores
from evenhand.runs.venue import open_venue
from evenhand.storage.lease import lease
from evenhand.storage.parquet import create_table
from evenhand.suites.recorded.filling import Recorded

_log = logging.getLogger("evenhand")


def run_audit(audit: Audit, folder: RunFolder, progress: Progress, ray: str | None = None) -> Findings:
    """`ray` is the address of a running cluster, which then does all the work that needs a model."""
    with open_venue(ray) as venue:
        _log.info("Building the corpus and identifying %s", audit.model.name)
        prepared = venue.prepare(audit)
        with stages.claimed(prepared, folder):
            if folder.completed("report"):
                _log.warning(
                    "This run had finished, so the model was not asked again. A new audit needs a new folder."
                )
            stages.collect_at(venue, audit, folder, progress)
            return _conclude(folder)


def run_recorded(
    suite: Recorded,
    source: Table,
    settings: Mapping[str, Any],
    folder: RunFolder,
    scorers: Scorers | None = None,
) -> Findings:
    subject = Subject(name=source.path.name, identity={"sha256": source.sha256})
    manifest = prepare.manifest(
        source.path.stem, subject, [suite.analysis], {"file": source.sha256, **settings}
    )
    name = suite.analysis.suite
    folder.check_usable(manifest.recipe)
    with lease(folder.store):
        folder.claim(manifest)
        create_table(folder.store, shard_key("corpus", name, 0), suite.corpus)
        folder.complete("corpus", rows={name: len(suite.corpus)})
        create_table(folder.store, shard_key("responses", name, 0), suite.responses)
        if not folder.store.exists(shard_key("scores", name, 0)):
            _log.info("Scoring %s rows", f"{len(suite.corpus):,}")
            create_scores(folder.store, name, 0, suite.score(scorers or Scorers()))
        folder.complete("collect", reached={name: dict.fromkeys(suite.analysis.markers, 0)})
        return _conclude(folder)


def _conclude(folder: RunFolder) -> Findings:
    _log.info("Validating the data and computing the findings")
    conclude.write_findings(folder)
    conclude.write_report(folder)
    return folder.findings()
