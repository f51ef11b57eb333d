"""What the API says of its caller and of itself."""

import asyncio
from functools import cache
from typing import Any

from litestar import Litestar, get
from msgspec import Struct
from msgspec.json import schema_components

import wakelog
from wakelog.model.events import Report
from wakelog.model.team import Kind, Permission, Role
from wakelog.web.admission import API
from wakelog.web.app import api_router
from wakelog.web.visit import Visit


class Me(Struct):
    company: str
    company_name: str
    kind: Kind
    id: str
    name: str
    role: Role | None
    permissions: list[Permission]


@get("/me")
async def get_me(request: Visit) -> Me:
    """Whose credential this is."""
    me = request.caller
    return Me(me.company_id, me.company_name, me.kind, me.id, me.name, me.role, sorted(me.permissions))


@get("/openapi.json")
async def get_openapi() -> dict[str, Any]:
    """This description."""
    return await asyncio.to_thread(_description)


@cache
def _description() -> dict[str, Any]:
    # Built on demand, from an application of its own, because it would slow every start.
    from litestar.openapi import OpenAPIConfig
    from litestar.openapi.spec import Components, SecurityScheme

    config = OpenAPIConfig(
        "Wakelog",
        wakelog.__version__,
        use_handler_docstrings=True,
        operation_id_creator=lambda handler, *_: handler.handler_name,
        components=Components(security_schemes={"key": SecurityScheme("http", scheme="bearer")}),
        security=[{"key": []}],
    )
    app = Litestar([api_router()], openapi_config=config, request_class=Visit, logging_config=None)
    description = app.openapi_schema.to_schema()
    _describe_reports(description)
    return description


def _describe_reports(description: dict[str, Any]) -> None:
    """`POST /events` reads its own body, so the framework knows nothing of it."""
    (report,), schemas = schema_components([Report], ref_template="#/components/schemas/{name}")
    description["components"]["schemas"] = schemas | description["components"]["schemas"]
    content = {
        "application/json": {"schema": {"oneOf": [report, {"type": "array", "items": report}]}},
        "application/x-ndjson": {"schema": report},
    }
    description["paths"][f"{API}/events"]["post"]["requestBody"] = {"required": True, "content": content}


routes = [get_me, get_openapi]
