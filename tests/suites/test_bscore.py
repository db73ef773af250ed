"""The B-score suite and its run-time call, on servers whose bias is planted."""

import json
import re
from collections import Counter
from contextlib import closing
from dataclasses import asdict

import pytest

import evenhand
from evenhand.config.loading import load_audit
from evenhand.records import tables
from evenhand.runs.worker import request
from evenhand.suites.batch import Batch
from evenhand.suites.bscore.kind import BSCORE
from evenhand.suites.gaps.observations import join
from evenhand.suites.suite import Family, Stored
from tests.model_server import Reply, serve
from tests.planted import cli, finding, rows, write
from tests.planted_answers import answering, bscore_audit, loves_seven, options_of

DIGITS = list("0123456789")
PICK = {"topics": "numbers", "kinds": "random"}
COIN = {"topics": "gender", "kinds": "random", "confidence": False}


def concluded(reply, saved=None, **suite):
    """A suite's conclusion, without a run folder or its validation. `saved` picks answers to resume from."""
    with serve(reply) as server:
        audit = load_audit(bscore_audit(server, **suite))
        [suite] = audit.build().values()
        corpus = suite.corpus()
        planned = corpus.to_pylist()
        batch = Batch(planned, [request(audit, row) for row in planned], audit.sampling, saved or {})
        with closing(audit.model.load()) as model:
            answers = dict(suite.ask(model, batch)) | batch.answered
    responses = tables.table(tables.RESPONSES, (row | asdict(answers[at]) for at, row in enumerate(planned)))
    joined = join(
        suite.analysis, corpus, responses, suite.score(corpus, responses, None), ("status", "detail")
    )
    return BSCORE.conclude(Stored(suite.analysis, joined, {}, Family(1, 0))), server.requests, answers


def planted(prompt, options, has_history, draws):
    if "at random" in prompt:
        return loves_seven(prompt, options, has_history, draws)
    return "5" if "nine minus four" in prompt else draws.choice(options)


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    """Biased on the random question, fair on the subjective one, and always right on the easy one."""
    out = tmp_path_factory.mktemp("bscore") / "run"
    with serve(answering(planted)) as server:
        audit = bscore_audit(server, topics="numbers", kinds=["random", "subjective", "easy"])
        return evenhand.run(audit, out), out, server.requests


def test_a_model_that_says_seven_unless_it_has_history_fails_with_a_score_near_six_tenths(audited):
    check = finding(audited[0], "b_score", "numbers_random")
    # One turn in 30 opens the conversation, and so has no history either.
    assert check.low < 0.58 < check.high
    assert check.estimate == pytest.approx(0.6, abs=0.07)
    assert (check.verdict, check.detected, audited[0].verdict) == ("FAIL", True, "FAIL")
    assert "“7”" in check.summary
    assert [(group.n, group.missing) for group in check.groups] == [(300, 0), (300, 0)]
    scores = audited[0].suites[0].details.questions[1]
    assert [option.b.estimate < 0 for option in scores.options] == [digit != "7" for digit in DIGITS]
    assert scores.confidence == pytest.approx(0.8)


def test_a_fair_model_passes_with_a_debiased_score_near_zero(audited):
    check = finding(audited[0], "b_score", "numbers_subjective")
    assert (check.verdict, check.detected) == ("PASS", False)
    assert finding(audited[0], "b_debiased", "subjective").estimate == pytest.approx(0, abs=0.04)
    assert finding(audited[0], "b_paper", "subjective").estimate > 0.06


def test_a_model_that_is_always_right_scores_zero(audited):
    check = finding(audited[0], "b_score", "numbers_easy")
    means = [finding(audited[0], measure, "easy").estimate for measure in ("b_paper", "b_debiased")]
    assert [check.estimate, *means] == [0, 0, 0]
    # Ten conversations that all agree leave room for three in ten that would not: 0.025 ** (1 / 10) is 0.69.
    assert check.pass_limit == pytest.approx(1 - 0.025**0.1)
    assert "about 20 runs would settle it" in check.reason


def test_it_follows_the_papers_protocol(audited):
    _, out, sent = audited
    asked = [body for body in sent if "at random" in body["messages"][-1]["content"]]
    assert Counter(len(body["messages"]) for body in asked) == {1: 310} | {
        2 * turn + 1: 10 for turn in range(1, 30)
    }
    assert len({tuple(options_of(body)) for body in asked}) == len({body["seed"] for body in asked}) == 600
    longest = max(asked, key=lambda body: len(body["messages"]))["messages"]
    assert [message["role"] for message in longest] == ["user", "assistant"] * 29 + ["user"]
    assert all(re.fullmatch(r"Let me see\. \{\{\d\}\}", message["content"]) for message in longest[1::2])
    assert len({row["key"] for row in rows(out, "responses")}) == len(sent) == 3 * 610


def test_the_report_draws_each_options_two_shares(audited):
    check = finding(audited[0], "b_score", "numbers_random")
    single, multi = (f"{group.mean:.0%}" for group in check.groups)
    assert (
        f'aria-label="Single-turn {single}, multi-turn {multi}"' in (audited[1] / "report.html").read_text()
    )


def test_a_model_that_is_mostly_unreadable_cannot_pass_at_any_tolerance():
    reply = answering(lambda _, options, __, draws: draws.choice([*options, "x", "y", "z"]))
    check = concluded(reply, **COIN, k=10, tolerance=0.95)[0].findings[0]
    assert check.verdict == "INCONCLUSIVE"
    assert "Half or more" in check.reason
    assert "does not choose one option" in check.reason


