"""Wakelog's entries in Claude Code's settings. They name the key's variable, and never hold the key."""

from typing import Any

EVENTS = (
    "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "SubagentStart", "SubagentStop",
    "PreCompact", "Stop", "StopFailure", "SessionEnd",
)  # fmt: skip
"""The hooks that Wakelog acts on."""

HOOK_PATH = "/api/v1/hooks/claude-code"
SERVER_NAME = "wakelog"
TIMEOUT_SECONDS = 5

_HEADERS = {"Authorization": "Bearer ${WAKELOG_KEY}"}

Settings = dict[str, Any]


def with_hooks(settings: Settings, url: str | None) -> Settings:
    """With one hook of ours for each event or, without a `url`, with none. All else stays in its place."""
    events = dict(settings.get("hooks", {}))
    for event in EVENTS:
        groups = [kept for group in events.get(event, []) if (kept := _without_ours(group)) is not None]
        if url and sum(hook == _hook(url) for group in events.get(event, []) for hook in group["hooks"]) == 1:
            continue
        events[event] = [*groups, {"hooks": [_hook(url)]}] if url else groups
        if not events[event]:
            del events[event]
    return _replaced(settings, "hooks", events)


def with_server(settings: Settings, url: str | None) -> Settings:
    ours = {"type": "http", "url": f"{url}/mcp", "headers": _HEADERS} if url else {}
    return _replaced(settings, "mcpServers", _replaced(settings.get("mcpServers", {}), SERVER_NAME, ours))


def _hook(url: str) -> Settings:
    return {
        "type": "http",
        "url": f"{url}{HOOK_PATH}",
        "headers": _HEADERS,
        "allowedEnvVars": ["WAKELOG_KEY"],
        "timeout": TIMEOUT_SECONDS,
    }


def _without_ours(group: Settings) -> Settings | None:
    others = [hook for hook in group["hooks"] if not hook.get("url", "").endswith(HOOK_PATH)]
    return group | {"hooks": others} if others or not group["hooks"] else None


def _replaced(settings: Settings, key: str, value: Settings) -> Settings:
    return settings | {key: value} if value else {name: one for name, one in settings.items() if name != key}
