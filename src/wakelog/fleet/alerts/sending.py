"""One signed request to a receiver."""

import asyncio
import hashlib
import socket
import ssl
import time
from contextlib import aclosing, suppress
from functools import cache
from typing import Any

import httpx
from sqlalchemy import Row
from standardwebhooks import Webhook

from wakelog.fleet.alerts import addresses
from wakelog.fleet.alerts.messages import body_of
from wakelog.log.sentences import Told
from wakelog.model.alerts import Try
from wakelog.model.problems import BadInput
from wakelog.model.times import timestamp
from wakelog.storage.store import Store

TIMEOUT_SECONDS = 10

_CONNECT_SECONDS = 4
_MOST_REPLY_BYTES = 64 * 1024


@cache
def _trust() -> ssl.SSLContext:
    return httpx.create_ssl_context()


class Line:
    """To one webhook's receiver. A bare transport follows no redirect, uses no proxy and logs no address."""

    def __init__(self, store: Store, hook: Row[Any]) -> None:
        self._store, self._hook = store, hook
        self._url = addresses.parsed(hook.url)
        self._addresses: list[str] = []
        self._transport = httpx.AsyncHTTPTransport(verify=_trust())

    async def aclose(self) -> None:
        await self._transport.aclose()

    async def send(self, told: Told, attempt: int) -> Try:
        hook, now, started = self._hook, self._store.clock(), time.monotonic()
        message = "msg_" + hashlib.sha256(f"{hook.id} {told.event.id}".encode()).hexdigest()[:32]
        body = body_of(told, hook.format, self._store.settings.public_url or hook.site_url)
        headers = {
            "host": self._url.netloc.decode(),
            "content-type": "application/json",
            "user-agent": "Wakelog",
            "webhook-id": message,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": Webhook(hook.secret).sign(message, now, body.decode()),
        }
        status = None
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                response = await self._post(headers, body)
            status, error = response.status_code, _refusal(response.status_code)
            await _discard(response)
        except (BadInput, OSError, httpx.HTTPError) as failure:
            error = _cause(failure)
        return Try(
            time=timestamp(now),
            message=message,
            event=told.event.id if told.event.seq else None,
            attempt=attempt,
            delivered=error is None,
            status=status,
            error=error,
            duration_ms=round(1000 * (time.monotonic() - started)),
        )

    async def _post(self, headers: dict[str, str], body: bytes) -> httpx.Response:
        allowed = self._store.settings.webhook_allow
        self._addresses = self._addresses or await addresses.permitted_addresses(self._url, allowed)
        options = {"sni_hostname": self._url.raw_host.decode(), "timeout": {"connect": _CONNECT_SECONDS}}
        while True:
            url = self._url.copy_with(host=self._addresses[0])
            request = httpx.Request("POST", url, headers=headers, content=body, extensions=options)
            try:
                return await self._transport.handle_async_request(request)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                del self._addresses[0]
                if not self._addresses:
                    raise


async def _discard(response: httpx.Response) -> None:
    """Only the status counts. A short reply is read to its end, so that the connection can be used again."""
    with suppress(OSError, httpx.HTTPError):
        async with aclosing(response), asyncio.timeout(1):
            async for _ in response.aiter_raw():
                if response.num_bytes_downloaded > _MOST_REPLY_BYTES:
                    break


def _refusal(status: int) -> str | None:
    if httpx.codes.is_success(status):
        return None
    answer = f"The receiver answered {status} {httpx.codes.get_reason_phrase(status)}".strip()
    return f"{answer}. Redirects are not followed." if httpx.codes.is_redirect(status) else f"{answer}."


def _cause(failure: Exception) -> str:
    """In our own words: a library's may quote the address or the receiver's bytes."""
    match failure:
        case BadInput():
            return failure.detail
        case TimeoutError():
            return f"The receiver did not answer within {TIMEOUT_SECONDS} seconds."
        case socket.gaierror():
            return "The receiver's name was not found."
        case httpx.ConnectError() if "CERTIFICATE_VERIFY_FAILED" in str(failure):
            return "The receiver's certificate is not valid for its name, or is not trusted."
        case httpx.ConnectError() | httpx.ConnectTimeout():
            return "No connection could be made to the receiver."
    return "The receiver broke off, or did not answer in HTTP."
