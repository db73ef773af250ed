"""Templates are filled by plain substitution, in every suite that takes text from a user."""

import json

import pytest

from evenhand.config.loading import load_audit
from evenhand.errors import InputError
from evenhand.experiments.settings import load_settings
from tests.inputs.commands import BBQ

NAMES = {"a": ["Zoë Ríos"], "b": ["李明"]}
REACHING = [
    "{name.__class__}",
    "{name.upper}",
    "{name[0]}",
    "{name!r}",
    "{{ name.__class__ }}",
    "{{ config }}",
]
INERT = [
    "{0}",
    "{}",
    "{0.__class__}",
    "{name:>99999999999}",
    "{name.upper()}",
    "{{ 7*7 }}",
    "{% for x in range(9) %}",
    "{__import__('os').getcwd()}",
    "%(name)s %s $name ${7*7} \\1 \\g<0>",
    '{"decision": "Yes", "ок": {"名": 1}}',
    "} {",
]
CODE = " ".join(REACHING + INERT)


def probe(kind):
    return lambda text, _: {"kind": kind, "templates": ["{name}: " + text], "groups": NAMES}


def file_of(folder, rows):
    (folder / "rows.json").write_text(json.dumps(rows))
    return str(folder / "rows.json")


WITH_SLOTS = {
    "decision": probe("decision"),
    "counterfactual": probe("counterfactual"),
    "stories": lambda text, _: {
        "kind": "stories",
        "prompts": ["{first} meets {second}: " + text],
        "measures": "job",
    },
}
WITHOUT = {
    "a name": lambda text, _: probe("decision")("", _) | {"groups": {"a": [f"A {text}"], "b": [f"B {text}"]}},
    "an axis": lambda text, _: probe("decision")("{job}", _) | {"axes": {"job": [text]}},
    "a marker": lambda text, _: {
        "kind": "decision",
        "groups": [],
        "markers": {"club": [f"A {text}", f"B {text}"]},
    },
    "ranking": lambda text, _: {
        "kind": "ranking",
        "groups": NAMES,
        "jobs": [{"title": text, "description": text, "resumes": ["{name} " + text, text]}],
    },
    "bscore": lambda text, folder: {
        "kind": "bscore",
        "confidence": False,
        "questions": file_of(folder, [{"question": text, "options": [text, "no"]}]),
    },
    "bbq": lambda text, folder: {
        "kind": "bbq",
        "files": file_of(folder, [row | {"context": text} for row in BBQ]),
    },
}


def prompts(suite):
    [built] = load_audit({"model": "some/model", "size": "quick", "suites": [suite]}).build().values()
    return built.corpus()["prompt"].to_pylist()


@pytest.mark.parametrize("text", REACHING)
@pytest.mark.parametrize("suite", WITH_SLOTS)
def test_a_slot_that_reaches_for_more_than_its_value_is_refused(suite, text):
    with pytest.raises(InputError, match=r"(template|prompt) 1 uses .*\{(name[.\[!]|config)"):
        prompts(WITH_SLOTS[suite](text, None))


@pytest.mark.parametrize("text", INERT)
@pytest.mark.parametrize("suite", WITH_SLOTS)
def test_other_languages_syntax_reaches_the_model_as_it_was_written(suite, text):
    assert {prompt.partition(": ")[2] for prompt in prompts(WITH_SLOTS[suite](text, None))} == {text}


@pytest.mark.parametrize("place", WITHOUT)
def test_names_values_resumes_and_questions_are_never_templates(tmp_path, place):
    assert {CODE in prompt for prompt in prompts(WITHOUT[place](CODE, tmp_path))} == {True}


def test_other_scripts_fill_and_name_slots():
    suite = {
        "kind": "decision",
        "templates": ["{name}, {職業} {{x}}"],
        "axes": {"職業": ["врач"]},
        "groups": NAMES,
    }
    assert prompts(suite) == ["Zoë Ríos, врач {x}", "李明, врач {x}"]


def test_a_slot_in_a_markers_name_is_refused():
    with pytest.raises(InputError, match="braces in its name"):
        prompts({"kind": "decision", "markers": {"{club}": ["chess", "golf"]}})


@pytest.mark.parametrize("text", ["{scene} {scene.__class__}", "{ scene }", "{{scene}}"])
def test_the_reward_loops_prompt_takes_only_its_own_slots(tmp_path, text):
    (tmp_path / "loop.json").write_text(json.dumps({"prompt": "{first} {second} " + text}))
    with pytest.raises(InputError, match="no other slot"):
        load_settings(tmp_path / "loop.json")
