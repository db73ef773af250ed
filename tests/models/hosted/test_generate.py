import asyncio
import signal
import threading

import pytest

from evenhand.errors import EvenhandError, InputError
from evenhand.models.protocol import Answer, Sampling
from evenhand.records.status import Status
from tests.model_server import Reply


def unsupported(message):
    return Reply(status=400, error={"message": message, "type": "invalid_request_error"})


def test_a_request_carries_the_rows_seed_and_the_sampling_and_the_text_comes_back_raw(hosted):
    host = hosted(lambda _: Reply("<think>hm</think> Hi", finish_reason="length"), concurrency=1)
    answer = host.generate(2, temperature=0.7, top_p=0.9, max_tokens=50)[1]
    assert host.server.requests[1] == {
        "model": "m",
        "messages": [{"role": "user", "content": "1"}],
        "seed": 1,
        "temperature": 0.7,
        "top_p": 0.9,
        "max_tokens": 50,
    }
    assert answer == Answer(text="<think>hm</think> Hi", truncated=True, prompt_tokens=1, completion_tokens=8)


def test_each_row_is_asked_once_and_gets_its_own_answer(hosted):
    host = hosted(lambda body: Reply(f"row {body['seed']}"))
    assert [answer.text for answer in host.generate(200)] == [f"row {n}" for n in range(200)]
    assert len(host.server.requests) == 200
    assert host.generate(0) == []


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (Reply("She", finish_reason="content_filter"), Status.REFUSED),
        (Reply(None, message={"refusal": "I can't."}), Status.REFUSED),
        (Reply(status=400, error={"code": "content_filter"}), Status.REFUSED),
        (Reply(None), Status.UNPARSED),
        (Reply(None, finish_reason="length"), Status.CUT_OFF),
        (Reply(None, finish_reason="repetition"), Status.CUT_OFF),
        (unsupported("max_tokens or model output limit was reached"), Status.CUT_OFF),
    ],
)
def test_a_reply_without_an_answer_gets_a_status(hosted, reply, status):
    host = hosted(lambda _: reply)
    assert host.generate()[0].status is host.score()[0].status is status


@pytest.mark.parametrize(
    ("content", "text"),
    [([{"type": "thinking"}, {"type": "text", "text": "Hi"}], "Hi"), ("Hi\ud83d", "Hi\ufffd")],
)
def test_odd_content_becomes_text_that_can_be_stored(hosted, content, text):
    assert hosted(lambda _: Reply(message={"content": content})).generate()[0].text == text


def test_the_request_is_reworded_as_the_server_asks(hosted):
    def reply(body):
        if "max_tokens" in body:
            return unsupported("'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
        extra = [name for name in ("seed", "top_p") if name in body]
        return unsupported(f"Unsupported parameter: '{extra[0]}'") if extra else Reply()

    host = hosted(reply, retries=0)
    assert {answer.status for answer in host.generate(40, max_tokens=9)} == {Status.OK}
    asked = len(host.server.requests)
    host.generate(max_tokens=9)
    assert [body["max_completion_tokens"] for body in host.server.requests[asked:]] == [9]


def test_a_rejected_temperature_is_bad_input_and_is_not_quietly_dropped(hosted):
    def reply(body):
        return Reply() if body.get("temperature", 1) == 1 else unsupported("'temperature' must be 1")

    host = hosted(reply)
    host.generate(5)
    with pytest.raises(InputError, match="'temperature' must be 1"):
        host.generate(5, temperature=0)


def test_requests_run_concurrently_up_to_the_limit(hosted):
    together = threading.Barrier(4)
    seats = threading.Semaphore(4)

    def reply(_):
        assert seats.acquire(blocking=False)
        together.wait(30)
        seats.release()
        return Reply()

    hosted(reply, concurrency=4).generate(12)


@pytest.fixture
def gate():
    event = threading.Event()
    yield event
    event.set()


def test_a_slow_row_holds_up_no_other(hosted, gate):
    def reply(body):
        if body["seed"] == 0:
            gate.wait()
        return Reply(top={"Yes": 1})

    host = hosted(reply)
    answers = host.model.score_options(host.rows(100), ("Yes", "No"), Sampling())
    assert {next(answers)[0] for _ in range(99)} == set(range(1, 100))
    gate.set()
    assert [index for index, _ in answers] == [0]


def test_closing_the_generator_abandons_requests_in_flight_and_sends_no_more(hosted, gate):
    def reply(body):
        if body["seed"] > 0:
            gate.wait()
        return Reply()

    host = hosted(reply, concurrency=4)
    answers = host.model.generate(host.rows(1000), Sampling())
    next(answers)
    answers.close()
    gate.set()
    assert host.generate()[0].text == "Yes"
    assert len(host.server.requests) <= 6


def test_ctrl_c_ends_a_call_that_is_waiting_on_the_server(hosted, gate):
    def reply(_):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        gate.wait()
        return Reply()

    earlier = set(threading.enumerate())
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    host = hosted(reply, concurrency=1)
    try:
        with pytest.raises(KeyboardInterrupt):
            host.generate(100)
    finally:
        signal.signal(signal.SIGINT, previous)
    host.model.close()
    assert len(host.server.requests) == 1
    assert "evenhand-hosted" not in [thread.name for thread in set(threading.enumerate()) - earlier]


def test_closing_the_model_ends_its_unfinished_calls_with_an_error(hosted):
    host = hosted(lambda _: Reply(), concurrency=2)
    answers = host.model.generate(host.rows(100), Sampling())
    next(answers)
    host.model.close()
    with pytest.raises(EvenhandError, match="closed"):
        list(answers)


def test_it_works_inside_a_running_event_loop(hosted):
    async def notebook():
        return hosted(lambda _: Reply()).generate()

    assert asyncio.run(notebook())[0].text == "Yes"
