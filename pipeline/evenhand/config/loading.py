"""Reads an audit from a file or a mapping."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from evenhand.config.audit import Audit
from evenhand.config.explaining import Place, validated
from evenhand.inputs.document import read_document

AuditSource = str | os.PathLike[str] | Mapping[str, Any]


def load_audit(source: AuditSource) -> Audit:
    if isinstance(source, Mapping):
        return check_audit(source, lambda place: "the audit")
    path = Path(source)
    document = read_document(path)
    audit = check_audit(document.data, document.where)
    # A model's folder may be given from where the audit file lies.
    moved = {
        role: model.model_copy(update={"name": str((path.parent / model.name).absolute())})
        for role, model in (("model", audit.model), ("judge", audit.judge))
        if model and model.backend != "openai" and os.path.isdir(path.parent / model.name)  # noqa: PTH112
    }
    return audit.model_copy(update=moved)


def check_audit(data: object, where: Callable[[Place], str]) -> Audit:
    return validated(Audit, data, where, "the audit", "`evenhand init` writes an example")
