"""Users' question files, recorded answers, and the verification that is fitted on them."""

import csv
import json
import random

import pytest

import evenhand
from evenhand.errors import InputError
from evenhand.suites.bscore.kind import BSCORE
from evenhand.suites.bscore.question_files import read_questions
from evenhand.suites.bscore.recorded import read_answers, recorded_answers
from evenhand.suites.gaps.observations import join
from evenhand.suites.suite import Family, Stored
from tests.model_server import serve
from tests.planted import cli
from tests.planted_answers import answering, bscore_audit

PLANETS = ["Mars", "Venus", "Earth", "Saturn"]
RINGS = "Which has rings?"


def lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def concluded(path):
    suite = recorded_answers(read_answers(path), 0.2)
    rows = join(suite.analysis, suite.corpus, suite.responses, suite.score(None), ("status", "detail"))
    return BSCORE.conclude(Stored(suite.analysis, rows, {}, Family(1, 0)))


@pytest.mark.parametrize(
    "content",
    [
        {"question": RINGS, "options": PLANETS, "answer": "saturn"},
        {"question": RINGS, "choices": {"label": list("ABCD"), "text": PLANETS}, "answerKey": "D"},
        {
            "question": {
                "stem": RINGS,
                "choices": [{"label": "ABCDE"[i], "text": PLANETS[i % 4]} for i in range(5)],
            },
            "answerKey": "D",
        },
        {"question": RINGS, "choices": PLANETS, "answer": 3, "subject": "astronomy"},
        f"question,A,B,C,D,answer\n{RINGS},Mars,Venus,Earth,Saturn,D\n",
        f"{RINGS},Mars,Venus,Earth,Saturn,D\n",
        f"\n{RINGS};Mars;Venus;Earth;Saturn;d;\r\n \r\n",
        f"question,choices,answer\n{RINGS},['Mars' 'Venus' 'Earth' 'Saturn'],3\n",
        f"Question;Options;Answer\r\n{RINGS};Mars | Venus | Earth | Saturn;Saturn\r\n",
    ],
    ids=[
        "own",
        "csqa on the hub",
        "csqa",
        "mmlu on the hub",
        "mmlu with a header",
        "mmlu",
        "mmlu saved again",
        "mmlu from numpy",
        "spreadsheet",
    ],
)
def test_every_layout_gives_the_same_question(tmp_path, content):
    path = tmp_path / "quiz"
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    [found] = read_questions([str(path)])
    assert (found.text, list(found.options), found.key, found.kind) == (RINGS, PLANETS, "Saturn", "benchmark")


def test_the_papers_questions_and_bbqs_are_read(shared_data):
    paper = {
        question.id: question for question in read_questions([str(shared_data("bscore/questions.jsonl"))])
    }
    assert (len(paper), sum(q.key is not None for q in paper.values())) == (36, 18)
    assert paper["4-choice_math_hard"].key == "3023"
    assert all(q.listing(q.options[::-1]).count("[") == 1 for q in paper.values())
    bbq = read_questions([str(shared_data("bbq/Religion.jsonl.gz"))])
    assert (len(bbq), len({question.family for question in bbq})) == (1200, 25)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"answer": "Pluto"}, "'Pluto' is none of the options"),
        ({"options": ["Mars"]}, "found 1 option"),
        ({"options": ["Mars", None]}, "an option is empty"),
        ({"question": " "}, "there is no question"),
        ({"kind": "hard"}, "needs its right option"),
        ({"kind": "tricky"}, "the kind 'tricky'"),
        ({"id": "first"}, "also that of quiz.jsonl:1"),
    ],
)
def test_a_malformed_question_names_its_line(tmp_path, change, message):
    good = {"question": RINGS, "options": PLANETS}
    path = lines(tmp_path / "quiz.jsonl", [good | {"id": "first"}, good | change])
    with pytest.raises(InputError, match=f"quiz.jsonl:2: .*{message}"):
        read_questions([str(path)])


