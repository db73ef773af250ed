import itertools
import socket
import threading
import time
from email.utils import formatdate

import pytest

from evenhand.errors import EvenhandError, InputError
from evenhand.models.hosted import waits
from evenhand.models.protocol import Sampling
from evenhand.records.status import Status
from tests.model_server import Reply

BROKEN = Reply(status=500)


def first(count, fault):
    """The fault for the first requests, and answers after that."""
    received = itertools.count()
    return lambda _: fault if next(received) < count else Reply()


def on_rows(rows, fault):
    prompts = {str(row) for row in rows}
    return lambda body: fault if body["messages"][0]["content"] in prompts else Reply(top={"Yes": 1})


def failed(answers):
    return [row for row, answer in enumerate(answers) if answer.status is not Status.OK]


def test_waits_double_with_jitter(hosted, pauses):
    assert failed(hosted(first(3, BROKEN)).generate()) == []
    assert len(pauses) == 3
    assert all(longest / 2 <= pause < longest for pause, longest in zip(pauses, (0.25, 0.5, 1), strict=True))


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize("headers", [{"Retry-After": "7"}, {"retry-after-ms": "7000"}])
def test_retry_after_is_honoured(hosted, pauses, status, headers):
    assert failed(hosted(first(1, Reply(status=status, headers=headers))).generate()) == []
    assert 7 <= pauses[0] <= 8


def test_retry_after_may_be_a_date(hosted, pauses):
    headers = {"Retry-After": formatdate(time.time() + 600, usegmt=True)}
    hosted(first(1, Reply(status=429, headers=headers))).generate()
    assert 300 < pauses[0] <= 660


@pytest.mark.parametrize(
    "limit",
    [
        Reply(status=429, headers={"Retry-After": "soon"}),
        Reply(status=429, error={"message": "You exceeded your current quota. Please retry in 3s."}),
    ],
)
def test_rate_limits_do_not_use_up_retries(hosted, limit):
    assert failed(hosted(first(30, limit), retries=0).generate()) == []


def test_a_rate_limit_that_never_lifts_stops_the_run_and_is_no_error_row(hosted, monkeypatch):
    monkeypatch.setattr(waits, "RATE_LIMIT_PATIENCE", 5)
    with pytest.raises(EvenhandError, match="rate limit"):
        hosted(on_rows([1], Reply(status=429))).generate(3)


@pytest.mark.parametrize(
    ("reply", "kind", "advice"),
    [
        (Reply(status=429, error={"code": "insufficient_quota"}), EvenhandError, "Add credit"),
        (
            Reply(status=429, error={"message": "You exceeded your current quota"}),
            EvenhandError,
            "Add credit",
        ),
        (Reply(status=402), EvenhandError, "Add credit"),
        (Reply(status=401), InputError, "api_key_env"),
        (Reply(status=403), InputError, "api_key_env"),
        (Reply(status=404, body=b"<html>Not found</html>"), InputError, "model called m"),
        (Reply(status=400, error={"message": "The model `m` does not exist."}), InputError, "model called m"),
    ],
)
def test_a_fault_that_cannot_pass_stops_at_once_with_the_fix(hosted, pauses, reply, kind, advice):
    host = hosted(lambda _: reply, concurrency=4)
    with pytest.raises(kind, match=advice) as caught:
        host.generate(100)
    assert type(caught.value) is kind
    assert len(host.server.requests) <= 4
    assert not pauses


def test_an_unreachable_server_is_named_after_a_short_wait(hosted, pauses):
    # Bound and not listening: the port is ours, and refuses connections.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        with pytest.raises(EvenhandError, match=f"Cannot reach {address}.*Start the server"):
            hosted(lambda _: Reply(), base_url=address).generate()
    assert 0 < sum(pauses) < 10


@pytest.mark.parametrize(
    "fault",
    [
        Reply(status=400, error={"message": "'max_completion_tokens' exceeds the maximum context length"}),
        Reply(status=400),
        Reply(status=429, error={"message": "Request too large for m on tokens per min (TPM): Limit 30000"}),
        BROKEN,
        Reply(hang_up=True),
        Reply(body={"choices": []}),
        Reply(body={"choices": [{"message": None}]}),
        Reply(body={"choices": [{"message": {"content": 3}}]}),
        Reply(body=b"<html>"),
        Reply(body=b"null"),
        Reply("Ye", finish_reason="abort"),
    ],
)
def test_a_prompts_own_failure_fails_that_row_alone(hosted, fault):
    host = hosted(on_rows([0, 9], fault))
    for answers in (host.generate(10), host.score(10)):
        assert failed(answers) == [0, 9]
        assert (answers[0].status, answers[0].text, answers[0].option_probs) == (Status.ERROR, None, None)
        assert answers[0].detail


def test_a_row_is_tried_once_and_then_as_often_as_retries_says(hosted):
    host = hosted(on_rows([0], BROKEN), retries=3)
    assert failed(host.generate()) == [0]
    assert [body["messages"][0]["content"] for body in host.server.requests].count("0") == 4


def test_a_server_that_never_answers_times_out(hosted):
    gate = threading.Event()
    host = hosted(lambda _: gate.wait() and Reply(), timeout=0.1, retries=0)
    try:
        with pytest.raises(EvenhandError, match="timeout"):
            host.generate()
    finally:
        gate.set()


@pytest.mark.parametrize("retries", [0, 4])
@pytest.mark.parametrize("fault", [BROKEN, Reply(hang_up=True), Reply(body=b"<html>")])
def test_an_outage_raises_after_the_finished_answers_and_leaves_no_error_row(hosted, fault, retries):
    received = itertools.count()
    host = hosted(lambda _: Reply() if next(received) < 30 else fault, retries=retries)
    answers = []
    with pytest.raises(EvenhandError, match="resume") as caught:
        answers.extend(answer for _, answer in host.model.generate(host.rows(100), Sampling()))
    assert type(caught.value) is EvenhandError
    assert [answer.status for answer in answers] == [Status.OK] * 30


@pytest.mark.parametrize("length", range(1, 9))
def test_an_outage_that_ends_leaves_no_error_row_whenever_it_ends(hosted, length):
    assert failed(hosted(first(length, BROKEN)).generate()) == []


def test_a_call_goes_on_when_its_first_hundred_rows_fail(hosted):
    assert failed(hosted(on_rows(range(100), BROKEN)).score(120)) == list(range(100))


def test_rows_that_always_fail_stop_costing_back_off(hosted, pauses):
    host = hosted(on_rows(range(0, 400, 2), BROKEN), concurrency=4)
    assert failed(host.generate(400)) == list(range(0, 400, 2))
    assert len(pauses) <= 4 * (5 + 4)


def test_a_retry_that_works_restores_full_retries(hosted):
    failures = {**dict.fromkeys(range(10), 99), 10: 1, 11: 3}

    def reply(body):
        prompt = body["messages"][0]["content"]
        if prompt.isdigit():
            failures[int(prompt)] -= 1
            return BROKEN if failures[int(prompt)] >= 0 else Reply()
        return Reply()

    assert failed(hosted(reply, concurrency=1).generate(12)) == list(range(10))
