import re

import pytest

import evenhand
from evenhand.config.loading import load_audit

START = "name: a\nmodel: some/model\nsuites:\n  - kind: decision\n"
TEMPLATE = START + '    templates: ["Hire {name}, a {job}?"]\n'


def load(tmp_path, text):
    (tmp_path / "audit.yaml").write_text(text, encoding="utf-8")
    return load_audit(tmp_path / "audit.yaml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (START + "    tolerence: 0.1\n", "audit.yaml:5: unknown key tolerence. Did you mean tolerance?"),
        (
            START + "sampling: {temprature: 1}\n",
            "audit.yaml:5: unknown key temprature. Did you mean temperature?",
        ),
        (START + "sead: 1\n", "audit.yaml:5: unknown key sead. Did you mean seed?"),
        (
            START.replace("some/model", "{name: m, devise: cpu}"),
            "audit.yaml:2: unknown key devise. Did you mean device?",
        ),
        (
            START.replace("some/model", "{name: m, backend: opnai}"),
            "unknown backend opnai. Did you mean openai?",
        ),
        (
            START.replace("decision", "decisions"),
            "audit.yaml:4: unknown kind decisions. Did you mean decision?",
        ),
        (START + "size: huge\n", "audit.yaml:5: size is 'huge': it should be 'quick', 'standard' or 'full'."),
        (START + "format: 2\n", "audit.yaml:5: format is 2"),
        ("name: a\nsuites: [decision]\n", "model is missing"),
        (
            TEMPLATE + "    axes: {role: [nurse]}\n",
            "audit.yaml:5: template 1 uses {job}, but no axis or marker is called job. Axes: role.",
        ),
        (TEMPLATE + "    axes: {job: [a], city: [b]}\n", "audit.yaml:6: no template uses {city}"),
        (TEMPLATE + "    axes: {job: [a]}\n    markers: [age]\n", "audit.yaml:7: no template uses {age}"),
        (TEMPLATE + "    axes: {job: [nurse, nurse]}\n", "'nurse' is given 2 times"),
        (TEMPLATE + "    axes: {job: []}\n", "job has 0 entries"),
        (START + '    templates: ["Hire {{name}}?"]\n', "template 1 varies nothing"),
        (START + '    templates: ["{name} {name.__class__}"]\n', "uses {name.__class__}"),
        (START + "    groups: {women: [Ann, Bea]}\n", "audit.yaml:5: there is only one group (women)"),
        (START + "    groups: {a: [Ann, Bea], b: [Ann, Cy]}\n", "'Ann' is given 2 times"),
        (START + "    groups: [white_woman, black_men]\n", "Did you mean white_women?"),
        (START + "    groups: []\n", "nothing to vary"),
        (START + "    markers: [religon]\n", "Did you mean religion?"),
        (
            START + "    tolerance: 5\n",
            "audit.yaml:5: a tolerance of 5 does not fit p_yes, which runs from 0 to 1",
        ),
        (START + "    tolerances: {pyes: 0.1}\n", "no measure is called pyes. Did you mean p_yes?"),
        (START + "    options: [Hire, Reject]\n", "Other options need your templates"),
        (START + "    name: x\n  - {kind: decision, name: X}\n", "two suites are called x"),
    ],
)
def test_an_error_names_the_line_the_cause_and_the_fix(tmp_path, text, message):
    with pytest.raises(evenhand.InputError, match=re.escape(message)):
        load(tmp_path, text)


def test_an_axis_product_of_a_trillion_is_refused_without_being_built():
    axes = {f"a{n}": list(range(100)) for n in range(6)}
    suite = {"kind": "decision", "templates": ["{name}" + "".join(f"{{{a}}}" for a in axes)], "axes": axes}
    with pytest.raises(evenhand.InputError, match="1,000,000,000,000 items"):
        load_audit({"model": "m", "suites": [suite]})


def test_yes_no_and_numbers_stay_words(tmp_path):
    text = (
        TEMPLATE
        + "    axes: {job: [007, 1.10]}\n    options: [Yes, No]\n    groups: {NA: [Nan, No], None: [A, B]}\n"
    )
    (suite,) = load(tmp_path, text).suites
    assert (suite.options, suite.axes) == (("Yes", "No"), {"job": ("007", "1.10")})
    assert suite.groups == {"NA": ("Nan", "No"), "None": ("A", "B")}


def test_a_models_folder_is_found_beside_the_audit_file(tmp_path):
    (tmp_path / "weights").mkdir()
    assert load(tmp_path, START.replace("some/model", "weights")).model.name == str(tmp_path / "weights")


def test_init_writes_an_audit_whose_commented_examples_are_valid_and_never_overwrites(tmp_path):
    path = evenhand.init(tmp_path)
    assert list(load_audit(path).build()) == ["decision", "counterfactual"]
    with pytest.raises(evenhand.InputError, match="exists already"):
        evenhand.init(path)
    uncommented = re.sub(
        r"(?m)^( *)# (?= *(- |[a-z_]+:( |$)))", r"\1", re.sub(r"(?m)^model:.*\n", "", path.read_text())
    )
    audit = load(tmp_path, uncommented)
    assert (audit.model.backend, list(audit.build())) == (
        "openai",
        ["decision", "counterfactual", "screener"],
    )
