"""The menus above the list. Each option is the present query with one change."""

from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

from wakelog.web.explorer.queries import QueryText
from wakelog.web.formats import sentence_case

RANGES = {
    "1h": "Last hour",
    "today": "Today",
    "24h": "Last 24 hours",
    "7d": "Last 7 days",
    "30d": "Last 30 days",
}
CATEGORIES = {
    "task": "Tasks",
    "approval": "Approvals",
    "budget": "Budgets",
    "run": "Runs",
    "delegation": "Delegations",
    "lifecycle": "Lifecycle",
    "activity": "Activities",
    "agent": "Agents",
    "team": "Teams",
    "workflow": "Workflows",
    "deployment": "Deployments",
    "credential": "Credentials",
    "audit": "Audit",
    "admin": "Admin",
}
STATUSES = {
    status: sentence_case(status)
    for status in ("started", "completed", "failed", "cancelled", "requested", "approved", "denied", "error")
}
PRESETS = {
    "Everything": "",
    "Failures": "status:failed,error,killed",
    "Denied requests": "category:approval status:denied",
    "Budget breaches": "category:budget breach",
    "What people did": "actor:human",
    "Runs over $1": "cost:>1",
}
MENUS = {"category": CATEGORIES, "status": STATUSES}
MOST_NAMED = 3
MOST_OPTIONS = 30


class Option(NamedTuple):
    label: str
    query: str
    chosen: bool


class Filter(NamedTuple):
    field: str
    label: str
    summary: str
    options: list[Option]
    several: bool
    unlisted: int = 0


def period(query: QueryText) -> Filter:
    chosen, timeless = str(query.only("since", "until")), query.without("until")
    options = [
        Option(label, str(timeless.choosing("since", [since])), chosen == f"since:{since}")
        for since, label in RANGES.items()
    ]
    options.append(Option("All time", str(timeless.without("since")), not chosen))
    summary = next((option.label for option in options if option.chosen), "Custom")
    return Filter("since", "Time", summary, options, several=False)


def choice(query: QueryText, field: str, labels: Mapping[str, str]) -> Filter:
    known = {value.lower(): label for value, label in labels.items()}
    chosen = {value.lower(): known.get(value.lower(), value) for value in query.values(field)[:MOST_OPTIONS]}
    listed = dict(islice(known.items(), MOST_OPTIONS)) | chosen
    options = [Option("All", str(query.without(field)), not chosen)] + [
        Option(label, str(query.toggling(field, value)), value in chosen) for value, label in listed.items()
    ]
    summary = ", ".join(chosen.values()) if len(chosen) <= MOST_NAMED else f"{len(chosen)} chosen"
    return Filter(
        field, sentence_case(field), summary, options, several=True, unlisted=len(known.keys() - listed)
    )


def presets(query: QueryText, saved: Mapping[str, str]) -> list[Option]:
    """The built-in presets keep the chosen period. A saved query is used as it was saved."""
    built_in = {label: f"{text} {query.only('since', 'until')}".strip() for label, text in PRESETS.items()}
    return [Option(label, text, text == str(query)) for label, text in (*built_in.items(), *saved.items())]


def remembered(query: QueryText) -> QueryText:
    """What the menus hold. Free text and a zoom belong to one question, so they are not kept."""
    fields = ["category", "status", "agent", "team"]
    if period(query).summary != "Custom":
        return query.only(*fields, "since")
    return query.only(*fields).choosing("since", ["today"])
