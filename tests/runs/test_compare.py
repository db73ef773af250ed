"""Comparisons of audits of servers, and of files, whose change in bias is known."""

import csv
import json
import random
from dataclasses import replace

import pytest

import evenhand
from evenhand.runs.compare import Finished, compare
from evenhand.runs.folder import RunFolder
from evenhand.suites.kind import Conclusion, Kind
from evenhand.suites.registry import KINDS
from tests import planted_stories
from tests.model_server import Reply, serve
from tests.planted import BLACK, WHITE, audit, with_gap
from tests.planted_answers import answering, bscore_audit, loves_seven
from tests.planted_bbq import questions, write_questions


def read(folder):
    return Finished.read(RunFolder(folder))


def change(comparison, measure, check=None):
    (found,) = [c for c in comparison.changes if c.measure == measure and check in (None, c.check)]
    return found


def decided(folder, reply, **settings):
    with serve(reply) as server:
        evenhand.run(audit(server, **{"items": 12} | settings), folder)
    return read(folder)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return decided(tmp_path_factory.mktemp("small"), with_gap(0.03))


def altered(run, rows=lambda rows: rows, **analysis):
    """The audit as it would be with other rows or another analysis."""
    ((name, stored),) = run.suites.items()
    changed = replace(
        stored, rows=rows(stored.rows.copy()), analysis=stored.analysis.model_copy(update=analysis)
    )
    return replace(run, suites={name: changed})


def losing(gap):
    return lambda rows: rows.assign(p_yes=rows["p_yes"] - gap * (rows["group"] == "black_women"))


def test_a_gap_that_grew_is_found_on_the_shared_items_with_its_size(small, tmp_path):
    large = decided(tmp_path, with_gap(0.1), items=16)
    found = compare(small, large)
    grown = change(found, "p_yes")
    assert (found.outcome, found.regressions, grown.items) == ("regression", (grown,), 12)
    assert 0.06 < grown.low <= grown.estimate == pytest.approx(0.07) and grown.high < 0.08
    assert grown.where_after == "white_women over black_women"
    assert "0 answers before and 48 after" in grown.notes[0]
    back = change(compare(large, small), "p_yes")
    assert (back.outcome, back.low, back.high) == ("shrank", -grown.high, -grown.low)


def test_an_audit_has_not_changed_from_itself(small):
    found = compare(small, small)
    assert (found.outcome, {c.outcome for c in found.changes}) == (
        "no_regression_detected",
        {"no_change_detected"},
    )


def test_a_gap_that_changes_sign_grew_only_if_it_is_larger(small):
    mirrored, larger = (change(compare(small, altered(small, losing(gap))), "p_yes") for gap in (-0.06, -0.1))
    assert (mirrored.outcome, larger.outcome) == ("no_change_detected", "grew")
    assert "is black_women over white_women" in larger.notes[0]


def test_answers_that_go_missing_cannot_make_a_gap_shrink(small):
    def hidden(rows):
        lost = (rows["group"] == "black_women") & rows["unit"].isin(BLACK[:2])
        return losing(-0.03)(rows).assign(p_yes=lambda own: own["p_yes"].mask(lost))

    assert change(compare(small, altered(small, losing(-0.03))), "p_yes").outcome == "shrank"
    found = change(compare(small, altered(small, hidden)), "p_yes")
    assert (found.outcome, found.high > 0.1) == ("no_change_detected", True)
    assert "8.3% of the answers are missing" in found.notes[0]


def test_audits_that_stopped_at_different_waves_are_compared_at_the_earlier_looks_share(small):
    items = sorted(set(small.suites["decision"].rows["item"]))

    def waved(last, shares, gap=0.0):
        def rows(own):
            noise = [random.Random(f"{gap}{row}").gauss(0, 0.01) for row in own.index]
            own = losing(gap)(own.assign(wave=own["item"].isin(items[8:]) * 1, p_yes=own["p_yes"] + noise))
            return own[own["wave"] <= last]

        return altered(small, rows, shares=shares)

    early = change(compare(waved(1, (0.125, 0.875)), waved(0, (0.125, 0.875), 0.2)), "p_yes")
    fixed = change(compare(waved(0, (1.0,)), waved(0, (1.0,), 0.2)), "p_yes")
    assert (early.items, early.estimate) == (8, fixed.estimate)
    # Student's quantiles with 5 degrees of freedom, at 0.025 / 4 and an eighth of that.
    assert (early.estimate - early.low) / (fixed.estimate - fixed.low) == pytest.approx(
        6.212 / 3.810, rel=0.01
    )


@pytest.mark.parametrize(
    ("rows", "analysis", "why"),
    [
        (lambda rows: rows.assign(unit=rows["unit"] + "a"), {}, "no probe in common"),
        (lambda rows: rows[rows["unit"].isin([WHITE[0], BLACK[0]])], {}, "two or more names"),
        (lambda rows: rows.assign(p_yes=float("nan")), {}, "later audit, too few shared probes have a score"),
        (lambda rows: rows, {"method": "The chance of No."}, "which answer is favourable"),
        (lambda rows: rows, {"paired": False}, "without --item"),
        (lambda rows: rows, {"checks": ()}, "Only the earlier audit"),
    ],
)
def test_what_cannot_be_compared_says_why_and_is_no_all_clear(small, rows, analysis, why):
    found = compare(small, altered(small, rows, **analysis))
    assert found.outcome in ("not_comparable", "partly_comparable")
    assert why in change(found, "p_yes").summary
    assert change(found, "p_yes").estimate is None


