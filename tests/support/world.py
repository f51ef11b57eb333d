"""A furnished company with every kind of caller, which sends the requests of `routes.py`."""

import itertools
import json
import re
from typing import NamedTuple

import pytest

from tests.support.exports import pages_of
from tests.support.furnishing import furnish, furnish_company, in_path
from tests.support.site import Api
from wakelog.model.team import Permission

_numbers = itertools.count(1)


class Reply(NamedTuple):
    status: int
    text: str


class World:
    def __init__(self, company, receiver, word="plain", text=None):
        self.company, self.site, self.owner, self.receiver = company, company.site, company.owner, receiver
        self.own_agents = [f"{word}-agent"]
        self.callers = {
            "owner": company.owner,
            "admin": company.member("ada", "admin"),
            "member": company.member("mia"),
            "auditor": company.member("aud", "auditor"),
            "limited member": company.member("lim", agents=self.own_agents),
            "limited admin": company.member("lia", "admin", agents=self.own_agents),
            "member without permissions": company.member(
                "bo", permissions=dict.fromkeys(Permission.__args__, False)
            ),
        }
        talkers = [self.callers[name].id for name in ("admin", "member", "limited member", "limited admin")]
        self.agent, self.ids = furnish(company, word, talkers, text)
        self.ids |= furnish_company(company, self.ids, receiver, text or word)
        self.callers |= {"agent": self.agent, "service": company.service, "nobody": Api(self.site, None)}

    def address(self, route, ids=None):
        return self._filled(route.address, in_path, ids or {})

    def body(self, route, ids=None):
        return json.loads(self._filled(json.dumps(route.body), str, ids or {}))

    def send(self, api, route, ids=None, **options):
        """`ids` stand in for the world's own. A stream is read until it is up to date."""
        address, headers = self.address(route, ids), {"Accept": "application/json, text/event-stream, */*"}
        if route.body is not None:
            options["json"] = self.body(route, ids)
        if "export" in address or "bundle" in address:
            self.site.clock.advance(seconds=61)
        if "/stream" in address:
            self.company.service.report({"type": "stream.ended", "agent": self.agent.id})
        headers |= api.headers | options.pop("headers", {})
        with self.site.http.stream(
            route.method, self.site.url + address, headers=headers, **options
        ) as reply:
            return Reply(_status(reply, text := _text(reply)), text)

    def spares(self, route):
        return {kind: self._spare(kind) for kind in re.findall(r"\{spare_(\w+)\}", str(route))}

    def _filled(self, template, escape, ids):
        def id_of(match):
            kind = match[1].removeprefix("spare_")
            if kind in ("unique", "receiver"):
                return self.receiver.url if kind == "receiver" else f"new{next(_numbers)}"
            return escape(ids.get(kind) or (self.ids[kind] if kind == match[1] else self._spare(kind)))

        return re.sub(r"\{(\w+)\}", id_of, template)

    def _spare(self, kind):
        name, agent = f"spare{next(_numbers)}", self.agent.id
        if kind == "agent":
            self.own_agents.append(self.owner.post("/agents", {"id": name})["id"])
            for limited in ("limited member", "limited admin"):
                self.owner.patch(f"/members/{self.callers[limited].id}", {"agents": self.own_agents})
            return name
        if kind == "price":
            return self.owner.post("/prices", {"model": name, "input_usd": 1, "output_usd": 1})["model"]
        if kind == "budget":
            return self.owner.post("/budgets", {"agent": self._spare("agent"), "limit_usd": 900})["id"]
        if kind == "signoff":
            erasure = {"action": "erase", "reason": name, "activities": [self._spare("activity")]}
            return self.owner.post("/signoffs", erasure)["id"]
        api, path, body = {
            "member": (self.owner, "/members", {"email": f"{name}@example.com"}),
            "schedule": (self.owner, f"/agents/{agent}/schedules", {"cron": "0 0 29 2 *"}),
            "team": (self.owner, "/teams", {"id": name}),
            "query": (self.owner, "/queries", {"name": name, "q": name}),
            "webhook": (self.owner, "/webhooks", {"url": self.receiver.url, "q": name}),
            "activity": (self.agent, "/activities", {"title": name}),
            "approval": (self.agent, "/approvals", {"title": name}),
        }[kind]
        return api.post(path, body)["id"]


def _text(reply):
    media_type = reply.headers.get("content-type", "")
    if "event-stream" in media_type and reply.request.method == "GET":
        return "\n".join(itertools.takewhile(_before_the_end, reply.iter_lines()))
    content = reply.read()
    return (
        "\n".join(pages_of(content)) if "pdf" in media_type else reply.headers.get("location") or reply.text
    )


def _before_the_end(line):
    return not line.startswith(": open") and "stream.ended" not in line


def _status(reply, text):
    """A page refuses by sending to the sign-in page, and a tool by an error inside a 200."""
    if reply.status_code == 303 and text.startswith("/sign-in?"):
        return 401
    return (
        403
        if reply.url.path == "/mcp" and re.search(r'"isError": ?true|"error":', text[:80] + text[-80:])
        else reply.status_code
    )


@pytest.fixture
def world(company, receiver):
    return World(company, receiver)
