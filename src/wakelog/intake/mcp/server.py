"""One stateless MCP server for agents' keys and one for members', so any node can answer any call."""

import asyncio
from contextlib import suppress
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings

import wakelog
from wakelog.intake.arrivals import Arrivals
from wakelog.intake.mcp import agent_tools, member_tools
from wakelog.intake.mcp.tools import Call, Tool
from wakelog.intake.notices import note_presence
from wakelog.model.problems import BadInput, Problem
from wakelog.model.redaction import redact_text
from wakelog.storage.store import Store

_CALL = "wakelog.call"
_LONGEST_REFUSAL = 1_000


class McpServers:
    """Get it with `store.part(McpServers)`."""

    def __init__(self, store: Store) -> None:
        self._managers = {
            "agent": _manager(agent_tools.INSTRUCTIONS, agent_tools.TOOLS),
            "member": _manager(member_tools.INSTRUCTIONS, member_tools.TOOLS),
        }
        self._running = asyncio.Event()
        store.spawn(self._run())

    async def answer(self, call: Call, scope: Any, receive: Any, send: Any) -> None:
        call.caller.require()
        await self._running.wait()
        await self._managers[call.caller.kind].handle_request(scope | {_CALL: call}, receive, send)

    async def _run(self) -> None:
        async with self._managers["agent"].run(), self._managers["member"].run():
            self._running.set()
            await asyncio.Future()


def _manager(instructions: str, tools: list[Tool]) -> StreamableHTTPSessionManager:
    by_name = {tool.name: tool for tool in tools}
    listed = [
        types.Tool(
            name=tool.name,
            description=tool.description,
            input_schema=tool.schema,
            annotations=types.ToolAnnotations(
                read_only_hint=tool.read_only, destructive_hint=False, open_world_hint=False
            ),
        )
        for tool in tools
    ]

    async def list_tools(context: ServerRequestContext[Any], _: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        assert context.request is not None
        return await _result(context.request.scope[_CALL], by_name, params)

    server = Server(
        "wakelog",
        version=wakelog.__version__,
        instructions=instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    # Every request has shown a key by now, which a page that rebinds a host name does not have.
    any_host = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    return StreamableHTTPSessionManager(
        server, json_response=True, stateless=True, security_settings=any_host
    )


async def _result(
    call: Call, tools: dict[str, Tool], params: types.CallToolRequestParams
) -> types.CallToolResult:
    store, caller, failed = call.store, call.caller, False
    try:
        if params.name not in tools:
            raise BadInput(f"This key has no such tool. It has: {', '.join(tools)}.")
        if caller.kind == "agent":
            await note_presence(store, caller)
        text = await tools[params.name](call, params.arguments or {})
        await store.part(Arrivals).note(caller.company, "mcp")
    except Problem as problem:
        text, failed = f"Not done: {redact_text(problem.detail)[:_LONGEST_REFUSAL]}", True
    if caller.kind == "agent" and params.name != agent_tools.read_inbox.__name__:
        # The tool's work is stored, and a refusal now would have the model do it twice.
        with suppress(Problem):
            text = f"{text}\n\n{await agent_tools.postscript(call)}".strip()
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)
