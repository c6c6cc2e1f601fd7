"""Has the MCP server find a route."""

import asyncio

from mcp import ClientSession, StdioServerParameters, stdio_client


async def main() -> None:
    server = StdioServerParameters(command="thoughtloom", args=["mcp", "--root", "."])
    async with stdio_client(server) as streams, ClientSession(*streams) as client:
        await client.initialize()
        print([tool.name for tool in (await client.list_tools()).tools])
        route = {"graph": {"file": "roads.csv"}, "task": "shortest-path", "source": "Lyon", "target": "Nice"}
        print((await client.call_tool("solve_graph", route)).model_dump()["content"][0]["text"])


asyncio.run(main())
