"""`thoughtloom mcp`, behind the official client."""

import asyncio
import json
import os

import pytest
from mcp import ClientSession, McpError, StdioServerParameters
from mcp.client.stdio import stdio_client
from thoughtloom_command import EXECUTABLE

ROADS = "from,to,km\nLyon,Dijon,196\nDijon,Paris,315\n"
ROUTE = {"task": "shortest-path", "source": "Lyon", "target": "Paris"}


@pytest.fixture
def session(upstream, tmp_path):
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared" / "roads.csv").write_text(ROADS)

    def run(use, *flags):
        async def main():
            arguments = ["mcp", "--model", "openai/m", "--base-url", upstream.url, *flags]
            server = StdioServerParameters(
                command=EXECUTABLE, args=arguments, env={"THOUGHTLOOM_HOME": os.environ["THOUGHTLOOM_HOME"]}
            )
            async with stdio_client(server) as streams, ClientSession(*streams) as client:
                await client.initialize()
                await use(client)

        asyncio.run(main())

    return run


async def result(client, tool, **arguments):
    called = await client.call_tool(tool, arguments)
    assert not called.isError, called
    return json.loads(called.content[0].text)


async def error(client, tool, **arguments):
    called = await client.call_tool(tool, arguments)
    assert called.isError, called
    return called.content[0].text


def test_every_tool_is_listed_and_answers(session, upstream):
    async def use(client):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert list(tools) == ["ask", "solve_graph", "ask_graph"]
        assert "pagerank" in tools["solve_graph"].inputSchema["properties"]["task"]["enum"]

        upstream.reply(lambda prompt: "Answer: 2" if "Lyon,Dijon,196" in prompt else "Answer: 0")
        asked = await result(
            client, "ask", question="Roads?", strategy="cot", files=["roads.csv"], schema={"type": "integer"}
        )
        assert (asked["answer"], asked["usage"]["calls"], os.path.exists(asked["trace"])) == (2, 1, True)

        solved = await result(client, "solve_graph", graph={"file": "roads.csv"}, **ROUTE)
        assert (solved["answer"], solved["witness"], solved["exact"]) == (511, "Lyon -> Dijon -> Paris", True)
        numbered = await result(
            client, "solve_graph", graph={"text": "1 2\n2 3"}, task="shortest-path", source=1, target=3
        )
        assert numbered["answer"] == 2

        upstream.reply(lambda prompt: json.dumps({"meaning": "distance"} | ROUTE | {"task": "shortest path"}))
        read = await result(client, "ask_graph", graph={"text": ROADS}, question="How far is Lyon from Paris?")
        assert (read["answer"], read["exact"], "shortest-path" in read["reading"]) == (511, True, True)

    session(use, "--root", "shared")


def test_no_file_outside_the_roots_is_read(session, upstream, tmp_path):
    (tmp_path / "shared-not").mkdir()
    secret = tmp_path / "shared-not" / "secret.csv"
    secret.write_text(ROADS)
    (tmp_path / "shared" / "link.csv").symlink_to(secret)

    async def with_a_root(client):
        for path in [str(secret), "../shared-not/secret.csv", "link.csv", "missing.csv", "."]:
            assert "only under" in await error(client, "solve_graph", graph={"file": path}, **ROUTE)
            assert "only under" in await error(client, "ask", question="What?", files=[path])
        assert "Lyon" not in await error(client, "ask", question="What?", strategy=f"gta:selector={secret}")

    async def without(client):
        assert "--root" in await error(client, "solve_graph", graph={"file": "shared/roads.csv"}, **ROUTE)

    session(with_a_root, "--root", "shared")
    session(without)
    assert upstream.received == []


def test_a_bad_call_is_explained_and_the_server_goes_on(session, upstream):
    async def use(client):
        assert "Nice" in await error(client, "solve_graph", graph={"text": ROADS}, **ROUTE | {"target": "Nice"})
        assert "sorce" in await error(client, "solve_graph", graph={"text": ROADS}, task="mst", sorce="Lyon")
        assert "`source` and `target`" in await error(
            client, "solve_graph", graph={"text": ROADS}, task="max-flow", via=None
        )
        with pytest.raises(McpError, match="no tool"):
            await client.call_tool("solve", {})
        asked = await result(client, "ask", question="Why?", strategy="self-consistency:samples=50")
        assert (asked["stop"], len(upstream.received)) == ("budget", 3)

    session(use, "--max-calls", "3")
