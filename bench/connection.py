"""One keep-alive HTTP connection, light enough not to show in a figure of a millisecond."""

import http.client
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

import msgspec

from bench.timing import Latency, measure

HOST = "127.0.0.1"


class BadReply(Exception):
    pass


class Connection:
    def __init__(self, port: int, headers: Mapping[str, str] | None = None, timeout: float = 600) -> None:
        self.headers = dict(headers or {})
        self._http = http.client.HTTPConnection(HOST, port, timeout=timeout)

    def request(self, method: str, path: str, body: object = None) -> bytes:
        """Send `body` as JSON and return the whole reply. Anything but a 2xx raises BadReply."""
        content = None if body is None else msgspec.json.encode(body)
        headers = self.headers if body is None else {"Content-Type": "application/json"} | self.headers
        try:
            self._http.request(method, path, content, headers)
            reply = self._http.getresponse()
        except (BrokenPipeError, ConnectionResetError):  # The server closes idle connections.
            self._http.close()
            self._http.request(method, path, content, headers)
            reply = self._http.getresponse()
        answer = reply.read()
        if not 200 <= reply.status < 300:
            raise BadReply(f"{method} {path:.200} gave {reply.status}: {answer[:500]!r}")
        return answer

    def get(self, path: str, **parameters: object) -> Any:
        return msgspec.json.decode(self.request("GET", with_query(path, parameters)))

    def post(self, path: str, body: object = None) -> Any:
        return msgspec.json.decode(self.request("POST", path, body) or b"null")

    def time(self, path: str, **parameters: object) -> Latency:
        """How long a GET takes, from sending it to the last byte of the reply."""
        target = with_query(path, parameters)
        return measure(lambda: self.request("GET", target))

    def close(self) -> None:
        self._http.close()


def with_query(path: str, parameters: Mapping[str, object]) -> str:
    return f"{path}?{urlencode(parameters)}" if parameters else path
