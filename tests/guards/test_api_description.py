"""Requests that schemathesis makes from our own OpenAPI document never fail the server.

For a long run, pass `--hypothesis-profile=thorough`.
"""

import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from tests.support.routes import ROUTES, shape

ENDLESS = ("/api/v1/stream", "/api/v1/changes")
EXAMPLES = settings.default.max_examples // 16


def test_no_described_request_is_a_server_error(world):
    schema = schemathesis.openapi.from_dict(world.owner.get("/openapi.json"))
    failures = {}
    for operation in (found.ok() for found in schema.get_all_operations()):
        route = next(one for one in ROUTES if one.shape == (operation.method.upper(), shape(operation.path)))
        if operation.path not in ENDLESS:
            failures |= try_out(world, operation, route)
    assert not failures, "\n".join(f"{label}: {case}" for label, case in failures.items())


def try_out(world, operation, route):
    """Half of the requests name things that exist, because the others go no deeper than a 404."""
    api, failures = world.owner if "owner" in route.allowed else world.agent, {}
    real = world.address(route).partition("?")[0]

    @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(st.one_of([operation.as_strategy(mode) for mode in GenerationMode]), st.booleans())
    def send(case, exists):
        if "/webhooks" in operation.path and route.body:
            # The server would look up and call any other address.
            case.body = (case.body if isinstance(case.body, dict) else {}) | {"url": world.receiver.url}
        case.query = {name: value for name, value in (case.query or {}).items() if name != "wait"}
        request = case.as_transport_kwargs(world.site.url)
        url = world.site.url + real if exists or "/." in request["url"] else request["url"]
        response = session.request(
            **request | {"url": url, "headers": api.headers | {"Content-Type": "application/json"}},
            timeout=60,
            allow_redirects=False,
        )
        if response.status_code >= 500:
            failures[operation.label] = ascii((url, case.query, case.body))[:600]

    with requests.Session() as session:
        session.trust_env = False
        send()
    return failures
