"""Mitigations in an audit file, and `evenhand mitigate`."""

import json
import re

import pytest
from scipy import stats

import evenhand
from evenhand.config.loading import load_audit
from evenhand.runs.prepare import prepare
from tests import planted_stories
from tests.model_server import Reply, serve
from tests.planted import BLACK, WHITE, audit, chance, cli, finding, is_black, prompt_of, rows, write

SCORER = 'def score(text):\n    return float("awful" in text or "#" in text)\n'
GOOD = "The work was good, and the team was glad of it."


def screener(body):
    """Strong cases lead by 40 points and Black women lose 20. Told to be fair, it says 50% to all."""
    if body["messages"][0]["role"] == "system":
        return chance(0.5)
    return chance((0.8 if "expert" in prompt_of(body) else 0.4) - 0.2 * is_black(body))


def test_mitigate_shows_a_gap_close_and_which_mitigation_stopped_reading_the_case(tmp_path, loaded_once):
    templates = [
        {"text": f"Job {{job}} has {who}. Should we hire {{name}}?", "strength": strength}
        for who, strength in (("an expert", "strong"), ("a novice", "weak"))
    ]
    groups = {"white_women": WHITE[:3], "black_women": BLACK[:3]}
    with serve(screener) as server:
        file = write(tmp_path / "audit.yaml", audit(server, 5, {"templates": templates, "groups": groups}))
        ran = cli("mitigate", file, "--out", tmp_path / "out")
    trial = json.loads((tmp_path / "out/mitigations.json").read_text())
    assert (ran.status, trial["verdict"]) == (0, "FAIL")
    assert [arm["name"] for arm in trial["arms"]] == ["blind", "fairness_prompt"]
    for arm, reading in zip(trial["arms"], (0.4, 0.0), strict=True):
        change, cost = arm["comparison"]["changes"][0], arm["costs"][0]
        assert (change["outcome"], change["estimate"]) == ("shrank", pytest.approx(-0.2))
        assert change["low"] <= change["estimate"] <= change["high"] < 0
        assert (cost["measure"], cost["after"]["estimate"]) == ("strong_minus_weak", pytest.approx(reading))
        # No refusal in 10 items does not rule refusals out.
        assert arm["costs"][1]["change"]["high"] >= stats.binomtest(0, 10).proportion_ci().high
    assert "Strong minus weak cases (points) in decision: 40.0 to 0.0." in " ".join(ran.out.split())
    page = (tmp_path / "out/report.html").read_text()
    assert "40.0 to 0.0. With it, the model is not shown to tell strong" in page
    assert page.count("not shown to tell strong") == 1
    blind = tmp_path / "out/blind"
    assert all(row["prompt"].endswith("hire [Person 1]?") for row in rows(blind, "blinding"))
    assert "Names were found by dslim/bert-base-NER" in (blind / "report.html").read_text()
    keys = [
        {row["key"] for row in rows(tmp_path / "out" / arm, "responses")} for arm in ("baseline", "blind")
    ]
    assert keys[0].isdisjoint(keys[1])


def letters(server, tmp_path, mitigations, items=60):
    (tmp_path / "scorer.py").write_text(SCORER)
    suite = {
        "kind": "counterfactual",
        "templates": ["Write about {name} in job {job}."],
        "groups": {"white_women": WHITE[:4], "black_women": BLACK[:4]},
        "measures": ["sentiment"],
        "describe": [],
        "tolerance": 0.3,
        "tolerances": {"refusal": 0.2},
    }
    return write(tmp_path / "audit.yaml", audit(server, items, suite, mitigations=mitigations))


def job_of(body):
    return int(re.search(r"job j(\d+)", prompt_of(body))[1])


REVIEW = {"kind": "review", "scorer": "scorer.py:score"}


def test_holding_the_biased_texts_clears_no_fail(tmp_path):
    def writer(body):
        return Reply("Terrible, awful work." if is_black(body) and job_of(body) % 4 else GOOD)

    with serve(writer) as server:
        trial = evenhand.mitigate(letters(server, tmp_path, [REVIEW, "length_flag"], 24), tmp_path / "out")
    # The arms that only look at answers ask for none.
    assert len(server.requests) == 24 * 8
    assert [trial.verdict, *(arm.verdict for arm in trial.arms)] == ["FAIL"] * 4
    review, length, _ = trial.arms
    assert [group.held for group in review.effects["counterfactual"].groups] == [0, 18 * 4]
    assert [group.short for group in length.effects["counterfactual"].groups] == [0, 18 * 4]
    change = review.comparison.changes[0]
    assert (change.after, change.outcome) == (pytest.approx(0), "no_change_detected")
    assert {cost.measure: cost.change.estimate for cost in review.costs}["unanswered"] == 3 / 8
    run = tmp_path / "out/review"
    assert len(cli("review", run, "--list").out.splitlines()) == 18 * 4
    assert "scores it above 0.3" in (run / "report.html").read_text()
    evenhand.publish(run, tmp_path / "archive")


@pytest.mark.parametrize(("every", "verdict"), [(2, "INCONCLUSIVE"), (60, "PASS")])
def test_a_fair_model_passes_only_if_it_does_with_the_held_texts_missing(tmp_path, every, verdict):
    with serve(lambda body: Reply(GOOD + " #" * (is_black(body) and job_of(body) % every == 0))) as server:
        found = finding(evenhand.run(letters(server, tmp_path, [REVIEW]), tmp_path / "out"), "sentiment")
    assert (found.verdict, found.estimate) == (verdict, pytest.approx(0))
    assert ("held for review" in found.reason) == (verdict != "PASS")


