"""Hostile text in every field stays text wherever it is shown, and every page passes axe."""

import json
import re
from html.parser import HTMLParser

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.support.exports import export, pages_of, rows_of
from tests.support.furnishing import in_path
from tests.support.routes import PAGES
from tests.support.site import eventually
from tests.support.world import World

ID = "=1'\"><xss xss=1>{{7+7}}/?#%41&lt;"
TEXT = f"{ID}</textarea></title></script><xss> ' xss=1 \" xss=1 [link=a]b[/link] <!channel>"
ESCAPES = "\x1b]0;xss\x07\x1b[2J\x9b2J\u202e\r"
FRAGMENTS = ("/activity/event", "/activity/context", "/activity/arrivals", "/activity/completions")

pytestmark = pytest.mark.parametrize("backend", ["sqlite"], indirect=True, scope="session")


class Markup(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.names, self.links = set(), set()
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.names |= {tag, *dict(attributes)}
        self.links |= {value for name, value in attributes if (tag, name) == ("a", "href")}


@pytest.fixture
def hostile(site, receiver):
    return World(site.new_company(TEXT), receiver, ID, TEXT)


def test_it_adds_no_markup_to_a_page_and_breaks_no_link(hostile):
    links = {}
    for route in PAGES:
        reply = hostile.send(hostile.owner, route)
        assert reply.status < 400, route.request
        if "completions" not in route.address:
            markup = Markup(reply.text)
            assert "xss" not in markup.names and "=1'\"><xss" not in reply.text, route.request
            links |= {re.sub(r"=[^&]*", "", link): (link, route.request) for link in sorted(markup.links)}
    assert all(re.match(r"[/#?]|https://example.com/", link) for link, _ in links.values()), links
    own = [(link, source) for link, source in links.values() if re.match("/(?!api/).*xss", link)]
    assert len(own) > 15
    assert [(link, source) for link, source in own if hostile.company.page(link).status_code >= 400] == []


def test_it_is_no_formula_mention_or_terminal_command(hostile, on_a_terminal, receiver):
    owner, agent = hostile.owner, hostile.agent
    for format in ("json", "slack"):
        owner.post(
            "/webhooks", {"url": f"{receiver.url}/{format}", "format": format, "q": "type:task.failed"}
        )
    text = TEXT + ESCAPES
    labels = dict.fromkeys(("id", "task", "task_title", "run", "status", "note", "trigger"), text)
    agent.report({"type": "task.failed", "payload": {text: text}} | labels)
    agent.post("/activities", {"title": text})

    eventually(lambda: len(receiver.requests) == 2)
    posted = {request.path: request for request in receiver.requests}
    assert json.loads(posted["/hook/json"].body)["data"]["note"] == text
    assert b"<!channel>" not in posted["/hook/slack"].body
    assert "xss" not in str([request.headers for request in receiver.requests])

    cells = [cell for row in rows_of(export(owner, "csv")) for cell in row.values()]
    assert any(TEXT in cell for cell in cells) and not any(cell.startswith(tuple("=+@")) for cell in cells)
    report = export(owner, "pdf")
    assert "{{7+7}}" in "".join(pages_of(report)) and b"/URI" not in report

    owner.refused(400, "PATCH", f"/agents/{in_path(agent.id)}", {"name": text})
    for api, *command in [(owner, "search", ""), (owner, "agents", "list"), (agent, "activity", "list")]:
        shown = on_a_terminal(api, *command)
        assert "xss" in shown and not re.search("\x1b[]]0|\x1b.2J|[\x07\x9b\u202e]|\r(?!\n)", shown), command


@pytest.mark.timeout(300)
def test_every_page_passes_axe_in_light_and_dark(hostile, page):
    axe, findings = Axe(), []
    pages = {
        route.shape: hostile.address(route) for route in PAGES if not route.address.startswith(FRAGMENTS)
    }
    invitation = hostile.owner.post("/members", {"email": "new@example.com"})["link"]

    def examine(address):
        page.goto(address)
        page.evaluate(axe.axe_script)
        for scheme, options in (
            ("light", {}),
            ("dark", {"runOnly": ["color-contrast", "link-in-text-block"]}),
        ):
            page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
            found = page.evaluate("options => axe.run(options)", options | {"resultTypes": ["violations"]})
            findings.extend(
                f"{address[22:50]} {scheme} {one['id']}: {node['html'][:110]} {node['failureSummary']!r}"
                for one in found["violations"]
                for node in one["nodes"][:2]
                if one["impact"] in ("serious", "critical")
            )

    for address in (f"{hostile.site.url}/sign-in", invitation):
        examine(address)
    hostile.company.sign_in(page)
    for address in pages.values():
        examine(hostile.site.url + address)
    assert not findings, "\n".join(findings)
