"""Every route and page, and who may use it. The answers are those of docs/access.md, not of the code.

A new route needs a row here. In a path, `{kind}` is a thing from `furnishing.py`, and `{spare_kind}` is
one that is made for the request, because the request uses it up.
"""

import re
from typing import NamedTuple

from wakelog.web.app import create_app

OWNER, AGENT, SERVICE = {"owner"}, {"agent"}, {"service"}
LIMITED = {"limited member", "limited admin"}
MANAGE = OWNER | {"admin", "limited admin"}
ACT = MANAGE | {"member", "limited member"}
"""Those with `message` and `approve`."""
READ = ACT | {"auditor"}
"""Those with `log`, `activities` and `export`."""
AUDIT = MANAGE | {"auditor"}
MEMBERS = READ | {"member without permissions"}
KEYS = MEMBERS | AGENT | SERVICE
ANYONE = KEYS | {"nobody"}
WHOLE_MANAGE, WHOLE_AUDIT = MANAGE - LIMITED, AUDIT - LIMITED


class Route(NamedTuple):
    request: str
    allowed: set
    body: object = None

    @property
    def method(self):
        return self.request.partition(" ")[0]

    @property
    def address(self):
        return self.request.partition(" ")[2]

    @property
    def shape(self):
        return self.method, shape(self.address)

    @property
    def kinds(self):
        """Of the things that it names."""
        return {
            kind.removeprefix("spare_") for kind in re.findall(r"\{(\w+)\}", f"{self.address} {self.body}")
        }


def shape(address):
    return re.sub(r"\{\w+\}", "{}", address.partition("?")[0])


def mounted():
    """The handler of each method and path, in the form of `Route.shape`."""
    return {
        (method, shape(route.path_format)): handler
        for route in create_app(None).routes
        for handler in getattr(route, "route_handlers", None) or [route.route_handler]
        for method in getattr(handler, "http_methods", ["POST"])
        if method != "OPTIONS" and not route.path.startswith("/static/")
    }


def _tool(name, **arguments):
    return {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": name, "arguments": arguments},
    }


