"""Refusals. The server sends each as an RFC 9457 document and the client raises it again."""

from typing import Any


class Problem(Exception):
    """A request that was refused, with a `detail` that names the cause."""

    status = 500

    def __init__(self, detail: str, *, retry_after: int | None = None, **extra: Any) -> None:
        super().__init__(detail)
        self.detail = detail
        self.retry_after = retry_after
        self.extra = extra


class BadInput(Problem):
    status = 400


class Unauthenticated(Problem):
    status = 401


class Forbidden(Problem):
    status = 403


class NotFound(Problem):
    status = 404


class Conflict(Problem):
    status = 409


class TooLarge(Problem):
    status = 413


class Throttled(Problem):
    status = 429


class Unavailable(Problem):
    status = 503
