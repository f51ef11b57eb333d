"""Plays a short Claude Code session through a project's hook settings, to try them without a model.

export WAKELOG_KEY=AGENT_KEY
wakelog connect claude-code
python examples/claude_code_hooks.py
"""

import json
import os
import uuid
from pathlib import Path

import httpx

hooks = json.loads(Path(".claude/settings.json").read_text())["hooks"]
session = {"session_id": str(uuid.uuid4()), "prompt_id": str(uuid.uuid4()), "cwd": ".", "transcript_path": ""}
tool = {"tool_name": "Bash", "tool_input": {"command": "make test"}, "tool_use_id": "1"}


def fire(event: str, **fields: object) -> None:
    for hook in (hook for group in hooks[event] for hook in group["hooks"]):
        if hook.get("url", "").endswith("/hooks/claude-code"):
            headers = {name: os.path.expandvars(value) for name, value in hook["headers"].items()}
            reply = httpx.post(
                hook["url"], json=session | fields | {"hook_event_name": event}, headers=headers
            )
            print(event, reply.raise_for_status().text)


fire("UserPromptSubmit", prompt="Run the tests.")
fire("PreToolUse", **tool)
fire("PostToolUse", **tool, tool_response="All passed.", duration_ms=1200)
fire("Stop", stop_hook_active=False)
