import html
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest
from playwright.sync_api import expect

from tests.intake.otlp import recorded, send
from wakelog.intake.arrivals import Way

WAY = re.compile(r'<details class="way( arrived)?" id="way-([\w-]+)">(.*?)</details>', re.DOTALL)


def green(company):
    return {id for arrived, id, _ in WAY.findall(company.page("/connect").text) if arrived}


def snippets(company):
    ways = WAY.findall(company.page("/connect").text)
    return {id: html.unescape(re.findall(r"(?s)<code>(.*?)</code>", body)[-1]) for _, id, body in ways}


def test_every_way_has_a_snippet_and_the_page_needs_manage(company):
    found = snippets(company)
    assert found.keys() == set(get_args(Way)) and green(company) == set()
    assert json.loads(found["mcp"])["mcpServers"]["wakelog"]["url"] == f"{company.site.url}/mcp"
    assert company.page("/connect", company.member()).status_code == 403


@pytest.mark.parametrize("way", ["http", "cloudevents", "python", "run", "import"])
def test_a_snippet_works_as_pasted_and_turns_its_way_green(own_site, tmp_path, way):
    company = own_site.new_company()
    key = (company.owner if way == "import" else company.agent()).key
    (tmp_path / "events.csv").write_text("type,note\ntask.completed,Hello\n")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = os.environ | {"WAKELOG_URL": own_site.url, "WAKELOG_KEY": key, "PATH": path}
    command = [sys.executable if way == "python" else "sh", "-c", snippets(company)[way]]
    subprocess.run(command, env=variables, cwd=tmp_path, check=True, capture_output=True)
    assert green(company) == ({"run", "python"} if way == "run" else {way})


def test_only_what_was_taken_turns_a_way_green_and_only_for_its_company(rig):
    company, other = rig.company, rig.site.new_company()
    rig.api.refused(400, "POST", "/events", {"type": "Bad"})
    with rig.agent.run() as run:
        run.payload["framework"] = "langgraph"
    rig.logged()
    rig.api.post("/hooks/claude-code", {"hook_event_name": "UserPromptSubmit", "session_id": "s"})
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "read_inbox"}}
    accept = {"Accept": "application/json, text/event-stream"}
    rig.site.http.post(f"{rig.site.url}/mcp", json=call, headers=rig.api.headers | accept)
    assert (green(company), green(other)) == ({"python", "langgraph", "claude-code", "mcp"}, set())


def test_an_open_way_turns_green_live(own_site, page):
    company = own_site.new_company()
    company.sign_in(page)
    with page.expect_response(lambda response: "event-stream" in response.headers.get("content-type", "")):
        page.goto(f"{own_site.url}/connect")
    way = page.locator("#way-opentelemetry")
    way.locator("summary").click()
    expect(way).to_contain_text("Nothing yet")
    send(company.service, recorded("pydantic-ai-plain.pb"))
    expect(way).to_contain_text("Connected")
    expect(way.get_by_text("The first event came")).to_be_visible()
