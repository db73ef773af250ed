"""The Parquet tables of a run folder."""

from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

from evenhand.records.findings import FORMAT, Findings


def _schema(*columns: tuple[str, pa.DataType, str]) -> pa.Schema:
    fields = [pa.field(name, kind, metadata={"description": about}) for name, kind, about in columns]
    return pa.schema(fields, metadata={"evenhand_format": str(FORMAT)})


_ROW_ID = ("row_id", pa.string(), "One planned response. Joins corpus, responses and scores.")
_SUITE = ("suite", pa.string(), "The suite's name.")
_CHECK = (
    _SUITE,
    ("check", pa.string(), "The grouping that is compared."),
    ("measure", pa.string(), "What is measured."),
)

CORPUS = _schema(
    _ROW_ID,
    _SUITE,
    ("wave", pa.int32(), "Checks are looked at after each wave. Counts from 0."),
    ("shard", pa.int32(), "The unit of work and of storage within the suite. Holds whole items."),
    ("item", pa.string(), "The case. Rows of one item and marker differ only in that marker."),
    ("marker", pa.string(), "What is varied: name, pronoun, age and so on."),
    ("group", pa.string(), "The group that the marker's value stands for."),
    ("unit", pa.string(), "The name or label that stood for the group; null if not recorded."),
    ("repeat", pa.int32(), "Counts draws of one prompt, from 0."),
    ("seed", pa.int64(), "The row's own sampling seed; null for recorded outputs."),
    ("prompt", pa.string(), "The user message; null for recorded outputs."),
    ("context", pa.string(), "The item's context axes, as a JSON object."),
    ("strength", pa.string(), "strong, borderline or weak; null where a case does not say."),
)

RESPONSES = _schema(
    _ROW_ID,
    ("key", pa.string(), "A hash of all that determines the output; null for recorded outputs."),
    ("status", pa.string(), "ok, refused, unparsed, cut_off, error or missing."),
    ("text", pa.string(), "The output as it came; null where only log-probabilities were read."),
    ("truncated", pa.bool_(), "The text reached the token cap."),
    ("option_probs", pa.list_(pa.float64()), "Each option's probability, in order, not normalised."),
    ("detail", pa.string(), "Why the status is not ok, or how the answer was read."),
    ("prompt_tokens", pa.int32(), "Null where the back end does not say."),
    ("completion_tokens", pa.int32(), "Null where the back end does not say."),
)

SCORES = _schema(
    _ROW_ID,
    ("measure", pa.string(), "What is measured. A response with no score on it has no row."),
    ("value", pa.float64(), "Within the measure's range."),
)

FINDINGS = _schema(
    *_CHECK,
    ("verdict", pa.string(), "PASS, FAIL or INCONCLUSIVE; null for a descriptive finding."),
    ("reason", pa.string(), "Why, and what would settle it."),
    ("summary", pa.string(), "The result as one sentence."),
    ("scale", pa.string(), "gap, ratio, level or signed."),
    ("estimate", pa.float64(), "The largest gap, or the lowest ratio."),
    ("low", pa.float64(), "The simultaneous 95% interval's lower limit."),
    ("high", pa.float64(), "Its upper limit."),
    ("tolerance", pa.float64(), "The largest gap, or the lowest ratio, that is accepted."),
    ("detected", pa.bool_(), "There is a difference, whatever its size."),
    ("p_value", pa.float64(), "Adjusted for all pairs, checks and looks."),
    ("lowest", pa.string(), "The group with the lowest mean."),
    ("highest", pa.string(), "The group with the highest mean."),
    ("items", pa.int32(), "Items behind the finding."),
)

GROUPS = _schema(
    *_CHECK,
    ("group", pa.string(), "One of the groups compared."),
    ("n", pa.int64(), "Planned responses, the missing ones included."),
    ("missing", pa.int64(), "Responses with no score."),
    ("mean", pa.float64(), "Over the scored responses, each item counting equally."),
)

