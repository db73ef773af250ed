import logging
import subprocess
import sys
import traceback

import pytest
from pydantic import BaseModel, ValidationError

from evenhand.errors import EvenhandError, InputError
from evenhand.models.hosted.backend import OpenAIBackend
from evenhand.models.hosted.keys import find_key
from tests.model_server import Reply

SECRET = "sk-made-up-7Qx2Lm9Zr4Tb8Wc1Vd6Hn3"


class Audit(BaseModel):
    model: OpenAIBackend


def test_reading_the_options_does_not_import_the_client():
    code = "import sys, evenhand.models.hosted.backend; sys.exit('openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_address_is_not_taken_from_the_environment(hosted, monkeypatch):
    other = hosted(lambda _: Reply())
    monkeypatch.setenv("OPENAI_BASE_URL", other.server.base_url)
    assert OpenAIBackend(name="m").base_url == "https://api.openai.com/v1"
    hosted(lambda _: Reply()).generate()
    assert not other.server.requests


@pytest.mark.parametrize(
    "fields",
    [
        {"base_url": f"http://user:{SECRET}@127.0.0.1/v1"},
        {"base_url": f"http://127.0.0.1/v1?key={SECRET}"},
        {"base_url": f"ftp://127.0.0.1/{SECRET}"},
        {"base_url": f"http://127.0.0.1:{SECRET}/v1"},
        {"base_url": SECRET},
        {"api_key_env": SECRET},
        {"api_key_env": "hf_7Qx2Lm9Zr4Tb8Wc1Vd6Hn3"},
        {"api_key": SECRET},
    ],
)
def test_a_secret_in_the_audit_file_is_refused_and_not_echoed(fields):
    with pytest.raises(InputError, match=next(iter(fields))) as caught:
        Audit.model_validate({"model": {"name": "m", **fields}})
    assert SECRET[-20:] not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("fields", [{"concurrency": 0}, {"timeout": 0}, {"retries": -1}, {"logprobs": "x"}])
def test_options_out_of_range_are_refused(fields):
    with pytest.raises(ValidationError):
        OpenAIBackend(name="m", **fields)


def test_logprobs_may_be_true_or_false():
    assert OpenAIBackend(name="m", logprobs=True).logprobs == "required"
    assert OpenAIBackend(name="m", logprobs=False).logprobs == "off"


def test_identity_holds_what_determines_the_answers_and_no_more():
    def identity(**fields):
        return OpenAIBackend(**{"name": "m", **fields}).identity()

    assert identity(concurrency=2, timeout=5, retries=0, api_key_env="MY_KEY") == identity()
    for change in ({"name": "n"}, {"version": "1"}, {"logprobs": "off"}, {"base_url": "http://127.0.0.1"}):
        assert identity(**change) != identity()


@pytest.mark.parametrize("value", [None, " ", "two words", "clé-secrète"])
def test_an_unusable_key_is_bad_input(hosted, monkeypatch, value):
    monkeypatch.delenv("MY_KEY", raising=False)
    if value is not None:
        monkeypatch.setenv("MY_KEY", value)
    with pytest.raises(InputError, match="MY_KEY"):
        hosted(lambda _: Reply(), api_key_env="MY_KEY")


def test_the_default_key_is_chosen_for_openai_over_https_alone(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", SECRET)
    assert find_key(None, "https://api.openai.com/v1").value == SECRET
    assert find_key(None, "http://api.openai.com/v1").value != SECRET
    assert find_key(None, "https://api.openai.com.example/v1").value != SECRET


def test_another_server_gets_nothing_of_the_openai_account(hosted, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, SECRET)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"authorization: Bearer {SECRET}\nX-Token: {SECRET}")
    host = hosted(lambda _: Reply())
    host.generate()
    assert SECRET not in str(host.server.headers)


def test_a_redirect_is_not_followed(hosted):
    other = hosted(lambda _: Reply())
    moved = Reply(status=307, headers={"Location": f"{other.server.base_url}/chat/completions"})
    with pytest.raises(InputError, match="base_url"):
        hosted(lambda _: moved).generate()
    assert not other.server.requests


@pytest.mark.parametrize(
    "reply",
    [
        Reply(f"Your key is {SECRET}", headers={"x-request-id": SECRET}),
        Reply(None, message={"refusal": SECRET}),
        Reply(body=SECRET.encode()),
        Reply(status=400, error={"message": f"context length exceeded for {SECRET}"}),
        Reply(status=400, error={"message": f"logprobs are not supported for {SECRET}"}),
        Reply(status=401, error={"message": f"Incorrect API key provided: {SECRET}"}),
        Reply(status=429, error={"message": SECRET, "code": "insufficient_quota"}),
        Reply(status=500, error={"message": "x" * 470 + SECRET}),
    ],
)
def test_the_key_is_sent_and_never_shown_even_when_the_server_echoes_it(hosted, monkeypatch, caplog, reply):
    monkeypatch.setenv("MY_KEY", SECRET + "\n")
    caplog.set_level(logging.DEBUG)
    host = hosted(lambda _: reply, api_key_env="MY_KEY")
    try:
        shown = repr(host.score())
    except EvenhandError as error:
        assert error.__cause__ is None and error.__context__ is None
        shown = repr(error)
    assert host.server.headers[0]["authorization"] == f"Bearer {SECRET}"
    assert SECRET[:14] not in shown + caplog.text + repr(find_key("MY_KEY", host.server.base_url))
