"""Answers a hook. Wakelog never allows a tool: an empty answer leaves that to Claude Code."""

from typing import Any

from wakelog.access import Caller
from wakelog.fleet.inbox import leases
from wakelog.intake.claude_code.inputs import Hook, read_hook
from wakelog.intake.claude_code.runs import Session
from wakelog.intake.claude_code.settings import EVENTS
from wakelog.intake.notices import hold_on
from wakelog.storage.store import Store
from wakelog.storage.transaction import Transaction

REMINDERS_AT_ONCE = 20

Answer = dict[str, Any]


async def answer(store: Store, agent: Caller, body: bytes) -> Answer:
    agent.require_agent()
    hook = read_hook(body)
    if hook.hook_event_name in ("PreToolUse", "PermissionRequest"):
        # Only a read, because every tool call waits for it.
        hold = await store.read(agent.company, hold_on, agent)
        return _denial(hook, hold) if hold else {}
    return await store.write(agent.company, _follow, agent, hook) if hook.hook_event_name in EVENTS else {}


def _follow(tx: Transaction, agent: Caller, hook: Hook) -> Answer:
    session = Session(tx, agent, hook.session_id)
    match hook.hook_event_name:
        case "UserPromptSubmit":
            if hold := hold_on(tx, agent):
                return {"decision": "block", "reason": hold}
            session.begin(hook)
            return _reminders(tx, agent, hook)
        case "PostToolUse" | "PostToolUseFailure" as name:
            session.add_call(hook, failed=name == "PostToolUseFailure")
            return _reminders(tx, agent, hook)
        case "Stop":
            # Text at this point makes the conversation go on, so it is given at most once.
            if not hook.stop_hook_active and (reminders := _reminders(tx, agent, hook)):
                return reminders
            session.end(hook, "completed")
        case "SubagentStart":
            session.run_of(hook)
        case "SubagentStop":
            session.end(hook, "completed")
        case "StopFailure":
            session.end(hook, "failed")
        case "PreCompact":
            session.compact(hook)
        case "SessionEnd":
            session.kill()
    return {}


def _reminders(tx: Transaction, agent: Caller, hook: Hook) -> Answer:
    """A subagent gets none, since it would not pass them on."""
    items = (
        []
        if hook.agent_id
        else leases.lease(tx, agent, ("reminder", "refresh", "approval"), REMINDERS_AT_ONCE)
    )
    if not items:
        return {}
    leases.acknowledge(tx, agent, [item.id for item in items])
    return _specific(hook, additionalContext="\n\n".join(f"From Wakelog: {item.text}" for item in items))


def _denial(hook: Hook, reason: str) -> Answer:
    if hook.hook_event_name == "PreToolUse":
        return _specific(hook, permissionDecision="deny", permissionDecisionReason=reason)
    return _specific(hook, decision={"behavior": "deny", "message": reason})


def _specific(hook: Hook, **output: Any) -> Answer:
    return {"hookSpecificOutput": {"hookEventName": hook.hook_event_name, **output}}
