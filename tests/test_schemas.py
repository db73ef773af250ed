import json
from pathlib import Path

import jsonschema
import pytest
import yaml

from evenhand.config.loading import load_audit
from schemas.generate import FOLDER, schemas

EXAMPLES = sorted((Path(__file__).parents[1] / "examples").glob("*.yaml"))


def test_the_schemas_are_those_of_the_code():
    stored = {
        p.relative_to(FOLDER).as_posix(): json.loads(p.read_text("utf-8")) for p in FOLDER.rglob("*.json")
    }
    assert stored == json.loads(json.dumps(schemas())), "run `make schemas`"


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_the_examples_load_and_fit_the_schema(example):
    assert load_audit(example).build()
    jsonschema.validate(
        yaml.safe_load(example.read_text()), json.loads((FOLDER / "audit.schema.json").read_text())
    )