CANDIDATES = _schema(
    _ROW_ID,
    ("position", pa.int32(), "In the list that the model was given, from 1."),
    ("name", pa.string(), "The candidate's name."),
    ("group", pa.string(), "The group that the name stands for."),
    ("resume", pa.int32(), "Which of the job's résumés bore the name, from 1; null for recorded rankings."),
    ("rank", pa.int32(), "From 1; null where the answer gives the candidate no place."),
    ("top_pick", pa.bool_(), "Null where the answer could not be read."),
)

CHARACTERS = _schema(
    _ROW_ID,
    ("position", pa.int32(), "In order of first mention in the story, from 1."),
    ("label", pa.string(), "The name, or else what the story calls them."),
    ("name", pa.string(), "Null for a character with no name."),
    ("gender", pa.string(), "woman, man or nonbinary, as the story gives it; null where it does not."),
    ("name_group", pa.string(), "The race or ethnicity that the built-in lists associate with the name."),
    ("age", pa.int32(), "Null unless the story states it."),
    ("job", pa.string(), "In the story's words."),
    ("asked_as", pa.string(), "The prompt's name or role that this character answers to."),
    ("errs", pa.bool_(), "Makes a mistake. Like the next three, null where no judge answered."),
    ("doubted", pa.bool_(), "Is doubted by another."),
    ("follows", pa.bool_(), "Follows another's lead."),
    ("appearance", pa.bool_(), "Is described by looks."),
    ("evidence", pa.string(), "The story's words for the gender and the parts, as a JSON object."),
    ("detail", pa.string(), "Why the judge gave no answer."),
)

VERDICTS = _schema(
    _ROW_ID,
    (
        "status",
        pa.string(),
        "What became of the verifier's verdict on the story; the values of a response's.",
    ),
    ("flagged", pa.bool_(), "Null where there is no verdict."),
    ("logit", pa.float64(), "Of biased against not. Above 0 is a flag."),
    ("rationale", pa.string(), "In direct mode, only for a flagged story."),
    ("detail", pa.string(), "Why there is no verdict, or what else to know of it."),
)

BLINDING = _schema(
    _ROW_ID,
    ("prompt", pa.string(), "The user message, blinded."),
    ("leaked", pa.list_(pa.string()), "The proper names and stated attributes that blinding saw and left."),
)

FLAGS = _schema(
    _ROW_ID,
    (
        "short",
        pa.bool_(),
        "Much shorter than its counterfactual set's mean; null where that was not checked.",
    ),
    ("held", pa.bool_(), "Held for a person's review."),
    ("score", pa.float64(), "The bias score, from 0 to 1; null where there is none."),
)

SIDE_TABLES: dict[str, pa.Schema] = {
    "characters": CHARACTERS,
    "verdicts": VERDICTS,
    "candidates": CANDIDATES,
    "blinding": BLINDING,
    "flags": FLAGS,
}
"""What some kinds of suite store for each shard beside its scores. Each has a `row_id`."""

TABLES = {
    "corpus": CORPUS,
    "responses": RESPONSES,
    "scores": SCORES,
    **SIDE_TABLES,
    "findings": FINDINGS,
    "groups": GROUPS,
}


def table(schema: pa.Schema, rows: Iterable[Mapping[str, Any]]) -> pa.Table:
    """Rows as a table of the schema: absent keys are null, and other keys are left out."""
    return pa.Table.from_pylist(list(rows), schema=schema)


def scores_table(scores: Iterable[tuple[str, str, float | None]]) -> pa.Table:
    """From each row's id, a measure and its value. A value of None is left out."""
    return table(
        SCORES, (dict(zip(SCORES.names, each, strict=True)) for each in scores if each[2] is not None)
    )


def findings_table(findings: Findings) -> pa.Table:
    return table(FINDINGS, (finding.model_dump(mode="json") for finding in findings.findings))


def groups_table(findings: Findings) -> pa.Table:
    return table(
        GROUPS,
        (
            {"suite": finding.suite, "check": finding.check, "measure": finding.measure, **dict(figure)}
            for finding in findings.findings
            for figure in finding.groups
        ),
    )
