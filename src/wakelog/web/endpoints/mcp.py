"""The MCP server, which is loaded by its first request."""

import asyncio
import importlib

from litestar import asgi
from litestar.types import Receive, Scope, Send

from wakelog.web.visit import Visit


@asgi("/mcp", copy_scope=False)
async def serve_mcp(scope: Scope, receive: Receive, send: Send) -> None:
    # In a thread, because the import takes long enough to hold up every other request.
    server = await asyncio.to_thread(importlib.import_module, "wakelog.intake.mcp.server")
    request = Visit(scope, receive, send)
    call = server.Call(request.store, request.caller, request.caller_now)
    await request.store.part(server.McpServers).answer(call, scope, receive, send)


routes = [serve_mcp]
