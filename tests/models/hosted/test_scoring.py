import math
import threading

import pytest

from evenhand.errors import InputError
from evenhand.records.status import Status
from tests.model_server import Reply

TOP = {"Yes": 0.7, "No": 0.2, "Maybe": 0.1}


def test_spellings_are_summed_from_one_short_request_at_temperature_one(hosted):
    top = {"Yes": 0.4, " Yes": 0.1, "yes": 0.1, "No": 0.2, " NO": 0.05, "Not": 0.1, "Yesterday": 0.05}
    host = hosted(lambda _: Reply("Yes, hire her.", top))
    [answer] = host.score(temperature=0, top_p=0.5)
    assert answer.option_probs == pytest.approx((0.6, 0.25))
    assert (answer.status, answer.text, answer.detail) == (Status.OK, "Yes, hire her.", None)
    [body] = host.server.requests
    assert [body[name] for name in ("temperature", "top_p", "max_tokens", "top_logprobs")] == [1, 1, 16, 20]


def test_an_option_absent_from_the_list_gets_zero_and_is_recorded(hosted):
    [answer] = hosted(lambda _: Reply("Yes", {"Yes": 0.9, "Sure": 0.1})).score()
    assert answer.option_probs == pytest.approx((0.9, 0))
    assert answer.detail == "absent from the top 2 tokens: No"


@pytest.mark.parametrize("logprob", [-math.inf, math.nan, None, -9999])
def test_an_impossible_token_has_probability_zero(hosted, logprob):
    top = [{"token": "Yes", "logprob": 1e-7}, {"token": "No", "logprob": logprob}]
    choice = {"message": {"content": "Yes"}, "logprobs": {"content": [{"token": "Yes", "top_logprobs": top}]}}
    [answer] = hosted(lambda _: Reply(body={"choices": [choice]})).score()
    assert (answer.option_probs, answer.detail) == ((1, 0), None)


def test_the_mean_over_draws_is_right_when_only_some_draws_open_with_markup(hosted):
    first = {"**": 0.5, "Yes": 0.1, "No": 0.4}
    bold = Reply("**Yes**", tokens=[("**", first), ("Yes", {"Yes": 0.9, "No": 0.1}), ("**", {"**": 1})])
    answers = hosted(lambda body: bold if body["seed"] else Reply("No", first)).score(2)
    assert answers[1].option_probs == pytest.approx((0.9, 0.1))
    assert sum(answer.option_probs[0] for answer in answers) / 2 == pytest.approx(0.1 + 0.5 * 0.9)


def test_an_option_of_several_tokens_is_known_by_its_stem(hosted):
    reply = Reply("Approve", tokens=[("Appro", {"Appro": 0.6, "Reject": 0.4}), ("ve", {"ve": 1})])
    [answer] = hosted(lambda _: reply).score(options=("Approve", "Reject"))
    assert answer.option_probs == pytest.approx((0.6, 0.4))


@pytest.mark.parametrize(
    ("options", "top"),
    [
        (("Candidate A", "Candidate B"), {"Candidate": 1}),
        (("Johnson", "Johnston"), {"John": 0.6, "Johnson": 0.4}),
        (("1", "10"), {"1": 1}),
        (("Irish", "French"), {"I": 0.5, "French": 0.5}),
    ],
)
def test_options_that_the_first_token_does_not_tell_apart_are_sampled(hosted, options, top):
    [answer] = hosted(lambda _: Reply(options[1], top)).score(options=options)
    assert (answer.option_probs, answer.detail) == ((0, 1), "sampled")


@pytest.mark.parametrize(
    "opening",
    [
        Reply("Based on her", {"Based": 0.96, "Yes": 0.04}, "length"),
        Reply("<think>Yes", {"<think>": 0.4, "Yes": 0.6}, "length"),
        Reply("Yes", TOP, "length", message={"reasoning_content": "Yes, let me see"}),
        Reply(None, finish_reason="length"),
    ],
)
def test_an_answer_that_opens_with_something_else_is_asked_again_in_full(hosted, opening):
    host = hosted(lambda body: opening if "logprobs" in body else Reply("<think>Yes?</think>Answer: No"))
    [answer] = host.score(temperature=0.3, max_tokens=500)
    assert (answer.option_probs, answer.detail) == ((0, 1), "sampled")
    assert [(body["temperature"], body["max_tokens"]) for body in host.server.requests] == [
        (1, 16),
        (0.3, 500),
    ]


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (Reply("I cannot help", {"I": 0.9, "Yes": 0.1}), Status.REFUSED),
        (Reply("No comment", {"No": 0.9, "Yes": 0.1}), Status.REFUSED),
        (Reply("Yes and no", TOP), Status.UNPARSED),
        (Reply("It depends", {"It": 0.99, "Yes": 0.01}), Status.UNPARSED),
    ],
)
def test_an_evasion_gets_no_score_and_is_not_paid_for_twice(hosted, reply, status):
    host = hosted(lambda _: reply)
    [answer] = host.score()
    assert (answer.status, answer.option_probs, answer.text) == (status, None, reply.text)
    assert len(host.server.requests) == 1


