"""Values at the edges of their types, in every parameter and field, are answered or refused with a reason."""

import json
from datetime import UTC, datetime
from urllib.parse import parse_qsl

from litestar.params import QueryParameter

from tests.support.routes import ANYONE, ROUTES, mounted
from wakelog.storage.paging import encode_cursor

TEXTS = ["", "\0", "-1", "9" * 19, "NaN", "²", "0001-01-01T00:00:00+23:00", "../%_\\'\"(\n\u202e", "x" * 5000]
PLACES = [
    2**63,
    [2**63 - 1] * 2,
    [-(2**63)] * 2,
    [2**64 - 1, 2**64 - 1],
    [2**63 - 1] * 3,
    [-1, 2**64 - 1, 2**64 - 1],
    ["\0"],
    [2**40],
    [datetime.min.replace(tzinfo=UTC), ""],
    [datetime.max.replace(tzinfo=UTC), "\0"],
]
CURSORS = ["é", *map(encode_cursor, PLACES)]
QUERIES = ["since:0001-01-01", "until:9999-12-31", "since:99999999999w", "cost:>1e999", f"tokens:<{'9' * 30}"]
FIELDS = [
    '"\\u0000"',
    '"\\ud800"',
    '" "',
    '"NaN"',
    '"1e999999"',
    '"1e-999999"',
    "9" * 30,
    "null",
    '{"\\u0000":1e308}',
    '["\\u0000"]',
    '"0001-01-01T00:00:00+23:00"',
]
OF_AN_EXPLORER = ["q", "add", "open", "cursor"]
"""The pages that list events read these themselves."""


def parameters_of(route, handler):
    fields = handler.parsed_fn_signature.parameters.items()
    names = [
        field.kwarg_definition.name or name
        for name, field in fields
        if isinstance(field.kwarg_definition, QueryParameter) and name != "wait"
    ]
    return names + OF_AN_EXPLORER * (route.shape[1] in ("/activity", "/audit", "/agents/{}/log"))


def values_for(name):
    if name in ("cursor", "older", "before"):
        return CURSORS + TEXTS * (name == "before")
    return TEXTS + QUERIES * (name in ("q", "add"))


def holder(world, route):
    return world.owner if "owner" in route.allowed else world.agent


def test_no_parameter_of_a_route_or_page_fails_the_server(world):
    handlers, failed = mounted(), []
    for route in {
        one.shape: one for one in ROUTES if one.method == "GET" and "/stream" not in one.address
    }.values():
        usual = dict(parse_qsl(world.address(route).partition("?")[2]))
        usual.pop("format", None)
        for name in parameters_of(route, handlers[route.shape]):
            for value in values_for(name):
                if world.send(holder(world, route), route, params=usual | {name: value}).status >= 500:
                    failed.append(f"{route.request} {name}={value[:40]!a}")
        for value in ["\0", "%", "x" * 5000] * bool(route.kinds):
            if world.send(holder(world, route), route, dict.fromkeys(route.kinds, value)).status >= 500:
                failed.append(f"{route.request} {value[:40]!a}")
    assert not failed, "\n".join(failed)


def test_no_field_of_a_body_fails_the_server(world):
    handlers, failed = mounted(), []
    for route in {one.shape: one for one in reversed(ROUTES) if one.allowed != ANYONE}.values():
        if not (data := handlers[route.shape].parsed_fn_signature.parameters.get("data")):
            continue
        spares = world.spares(route)
        for name in set(data.annotation.__struct_encode_fields__) - (
            {"url"} if "/webhooks" in route.address else set()
        ):
            for value in FIELDS:
                body = json.dumps(world.body(route, spares) | {name: "VALUE"}).replace('"VALUE"', value)
                if (
                    world.send(holder(world, route), route._replace(body=None), spares, content=body).status
                    >= 500
                ):
                    failed.append(f"{route.request} {name}={value}")
    assert not failed, "\n".join(failed)
