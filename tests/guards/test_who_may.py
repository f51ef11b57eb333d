"""Every route and page, with every kind of caller."""

from tests.support.furnishing import furnish
from tests.support.routes import AGENT, ANYONE, LIMITED, ROUTES, mounted
from tests.support.site import Api

MAY_FAIL = {
    ("POST", "/api/v1/me/password"),
    ("POST", "/api/v1/webhooks/{}/skip"),
    ("POST", "/api/v1/webhooks/{}/retry"),
}
"""Their requests get past the guard and no further."""


def test_the_table_holds_every_route():
    assert {route.shape for route in ROUTES} == mounted().keys()


def test_each_caller_gets_what_its_role_allows_and_nothing_more(world):
    stranger, wrong = world.site.new_company().owner, []
    for route in ROUTES:
        if route.allowed == ANYONE:
            assert all(world.send(api, route).status < 500 for api in world.callers.values()), route.request
            continue
        spares = world.spares(route)
        for name in sorted(ANYONE - route.allowed):
            reply = world.send(world.callers[name], route, spares)
            if reply.status not in ((401,) if name == "nobody" else (403, 404)):
                wrong.append(f"{route.request} {route.body or ''} lets in: {name} ({reply.status})")
        if (
            route.kinds & world.ids.keys()
            and not route.address.startswith("/api/v1/events?")
            and route.shape != ("POST", "/api/v1/events")
        ):
            reply = world.send(stranger, route, spares)
            if reply.status not in (400, 403, 404) and "open=" not in route.address:
                wrong.append(f"{route.request} lets in another company ({reply.status})")
        for turn, name in enumerate(sorted(route.allowed)):
            reply = world.send(world.callers[name], route)
            too_late = reply.status == 409 and turn > 0
            if (
                reply.status >= 400
                and not too_late
                and not (route.shape in MAY_FAIL and reply.status in (400, 409))
            ):
                wrong.append(f"{route.request} refuses: {name} ({reply.status}) {reply.text[-110:]!r}")
    assert not wrong, "\n".join(wrong)


def test_a_hidden_agents_things_are_answered_like_ones_that_do_not_exist(world):
    _, hidden = furnish(world.company, "hidden")
    absent, wrong = {kind: f"absent-{kind}" for kind in hidden}, []
    for route in (route for route in ROUTES if route.kinds & hidden.keys()):
        for name in sorted(route.allowed & (LIMITED | AGENT)):
            found, missing = (world.send(world.callers[name], route, ids) for ids in (hidden, absent))
            text = found.text.replace(hidden["key"], "absent-key").replace("hidden-", "absent-")
            if "open=" not in route.address and (found.status < 400 or (found.status, text) != missing):
                wrong.append(f"{route.request} as {name}: {found.status} {found.text[-110:]!r}")
    assert not wrong, "\n".join(wrong)


def test_a_sign_in_changes_nothing_without_the_pages_token(world):
    cookie = {"Cookie": "=".join(world.company.cookie())}
    for route in (route for route in ROUTES if route.method != "GET" and route.allowed != ANYONE):
        reply = world.send(Api(world.site, None), route, world.ids, headers=cookie)
        assert reply.status == 403 and "CSRF" in reply.text, route.request
