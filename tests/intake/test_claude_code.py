"""Claude Code itself is not run. Inputs and outputs are checked against the types of its SDK."""

import json
from typing import get_args

import msgspec
import pytest
from claude_agent_sdk import types

from wakelog.storage.schema.intake import hook_runs

INPUTS = {get_args(kind.__annotations__["hook_event_name"])[0]: kind for kind in get_args(types.HookInput)}
OUTPUTS = {
    get_args(one.__annotations__["hookEventName"])[0]: one for one in get_args(types.HookSpecificOutput)
}
PRIVATE = "confidential"
SAMPLES = {
    "session_id": "session-1",
    "tool_name": "Bash",
    "tool_use_id": "use-1",
    "tool_input": {"command": PRIVATE},
    "stop_hook_active": False,
    "agent_id": "sub-1",
    "agent_type": "Explore",
    "trigger": "auto",
}


def fire(api, event, **fields):
    """Every required field that has no sample holds private text."""
    kind = INPUTS[event]
    sent = {name: SAMPLES.get(name, PRIVATE) for name in kind.__required_keys__}
    sent |= {"hook_event_name": event, "prompt_id": "prompt-1"} | fields
    assert msgspec.convert(sent, kind) == sent
    answer = api.post("/hooks/claude-code", sent)
    assert answer.keys() <= types.SyncHookJSONOutput.__annotations__.keys()
    if specific := answer.get("hookSpecificOutput"):
        assert msgspec.convert(specific, OUTPUTS[event]) == specific
    return answer


def endings(company):
    return company.owner.search("type:run.ended,run.killed")[::-1]


def test_a_prompt_is_a_run_with_its_tools_subagents_and_compaction(company):
    agent = company.agent()
    fire(agent, "UserPromptSubmit")
    for _ in range(2):
        fire(agent, "PostToolUse", duration_ms=40)
    fire(agent, "SubagentStart")
    fire(agent, "PostToolUseFailure", agent_id="sub-1", tool_name="Read", tool_use_id="use-2")
    fire(agent, "SubagentStop")
    fire(agent, "PreCompact")
    for _ in range(2):
        assert fire(agent, "Stop") == {}
    inner, outer = endings(company)
    assert (outer["run"], outer["status"]) == ("prompt-1", "completed")
    assert outer["payload"]["tool_calls"] == [{"tool": "Bash", "ms": 40}]
    assert inner["payload"]["tool_calls"] == [{"tool": "Read", "failed": True}]
    assert (inner["payload"]["name"], inner["payload"]["parent_run"]) == ("Explore", "prompt-1")
    (delegation,) = company.owner.search("category:delegation run:prompt-1")
    assert delegation["payload"]["child_run"] == inner["run"]
    assert len(company.owner.search("type:lifecycle.compactify run:prompt-1")) == 1


def test_every_hook_is_taken_and_none_leaves_private_text(company):
    agent = company.agent()
    assert [fire(agent, event) for event in INPUTS] == [{}] * len(INPUTS)
    waiting = company.read(lambda reader: reader.all(reader.select(hook_runs)))
    assert waiting and PRIVATE not in str([waiting, company.owner.search()])


def test_a_hold_denies_tools_and_prompts_until_it_is_lifted(company):
    agent = company.agent()
    fire(agent, "UserPromptSubmit")
    company.owner.post("/budgets", {"agent": "designer", "limit_usd": 1, "period": "day"})
    agent.report({"type": "run.usage", "usage": {"cost_usd": 1.2}})
    denial = fire(agent, "PreToolUse")["hookSpecificOutput"]
    assert denial["permissionDecision"] == "deny" and "budget" in denial["permissionDecisionReason"]
    assert fire(agent, "PermissionRequest")["hookSpecificOutput"]["decision"]["behavior"] == "deny"
    assert fire(agent, "UserPromptSubmit", prompt_id="prompt-2")["decision"] == "block"
    company.site.clock.advance(days=1)
    company.site.sweep()
    assert fire(agent, "PreToolUse") == {}


