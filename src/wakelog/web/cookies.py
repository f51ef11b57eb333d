"""The cookie that holds a browser's sign-in."""

from datetime import timedelta

from litestar.datastructures import Cookie

from wakelog.access.tokens import LIFETIMES
from wakelog.web.visit import Visit


def session_token(request: Visit) -> str | None:
    return request.cookies.get(_name(request))


def session_cookie(request: Visit, token: str | None) -> Cookie:
    """None signs the browser out."""
    return private_cookie(
        request, _name(request), token or "", LIFETIMES["session"] if token else timedelta()
    )


def private_cookie(request: Visit, name: str, value: str, lifetime: timedelta) -> Cookie:
    secure = request.site_url.startswith("https:")
    return Cookie(name, value=value, max_age=int(lifetime.total_seconds()), httponly=True, secure=secure)


def _name(request: Visit) -> str:
    # A browser shares cookies between a host's ports, so a demo would otherwise sign its user out elsewhere.
    port = request.headers.get("host", "").rpartition(":")[2]
    return f"wakelog_session_{port}" if port.isdecimal() else "wakelog_session"