_API = [
    ("GET /me", KEYS),
    ("GET /openapi.json", KEYS),
    ("POST /events", KEYS - {"auditor"}, {"type": "task.started", "agent": "{agent}"}),
    ("POST /events?import=true", MANAGE | SERVICE, {"type": "task.started", "agent": "{agent}"}),
    ("GET /events?limit=1000", READ | AGENT),
    ("GET /events/{event}", READ | AGENT),
    ("GET /events/{entry}", READ | AGENT),
    ("GET /stream?after=0", READ | AGENT),
    ("GET /changes", MEMBERS),
    *(
        (f"GET /stats?by={by}", READ | AGENT)
        for by in ("agent", "team", "category", "status", "type", "model", "task", "run", "trigger", "actor")
    ),
    ("GET /stats?interval=day", READ | AGENT),
    *((f"GET /export?format={format}", READ) for format in ("jsonl", "csv", "pdf")),
    ("GET /feed", READ | AGENT),
    ("GET /feed/export", READ),
    ("GET /members", MEMBERS),
    ("GET /members/{member}", MEMBERS),
    ("POST /members", MANAGE, {"email": "{unique}@example.com"}),
    ("PATCH /members/{spare_member}", MANAGE, {"name": "Renamed"}),
    ("PATCH /members/{spare_member}", OWNER, {"role": "admin"}),
    ("PATCH /members/{spare_member}", OWNER, {"permissions": {"audit": True}}),
    ("POST /members/{spare_member}/invitation", WHOLE_MANAGE),
    ("DELETE /members/{spare_member}", MANAGE),
    ("POST /invitations/accept", ANYONE, {"token": "wrong", "password": "long enough"}),
    ("POST /me/password", MEMBERS, {"password": "short"}),
    ("GET /keys", MEMBERS),
    ("POST /keys", MEMBERS, {"name": "Mine"}),
    ("POST /keys", MANAGE, {"name": "Its", "agent": "{agent}"}),
    ("POST /keys", WHOLE_MANAGE, {"name": "Ours", "service": True}),
    ("DELETE /keys/{key}", MANAGE),
    ("GET /agents", MEMBERS | AGENT),
    ("GET /agents/{agent}", MEMBERS | AGENT),
    ("POST /agents", WHOLE_MANAGE, {"id": "{unique}"}),
    ("PATCH /agents/{agent}", MANAGE, {"capabilities": {"activities": True}}),
    *((f"POST /agents/{{agent}}/{order}", MANAGE) for order in ("pause", "unpause", "stop", "start")),
    ("POST /agents/{spare_agent}/retire", MANAGE),
    ("POST /agents/{agent}/triggers", ACT, {"trigger": "manual"}),
    ("GET /agents/{agent}/triggers", ACT),
    ("POST /agents/{agent}/schedules", MANAGE, {"cron": "0 0 29 2 *"}),
    ("GET /agents/{agent}/schedules", ACT | AGENT),
    ("DELETE /agents/{agent}/schedules/{spare_schedule}", MANAGE),
    ("GET /teams", MEMBERS | AGENT),
    ("POST /teams", WHOLE_MANAGE, {"id": "{unique}"}),
    ("PATCH /teams/{spare_team}", WHOLE_MANAGE, {"name": "{unique}"}),
    ("POST /teams/{spare_team}/merge", WHOLE_MANAGE, {"into": "{team}"}),
    ("GET /inbox", AGENT),
    *((f"POST /inbox/{action}", AGENT, {"ids": ["item"]}) for action in ("ack", "extend", "release")),
    ("GET /conversations", ACT | AGENT),
    ("POST /conversations", ACT | AGENT, {"agent": "{agent}"}),
    ("GET /conversations/{conversation}", ACT | AGENT),
    ("PATCH /conversations/{conversation}", ACT, {"title": "Renamed"}),
    ("GET /conversations/{conversation}/messages", ACT | AGENT),
    ("POST /conversations/{conversation}/messages", ACT | AGENT, {"text": "Hello"}),
    ("GET /activities", READ | AGENT),
    ("POST /activities", AGENT, {"title": "Review"}),
    ("GET /activities/{activity}", READ | AGENT),
    ("GET /activities/{activity}/updates", ACT | AGENT),
    ("POST /activities/{activity}/updates", AGENT, {"note": "Asked"}),
    ("POST /activities/{activity}/refresh", ACT),
    ("POST /activities/{spare_activity}/cancel", MANAGE, {"reason": "Not needed"}),
    ("GET /approvals", READ | AGENT),
    ("POST /approvals", AGENT, {"title": "Refund?"}),
    ("GET /approvals/{approval}", READ | AGENT),
    ("POST /approvals/{spare_approval}/answer", ACT, {"answer": "approved"}),
    ("GET /budgets", READ | AGENT),
    ("POST /budgets", MANAGE, {"agent": "{spare_agent}", "limit_usd": 500}),
    ("POST /budgets", WHOLE_MANAGE, {"limit_usd": 500}),
    ("GET /budgets/{budget}", READ | AGENT),
    ("PATCH /budgets/{budget}", MANAGE, {"limit_usd": 600}),
    ("POST /budgets/{budget}/top-up", MANAGE, {"amount_usd": 1}),
    ("DELETE /budgets/{spare_budget}", MANAGE),
    ("GET /prices", READ),
    ("POST /prices", WHOLE_MANAGE, {"model": "{unique}", "input_usd": 1, "output_usd": 2}),
    ("DELETE /prices/{spare_price}", WHOLE_MANAGE),
    ("GET /queries", READ),
    ("POST /queries", ACT, {"name": "{unique}", "q": "status:failed"}),
    ("GET /queries/{query}", READ - LIMITED),
    ("PATCH /queries/{query}", WHOLE_MANAGE, {"q": "status:denied"}),
    ("DELETE /queries/{spare_query}", WHOLE_MANAGE),
    ("GET /webhooks", MANAGE),
    ("POST /webhooks", MANAGE, {"url": "{receiver}", "q": "type:webhook.never"}),
    ("GET /webhooks/{webhook}", WHOLE_MANAGE),
    ("GET /webhooks/{webhook}/tries", WHOLE_MANAGE),
    ("PATCH /webhooks/{webhook}", OWNER, {"url": "{receiver}?changed"}),
    *((f"POST /webhooks/{{webhook}}/{action}", WHOLE_MANAGE) for action in ("test", "retry", "skip")),
    ("DELETE /webhooks/{spare_webhook}", WHOLE_MANAGE),
    ("GET /audit/entries?limit=1000", AUDIT),
    ("POST /audit/entries", MANAGE, {"note": "Reviewed", "agent": "{agent}"}),
    ("POST /audit/entries/{entry}/amend", MANAGE, {"note": "Corrected"}),
    ("GET /audit/entries/{entry}/proof", AUDIT),
    ("GET /audit/entries/{entry}/receipt", AUDIT),
    ("GET /audit/key", AUDIT),
    ("GET /audit/checkpoint", AUDIT),
    ("GET /audit/consistency?old_size=1", AUDIT),
    ("GET /audit/bundle", WHOLE_AUDIT),
    ("POST /audit/origin", OWNER, {"reason": "A new key"}),
    ("GET /settings/retention", MEMBERS),
    ("PATCH /settings/retention", WHOLE_MANAGE, {"archive_days": 800}),
    ("PATCH /settings/retention", OWNER, {"archive_days": 700}),
    ("POST /retention/preview", WHOLE_AUDIT, {}),
    ("POST /retention/run", WHOLE_MANAGE),
    ("GET /retention/status", WHOLE_AUDIT),
    ("GET /signoffs", AUDIT),
    ("POST /signoffs", MANAGE, {"action": "erase", "reason": "Leaked", "activities": ["{activity}"]}),
    ("GET /signoffs/{signoff}", WHOLE_AUDIT),
    ("POST /signoffs/{spare_signoff}/approve", OWNER),
    ("POST /signoffs/{spare_signoff}/decline", OWNER),
    ("GET /attention", MEMBERS),
    ("GET /settings/thresholds", MEMBERS),
    ("PATCH /settings/thresholds", WHOLE_MANAGE, {"silent_minutes": 20}),
    ("POST /hooks/claude-code", AGENT, {"hook_event_name": "SessionStart", "session_id": "session"}),
]
_ENDPOINTS = [
    ("GET /healthz", ANYONE),
    ("GET /metrics", MANAGE - LIMITED),
    ("POST /v1/traces", KEYS - {"auditor"}, {"resourceSpans": []}),
    ("POST /mcp", READ, _tool("search_events")),
    ("POST /mcp", READ, _tool("get_event", id="{entry}")),
    ("POST /mcp", READ, _tool("get_totals", by="agent")),
    ("POST /mcp", AGENT, _tool("list_activities")),
]
_GATE = [
    *(
        (f"{method} {path}", ANYONE)
        for method in ("GET", "POST")
        for path in ("/sign-in", "/setup", "/invitation")
    ),
    ("GET /sign-in/link", ANYONE),
    ("GET /sign-in/sso", ANYONE),
    ("GET /sign-in/sso/callback", ANYONE),
    ("POST /sign-out", KEYS),
]
_PAGES = [
    ("/", MEMBERS),
    ("/activity?q=&open={entry}", READ),
    ("/activity/event?id={entry}", READ),
    ("/activity/context?id={event}", READ),
    ("/activity/arrivals?after=0", READ),
    *(
        (f"/activity/completions?before={field}:", READ)
        for field in (
            "agent",
            "team",
            "actor",
            "status",
            "type",
            "task",
            "run",
            "trigger",
            "model",
            "reporter",
        )
    ),
    ("/tasks/{task}", READ),
    ("/runs/{run}", READ),
    ("/agents", MEMBERS),
    ("/agents/{agent}", MEMBERS),
    ("/agents/{agent}/log", READ),
    ("/agents/{agent}/activities", READ),
    ("/agents/{agent}/settings", MANAGE),
    ("/feed", READ),
    ("/teams", MEMBERS),
    ("/teams/{team}", MEMBERS),
    ("/activities", READ),
    ("/activities/{activity}", READ),
    ("/chat", ACT),
    ("/chat/{conversation}", ACT),
    ("/approvals", READ),
    ("/approvals?tab=history", READ),
    ("/approvals/{approval}", READ),
    *((f"/spend?by={by}", READ) for by in ("agent", "team", "model")),
    ("/spend/all?by=team", READ),
    ("/spend/budgets", READ),
    ("/spend/budgets/{budget}", READ),
    ("/audit", AUDIT),
    ("/audit/entry?id={entry}", AUDIT),
    ("/connect", MANAGE),
    ("/team", MEMBERS),
    ("/team/members/{member}", MEMBERS),
    ("/team/keys", MEMBERS),
    ("/settings/compliance", AUDIT),
    ("/settings/compliance/signoffs/{signoff}", WHOLE_AUDIT),
    ("/settings/prices", MANAGE),
    ("/settings/alerts", MANAGE),
    ("/settings/alerts/{webhook}", WHOLE_MANAGE),
    ("/settings/thresholds", MANAGE),
    ("/attention", MEMBERS),
]
PAGES = [Route(f"GET {address}", allowed) for address, allowed in _PAGES]
ROUTES = [
    *PAGES,
    *(Route(request.replace(" ", " /api/v1", 1), *rest) for request, *rest in _API),
    *(Route(*row) for row in _ENDPOINTS + _GATE),
]
READS = [route for route in ROUTES if "nobody" not in route.allowed and route.shape[0] == "GET"] + [
    route for route in ROUTES if route.address == "/mcp"
]