def test_a_refresh_request_keeps_the_conversation_going_only_once(company):
    agent = company.agent()
    fire(agent, "UserPromptSubmit")
    for title in ("First", "Second"):
        id = agent.post("/activities", {"title": title})["id"]
        company.owner.post(f"/activities/{id}/refresh")
        answer = fire(agent, "Stop", stop_hook_active=title == "Second")
        assert ("First" in json.dumps(answer), len(endings(company))) == (title == "First", title == "Second")
    answer = fire(agent, "UserPromptSubmit", prompt_id="prompt-2")
    assert "Second" in answer["hookSpecificOutput"]["additionalContext"]


def test_a_run_that_gets_no_stop_is_killed_and_work_after_its_end_nests_under_it(company):
    agent = company.agent()
    fire(agent, "UserPromptSubmit")
    fire(agent, "UserPromptSubmit", prompt_id="prompt-2")
    company.site.clock.advance(minutes=61)
    company.site.sweep()
    fire(agent, "PostToolUse", prompt_id="prompt-2")
    agent.post("/hooks/claude-code", {"hook_event_name": "StopFailure", "session_id": "session-1"})
    first, second, rest = endings(company)
    assert [(one["run"], one["status"]) for one in (first, second)] == [
        (f"prompt-{n}", "killed") for n in "12"
    ]
    assert (rest["status"], rest["payload"]["parent_run"]) == ("failed", "prompt-2")


def test_odd_input_is_taken_and_bad_input_refused(company):
    agent = company.agent()
    start = b'{"hook_event_name": "PostToolUse", "session_id": "s", "tool_response": "'
    assert agent.post("/hooks/claude-code", content=start + b"x" * 3_000_000 + b'\\ud83d"}') == {}
    assert agent.post("/hooks/claude-code", {"hook_event_name": "SomethingNew", "session_id": "s"}) == {}
    assert "session_id" in agent.refused(400, "POST", "/hooks/claude-code", {"hook_event_name": "Stop"})
    agent.refused(400, "POST", "/hooks/claude-code", {"hook_event_name": "Stop", "session_id": "a\0"})
    assert "agent's key" in company.owner.refused(403, "POST", "/hooks/claude-code", {})


def test_connect_adds_to_the_settings_once_keeps_the_key_out_and_can_be_undone(company, as_, tmp_path):
    agent, hooks, servers = company.agent(), tmp_path / ".claude" / "settings.json", tmp_path / ".mcp.json"
    theirs = {"model": "ö", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make"}]}]}}
    hooks.parent.mkdir()
    hooks.write_text(json.dumps(theirs))
    servers.write_text('{"mcpServers": {"other": {"command": "other"}}}')

    def connect(*options, api=agent):
        return as_(api)("connect", "claude-code", "--project", tmp_path, *options)

    assert "reports as designer" in connect().err
    assert connect().out.count("Unchanged") == 2
    assert "need an agent's" in connect(api=company.owner).err
    assert agent.key not in hooks.read_text() + servers.read_text()
    own, (ours,) = (group["hooks"] for group in json.loads(hooks.read_text())["hooks"]["Stop"])
    assert own[0]["command"] == "make" and ours["url"] == f"{company.site.url}/api/v1/hooks/claude-code"
    server = json.loads(servers.read_text())["mcpServers"]["wakelog"]
    assert msgspec.convert(server, types.McpHttpServerConfig)["url"] == f"{company.site.url}/mcp"
    connect("--remove")
    assert json.loads(hooks.read_text()) == theirs
    assert list(json.loads(servers.read_text())["mcpServers"]) == ["other"]


@pytest.mark.parametrize("text", ["{oops", "[]", '{"mcpServers": 5}'])
def test_connect_changes_nothing_beside_a_file_that_it_cannot_read(wakelog, tmp_path, text):
    (tmp_path / ".mcp.json").write_text(text)
    ran = wakelog("connect", "claude-code", "--project", tmp_path)
    assert ran.status == 1 and ".mcp.json" in ran.err and not (tmp_path / ".claude").exists()
