"""What was released stays, and the docs list all that is public."""

import json
import re
from pathlib import Path

import pytest

from tests.docs.surface import surface

DOCS = Path(__file__).parents[2] / "docs"
# What surface.py printed for version 0.1.0 (commit 28e403d). Only a release writes it again.
RELEASED = json.loads(Path(__file__).with_name("released_surface.json").read_text())
NOW = surface()


def extends(now, released):
    """The same signature, or that with further optional parameters at its end."""
    if now == released:
        return True
    if not (now and released) or not now.startswith(released[:-1]):
        return False
    return bool(re.fullmatch(r"((, )?(\*, )?\w+=[^,]+)+\)", now[len(released) - 1 :]))


@pytest.mark.parametrize(
    ("now", "fits"),
    [
        ("(a, b=1, *, c=None)", True),
        ("(a, b=1, *, c)", False),
        ("(a, b=10)", False),
        ("(a, *, b=1)", False),
        ("(b=1)", False),
        (None, False),
    ],
)
def test_only_an_optional_parameter_may_be_added(now, fits):
    assert extends(now, "(a, b=1)") is fits


@pytest.mark.parametrize("part", ["functions", "airflow"])
def test_every_released_call_still_works(part):
    assert not [name for name, was in RELEASED[part].items() if not extends(NOW[part].get(name), was)]


def test_every_released_class_keeps_its_members():
    for name, members in RELEASED["classes"].items():
        assert set(members) <= set(NOW["classes"][name]), name


def test_every_released_command_keeps_its_options_and_requires_no_more():
    for name, released in RELEASED["commands"].items():
        now = NOW["commands"][name]
        assert {
            key: terms for key, terms in now.items() if key in released or "required" in terms
        } == released


def test_the_docs_list_each_command_with_exactly_its_options():
    rows = re.findall(r"^\| `evenhand ((?:[a-z][a-z-]* )+)([^`]*)`", (DOCS / "commands.md").read_text(), re.M)
    listed = {name.strip(): set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", rest)) for name, rest in rows}
    assert listed == {
        name: {key for key in terms if key[0] == "-"} for name, terms in NOW["commands"].items()
    }


def test_the_docs_list_each_python_name_with_its_signature():
    quoted = set(re.findall(r"`([^`]+)`", (DOCS / "python.md").read_text()))
    public = {f"{name}{signature}" for name, signature in (NOW["functions"] | NOW["airflow"]).items()}
    assert {each for each in quoted if each.endswith(")")} == {each for each in public if each.endswith(")")}
    assert public | set(NOW["classes"]) <= quoted
