"""The other end of the demo's webhook: checks each delivery's signature and tells of it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any

from standardwebhooks import Webhook, WebhookVerificationError

from wakelog.model import limits

LOOPBACK = "127.0.0.1"


class Receiver(ThreadingHTTPServer):
    def __init__(self, tell: Callable[[Any], None]) -> None:
        super().__init__((LOOPBACK, 0), Delivery)
        self.url = f"http://{LOOPBACK}:{self.server_port}/alerts"
        self.tell = tell
        self.secret = ""


class Delivery(BaseHTTPRequestHandler):
    server: Receiver

    def do_POST(self) -> None:
        self.send_response(self._receive())
        self.end_headers()

    def _receive(self) -> HTTPStatus:
        if not self.server.secret:
            return HTTPStatus.SERVICE_UNAVAILABLE
        body = self.rfile.read(min(int(self.headers.get("content-length", 0)), limits.REQUEST_BYTES))
        try:
            self.server.tell(Webhook(self.server.secret).verify(body, dict(self.headers)))
        except WebhookVerificationError:
            return HTTPStatus.UNAUTHORIZED
        return HTTPStatus.NO_CONTENT

    def log_message(self, format: str, *args: Any) -> None:
        """Silent: the terminal is for what was delivered."""


@contextmanager
def receiving(tell: Callable[[Any], None]) -> Iterator[Receiver]:
    with Receiver(tell) as receiver:
        Thread(target=receiver.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield receiver
        finally:
            receiver.shutdown()
