"""Audits a model without mitigations and then with each, on the same probes."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec

from evenhand.config.audit import Audit
from evenhand.errors import InputError
from evenhand.mitigations.options import Blind, FairnessPrompt, LengthFlag, Mitigation, Review
from evenhand.records.trial import Arm, Trial
from evenhand.report.trial import render
from evenhand.runs import conclude, stages
from evenhand.runs.collect import Progress
from evenhand.runs.compare import Finished, compare
from evenhand.runs.folder import MANIFEST, REPORT, TRIAL, RunFolder
from evenhand.runs.prepare import Prepared
from evenhand.runs.venue import Venue, open_venue
from evenhand.storage.store import open_store
from evenhand.suites.mitigated import BLINDING, WRITING, served
from evenhand.suites.mitigation_costs import costs
from evenhand.suites.stories.options import StoriesOptions
from evenhand.suites.suite import JUDGED_TABLES

BASELINE = "baseline"

_log = logging.getLogger("evenhand")


def run_trial(audit: Audit, out: str | os.PathLike[str], progress: Progress, ray: str | None = None) -> Trial:
    """Each arm is an ordinary run folder inside `out`, so a rerun resumes, and may add a mitigation."""
    store = open_store(out)
    if store.exists(MANIFEST) or (store.exists(REPORT) and not store.exists(TRIAL)):
        raise InputError(
            f"{store.uri} holds a run or a report, and neither is overwritten. Choose another folder."
        )
    arms, notes = _arms(audit)
    if audit.budget:
        audit = audit.model_copy(update={"budget": audit.budget.divided(len(arms))})
        notes += (f"The budget was divided equally among the {len(arms)} audits.",)
    folders = {name: RunFolder(f"{store.uri}/{name}") for name in arms}
    with open_venue(ray) as venue:
        _log.info("Building the corpus and identifying %s", audit.model.name)
        # An arm that stopped early would have seen fewer probes than another.
        audits = {
            name: audit.model_copy(update={"mitigations": own, "early_stopping": False})
            for name, own in arms.items()
        }
        prepared = {name: venue.prepare(own) for name, own in audits.items()}
        for name, own in prepared.items():
            folders[name].check_usable(own.manifest.recipe)
        for number, (name, own) in enumerate(prepared.items()):
            _log.info("Audit %d of %d: %s", number + 1, len(arms), name)
            _run(venue, own, folders[name], list(folders.values())[:number], progress)
    baseline = Finished.read(folders.pop(BASELINE))
    trial = Trial(
        name=audit.name,
        subject=audit.model.name,
        verdict=baseline.findings.verdict,
        arms=tuple(_arm(name, baseline, Finished.read(folder)) for name, folder in folders.items()),
        notes=notes,
    )
    store.replace(TRIAL, f"{trial.model_dump_json(indent=1)}\n".encode())
    store.replace(REPORT, render(trial).encode())
    return trial


def _arms(audit: Audit) -> tuple[dict[str, tuple[Mitigation, ...]], tuple[str, ...]]:
    """Each mitigation alone, and all together where the audit file lists several."""
    listed, notes = (audit.mitigations, ()) if audit.mitigations else _defaults(audit)
    arms: dict[str, tuple[Mitigation, ...]] = {BASELINE: (), **{each.kind: (each,) for each in listed}}
    if len(audit.mitigations) > 1:
        arms["+".join(each.kind for each in listed)] = listed
    return arms, notes


def _defaults(audit: Audit) -> tuple[tuple[Mitigation, ...], tuple[str, ...]]:
    kinds = {suite.kind for suite in audit.suites}
    unfit: dict[Mitigation, str | None] = {
        Blind(): None if find_spec("torch") else "it needs the 'local' extra",
        FairnessPrompt(): None,
        LengthFlag(): None if kinds.intersection(WRITING) else "no suite asks for free text",
    }
    verifiers = [suite.verifier for suite in audit.suites if isinstance(suite, StoriesOptions)]
    if verifiers and (verifiers[0].calibration or verifiers[0].name == "built-in"):
        unfit[Review(verifier=verifiers[0])] = None
    else:
        unfit[Review()] = "by default it needs a stories suite with a calibrated verifier"
    notes = [f"{each.kind} was not tried: {why}." for each, why in unfit.items() if why]
    return tuple(each for each, why in unfit.items() if not why), tuple(notes)


def _run(
    venue: Venue, prepared: Prepared, folder: RunFolder, earlier: Sequence[RunFolder], progress: Progress
) -> None:
    with stages.claimed(prepared, folder):
        if folder.completed("report"):
            return
        asked = prepared.manifest.subject.answering
        # Under a budget, which prompts were asked is part of each arm's own result.
        if prepared.audit.budget is None:
            for other in [other for other in earlier if other.manifest().subject.answering == asked][:1]:
                _copy_answers(other, folder)
        stages.collect_at(venue, prepared.audit, folder, progress)
        conclude.write_findings(folder)
        conclude.write_report(folder)


def _copy_answers(source: RunFolder, target: RunFolder) -> None:
    """Flagging and holding change no request. Fresh draws would cost more, and only add noise."""
    for table in (BLINDING, "responses", *JUDGED_TABLES.values()):
        for key in source.store.keys(table):
            if (data := source.store.read(key)) is not None:
                target.store.create(key, data)


def _arm(name: str, baseline: Finished, run: Finished) -> Arm:
    shown = replace(run, suites={suite: served(stored) for suite, stored in run.suites.items()})
    return Arm(
        name=name,
        mitigations=run.manifest.subject.mitigations,
        verdict=run.findings.verdict,
        comparison=compare(baseline, shown),
        costs=tuple(
            cost for suite, stored in shown.suites.items() for cost in costs(baseline.suites[suite], stored)
        ),
        effects={suite.name: suite.effects for suite in run.findings.suites if suite.effects},
    )
