"""Turns any exception into an RFC 9457 document or, for a page, into a page."""

import logging
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

from litestar import Request, Response
from litestar.exceptions import HTTPException, ValidationException
from litestar.response import Redirect

from wakelog.model.events import encode
from wakelog.model.problems import BadInput, Problem
from wakelog.model.redaction import redact_text
from wakelog.storage.database import outage
from wakelog.web.choices import choices_for
from wakelog.web.rendering import problem_page

MEDIA_TYPE = "application/problem+json"

_FOR_PROGRAMS = ("/api/", "/v1/", "/mcp", "/metrics", "/healthz", "/readyz")
_LONGEST_DETAIL = 1_000
_NOT_A_CHOICE = ("Invalid enum value", "Object contains unknown field")

logger = logging.getLogger(__name__)


def refuse(request: Request[Any, Any, Any], error: Exception) -> Response[Any]:
    problem, path = as_problem(error, request.scope.get("route_handler")), request.scope["path"]
    if path.startswith(_FOR_PROGRAMS):
        response: Response[Any] = Response(
            document(problem), media_type=MEDIA_TYPE, status_code=problem.status
        )
    elif problem.status == 401 and not request.scope["route_handler"].opt.get("public"):
        query = request.scope["query_string"].decode("latin-1")
        back = {"next": f"{path}?{query}" if query else path} if request.method == "GET" else {}
        return Redirect(f"/sign-in?{urlencode(back)}", status_code=303)
    else:
        response = problem_page(problem, request.scope.get("user"))
    response.headers.update(headers_for(problem))
    return response


def as_problem(error: Exception, handler: Any = None) -> Problem:
    problem = _translate(error, handler)
    # A detail may quote the request, secrets and all.
    problem.detail = redact_text(problem.detail.encode(errors="replace").decode())[:_LONGEST_DETAIL]
    return problem


def document(problem: Problem) -> bytes:
    title = HTTPStatus(problem.status).phrase
    fields = {"type": "about:blank", "title": title, "status": problem.status, "detail": problem.detail}
    return encode(fields | problem.extra)


def headers_for(problem: Problem) -> dict[str, str]:
    if problem.status in (429, 503):
        return {"Retry-After": str(problem.retry_after or 1)}
    return {"WWW-Authenticate": "Bearer"} if problem.status == 401 else {}


def _translate(error: Exception, handler: Any) -> Problem:
    if isinstance(error, Problem):
        return error
    if isinstance(error, ValidationException) and isinstance(error.extra, list):
        return BadInput(" ".join(_explain(fault, handler) for fault in error.extra))
    if isinstance(error, HTTPException) and error.status_code < 500:
        problem = Problem("There is nothing at this address." if error.status_code == 404 else error.detail)
        problem.status = error.status_code
        return problem
    if isinstance(error, RecursionError):
        return BadInput("The body is nested too deeply.")
    if isinstance(error, UnicodeDecodeError):
        return BadInput("The body is not valid UTF-8.")
    if unavailable := outage(error):
        return unavailable
    logger.error("A request failed", exc_info=error)
    return Problem("The server failed. Its log says why.")


def _explain(fault: dict[str, str], handler: Any) -> str:
    place, cause = fault.get("key", "data"), fault["message"]
    choices = choices_for(handler, place) if handler and cause.startswith(_NOT_A_CHOICE) else []
    hint = f" It takes: {', '.join(choices)}." if choices else ""
    return f"{'The body' if place == 'data' else place}: {cause}.{hint}"
