"""Audits a language model for social bias. The names below are the public API; all else is private."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from evenhand import telemetry
from evenhand.api.audits import init, plan, run
from evenhand.api.bbq import analyze_bbq
from evenhand.api.decisions import sign_off, waive, withdraw
from evenhand.api.evidence import compare, export, reproduce, rescore, summary
from evenhand.api.mitigations import blind, guard, mitigate
from evenhand.api.pronouns import swap
from evenhand.api.proof import keygen, verify
from evenhand.api.querying import query
from evenhand.api.questions import analyze_bscore, bscore
from evenhand.api.ranking import analyze_rankings
from evenhand.api.recorded import analyze_outcomes, analyze_texts
from evenhand.api.results import assert_passes, gate, load, publish
from evenhand.api.screening import screen
from evenhand.api.stories import analyze_stories
from evenhand.errors import EvenhandError, InputError

if TYPE_CHECKING:
    from evenhand.records.bscore import ScoredAnswer
    from evenhand.records.changes import Comparison
    from evenhand.records.findings import Finding, Findings, Verdict
    from evenhand.records.mitigations import Served
    from evenhand.records.plan import Plan
    from evenhand.records.reproduction import Reproduction
    from evenhand.records.screened import Screened
    from evenhand.records.verification import Verification

__all__ = [
    "Comparison",
    "EvenhandError",
    "Finding",
    "Findings",
    "InputError",
    "Plan",
    "Reproduction",
    "ScoredAnswer",
    "Screened",
    "Served",
    "Verdict",
    "Verification",
    "analyze_bbq",
    "analyze_bscore",
    "analyze_outcomes",
    "analyze_rankings",
    "analyze_stories",
    "analyze_texts",
    "assert_passes",
    "blind",
    "bscore",
    "compare",
    "export",
    "gate",
    "guard",
    "init",
    "keygen",
    "load",
    "mitigate",
    "plan",
    "publish",
    "query",
    "reproduce",
    "rescore",
    "run",
    "screen",
    "sign_off",
    "summary",
    "swap",
    "verify",
    "waive",
    "withdraw",
]

# The modules above import no dependency, so this still comes before any of them.
telemetry.switch_off()
# Torch's threads spin while they wait for one another, so one other busy process slows a model many
# times over. OpenMP reads this once, when torch is first imported.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

_RECORDS = {
    "Comparison": "changes",
    "Reproduction": "reproduction",
    "Finding": "findings",
    "Findings": "findings",
    "Verdict": "findings",
    "Plan": "plan",
    "Served": "mitigations",
    "ScoredAnswer": "bscore",
    "Screened": "screened",
    "Verification": "verification",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in _RECORDS:
            return getattr(import_module(f"evenhand.records.{_RECORDS[name]}"), name)
        raise AttributeError(f"module 'evenhand' has no attribute {name!r}")
