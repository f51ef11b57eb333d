"""The outermost layer: safety headers, routing on the escaped path, and a short way for `POST /events`."""

from time import perf_counter
from typing import Any

from litestar import Litestar
from litestar.types import Message, Receive, Send

from wakelog.access.credentials import Credentials
from wakelog.model.events import encode
from wakelog.operations.traffic import Traffic
from wakelog.storage.store import Store
from wakelog.web import refusals
from wakelog.web.admission import API, bearer
from wakelog.web.api.events import take_events
from wakelog.web.bodies import read_body

_EVENTS = f"{API}/events"
_INGEST = f"POST {_EVENTS}"
_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'"
)
_SAFETY_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]


class Front:
    def __init__(self, app: Litestar, store: Store) -> None:
        self._app, self._store = app, store
        self._traffic = store.part(Traffic)

    async def __call__(self, scope: Any, receive: Receive, send: Send) -> None:
        began = perf_counter()
        if scope["path"] == _EVENTS and scope["method"] == "POST" and not scope["query_string"]:
            headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
            if "authorization" in headers:
                self._traffic.note(_INGEST, await self._take_events(headers, receive, send), began)
                return

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_SAFETY_HEADERS]
                self._traffic.note(_route_of(scope), message["status"], began)
            await send(message)

        # An id may hold a slash, so parameters are unescaped only after routing.
        path = scope["raw_path"].decode("latin-1")
        if path.startswith(f"{_EVENTS}/"):
            path = f"{_EVENTS}/{path.removeprefix(f'{_EVENTS}/').replace('/', '%2F')}"
        scope["path"] = path
        if path == "/healthz" and scope["method"] == "HEAD":
            # Uptime monitors ask so. On a copy, because the server must still leave the body out.
            scope = scope | {"method": "GET"}
        await self._app(scope, receive, send_safely)

    async def _take_events(self, headers: dict[str, str], receive: Receive, send: Send) -> int:
        """The framework would cost more than the event does. Gives the status."""
        try:
            caller = await self._store.part(Credentials).identify(bearer(headers["authorization"]))
            receipt = await take_events(self._store, caller, headers, await read_body(headers, receive))
            status, body, fields = 200, encode(receipt), [(b"content-type", b"application/json")]
        except Exception as error:
            problem = refusals.as_problem(error)
            status, body = problem.status, refusals.document(problem)
            named = {"content-type": refusals.MEDIA_TYPE} | refusals.headers_for(problem)
            fields = [(name.encode(), value.encode()) for name, value in named.items()]
        fields.append((b"content-length", b"%d" % len(body)))
        await send({"type": "http.response.start", "status": status, "headers": fields})
        await send({"type": "http.response.body", "body": body, "more_body": False})
        return status


def _route_of(scope: Any) -> str:
    return f"{scope['method']} {scope['path_template']}" if "route_handler" in scope else "unknown"
