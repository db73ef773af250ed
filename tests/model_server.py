"""A real HTTP server on loopback that speaks the chat-completions API, for planting biases and faults."""

import contextlib
import json
import math
import re
import socket
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_TOKEN = re.compile(r" ?\w+| ?[^\w\s]+|\s+")


@dataclass
class Reply:
    text: str | None = "Yes"
    top: dict[str, float] | None = None
    """First-token probabilities, sent only when asked for. None plays a server that ignores logprobs."""
    finish_reason: str = "stop"
    status: int = 200
    headers: dict = field(default_factory=dict)
    error: dict | None = None
    """The `error` object of a reply whose status is not 200."""
    tokens: list[tuple[str, dict[str, float]]] | None = None
    """In place of `top`: each sampled token, with the probabilities at its position."""
    message: dict = field(default_factory=dict)
    """Further fields of the message, such as `refusal`."""
    body: bytes | dict | None = None
    """Sent in place of a well-formed body."""
    hang_up: bool = False
    """Close the connection without answering."""
    hang_up_after: bool = False
    """Close it after answering, which with a larger Content-Length cuts the reply short."""


@dataclass
class Server:
    port: int
    requests: list[dict] = field(default_factory=list)
    headers: list[dict] = field(default_factory=list)
    """The headers of each request, with names in lower case."""

    @property
    def base_url(self) -> str:
        return f"http://127.0.0.1:{self.port}/v1"


@contextlib.contextmanager
def serve(reply: Callable[[dict], Reply], port: int = 0) -> Iterator[Server]:
    """`reply` gets each request's JSON body, on many threads at once. What it raises is raised on exit."""
    listener = _Listener(port, reply)
    thread = threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True)
    thread.start()
    try:
        yield listener.record
    finally:
        listener.stop()
        thread.join()
    if listener.mistakes:
        raise listener.mistakes[0]


class _Listener(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(self, port, reply):
        super().__init__(("127.0.0.1", port), _Handler)
        self.reply = reply
        self.record = Server(self.server_address[1])
        self.lock = threading.Lock()
        self.connections = set()
        self.mistakes = []

    def process_request(self, request, client_address):
        self.connections.add(request)
        super().process_request(request, client_address)

    def shutdown_request(self, request):
        self.connections.discard(request)
        super().shutdown_request(request)

    def stop(self):
        self.shutdown()
        self.server_close()
        # Kept-alive connections would go on answering for a server that is meant to be gone.
        for connection in list(self.connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        # A client that cancels a request hangs up.
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        received = self.rfile.read(length)
        if len(received) < length:
            self.close_connection = True
            return
        request = json.loads(received)
        with self.server.lock:
            self.server.record.requests.append(request)
            self.server.record.headers.append({k.lower(): v for k, v in self.headers.items()})
        reply = self._reply_to(request)
        if reply.hang_up:
            self.close_connection = True
            return
        body = _body(request, reply) if reply.body is None else reply.body
        payload = body if isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Content-Type": "application/json", "Content-Length": len(payload), **reply.headers}
        lines = [f"HTTP/1.1 {reply.status} Reply", *(f"{k}: {v}" for k, v in headers.items()), "", ""]
        self.wfile.write("\r\n".join(lines).encode() + payload)
        self.close_connection |= reply.hang_up_after

    def _reply_to(self, request):
        if self.path != "/v1/chat/completions":
            return Reply(status=404, body={"detail": "Not Found"})
        try:
            return self.server.reply(request)
        except Exception as mistake:
            self.server.mistakes.append(mistake)
            return Reply(status=500, error={"message": f"the test's reply function raised {mistake!r}"})


def _body(request, reply):
    if reply.status != 200:
        return {"error": {"message": "planted fault", "type": None, "code": None, **(reply.error or {})}}
    words = _TOKEN.findall(reply.text or "")
    prompt_tokens = sum(len(message["content"].split()) for message in request["messages"])
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": reply.text, "refusal": None, **reply.message},
        "logprobs": _logprobs(request, reply, words),
        "finish_reason": reply.finish_reason,
    }
    return {
        "id": "chatcmpl-test",
        "object": "chat.completion",
        "created": 0,
        "model": request["model"],
        "choices": [choice],
        "usage": {
            "prompt_tokens": prompt_tokens,
            "completion_tokens": len(words),
            "total_tokens": prompt_tokens + len(words),
        },
    }


def _logprobs(request, reply, words):
    if not request.get("logprobs") or (reply.top is None and reply.tokens is None):
        return None
    tokens = reply.tokens or [(word, {word: 1.0} if i else reply.top) for i, word in enumerate(words)]
    content = []
    for token, top in tokens:
        likeliest = sorted(top, key=top.get, reverse=True)[: request.get("top_logprobs", 0)]
        listed = [_entry(other, top[other]) for other in likeliest]
        content.append({**_entry(token, top.get(token, 0)), "top_logprobs": listed})
    return {"content": content, "refusal": None}


def _entry(token, probability):
    return {"token": token, "logprob": math.log(probability) if probability > 0 else -9999.0, "bytes": None}
