from typing import Any

from litestar import post

from wakelog.intake.claude_code import hooks
from wakelog.web.bodies import read_body
from wakelog.web.visit import Visit


@post("/hooks/claude-code", status_code=200, own_body=True)
async def answer_claude_code(request: Visit) -> dict[str, Any]:
    """Take the input of a Claude Code hook, with an agent's key, and answer with the hook's output."""
    return await hooks.answer(
        request.store, request.caller, await read_body(request.headers, request.receive)
    )


routes = [answer_claude_code]