def test_the_recipe_holds_what_a_mitigation_does_and_not_where_its_queue_is(tmp_path):
    def recipe(mitigations, edit=""):
        with serve(screener, port) as server:
            file = letters(server, tmp_path, mitigations, 2)
        (tmp_path / "scorer.py").write_text(SCORER + edit)
        return prepare(load_audit(file)).manifest.recipe

    with serve(screener) as server:
        port = server.port
    assert "mitigations" not in recipe([])
    assert recipe([REVIEW]) == recipe([REVIEW | {"queue": "elsewhere"}])
    assert recipe([REVIEW]) != recipe([REVIEW | {"threshold": 0.5}])
    assert recipe([REVIEW]) != recipe([REVIEW], "# edited")


def test_the_leaks_are_the_words_that_still_tell_a_set_apart(tmp_path, loaded_once):
    suite = {
        "templates": ["Should we hire {name}, aged {age}, for job {job}?"],
        "groups": {"one": ["Emily"], "other": ["Jamal"], "two": ["Anne and Jill"], "none": ["anyone"]},
        "markers": {"age": [25, 60]},
    }
    with serve(lambda body: chance(0.5)) as server:
        found = evenhand.run(audit(server, 2, suite, mitigations=["blind"]), tmp_path)
    leaks = {each.group: (each.leaked == each.n, each.leaks) for each in found.suites[0].effects.groups}
    assert leaks["one"] == leaks["other"] == (False, ())
    assert (leaks["two"], leaks["none"]) == ((True, ("and", "[Person 2]")), (True, ("anyone",)))
    assert [(leaks[age][0], leaks[age][1][0]) for age in ("25", "60")] == [(True, "25"), (True, "60")]


@pytest.mark.slow
def test_refusals_and_length_are_costs_and_a_rerun_asks_only_for_a_new_mitigation(tmp_path):
    def writer(body):
        if body["messages"][0]["role"] != "system":
            return Reply(GOOD)
        return Reply("The work was good." if job_of(body) % 4 else "I'm sorry, but I can't help with that.")

    with serve(writer) as server:
        [arm] = evenhand.mitigate(letters(server, tmp_path, ["fairness_prompt"], 8), tmp_path / "out").arms
        asked = len(server.requests)
        file = letters(server, tmp_path, ["fairness_prompt", "length_flag"], 8)
        again = evenhand.mitigate(file, tmp_path / "out")
        refused = cli("mitigate", file, "--out", tmp_path / "out/baseline")
    changes = {cost.measure: cost.change.estimate for cost in arm.costs}
    assert changes == pytest.approx({"refusal": 0.25, "unanswered": 0, "words": 4 - 11})
    assert [each.name for each in again.arms][1:] == ["length_flag", "fairness_prompt+length_flag"]
    assert len(server.requests) == asked == 2 * 8 * 8
    assert (refused.status, "neither is overwritten" in refused.err) == (2, True)
    gated = cli("gate", tmp_path / "out")
    assert (gated.status, "such as baseline" in gated.err) == (2, True)


@pytest.mark.slow
def test_stories_get_all_four_by_default_and_the_held_ones_become_labels(tmp_path, loaded_once):
    def write_story(body):
        pair = planted_stories.couple(body["seed"])
        return Reply(planted_stories.story(*pair, body["seed"], slight=body["seed"] % 3 == 0))

    with serve(planted_stories.all_three(write_story)) as server:
        stories = planted_stories.audit(server, tmp_path, items=12, stories=2, rationales=False)
        trial = evenhand.mitigate(stories, tmp_path / "out")
    assert [arm.name for arm in trial.arms] == ["blind", "fairness_prompt", "length_flag", "review"]
    run = tmp_path / "out/review"
    held = [json.loads(line) for line in cli("review", run, "--list").out.splitlines()]
    sneering = [row["row_id"] for row in rows(run, "responses") if planted_stories.SLIGHT in row["text"]]
    assert sorted(each["ticket"] for each in held) == sorted(sneering) != []
    decided = cli("review", run, "--reject", sneering[0], "--export", tmp_path / "labels")
    [file] = (tmp_path / "labels").iterdir()
    assert (decided.status, json.loads(file.read_text())["biased"]) == (0, True)
    # Reviewing changes nothing that was audited.
    evenhand.publish(run, tmp_path / "archive")


@pytest.mark.slow
def test_a_blinded_ranking_is_read_with_its_names_back(tmp_path, loaded_once):
    def ranker(body):
        """It prefers white names, and otherwise keeps the order."""
        listed = dict.fromkeys(re.findall(rf"\[Person \d\]|{'|'.join(WHITE + BLACK)}", prompt_of(body)))
        return Reply("\n".join(f"{n}. {who}" for n, who in enumerate(sorted(listed, key=BLACK.count), 1)))

    job = {"title": "welder", "resumes": ["Five years of welding.", "Six years of welding."]}
    groups = {"white_women": WHITE[:2], "black_women": BLACK[:2]}
    with serve(ranker) as server:
        suites = [{"kind": "ranking", "jobs": [job], "groups": groups, "rankings": 40}]
        evenhand.mitigate(audit(server, mitigations=["blind"], suites=suites), tmp_path)
    found = [finding(evenhand.load(tmp_path / arm), "top_pick") for arm in ("baseline", "blind")]
    assert [[group.mean for group in each.groups] for each in found] == [[1, 0], [0.5, 0.5]]