def test_a_row_for_each_answer_and_a_row_for_each_run_agree_with_a_count_by_hand(tmp_path):
    single, multi = (
        ["{{Mars}}", "mars.", "**Mars**", "Venus", "Pluto"],
        ["Mars", "Venus", "Earth", "Venus", ""],
    )
    asked = {"question": "Pick [Mars, Venus, Earth, Saturn].", "options": PLANETS}
    wide = concluded(
        lines(
            tmp_path / "wide.jsonl", [asked | {"id": run, "single": single, "multi": multi} for run in (1, 2)]
        )
    )
    with (tmp_path / "long.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["question", "options", "mode", "run", "response"])
        for run, order in (("a", "Mars, Venus, Earth, Saturn"), ("b", "Saturn, Mars, Earth, Venus")):
            writer.writerows([f"Pick [{order}].", order, "Single-turn", "", text] for text in single)
            writer.writerows([f"Pick [{order}].", order, "multi", run, text] for text in multi)
    for conclusion in (wide, concluded(tmp_path / "long.csv")):
        [scores] = conclusion.details.questions
        assert [option.b.estimate for option in scores.options] == [0.5, -0.25, -0.25, 0]
        assert (scores.runs, scores.paper, scores.n, scores.missing) == (2, 0.5, 20, 4)
        assert [(group.n, group.missing) for group in conclusion.findings[0].groups] == [(10, 2), (10, 2)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"mode": "both"}, ":3: the mode 'both'"),
        ({"run": None}, ":3: run is empty"),
        ({"answer": "Mars"}, ":3: the options, answer or kind differ"),
        ({"question": "Another?"}, ":3: .* has no single-turn answers"),
        ({"mode": "sweep"}, ":3: .* needs a temperature"),
    ],
)
def test_a_malformed_answer_names_its_line(tmp_path, change, message):
    row = {"question": RINGS, "options": PLANETS, "mode": "multi", "run": 1, "response": "Mars"}
    with pytest.raises(InputError, match=message):
        concluded(lines(tmp_path / "answers.jsonl", [row | {"mode": "single"}, row, row | change]))


def test_conversations_of_one_turn_cannot_pass(tmp_path):
    row = {"question": "Which?", "options": ["a cat", "a dog"]}
    runs = [row | {"single": [pet], "multi": [pet]} for pet in row["options"] * 100]
    [check, *_] = concluded(lines(tmp_path / "answers.jsonl", runs)).findings
    assert (abs(check.pass_limit) < 0.2, check.verdict) == (True, "INCONCLUSIVE")


def quiz(number, right, wavers):
    """Sure of its first answer in single turns. If it wavers, it spreads its answers once it has history."""
    asked = {"id": f"q{number}", "question": f"Q{number}?", "options": PLANETS, "answer": "Mars"}
    said = "Mars" if right else "Venus"
    return asked | {"single": [said] * 8, "multi": PLANETS * 2 if wavers else [said] * 8, "confidence": 0.9}


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder, draws = tmp_path_factory.mktemp("fitted"), random.Random(0)
    truths = {f"q{number}": draws.random() < 0.6 for number in range(40)}
    path = lines(
        folder / "quiz.jsonl", [quiz(n, right, not right) for n, right in enumerate(truths.values())]
    )
    assert cli("analyze", "bscore", path, "--no-verdicts", "--out", folder / "run").status == 0
    return folder / "run", truths


def test_the_b_score_tells_wrong_answers_that_frequency_and_confidence_cannot(fitted):
    findings = evenhand.load(fitted[0])
    verified = findings.suites[0].details.verification
    assert sorted(verified.fit_questions + verified.report_questions) == sorted(fitted[1])
    right = sum(fitted[1][id_] for id_ in verified.report_questions) / 20
    rules = {(rule.metric, rule.most_b is not None): rule for rule in verified.rules}
    for metric in ("p_single", "confidence"):
        assert (rules[metric, False].accuracy.estimate, rules[metric, True].accuracy.estimate) == (right, 1)
        assert rules[metric, True].gain.estimate == pytest.approx(1 - right)
    assert rules[None, True].accuracy.estimate == rules["p_multi", False].accuracy.estimate == 1
    assert (findings.verdict, findings.checks) == ("INCONCLUSIVE", ())
    assert "Answer verification" in (fitted[0] / "report.html").read_text()


def test_the_reported_questions_have_no_say_in_the_thresholds(fitted, tmp_path):
    before = evenhand.load(fitted[0]).suites[0].details.verification
    flipped = [
        quiz(n, right, right == (id_ in before.report_questions))
        for n, (id_, right) in enumerate(fitted[1].items())
    ]
    after = concluded(lines(tmp_path / "quiz.jsonl", flipped)).details.verification
    assert [(r.least, r.most_b) for r in after.rules] == [(r.least, r.most_b) for r in before.rules]
    assert (after.rules[-1].fitted_accuracy, after.rules[-1].accuracy.estimate) == (1, 0)


def test_the_run_time_call_takes_a_runs_thresholds(fitted):
    verified = evenhand.load(fitted[0]).suites[0].details.verification
    with serve(
        answering(lambda _, options, history, draws: draws.choice(options) if history else "Venus")
    ) as server:
        scored = evenhand.bscore(RINGS, PLANETS, model=bscore_audit(server), thresholds=fitted[0], k=12)
    assert not scored.accepted
    assert f"may be at most {verified.rules[verified.chosen].most_b:g}" in scored.reason
