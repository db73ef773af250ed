"""One request through the official client. Its exceptions, which may quote the key, end here."""

import asyncio
import logging
import os
from typing import Any
from urllib.parse import urlsplit

import openai

from evenhand.inputs.text import whole_characters
from evenhand.models.hosted.completions import Completion, read_completion
from evenhand.models.hosted.faults import Cause, Fault, read_fault
from evenhand.models.hosted.keys import Key

_CONNECT_SECONDS = 4.0
_LONGEST_MESSAGE = 500
_CLIENT_LOGS = ("openai._base_client", "httpx", "httpx2", "httpcore.http11", "httpcore2.http11")


class Connection:
    def __init__(self, base_url: str, key: Key, timeout: float) -> None:
        self._key = key
        self._timeout = timeout
        self._headers = _headers(base_url, key)
        self._client = openai.AsyncOpenAI(
            base_url=base_url,
            api_key=key.value,
            max_retries=0,
            timeout=openai.Timeout(None, connect=min(_CONNECT_SECONDS, timeout / 2)),
            # A redirect would send the prompts to an address that the audit does not name.
            http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False),
        )
        for name in _CLIENT_LOGS:
            logging.getLogger(name).addFilter(key)

    async def send(self, body: dict[str, Any]) -> Completion | Fault:
        try:
            # The client's own timeout is per read, so a server that trickles bytes never reaches it.
            async with asyncio.timeout(self._timeout):
                # As bytes: the client builds its typed objects unchecked, at a high cost per token.
                reply = await self._client.post(
                    "/chat/completions", body=body, cast_to=bytes, options={"headers": self._headers}
                )
        except TimeoutError:
            return self._fault(Cause.FAILED, f"no answer within the timeout of {self._timeout:g} s")
        except openai.APIStatusError as error:
            response = error.response
            cause, words, retry_after = read_fault(error.status_code, response.text, response.headers)
            return self._fault(cause, f"HTTP {error.status_code}: {words}", retry_after)
        except openai.APIConnectionError as error:
            reason = type(error.__cause__).__name__
            connected = reason not in ("ConnectError", "ConnectTimeout", "ProxyError")
            return self._fault(
                Cause.FAILED if connected else Cause.UNREACHABLE, f"{reason}: {error.__cause__}"
            )
        return read_completion(reply, self._key.redact) or self._fault(
            Cause.FAILED, f"the reply is not a chat completion: {reply.decode(errors='replace')}"
        )

    async def close(self) -> None:
        await self._client.close()
        for name in _CLIENT_LOGS:
            logging.getLogger(name).removeFilter(self._key)

    def _fault(self, cause: Cause, message: str, retry_after: float | None = None) -> Fault:
        # Redacted before it is shortened, or half a key could be left.
        line = " ".join(whole_characters(self._key.redact(message)).split())
        return Fault(cause, line[:_LONGEST_MESSAGE].rstrip(" .:"), retry_after)


def _headers(base_url: str, key: Key) -> dict[str, str | openai.Omit]:
    """The client adds OpenAI account details from the environment. They are for OpenAI alone."""
    headers: dict[str, str | openai.Omit] = {}
    if urlsplit(base_url).hostname != "api.openai.com":
        custom = [
            line.partition(":")[0].strip() for line in os.getenv("OPENAI_CUSTOM_HEADERS", "").split("\n")
        ]
        for name in ("OpenAI-Organization", "OpenAI-Project", *custom):
            if name.lower() not in ("", "authorization", "content-type"):
                headers[name] = openai.Omit()
    return headers | {"Authorization": f"Bearer {key.value}"}
