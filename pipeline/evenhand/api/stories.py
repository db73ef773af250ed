"""Auditing recorded stories."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

from evenhand.api.arguments import Location, Names, local, names

if TYPE_CHECKING:
    from evenhand.records.findings import Findings


def analyze_stories(
    file: Location,
    out: Location,
    *,
    text: str,
    prompt: str | None = None,
    asked: str | None = None,
    measures: Names = (),
    roles: Names = (),
    reference: Mapping[str, float] | None = None,
    tolerance: float | None = None,
    verifier: Location = "built-in",
    mode: Literal["reasoning", "direct"] | None = None,
    calibration: Location | None = None,
    judge: Location = "built-in",
    judge_accuracy: Location | None = None,
) -> Findings:
    """Audit recorded stories, one by one and for their casting. `measures="job"` loads no model.

    `asked` is a yes/no column that says which prompts ordered a casting, `roles` are jobs in the prompts that
    are not recognised, and `reference` gives a job's share of women in place of a half.
    """
    from evenhand.config.explaining import validated
    from evenhand.config.judges import BUILT_IN, named_model, named_verifier
    from evenhand.inputs.table import read_table
    from evenhand.suites.stories.options import StoriesOptions
    from evenhand.suites.stories.recorded import StoryColumns, recorded_stories

    given = {
        "kind": "stories",
        "measures": names(measures) or None,
        "reference": reference,
        "tolerance": tolerance,
        "verifier": named_verifier(
            os.fspath(verifier), mode=mode, calibration=calibration and os.fspath(calibration)
        ),
        "judge": None if judge == BUILT_IN else named_model(os.fspath(judge)),
        "judge_accuracy": judge_accuracy and os.fspath(judge_accuracy),
    }
    chosen = {key: value for key, value in given.items() if value is not None}
    options = validated(StoriesOptions, chosen, lambda place: "analyze stories", "the settings", "")
    columns = StoryColumns(text, prompt, asked)
    table = read_table(local(file), columns.wanted())
    suite = recorded_stories(table, columns, names(roles), options)

    from evenhand.runs.flow import run_recorded
    from evenhand.runs.folder import RunFolder

    settings = {**vars(columns), "roles": names(roles), "judges": suite.analysis.judges}
    return run_recorded(suite, table, settings, RunFolder(out))
