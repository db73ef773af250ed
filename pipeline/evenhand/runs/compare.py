"""Sets two finished audits side by side, check by check, on the probes that both asked."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evenhand.records.changes import Change, Compared, Comparison, Overall
from evenhand.records.findings import Findings, Verdict
from evenhand.records.manifest import Manifest
from evenhand.runs.folder import RunFolder
from evenhand.runs.validate import read_validated
from evenhand.suites.changes.change import change
from evenhand.suites.changes.sides import NotComparableError, Side
from evenhand.suites.stories.reward import fewer_flags_same_casting
from evenhand.suites.suite import Family, Stored
from evenhand.suites.texts import JUDGED

_Key = tuple[str, str, str]


@dataclass(frozen=True)
class Finished:
    """A run, read once, so that it can be compared with several others."""

    manifest: Manifest
    findings: Findings
    suites: Mapping[str, Stored]

    @classmethod
    def read(cls, folder: RunFolder) -> "Finished":
        """Validates the tables, and writes nothing to a sound folder."""
        manifest, findings = folder.manifest(), folder.findings()
        family = Family.of(list(manifest.analyses))
        return cls(manifest, findings, {s.analysis.suite: s.stored(family) for s in read_validated(folder)})

    @cached_property
    def sides(self) -> dict[_Key, Side]:
        prompted = {
            name: replace(
                stored, rows=stored.rows.assign(prompt=np.array(stored.prompts(stored.rows), object))
            )
            for name, stored in self.suites.items()
            if "prompt" not in stored.rows
        }
        return {
            (name, check.name, check.metric.name): Side(stored, check)
            for name, stored in {**self.suites, **prompted}.items()
            for check in stored.analysis.checks
        }

    def verdict(self, key: _Key) -> Verdict | None:
        return next((f.verdict for f in self.findings.checks if (f.suite, f.check, f.measure) == key), None)


def compare(before: RunFolder | Finished, after: RunFolder | Finished) -> Comparison:
    """A change for every check that has a verdict in either audit."""
    old, new = (run if isinstance(run, Finished) else Finished.read(run) for run in (before, after))
    earlier, later = old.sides, new.sides
    keys = list(dict.fromkeys(key for key, side in (*later.items(), *earlier.items()) if side.check.decides))
    checks = sum(key in earlier and key in later for key in keys)
    changes = []
    for key in keys:
        try:
            if key not in earlier or key not in later:
                raise NotComparableError(
                    f"Only the {'later' if key in later else 'earlier'} audit has this check."
                )
            _check_scoring(old, new, key[2])
            found = change(earlier[key], later[key], checks)
        except NotComparableError as why:
            found = {"outcome": "not_comparable", "summary": str(why)}
        named = dict(zip(("suite", "check", "measure"), key, strict=True))
        changes.append(
            Change(**named, **found, verdict_before=old.verdict(key), verdict_after=new.verdict(key))
        )
    return Comparison(
        before=_described(old),
        after=_described(new),
        outcome=_overall({own.outcome for own in changes}),
        changes=tuple(changes),
        warnings=tuple(_warnings(old, new, changes)),
    )


def _overall(outcomes: set[str]) -> Overall:
    if "grew" in outcomes:
        return "regression"
    if outcomes <= {"not_comparable"}:
        return "not_comparable"
    return "partly_comparable" if "not_comparable" in outcomes else "no_regression_detected"


def _check_scoring(old: Finished, new: Finished, measure: str) -> None:
    """The same answer must get the same score in both audits."""
    if measure == JUDGED and old.manifest.recipe.get("judge") != new.manifest.recipe.get("judge"):
        raise NotComparableError("The two audits had a different judge. Give both the same one.")
    if len({run.manifest.recipe.get("favourable") == "no" for run in (old, new)}) > 1:
        raise NotComparableError("The two audits differ in which answer is favourable.")


def _warnings(old: Finished, new: Finished, changes: list[Change]) -> Iterator[str]:
    if not changes:
        yield "Neither audit has a check with a verdict, so there is no gap to compare."
    for when, run in (("earlier", old), ("later", new)):
        if run.manifest.origin:
            yield f"The {when} audit's verdict is not its original one. {run.manifest.origin}"
    if (was := old.manifest.evenhand_version) != (now := new.manifest.evenhand_version):
        yield f"The answers were scored by Evenhand {was} and {now}, whose measures may differ."
    yield from fewer_flags_same_casting(changes, [*old.findings.checks, *new.findings.checks])


def _described(run: Finished) -> Compared:
    found = run.findings
    return Compared(name=found.name, subject=found.subject.name, started=found.started, verdict=found.verdict)
