"""The left rail and the tabs of Settings. A person is offered only what they may open."""

from functools import cache
from typing import NamedTuple

from wakelog.access import Caller


class Entry(NamedTuple):
    label: str
    path: str
    permission: str | None = None
    icon: str = ""


RAIL = [
    [
        Entry("Home", "/", None, "house"),
        Entry("Activity", "/activity", "log", "activity"),
        Entry("Agents", "/agents", None, "bot"),
        Entry("Chat", "/chat", "message", "message-square"),
        Entry("Approvals", "/approvals", "log", "stamp"),
        Entry("Spend", "/spend", "log", "wallet"),
        Entry("Audit trail", "/audit", "audit", "shield-check"),
    ],
    [Entry("Connect", "/connect", "manage", "plug"), Entry("Team", "/team", None, "users")],
]
SETTINGS = [
    Entry("Compliance", "/settings/compliance", "manage"),
    Entry("Alerts", "/settings/alerts", "manage"),
    Entry("Prices", "/settings/prices", "manage"),
    Entry("Thresholds", "/settings/thresholds", "manage"),
]


@cache
def _mounted() -> set[str]:
    from wakelog.web.app import routes_in  # The app imports this module, through its pages.

    return {path for route in routes_in("pages") for path in getattr(route, "paths", ())}


def _offered(entries: list[Entry], caller: Caller) -> list[Entry]:
    allowed = (entry for entry in entries if entry.permission is None or caller.can(entry.permission))
    return [entry for entry in allowed if entry.path in _mounted()]


def settings_tabs(caller: Caller) -> list[tuple[str, str]]:
    return [(tab.label, tab.path) for tab in _offered(SETTINGS, caller)]


def rail(caller: Caller) -> list[list[Entry]]:
    work, administration = (_offered(group, caller) for group in RAIL)
    settings = [Entry("Settings", path, icon="settings") for _, path in settings_tabs(caller)[:1]]
    return [work, administration + settings]
