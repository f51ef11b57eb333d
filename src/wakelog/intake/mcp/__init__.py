"""The MCP server. It loads the `mcp` package, so import it on first use."""
