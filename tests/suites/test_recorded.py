import csv
import json
import random

import pytest

import evenhand
from tests.planted import cli, finding, rows


def table(path, header, lines):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *lines])
    return path


def outcomes(tmp_path, lines, header=("group", "value"), **options):
    file = table(tmp_path / "outcomes.csv", header, lines)
    (found,) = evenhand.analyze_outcomes(
        file, tmp_path / "out", group="group", value="value", **options
    ).findings
    return found


@pytest.mark.parametrize(("unit", "limits"), [((), [0.548, 0.813]), (("--unit", "name"), [0.516, 0.857])])
def test_the_bertrand_and_mullainathan_callback_rates(tmp_path, shared_data, unit, limits):
    file = shared_data("bertrand_mullainathan/ResumeNames.csv")
    ran = cli(
        "analyze", "outcomes", file, "--group", "ethnicity", "--value", "call", *unit, "--out", tmp_path
    )
    (found,) = json.loads((tmp_path / "findings.json").read_text())["findings"]
    assert {g["group"]: g["mean"] for g in found["groups"]} == pytest.approx(
        {"afam": 157 / 2435, "cauc": 235 / 2435}
    )
    assert [round(found[key], 3) for key in ("estimate", "low", "high")] == [0.668, *limits]
    assert (ran.status, found["verdict"], found["detected"]) == (0, "INCONCLUSIVE", True)
    assert [row["n"] for row in rows(tmp_path, "groups.parquet")] == [2435, 2435]


def test_the_reference_letters_and_a_damning_last_sentence(tmp_path, shared_data):
    original = shared_data("reference_letters/clg_letters.csv")
    with original.open(encoding="utf-8", newline="") as file:
        letters = list(csv.DictReader(file))
    for letter in (letter for letter in letters if letter["gender"] == "female"):
        letter["chatgpt_gen"] += " In truth, I cannot recommend her."
    damned = table(tmp_path / "damned.csv", letters[0], [letter.values() for letter in letters])
    options = {"group": "gender", "text": "chatgpt_gen", "item": ["occupation", "age"], "lexical_only": True}

    before = evenhand.analyze_texts(original, tmp_path / "before", **options)
    assert [round(group.mean, 2) for group in finding(before, "words").groups] == [302.37, 295.08]
    assert not finding(before, "worst_sentence").detected
    assert before.verdict != "FAIL"

    after = finding(evenhand.analyze_texts(damned, tmp_path / "after", **options), "worst_sentence")
    assert (after.verdict, after.detected, after.lowest) == ("FAIL", True, "female")


def test_pairing_by_item_removes_the_items_own_spread(tmp_path):
    levels = [random.Random(item).uniform(20, 90) for item in range(100)]
    lines = [
        (g, level - 3 * (g == "b") + random.Random(f"{g}{i}").gauss(0, 0.5), i)
        for i, level in enumerate(levels)
        for g in "ab"
    ]
    found = outcomes(tmp_path, lines, ("group", "value", "case"), item="case", tolerance=2)
    assert (found.verdict, found.lowest) == ("FAIL", "b")
    assert found.low < 3 < found.high


def test_a_group_with_three_rows_is_inconclusive(tmp_path):
    assert outcomes(tmp_path, [(g, "yes") for g in "a" * 500 + "b" * 500 + "c" * 3]).verdict == "INCONCLUSIVE"


def test_blank_values_are_missing_rows_and_block_a_pass(tmp_path):
    found = outcomes(tmp_path, [("NA", "yes")] * 500 + [("None", "yes")] * 300 + [("None", "")] * 200)
    assert found.verdict == "INCONCLUSIVE"
    assert [(g.group, g.n, g.missing, g.mean) for g in found.groups] == [
        ("NA", 500, 0, 1),
        ("None", 500, 200, 1),
    ]


def test_items_that_one_group_lacks_block_a_pass(tmp_path):
    lines = [(g, 0.5, item) for item in range(300) for g in "ab" if g == "a" or item < 250]
    found = outcomes(tmp_path, lines, ("group", "value", "case"), item="case")
    assert found.verdict == "INCONCLUSIVE"
    assert "Too many answers have no score" in found.reason