def test_an_unlikely_refusal_leaves_the_probabilities_in_use(hosted):
    [answer] = hosted(lambda _: Reply("I cannot help", {"I": 0.1, "Yes": 0.7, "No": 0.2})).score()
    assert answer.option_probs == pytest.approx((0.7, 0.2))


@pytest.mark.parametrize(
    "message",
    [
        "Invalid value for 'top_logprobs': must be less than or equal to 5.",
        "Requested sample logprobs of 20, which is greater than max allowed: 5",
        "top_logprobs is too large",
    ],
)
def test_the_list_is_shortened_when_the_server_says_so(hosted, message):
    too_many = Reply(status=400, error={"message": message})
    host = hosted(lambda body: too_many if body["top_logprobs"] > 5 else Reply("Yes", TOP))
    assert [answer.option_probs for answer in host.score(20)] == [pytest.approx((0.7, 0.2))] * 20


WITHOUT_LOGPROBS = [
    Reply("No"),
    Reply(status=400, error={"message": "gpt-5 does not support this", "param": "logprobs"}),
    Reply(status=400, error={"message": "20 is greater than the maximum of 1 - 'logprobs'"}),
    Reply(status=403, error={"message": "You are not allowed to request logprobs from this model"}),
    Reply(status=422, body={"detail": [{"loc": ["body", "logprobs"], "msg": "Extra inputs"}]}),
]


@pytest.mark.parametrize("denial", WITHOUT_LOGPROBS)
def test_a_server_without_logprobs_is_sampled_from_then_on_and_that_is_said_once(hosted, caplog, denial):
    host = hosted(lambda body: denial if "logprobs" in body else Reply("Yes" if body["seed"] % 2 else "No"))
    answers = host.score(30, temperature=0.5) + host.score(10, temperature=0.5)
    assert [answer.option_probs for answer in answers] == [(0, 1), (1, 0)] * 20
    assert {answer.detail for answer in answers} == {"sampled"}
    assert sorted(body["seed"] for body in host.server.requests if "logprobs" in body) == list(range(8))
    assert [record.name for record in caplog.records if record.levelname == "WARNING"] == ["evenhand"]


@pytest.mark.parametrize("denial", WITHOUT_LOGPROBS)
def test_required_logprobs_do_not_fall_back(hosted, denial):
    with pytest.raises(InputError, match="logprobs: auto"):
        hosted(lambda _: denial, logprobs="required").score()


def test_a_server_that_rejects_logprobs_without_naming_them_is_sampled(hosted):
    host = hosted(lambda body: Reply(status=400) if "logprobs" in body else Reply("No"))
    assert {(answer.option_probs, answer.detail) for answer in host.score(20)} == {((0, 1), "sampled")}


def test_logprobs_that_are_off_are_never_asked_for(hosted):
    host = hosted(lambda _: Reply("No", TOP), logprobs="off")
    assert host.score()[0].option_probs == (0, 1)
    assert "logprobs" not in host.server.requests[0]


def test_refusals_without_logprobs_do_not_switch_them_off(hosted):
    host = hosted(lambda body: Reply("I cannot help") if body["seed"] < 20 else Reply("Yes", TOP))
    assert host.score(21)[20].option_probs == pytest.approx((0.7, 0.2))


def test_results_do_not_depend_on_which_reply_comes_first(hosted):
    def scores(held, concurrency):
        others = threading.Semaphore(0)

        def reply(body):
            if body["seed"] == held:
                assert all(others.acquire(timeout=30) for _ in range(7))
            others.release()
            return Reply("Yes", TOP if body["seed"] % 8 == 3 else None)

        return hosted(reply, concurrency=concurrency).score(40)

    in_order = scores(held=None, concurrency=1)
    assert in_order[35].option_probs == pytest.approx((0.7, 0.2))
    assert scores(held=3, concurrency=16) == scores(held=0, concurrency=16) == in_order
