"""A server on the official MCP SDK, with a tool that works and tools that misbehave."""

import os
import time

from mcp.server.fastmcp import FastMCP

server = FastMCP("warehouse")


@server.tool()
def stock(item: str) -> int:
    """Says how many of an item there are."""
    return {"lamp": 12}[item]


@server.tool()
def misbehave(how: str) -> str:
    """Hangs, dies, or writes junk where the protocol's messages go."""
    if how == "hang":
        time.sleep(3600)
    if how == "die":
        os._exit(1)
    os.write(protocol, b"\xff\xfe not JSON\n{]\n")
    return "after the junk"


protocol = os.dup(1)
server.run()
