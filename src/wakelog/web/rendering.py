"""Templates become responses here. Everything that a template prints is escaped."""

import hashlib
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlencode
from zoneinfo import ZoneInfo, available_timezones

from jinja2 import Environment, PackageLoader, StrictUndefined
from litestar import MediaType, Request, Response
from markupsafe import Markup

from wakelog.access import Caller
from wakelog.model.events import encode
from wakelog.model.problems import Problem
from wakelog.web import formats, navigation, symbols

STATIC = Path(__file__).parent / "static"
HEADINGS = {
    400: "That request cannot be understood",
    401: "That did not let you in",
    403: "You do not have access to this",
    404: "Not found",
    429: "Too many requests",
    503: "Wakelog is busy",
}

_zones = cache(available_timezones)


def render(
    template: str, caller: Caller | None, /, *, status_code: int = 200, **context: Any
) -> Response[str]:
    """Templates know the caller as `viewer`, because Jinja has its own use for the word."""
    page = _environment().get_template(template).render(context, viewer=caller)
    headers = {"Cache-Control": "no-store"}
    return Response(page, media_type=MediaType.HTML, status_code=status_code, headers=headers)


def problem_page(problem: Problem, caller: Caller | None = None) -> Response[str]:
    return render(
        "problem.html",
        caller,
        status_code=problem.status,
        heading=HEADINGS.get(problem.status, "Something went wrong"),
        detail=problem.detail,
        refused=problem.status in (401, 403),
    )


def viewer_zone(request: Request[Any, Any, Any]) -> ZoneInfo:
    """The browser's time zone, which every page reports in a cookie."""
    name = unquote(request.cookies.get("tz", ""))
    return ZoneInfo(name if name in _zones() else "UTC")


def url(path: str, /, *segments: str, **parameters: Any) -> str:
    """`url("/agents", id, tab="log")`. Segments are escaped, and a parameter that is None is left out."""
    query = urlencode({name: value for name, value in parameters.items() if value is not None}, safe=":,")
    return "/".join([path, *(quote(segment, safe="") for segment in segments)]) + (query and f"?{query}")


@cache
def static_root() -> str:
    """An address that changes whenever a static file does, so that browsers may keep them for good."""
    digest = hashlib.sha256()
    for file in sorted(STATIC.rglob("*.*")):
        digest.update(file.read_bytes())
    return f"/static/{digest.hexdigest()[:10]}"


def _attributes(values: Mapping[str, Any]) -> Markup:
    """Keywords as HTML attributes. A dict is written as JSON; None and False leave the attribute out."""
    return Markup().join(
        Markup(' {}="{}"').format(name.replace("_", "-"), _attribute_text(value))
        for name, value in values.items()
        if value is not None and value is not False
    )


def _attribute_text(value: object) -> object:
    return encode(value).decode() if isinstance(value, dict) else "" if value is True else value


def _is_web_address(text: object) -> bool:
    return isinstance(text, str) and bool(re.fullmatch(r"(?i)https?://\S+", text))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("wakelog.web"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: "" if value is None else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["web_address"] = _is_web_address
    environment.filters.update(
        attributes=_attributes,
        compact=formats.compact,
        duration=formats.duration,
        indented_json=formats.indented_json,
        money=formats.money,
        number=formats.number,
        plural=formats.plural,
        sentence_case=formats.sentence_case,
        when=formats.when,
    )
    environment.globals.update(
        icon=symbols.icon,
        status_look=symbols.status_look,
        rail=navigation.rail,
        settings_tabs=navigation.settings_tabs,
        static=lambda file: f"{static_root()}/{file}",
        url=url,
    )
    environment.globals["ui"] = environment.get_template("ui.html").module
    return environment
