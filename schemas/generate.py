"""Writes the schemas in this folder from the code: `make schemas`. A test fails when they drift."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from evenhand.config.audit import Audit
from evenhand.fleet.file import Fleet
from evenhand.quality.expectations import VIEWS, expectations
from evenhand.records.findings import Findings
from evenhand.records.manifest import Manifest
from evenhand.records.tables import TABLES

FOLDER = Path(__file__).parent


def schemas() -> dict[str, Any]:
    records: dict[str, type[BaseModel]] = {
        "audit": Audit,
        "fleet": Fleet,
        "findings": Findings,
        "run": Manifest,
    }
    made: dict[str, Any] = {
        f"{name}.schema.json": record.model_json_schema() for name, record in records.items()
    }
    for name, schema in TABLES.items():
        made[f"tables/{name}.json"] = [
            {
                "name": field.name,
                "type": str(field.type),
                "description": field.metadata[b"description"].decode(),
            }
            for field in schema
        ]
    for view in VIEWS:
        configurations = [expectation.configuration.to_json_dict() for expectation in expectations(view)]
        made[f"expectations/{view}.json"] = {"name": view, "expectations": configurations}
    return made


if __name__ == "__main__":
    for name, content in schemas().items():
        (FOLDER / name).parent.mkdir(exist_ok=True)
        (FOLDER / name).write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
