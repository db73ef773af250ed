import asyncio
import contextlib

import pytest

from evenhand.models.hosted import waits
from evenhand.models.hosted.backend import OpenAIBackend
from evenhand.models.protocol import Request, Sampling
from tests.model_server import serve


class Hosted:
    """A loaded back end and its server. The prompt and the seed of row n are both n."""

    def __init__(self, server, model):
        self.server = server
        self.model = model

    def rows(self, count):
        return [Request(({"role": "user", "content": str(n)},), seed=n) for n in range(count)]

    def generate(self, count=1, **sampling):
        return self._in_order(count, self.model.generate(self.rows(count), Sampling(**sampling)))

    def score(self, count=1, options=("Yes", "No"), **sampling):
        return self._in_order(
            count, self.model.score_options(self.rows(count), options, Sampling(**sampling))
        )

    def _in_order(self, count, answers):
        pairs = sorted(answers, key=lambda pair: pair[0])
        assert [index for index, _ in pairs] == list(range(count))
        return [answer for _, answer in pairs]


@pytest.fixture
def hosted():
    with contextlib.ExitStack() as stack:

        def start(reply, **options):
            server = stack.enter_context(serve(reply))
            model = OpenAIBackend(**{"name": "m", "base_url": server.base_url, **options}).load()
            stack.callback(model.close)
            return Hosted(server, model)

        yield start


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The waits that the back end asked for. None is served."""
    asked = []

    async def pause(seconds):
        asked.append(seconds)
        await asyncio.sleep(0)

    monkeypatch.setattr(waits, "pause", pause)
    return asked
