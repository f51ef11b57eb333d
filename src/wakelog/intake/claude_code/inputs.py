"""What is read of a hook's input. Prompts, replies, arguments, results and paths are skipped unread."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from wakelog.intake.reporting import without_half_pairs
from wakelog.model.events import Id
from wakelog.model.problems import BadInput
from wakelog.storage.reader import check_label


class Hook(Struct, kw_only=True):
    """The input of a Claude Code hook. Other fields are welcome, and are not stored."""

    hook_event_name: str
    session_id: Id
    prompt_id: Id | None = None
    agent_id: Id | None = None
    agent_type: str | None = None
    tool_name: str | None = None
    tool_use_id: Id | None = None
    duration_ms: Annotated[float, Meta(ge=0, le=10**12)] | None = None
    stop_hook_active: bool = False
    trigger: str | None = None


_decode = msgspec.json.Decoder(Hook).decode


def read_hook(body: bytes) -> Hook:
    try:
        hook = _decode(without_half_pairs(body))
    except msgspec.DecodeError as error:
        raise BadInput(f"The body is not the input of a Claude Code hook: {error}.") from None
    for name in ("session_id", "prompt_id", "agent_id", "tool_use_id"):
        if id := getattr(hook, name):
            check_label(id, name)
    return hook
