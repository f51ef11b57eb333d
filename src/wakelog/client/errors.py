"""What the client raises: the server's problems, and two of its own."""

from typing import TYPE_CHECKING, Any

import msgspec

from wakelog.model.problems import Conflict, Problem, Unavailable

if TYPE_CHECKING:
    from httpx import Response

_BY_STATUS = {kind.status: kind for kind in Problem.__subclasses__()}
_BY_STATUS |= {502: Unavailable, 504: Unavailable}
_STANDARD_MEMBERS = ("type", "title", "status", "detail", "instance", "retry_after")


class Unreachable(Unavailable):
    """No whole reply came, so the request may or may not have been carried out."""


class Held(Conflict):
    """A member or a budget has paused or stopped this agent, so it may start no run."""


def problem_from(response: "Response", body: bytes) -> Problem:
    document = _document(body)
    wait = response.headers.get("retry-after", "")
    extra = {name: value for name, value in document.items() if name not in _STANDARD_MEMBERS}
    detail = document.get("detail") or _explain(response)
    problem = _BY_STATUS.get(response.status_code, Problem)(
        str(detail), retry_after=int(wait) if wait.isdecimal() else None
    )
    problem.extra = extra
    return problem


def _document(body: bytes) -> dict[str, Any]:
    try:
        return msgspec.json.decode(body, type=dict[str, Any])
    except msgspec.DecodeError:
        return {}


def _explain(response: "Response") -> str:
    answer = f"{response.url.copy_with(query=None)} answered {response.status_code} {response.reason_phrase}"
    if response.has_redirect_location:
        return f"{answer}, pointing to {response.headers['location']}. Correct WAKELOG_URL."
    return f"{answer}."
