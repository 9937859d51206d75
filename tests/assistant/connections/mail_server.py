"""An MCP server whose answers are awkward in the ways that real ones are."""

import json
import os
import sys

import anyio
from mcp import MCPError, types
from mcp.server import Server
from mcp.server.stdio import stdio_server


async def list_tools(*_):
    promised = {"type": "object", "required": ["id"]}
    return types.ListToolsResult(
        tools=[types.Tool(name="send", input_schema={"type": "object"}, output_schema=promised)]
    )


async def call_tool(_, call):
    if call.name == "fail":
        raise MCPError(call.arguments["code"], "The mailbox is full")
    if call.name == "surroundings":
        return types.CallToolResult(
            content=[types.TextContent(text=json.dumps([os.getcwd(), sys.argv, dict(os.environ)]))]
        )
    return types.CallToolResult(
        content=[types.TextContent(text="Sent."), types.ResourceLink(name="copy", uri="file:///sent/1.eml")]
    )


async def main():
    server = Server("mail", on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


anyio.run(main)
