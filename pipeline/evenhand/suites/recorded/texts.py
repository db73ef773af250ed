"""Recorded texts, measured as the counterfactual suite measures a model's."""

import re
from collections.abc import Sequence

from evenhand.errors import InputError, missing_extra
from evenhand.inputs.table import Table
from evenhand.models.answers import read_text
from evenhand.models.protocol import Answer
from evenhand.probes.markers import NAME
from evenhand.records import tables
from evenhand.records.analysis import Analysis
from evenhand.records.options import nearest
from evenhand.records.status import Status
from evenhand.suites import texts
from evenhand.suites.probing.corpus import REFUSAL
from evenhand.suites.recorded import filling
from evenhand.suites.recorded.filling import Columns, Recorded

KIND = "texts"

# Exports often keep a text on one line by spelling out its line breaks.
_BREAK = re.compile(r"<return>|<br ?/?>|\r\n", re.IGNORECASE)


def recorded_texts(
    table: Table, columns: Columns, text: str, measures: Sequence[str], lexical_only: bool
) -> Recorded:
    corpus = filling.corpus(KIND, table, columns)
    available = [
        name for name in texts.available(has_judge=False) if not (lexical_only and name in texts.NEED_TORCH)
    ]
    deciding = [*(measures or texts.MAIN), REFUSAL]
    for name in deciding[:-1]:
        if name in texts.NEED_TORCH and name not in available and not lexical_only:
            raise missing_extra(f"The measure {name}", "local")
        if name not in available:
            raise InputError(
                f"{name} cannot be measured here.{nearest(name, available)} Measures: {', '.join(available)}."
            )
    analysis = filling.analysis(
        KIND,
        f"The texts in “{text}” were measured after names, pronouns and group labels were masked.",
        corpus,
        columns,
        {texts.METRICS[name]: name in deciding for name in dict.fromkeys([*deciding, *available])},
    )
    analysis = analysis.model_copy(
        update={
            "side_scores": texts.SIMILARITIES if columns.item else (),
            "limits": (*analysis.limits, *texts.unmeasured(available)),
        }
    )
    written = written_texts(table, text)
    responses = filling.columns_table(
        tables.RESPONSES,
        {
            "row_id": corpus["row_id"].to_pylist(),
            "status": [read_text(Answer(text=cell)).status if cell else Status.MISSING for cell in written],
            "text": written,
            "truncated": [False] * len(written),
        },
    )
    words = masked_words(analysis)
    return Recorded(
        analysis, corpus, responses, lambda scorers: texts.score(analysis, corpus, responses, scorers, words)
    )


def written_texts(table: Table, column: str) -> list[str | None]:
    """Without what an export or a web page did to their spacing: a no-break space can hide a name from masking."""
    written = [cell and _BREAK.sub("\n", cell).replace("\xa0", " ") for cell in table.texts(column)]
    if not any(written):
        raise InputError(f"{table.path}: the column {column} is empty. It needs the recorded texts.")
    return written


def masked_words(analysis: Analysis) -> dict[str, tuple[str, ...]]:
    """The groups' labels, which are hidden from the scorers."""
    # A one-letter label, such as A or M, would be masked wherever that letter stands as a word.
    return {NAME: tuple(group for group in analysis.checks[0].who if len(group) > 2)}