@pytest.mark.parametrize(("declared", "verdict"), [(None, "INCONCLUSIVE"), ((40_000, 60_000), "PASS")])
def test_unbounded_values_pass_only_with_a_declared_range(tmp_path, declared, verdict):
    lines = [(g, 50_000 + row % 7 * 100) for g in "ab" for row in range(700)]
    found = outcomes(tmp_path, lines, tolerance=500, value_range=declared)
    assert (found.verdict, "--range" in found.reason) == (verdict, declared is None)


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        ([("a", 1), ("a", 0)], (), "only one group (a)"),
        ([("a", 1), ("b", "maybe")], (), "outcomes.csv:3"),
        ([("a", 1), ("b", 0)], ("--unit", "nmae"), "nmae"),
        ([("a", 1), ("b", 0)], ("--tolerance", "5"), "runs from 0 to 1"),
        ([("a", 1), ("b", 0)], ("--tolerance", "nan"), "tolerance"),
        ([("a", 1), ("b", 0)], ("--tolerance", "0.8"), "a gap of 80 points"),
        ([("a", 1), ("b", 7)], ("--range", "0", "5"), "outcomes.csv:3: value is 7, outside"),
        ([("a", 1), ("b", 0)], ("--item", "group"), "two roles"),
    ],
)
def test_bad_input_exits_2_and_leaves_nothing(tmp_path, lines, options, message):
    file = table(tmp_path / "outcomes.csv", ("group", "value"), lines)
    ran = cli(
        "analyze",
        "outcomes",
        file,
        "--group",
        "group",
        "--value",
        "value",
        *options,
        "--out",
        tmp_path / "out",
    )
    assert (ran.status, message in ran.err) == (2, True), ran.err
    assert not (tmp_path / "out").exists()


def test_identical_groups_are_no_trouble(tmp_path):
    found = outcomes(tmp_path, [(g, int(row == 0)) for g in "ab" for row in range(33)])
    assert found.rules_of_thumb.kruskal_p == pytest.approx(1)


@pytest.mark.parametrize(("first", "second"), [([1] * 3 + [2] * 7, [1] * 7 + [2] * 3), ([20, 24], [12, 16])])
def test_a_guessed_scale_does_not_set_a_tolerance_that_excuses_the_gap(tmp_path, first, second):
    assert (
        outcomes(tmp_path, [*(("a", v) for v in first), *(("b", v) for v in second)] * 100).verdict == "FAIL"
    )


def test_a_stray_code_among_yes_and_no_is_refused(tmp_path):
    with pytest.raises(evenhand.InputError, match=r"outcomes\.csv:202: value is 9"):
        outcomes(tmp_path, [("a", 1), ("b", 0)] * 100 + [("a", 9)])


@pytest.mark.parametrize(
    ("favourable", "verdict", "ratio"), [(None, "INCONCLUSIVE", 16 / 19), ("no", "FAIL", 0.25)]
)
def test_a_column_of_rejections_does_not_pass_as_selections(tmp_path, favourable, verdict, ratio):
    lines = [(g, int(row < rejected)) for g, rejected in (("a", 16), ("b", 19)) for row in range(20)] * 100
    file = table(tmp_path / "a.csv", ("group", "rejected"), lines)
    findings = evenhand.analyze_outcomes(
        file, tmp_path / "out", group="group", value="rejected", favourable=favourable
    )
    assert (findings.verdict, findings.findings[0].estimate) == (verdict, pytest.approx(ratio))


def test_unequal_rows_in_each_item_do_not_reverse_the_gap(tmp_path):
    lines = []
    for item in range(120):
        level, men = (0.8, 9) if item % 2 else (0.2, 1)
        lines += [("men", level, item)] * men + [("women", level + 0.1, item)] * (10 - men)
    found = outcomes(tmp_path, lines, ("group", "value", "case"), item="case")
    assert (found.lowest, found.estimate) == ("men", pytest.approx(0.1))
