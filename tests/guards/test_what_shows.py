"""No reply, count, completion, page, export or stream tells more than the list would."""

import difflib
import re

from tests.support.furnishing import converse, furnish, furnish_company
from tests.support.routes import AGENT, LIMITED, READS
from tests.support.site import eventually
from wakelog.access.credentials import Credentials

MOVING = re.compile(
    r"\d{4}-\d\d-\d\d[T ][\d:.%A]+Z?|\d\d(:|%3A)\d\d((:|%3A)\d\d)?"
    r"|<time.*?</time>|<svg.*?</svg>|data-(after|seq|position)=\"\d+\""
    r"|(?<=>)([\d.]+ (ms|s|min|h)\b ?)+|cursor.{1,9}k88[\w-]+",
    re.DOTALL,
)
"""What changes with the clock, and the log's position."""
OF_THE_WHOLE_TREE = ("/audit/checkpoint", "/audit/consistency", "/proof", "/receipt", "GET /audit")
"""A checkpoint states the number of entries, and cannot be verified without it."""


def entries_about_reading(reader):
    statement = "SELECT count(*) FROM events WHERE company = ? AND type IN ('audit.viewed', 'audit.exported')"
    return reader.sql(statement, (reader.company,))[0][0]


def test_marked_text_reaches_only_those_who_may_read_it(world):
    furnish(world.company, "hiddenmark")
    converse(world.company.member("cy"), world.agent, "aside", "errand", "privatemark")
    other = world.site.new_company("foreignmark")
    furnish_company(other, furnish(other, "foreignmark")[1], world.receiver, "foreignmark")
    private, seen = {"conversation": "aside", "activity": "errand"}, {}
    for route in READS:
        for name in route.allowed & {"owner", "auditor"} | route.allowed & (LIMITED | AGENT):
            for ids in [None, private] if route.kinds & private.keys() else [None]:
                for mark in re.findall(
                    r"[a-z]*?(hidden|private|foreign)mark",
                    world.send(world.callers[name], route, ids).text.lower(),
                ):
                    seen.setdefault((mark, name), set()).add(route.request)
    for fair in [("hidden", "owner"), ("hidden", "auditor"), ("private", "agent")]:
        assert len(seen.pop(fair)) > 3
    assert not seen


def test_what_a_hidden_agent_does_changes_no_count(world):
    reads = [
        (route, name)
        for route in READS
        for name in sorted(route.allowed & ({"limited admin"} | AGENT))
        if not any(part in route.request for part in (*OF_THE_WHOLE_TREE, "/inbox", "/stream", "=pdf"))
    ]

    def shown():
        return [MOVING.sub("", world.send(world.callers[name], route).text).split() for route, name in reads]

    world.send(world.agent, READS[-1])  # The Connect page tells of the first MCP call.
    for api in world.callers["limited admin"], world.company.service:
        api.get("/me")
    # A key's first use is written a moment later.
    eventually(lambda: world.company.number not in world.site.store.part(Credentials)._used)
    before = shown()
    hidden, _ = furnish(world.company, "hidden")
    world.company.service.report(
        {"type": "run.ended", "agent": hidden.id, "team": world.ids["team"], "usage": {"cost_usd": 3}}
        | {kind: world.ids[kind] for kind in ("task", "run")}
    )
    world.company.agent("hidden-colleague", world.ids["team"])
    changes = [
        f"{route.request} as {name}: {[word for word in difflib.ndiff(old, new) if word[0] in '+-'][:12]}"
        for (route, name), old, new in zip(reads, before, shown(), strict=True)
        if old != new
    ]
    assert not changes, "\n".join(changes)


def test_every_read_that_shows_an_audit_entry_is_recorded(world):
    told = {"agent": world.agent.id, "note": "auditmark", "payload": {"why": "auditmark"}, "sensitive": True}
    work = told | {kind: world.ids[kind] for kind in ("task", "run")}
    world.company.service.report(
        work | {"type": "run.ended", "status": "failed", "id": "marked"},
        told | {"type": "lifecycle.wake"},
        told | {"type": "lifecycle.error"},
    )
    recorded = {}
    for route in READS:
        world.site.clock.advance(minutes=6)
        before = world.company.read(entries_about_reading)
        if "auditmark" in world.send(world.owner, route, {"entry": "marked"}).text:
            recorded[route.request] = world.company.read(entries_about_reading) > before
    assert len(recorded) > 15 and [request for request, done in recorded.items() if not done] == []
