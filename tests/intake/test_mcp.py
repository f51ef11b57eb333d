"""/mcp, driven by the official client."""

import asyncio
import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.support.site import eventually


class Mcp:
    def __init__(self, api, mode="auto"):
        self.api, self.mode = api, mode

    def session(self, use):
        async def connect():
            async with httpx2.AsyncClient(headers=self.api.headers, trust_env=False, verify=False) as http:
                transport = streamable_http_client(f"{self.api.site.url}/mcp", http_client=http)
                async with Client(transport, mode=self.mode) as client:
                    return await use(client)

        return asyncio.run(connect())

    def tools(self):
        return {tool.name: tool for tool in self.session(lambda client: client.list_tools()).tools}

    def __call__(self, tool, fails=False, **arguments):
        result = self.session(lambda client: client.call_tool(tool, arguments))
        assert result.is_error == fails, result.content
        return result.content[0].text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_an_agent_opens_waits_is_reminded_and_closes(company, mode):
    mcp = Mcp(company.agent(), mode)
    id = re.fullmatch(r"Opened the activity (\S+)\.", mcp("open_activity", title="Review 812"))[1]
    assert mcp("update_activity", id=id, note="Asked", waiting_for="reply") == "The activity is waiting."
    company.site.clock.advance(minutes=61)
    company.site.sweep()
    for result in (mcp("list_activities"), mcp("log_event", fails=True, type="Bad"), mcp("read_inbox")):
        assert "Reminder 1 of 5" in result and id in result
    assert mcp("close_activity", id=id, outcome="done", summary="Merged") == "The activity is done."
    assert company.owner.get(f"/activities/{id}")["summary"] == "Merged"
    assert "never changes" in mcp("update_activity", fails=True, id=id, note="Again")


def test_each_kind_of_key_has_its_own_tools_and_all_are_described(company):
    own, members = Mcp(company.agent()).tools(), Mcp(company.owner).tools()
    assert list(members) == ["search_events", "get_event", "get_totals"]
    assert own.keys().isdisjoint(members) and "Open none for work" in own["open_activity"].description
    for tool in (own | members).values():
        assert all("description" in json.dumps(one) for one in tool.input_schema["properties"].values())
        assert "$ref" not in json.dumps(tool.input_schema)
    assert "search_events" in Mcp(company.owner)("open_activity", fails=True, title="Mine")


def test_an_approval_is_awaited_and_its_answer_stays_in_the_inbox_until_acknowledged(company):
    mcp = Mcp(company.agent())
    with ThreadPoolExecutor(1) as model:
        asking = model.submit(mcp, "ask_approval", title="Refund?", amount_usd=480, wait_seconds=4)
        (request,) = eventually(lambda: company.owner.get("/approvals")["items"])
        company.owner.post(f"/approvals/{request['id']}/answer", {"answer": "denied", "reason": "Too much."})
        assert "is denied. Do not go ahead. The reason given: Too much." in asking.result()
    assert float(request["amount_usd"]) == 480
    item = json.loads(mcp("read_inbox"))
    assert mcp("acknowledge_inbox", ids=[item["id"]]) == "Removed 1 of 1."
    assert mcp("read_inbox") == "Your inbox is empty."


def test_results_stay_short_and_tell_of_a_hold(company):
    mcp = Mcp(company.agent())
    assert mcp("log_event", type="task.started", id="once") == "Logged."
    for _ in range(5):
        company.owner.post("/agents/designer/triggers", {"text": "word " * 1_000})
    result = mcp("log_event", type="task.started", id="once")
    assert len(result) < 2_500 and result.endswith("call read_inbox.")
    company.owner.post("/agents/designer/pause")
    assert "a member has paused it" in mcp("list_activities")


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("open_activity", {}, "`title`"),
        ("open_activity", {"title": "x" * 2_000}, "length <= 1000"),
        ("open_activity", {"title": "x", "titel": "y"}, "`titel`"),
        (
            "update_activity",
            {"id": "x", "note": "y", "waiting_for": "time", "check_in_minutes": 10**15},
            "48",
        ),
        ("check_approval", {"id": "none\0"}, "no approval"),
        ("log_event", {"type": "approval.answered"}, "service key"),
    ],
)
def test_a_refusal_tells_the_model_why(company, tool, arguments, cause):
    assert cause in Mcp(company.agent())(tool, fails=True, **arguments)


def test_a_member_searches_and_totals_only_what_they_may_see(company):
    for agent, cost in [("a", 1), ("a", 2), ("b", 4)]:
        failure = {"type": "task.failed", "agent": agent, "usage": {"cost_usd": cost}, "note": "x" * 5_000}
        company.service.report(failure)
    mcp = Mcp(company.member(agents=["a"]))
    total = json.loads(mcp("get_totals", query="status:failed since:12h", by="agent"))
    assert (total["key"], total["count"], total["cost_usd"]) == ("a", 2, 3)
    first, more = mcp("search_events", query="status:failed", limit=1).split("\n")
    assert len(first) < 700 and "x" * 5_000 in mcp("get_event", id=json.loads(first)["id"])
    assert json.loads(mcp("search_events", query="status:failed", cursor=more.split()[-1]))["agent"] == "a"
    assert "since" in mcp("search_events", fails=True, query="sinse:1h")
    assert "`log` permission" in Mcp(company.member("kim", permissions={"log": False}))("get_totals", True)


def test_the_exact_path_answers_for_any_host_name_and_only_to_a_key(company):
    def post(headers):
        ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
        headers = headers | {"Host": "wakelog.example", "Accept": "application/json, text/event-stream"}
        return company.site.http.post(f"{company.site.url}/mcp", json=ping, headers=headers).status_code

    assert [post(headers) for headers in (company.owner.headers, company.service.headers, {})] == [
        200,
        403,
        401,
    ]


def test_the_server_starts_without_mcp_or_protobuf():
    program = (
        "import sys, wakelog.web.server, wakelog.web.app as app\n"
        "[app.routes_in(part) for part in ('api', 'pages', 'endpoints')]\n"
        "print([name for name in ('mcp', 'google.protobuf') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
