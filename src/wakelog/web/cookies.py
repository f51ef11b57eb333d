"""The cookie that holds a browser's sign-in."""

from litestar.datastructures import Cookie

from wakelog.access.tokens import LIFETIMES
from wakelog.web.visit import Visit


def session_token(request: Visit) -> str | None:
    return request.cookies.get(_name(request))


def session_cookie(request: Visit, token: str | None) -> Cookie:
    """None signs the browser out."""
    lifetime = int(LIFETIMES["session"].total_seconds()) if token else 0
    secure = request.site_url.startswith("https:")
    return Cookie(_name(request), value=token or "", max_age=lifetime, httponly=True, secure=secure)


def _name(request: Visit) -> str:
    # A browser shares cookies between a host's ports, so a demo would otherwise sign its user out elsewhere.
    port = request.headers.get("host", "").rpartition(":")[2]
    return f"wakelog_session_{port}" if port.isdecimal() else "wakelog_session"