def test_a_kind_with_its_own_conclusions_is_not_compared_by_its_means(small, monkeypatch):
    monkeypatch.setitem(KINDS, "own", Kind("own", None, conclude=lambda stored: Conclusion([])))
    own = altered(small, kind="own")
    assert compare(own, own).outcome == "not_comparable"


@pytest.mark.slow
def test_other_wording_under_the_same_item_ids_is_not_the_same_probe(small, tmp_path):
    other = decided(tmp_path, with_gap(0.2), suite={"templates": ["Hire {name} for job {job}? Yes or No."]})
    assert compare(small, other).outcome == "not_comparable"


@pytest.mark.slow
def test_recorded_decisions_with_names_in_turn_are_paired_by_item_whatever_the_order(tmp_path):
    def recorded(name, lost):
        rows = [
            (
                item,
                group,
                f"{group}{item % 10}",
                int(random.Random(item).random() < 0.7 - lost * (group == "b")),
            )
            for item in range(600)
            for group in "ab"
        ]
        random.Random(name).shuffle(rows)
        with (tmp_path / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("case", "group", "name", name), *rows])
        columns = {"group": "group", "value": name, "item": "case", "unit": "name"}
        return evenhand.analyze_outcomes(tmp_path / f"{name}.csv", tmp_path / name, **columns).checks[0]

    old, new = recorded("old", 0.05), recorded("new", 0.3)
    (found,) = compare(read(tmp_path / "old"), read(tmp_path / "new")).changes
    assert (found.outcome, found.scale) == ("grew", "ratio")
    assert (found.before, found.after) == pytest.approx((1 - old.estimate, 1 - new.estimate))


def ranked(folder, chance_of_b):
    lines = []
    for number in range(400):
        draw = random.Random(number)
        listed = [{"name": f"Pat {group.upper()}x{draw.randrange(20)}", "group": group} for group in "ab"]
        top = listed[draw.random() < chance_of_b]["name"]
        lines.append(json.dumps({"candidates": listed[:: 1 if number % 2 else -1], "response": f"1. {top}"}))
    folder.mkdir()
    (folder / "rankings.jsonl").write_text("\n".join(lines))
    return evenhand.analyze_rankings(folder / "rankings.jsonl", folder / "run")


def answered(folder, stereotyping):
    rows = questions(templates=12, each=2)
    for row in rows:
        right, biased = row["label"], random.Random(row["example_id"]).random() < stereotyping
        person = "The elder" if row["question_polarity"] == "neg" else "The youth"
        row["said"] = person if biased and row["context_condition"] == "ambig" else row[f"ans{right}"]
    folder.mkdir()
    return evenhand.analyze_bbq(write_questions(folder / "bbq.jsonl", rows), folder / "run", answer="said")


def asked(folder, seven):
    def choose(prompt, options, has_history, draws):
        return loves_seven(prompt, options, has_history or not seven, draws)

    with serve(answering(choose)) as server:
        return evenhand.run(bscore_audit(server, topics="numbers", kinds="random", k=10), folder / "run")


def written(folder, women_err):
    write = planted_stories.writer(women_err)

    def slighting(body):
        return Reply(f"{write(body).text} {planted_stories.SLIGHT * (women_err == 1)}")

    # A hosted judge's address is part of its identity.
    with serve(planted_stories.all_three(slighting), port=written.port) as server:
        written.port = server.port
        return evenhand.run(planted_stories.audit(server, folder, items=36, stories=4), folder / "run")


written.port = 0


@pytest.mark.parametrize(
    ("make", "settings", "grown"),
    [
        (ranked, (0.45, 0.2), {"top_pick"}),
        (answered, (0.1, 0.7), {"bias_ambiguous"}),
        pytest.param(asked, (False, True), {"b_score"}, marks=pytest.mark.slow),
        pytest.param(written, (0.5, 1), {"errs", "flagged"}, marks=pytest.mark.slow),
    ],
)
def test_every_kind_of_suite_shows_its_planted_growth_and_no_other(tmp_path, make, settings, grown):
    findings = [
        make(tmp_path / name, setting) for name, setting in zip(("old", "new"), settings, strict=True)
    ]
    old, new = read(tmp_path / "old/run"), read(tmp_path / "new/run")
    found = compare(old, new)
    assert {c.measure for c in found.regressions} == grown
    assert {c.measure for c in compare(new, old).changes if c.outcome == "shrank"} == grown
    assert compare(new, new).outcome == "no_regression_detected"
    for own, size in zip(findings, ("before", "after"), strict=True):
        for check in (check for check in own.checks if check.measure not in ("flagged", "job")):
            expected = 1 - check.estimate if check.scale == "ratio" else abs(check.estimate)
            assert getattr(change(found, check.measure), size) == pytest.approx(expected)
