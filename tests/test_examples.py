"""Each example is run as its docstring says, against a real server."""

import re
import signal
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.site import eventually

EXAMPLES = Path(__file__).parent.parent / "examples"
# `serve` would never return, so it only reports that it was reached.
AROUND_THE_MANUAL = """
import ast, asyncio, sys, wakelog
from datetime import timedelta

async def serve(self, handle):
    self.log("note.serving")

wakelog.AsyncAgent.serve, wakelog.Agent.serve = serve, lambda self, handle: self.log("note.serving")
agent, refund = wakelog.Agent(), print
if waiting := eval(compile(sys.argv[1], "manual", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)):
    asyncio.run(waiting)
print("The end.")
"""


@pytest.fixture
def launch(own_rig):
    own_rig.environment["PYDANTIC_AI_NO_VERSION_CHECK"] = "1"
    return lambda name, *arguments: own_rig.python(EXAMPLES / name, *arguments)


def output(process):
    printed, errors = process.communicate(timeout=90)
    assert process.returncode == 0, errors
    return printed


@pytest.mark.parametrize("name", ["pydantic_ai_agent.py", "openai_agents_agent.py", "langgraph_agent.py"])
def test_a_framework_example_delegates_asks_and_opens_an_activity(own_rig, launch, name):
    with own_rig.answering("approved"):
        assert "Refunded A-5521." in output(launch(name, "--refund"))
    ended = own_rig.owner.search("type:run.ended status:completed")
    assert [event["payload"]["name"] for event in ended] == ["support", "researcher"]
    assert len(own_rig.owner.search("category:delegation")) == len(own_rig.agent.activities()) == 1
    assert own_rig.owner.search("5521") == []


def test_the_task_example_can_be_found_beside_what_others_reported(own_rig, launch):
    assert "Ship faster" in output(launch("pydantic_ai_task.py"))
    [done] = own_rig.owner.search('task:"Launch landing page" status:completed category:task')
    assert done["payload"]["tokens"] > 0
    about = {"agent": "designer", "task": done["task"], "actor": {"kind": "human", "id": "operator-3"}}
    own_rig.company.service.report(
        {"id": "denied", "type": "approval.answered", "status": "denied", **about},
        {"id": "breach", "type": "budget.hard_breach", **about},
    )
    assert own_rig.owner.ids("agent:designer category:approval status:denied since:7d") == ["denied"]
    assert own_rig.owner.ids('task:"Launch landing page" category:budget') == ["breach"]
    assert own_rig.owner.ids("actor:human (breach OR override)") == ["breach"]


def test_the_serving_example_takes_a_message_and_finishes_on_its_reminder(own_rig, launch):
    def status():
        return [activity["status"] for activity in own_rig.owner.every("/activities")]

    own_rig.owner.post("/agents/designer/start")
    chat = own_rig.owner.post("/conversations", {"agent": "designer"})["id"]
    process = launch("serving_agent.py")
    try:
        own_rig.owner.post(f"/conversations/{chat}/messages", {"text": "Pull request 812"})
        eventually(lambda: len(own_rig.owner.every(f"/conversations/{chat}/messages")) == 2)
        assert status() == ["waiting"]
        own_rig.site.clock.advance(minutes=2)
        eventually(lambda: status() == ["done"])
    finally:
        process.send_signal(signal.SIGINT)
    assert output(process) == "Woken by initial.\n"


@pytest.mark.parametrize("page", ["../README", "activities", "approvals", "client", "conversations", "spend"])
def test_the_manuals_python_runs(own_rig, page):
    text = (EXAMPLES.parent / f"docs/{page}.md").read_text()
    code = "\n".join(re.findall(r"(?s)```python\n(.*?)```", text))
    own_rig.owner.post("/agents/designer/start")
    with own_rig.answering(*["approved"] * code.count(".ask(")):
        assert output(own_rig.python("-c", AROUND_THE_MANUAL, code)).endswith("The end.\n")
    assert own_rig.owner.search("reporter:designer OR category:activity,approval")


def test_the_task_example_appears_live_in_the_browser(own_rig, launch, page):
    own_rig.company.sign_in(page)
    with page.expect_response(lambda response: "event-stream" in response.headers.get("content-type", "")):
        page.goto(f"{own_rig.site.url}/activity")
    output(launch("pydantic_ai_task.py"))
    expect(page.get_by_role("main")).to_contain_text(re.compile("completed.*Launch landing page"))
