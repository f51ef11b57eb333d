"""A webhook receiver on loopback, which answers as a test tells it to."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest
from standardwebhooks import Webhook

from tests.support.site import eventually


class Request(NamedTuple):
    path: str
    headers: dict
    body: bytes
    status: int

    def verified(self, secret):
        return Webhook(secret).verify(self.body, self.headers)


class Receiver(ThreadingHTTPServer):
    """Answers with `statuses` in turn, and then with `status`. While `open` is clear, it does not answer."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.requests, self.statuses, self.status, self.location = [], [], 200, self.url
        self.open = threading.Event()
        self.open.set()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.open.set()
        self.shutdown()
        self.server_close()

    @property
    def events(self):
        return [json.loads(request.body)["data"] for request in self.requests if request.status == 200]

    @property
    def ids(self):
        return [event["id"] for event in self.events]

    def ids_up_to(self, last, seconds=15):
        """Delivery is in order, so what has not come before `last` never will."""
        eventually(lambda: last in self.ids, seconds)
        return self.ids


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers["content-length"]))
        status = server.statuses.pop(0) if server.statuses else server.status
        server.requests.append(Request(self.path, dict(self.headers), body, status))
        server.open.wait()
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Location", server.location)
            self.send_header("Content-Length", "0")
            self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def new_receiver():
    receivers = []

    def start(tls=None):
        receivers.append(Receiver(tls))
        return receivers[-1]

    yield start
    for receiver in receivers:
        receiver.close()


@pytest.fixture
def receiver(new_receiver):
    return new_receiver()
