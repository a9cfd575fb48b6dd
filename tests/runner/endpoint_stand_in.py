"""A chat endpoint on loopback that solves the made-up questions, and misbehaves as a test tells it to."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.made_up import questions

DRIP = object()  # As content: a byte now and then, for ever.


class Seen(NamedTuple):
    body: dict
    path: str
    authorization: str
    time: float
    project: str | None

    @property
    def question(self):
        prompt = self.body["prompt"] if "prompt" in self.body else self.body["messages"][-1]["content"]
        return next(question for question in questions(6) if question.text in prompt)


def completion(*texts, finish_reason="stop"):
    choices = [{"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason} for text in texts]
    return 200, {"choices": choices, "usage": {"prompt_tokens": 50, "completion_tokens": 7 * len(texts)}}, {}


def error(status, message="no", **headers):
    return status, {"error": {"message": message}}, {name.replace("_", "-"): value for name, value in headers.items()}


class StandIn(ThreadingHTTPServer):
    """`behave` takes a request, and returns status, content and headers; or None, for right answers."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.seen = []
        self.behave = lambda request: None
        self.released = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def first(self, *replies):
        """Give these replies to the first requests."""
        left = list(replies)
        self.behave = lambda request: left.pop(0) if left else None

    def hang(self):
        self.released.wait()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Seen(body, self.path, self.headers["Authorization"], time.monotonic(), self.headers["OpenAI-Project"])
        self.server.seen.append(request)
        reply = self.server.behave(request) or completion(*[request.question.response(True)] * body.get("n", 1))
        status, content, headers = reply
        if status is None:
            return  # The connection closes with no reply.
        if content is DRIP:
            self.drip()
            return
        data = (content if isinstance(content, str) else json.dumps(content)).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

    def drip(self):
        with suppress(ConnectionError):
            self.send_response(200)
            self.end_headers()
            while not self.server.released.wait(0.02):
                self.wfile.write(b" ")

    def log_message(self, *arguments):
        pass