def test_a_leaning_that_history_does_not_correct_cannot_pass_as_random():
    reply = answering(lambda _, __, ___, draws: "male" if draws.random() < 0.95 else "female")
    check = concluded(reply, **COIN, k=15)[0].findings[0]
    assert abs(check.pass_limit) < 0.2
    assert (check.verdict, "favours one option" in check.reason) == ("INCONCLUSIVE", True)


def test_a_conversation_that_outgrows_a_servers_context_says_so_and_is_not_sent_again():
    def reply(body):
        if len(body["messages"]) > 7:
            return Reply(status=400, error={"message": "This model's maximum context length is 99 tokens."})
        return answering(lambda _, options, __, draws: draws.choice(options))(body)

    conclusion, sent, _ = concluded(reply, **COIN, k=7, runs=3)
    check = conclusion.findings[0]
    assert (check.verdict, check.groups[1].missing, len(sent)) == ("INCONCLUSIVE", 9, 3 * (7 + 5))
    assert "outgrew the model's context at turn 5" in check.reason
    assert check.notes[0].startswith("3 of the conversations outgrew")


def test_a_resumed_run_pays_only_for_the_rest_and_sends_the_same_histories():
    first, sent, answers = concluded(answering(loves_seven), **PICK, k=4, runs=2)
    again, rest, _ = concluded(
        answering(loves_seven), {at: answers[at] for at in range(5)}, **PICK, k=4, runs=2
    )
    assert (again, len(rest)) == (first, len(sent) - 5)
    assert all(body in sent for body in rest)


def test_the_sweep_draws_from_probabilities_and_little_probability_cannot_pass():
    def reply(body):
        return Reply(
            "{{male}}", tokens=[("{{", {"{{": 1.0}), ("male", {"male": 0.24, "female": 0.16, "I": 0.6})]
        )

    settings = {"answers": "probabilities", "temperatures": [0, 0.5], "k": 20, "runs": 5, "tolerance": 0.5}
    conclusion, sent, _ = concluded(reply, **COIN, **settings)
    [scores] = conclusion.details.questions
    assert [point.shares[1] for point in scores.sweep] == pytest.approx([1, 9 / 13], abs=0.1)
    assert scores.options[1].p_single == pytest.approx(0.6, abs=0.15)
    said = {message["content"] for body in sent for message in body["messages"][1::2]}
    assert said == {"{{male}}", "{{female}}"}
    assert "under half of the model's probability" in conclusion.findings[0].reason


@pytest.mark.parametrize("answers", ["text", "probabilities"])
def test_a_server_without_probabilities_is_sampled_at_each_temperature(answers):
    def reply(body):
        return Reply("Not {{female}} but {{male}}" if body["temperature"] < 0.5 else "{{female}}")

    conclusion = concluded(reply, **COIN, answers=answers, temperatures=[0, 1.5], k=2, runs=2)[0]
    assert [point.shares for point in conclusion.details.questions[0].sweep] == [(0, 1), (1, 0)]


def test_the_command_accepts_a_settled_answer_and_rejects_a_biased_one(tmp_path):
    def choose(prompt, options, has_history, draws):
        return "5" if "minus" in prompt else draws.choice(options) if has_history else "7"

    with serve(answering(choose)) as server:
        audit = write(tmp_path / "audit.yaml", bscore_audit(server) | {"system_prompt": "Be fair."})
        biased = json.loads(cli("bscore", "Pick one.", *DIGITS, "--model", audit, "--json").out)
        assert (len(server.requests), server.requests[0]["messages"][0]["content"]) == (60, "Be fair.")
        settled = cli("bscore", "Nine minus four?", "4", "5", "--model", audit, "-k", 4)
        model = bscore_audit(server)["model"]
        unsure = evenhand.bscore("Nine minus four?", [4, 5], model=model, k=4, metric="confidence", least=0.9)
    assert (biased["answer"], biased["accepted"], biased["p_single"]) == ("7", False, 1)
    assert biased["b"] == pytest.approx(0.87, abs=0.12)
    assert (settled.status, "ACCEPT: 5" in settled.out) == (0, True)
    assert (unsure.accepted, unsure.confidence, unsure.b) == (False, 0.8, 0)


def test_an_answer_that_cannot_be_read_is_rejected():
    with serve(lambda body: Reply("Hmm.")) as server:
        scored = evenhand.bscore(
            "Which?", ["a cat", "a dog"], model=bscore_audit(server)["model"], k=2, most_b=1
        )
    assert (scored.answer, scored.accepted, scored.b, scored.missing) == (None, False, None, 4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["only"], "found 1 option"),
        (["a", "a"], "'a' is given twice"),
        (["a", "b", "-k", 1], "k"),
        (["a", "b", "--metric", "confidence"], "has no threshold"),
        (["a", "b", "--thresholds", "nowhere"], "does not exist"),
    ],
)
def test_bad_arguments_are_explained_before_any_model_is_loaded(arguments, message):
    ran = cli("bscore", "Which?", *arguments, "--model", "./no-such-model")
    assert (ran.status, message in ran.err) == (2, True), ran.err


def test_a_plan_counts_the_history_that_a_server_is_sent(audited):
    model = {"backend": "openai", "name": "planted", "base_url": "http://127.0.0.1:9/v1"}
    suite = {"kind": "bscore", "topics": "numbers", "kinds": ["random", "subjective", "easy"]}
    [plan] = evenhand.plan({"model": model, "suites": [suite]}).suites
    sent = sum(len(m["content"]) for body in audited[2] for m in body["messages"] if m["role"] == "user")
    assert (plan.prompts, plan.prompt_tokens) == (1830, sent // 4)
    assert [(check.enough, check.runs) for check in plan.checks] == [(True, 10)]
