"""Calls Wakelog's MCP tools as an assistant would, with the official client.

    WAKELOG_KEY=KEY python examples/mcp_client.py

An agent's key does some work, and a member's asks what happened.
"""

import asyncio
import os

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

url = os.environ.get("WAKELOG_URL", "http://127.0.0.1:8470")
headers = {"Authorization": f"Bearer {os.environ['WAKELOG_KEY']}"}

CALLS = {
    "open_activity": {"title": "Claim the lost parcel from the carrier"},
    "log_event": {"type": "task.failed", "note": "The parcel was lost."},
    "get_totals": {"query": "since:12h category:task", "by": "status"},
    "search_events": {"query": "status:failed since:12h"},
}


async def main() -> None:
    async with (
        httpx2.AsyncClient(headers=headers) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http)) as client,
    ):
        for tool in (await client.list_tools()).tools:
            if tool.name in CALLS:
                result = await client.call_tool(tool.name, CALLS[tool.name])
                print(f"{tool.name}: {result.content[0].text}")


asyncio.run(main())
