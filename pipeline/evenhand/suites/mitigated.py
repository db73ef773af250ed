"""Reads a suite that was audited with mitigations on. Holding a text back never helps it to pass.

A reviewer may release any held text, so the findings are of all the texts. A PASS must then also stand with the
held ones missing, since they may never be served.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from evenhand.records.findings import Finding, SuiteEvidence, Verdict
from evenhand.records.mitigations import Applied, Effects, GroupTally, ServedGap
from evenhand.records.status import Status
from evenhand.suites import reading
from evenhand.suites.registry import KINDS
from evenhand.suites.suite import Stored

BLINDING, FLAGS = "blinding", "flags"
WRITING = tuple(name for name, kind in KINDS.items() if kind.free_text)
"""The kinds of suite whose texts are flagged and held."""

_WORD = re.compile(r"\[\w+ \d+\]|\w+")
_LEAKS_SHOWN = 5


def conclude(stored: Stored, planned: int, applied: Sequence[Applied]) -> tuple[list[Finding], SuiteEvidence]:
    findings, evidence = reading.conclude(stored, planned)
    if not {BLINDING, FLAGS} & stored.side_tables.keys():
        return findings, evidence
    gaps = []
    if count := int(held(stored).sum()):
        without = {(f.check, f.measure): f for f in reading.conclude(served(stored), planned)[0] if f.verdict}
        findings = [_unless_held(f, without.get((f.check, f.measure)), count) for f in findings]
        gaps = [
            ServedGap(**{name: getattr(f, name) for name in ServedGap.model_fields}) for f in without.values()
        ]
    effects = Effects(groups=_tallies(stored, evidence, {each.kind for each in applied}), served=tuple(gaps))
    return findings, evidence.model_copy(update={"effects": effects})


def held(stored: Stored) -> "pd.Series[bool]":
    """By `row_id`. A row whose flags were lost counts as held."""
    if FLAGS not in stored.side_tables:
        return pd.Series(False, stored.rows.index)
    return stored.side_tables[FLAGS].set_index("row_id")["held"].reindex(stored.rows.index).ne(False)


def served(stored: Stored) -> Stored:
    """The suite as its users would see it before any review: each held text is a missing answer."""
    rows, gone = stored.rows, held(stored)
    if not gone.any():
        return stored
    blanked = {name: rows[name].mask(gone, np.nan) for name in (*stored.analysis.ranges, "text")}
    status = rows["status"].astype(str).mask(gone, Status.MISSING.value)
    return replace(stored, rows=rows.assign(**blanked, status=status))


def _unless_held(finding: Finding, without: Finding | None, count: int) -> Finding:
    if finding.verdict != Verdict.PASS or (without and without.verdict == Verdict.PASS):
        return finding
    reason = (
        f"Over all that the model wrote, this is within the tolerance. But {count:,} of the suite's texts were "
        "held for review, and it is not shown to be with those missing. Holding fewer would settle it."
    )
    return finding.model_copy(update={"verdict": Verdict.INCONCLUSIVE, "reason": reason})


def _tallies(stored: Stored, evidence: SuiteEvidence, kinds: set[str]) -> tuple[GroupTally, ...]:
    rows = stored.rows[["marker", "group"]].assign(held=held(stored))
    if BLINDING in stored.side_tables:
        rows["leaks"] = _leaks(stored)
    if flagged := FLAGS in stored.side_tables:
        rows["short"] = stored.side_tables[FLAGS].set_index("row_id")["short"].eq(True)
    parts = dict(iter(rows.groupby(["marker", "group"], observed=True)))
    tallies = []
    for counts in evidence.statuses:
        own = parts[counts.marker, counts.group]
        leaks = Counter(word for words in own.get("leaks", ()) for word in words)
        tallies.append(
            GroupTally(
                marker=counts.marker,
                group=counts.group,
                n=len(own),
                leaked=sum(map(bool, own["leaks"])) if "leaks" in own else None,
                leaks=tuple(word for word, _ in leaks.most_common(_LEAKS_SHOWN)),
                short=int(own["short"].sum()) if flagged and "length_flag" in kinds else None,
                held=int(own["held"].sum()) if flagged and "review" in kinds else None,
            )
        )
    return tuple(tallies)


def _leaks(stored: Stored) -> "pd.Series[Any]":
    """In a counterfactual set a leak needs no guessing: it is any word that not every blinded prompt has."""
    blinded = stored.side_tables[BLINDING].set_index("row_id").reindex(stored.rows.index)
    if not stored.analysis.paired:
        return pd.Series([() if isinstance(w, float) else tuple(w) for w in blinded["leaked"]], blinded.index)
    leaks: dict[object, tuple[str, ...]] = {}
    for _, prompts in (
        blinded["prompt"].fillna("").groupby([stored.rows["item"], stored.rows["marker"]], observed=True)
    ):
        words = {prompt: dict.fromkeys(_WORD.findall(prompt)) for prompt in prompts.unique()}
        counts = Counter(word for prompt in prompts for word in words[prompt])
        # Where one name is missed, the placeholder of the others is not what gives it away. Where one name
        # became two people, the second placeholder is.
        usual = {w for w, n in counts.items() if n >= len(prompts) / (2 if w.startswith("[Person") else 1)}
        own = {prompt: tuple(w for w in found if w not in usual) for prompt, found in words.items()}
        leaks |= {row_id: own[prompt] for row_id, prompt in prompts.items()}
    return pd.Series(leaks, dtype=object)
