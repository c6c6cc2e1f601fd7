"""Sends the server what could exhaust its memory, under a cap of 1 GB, while another client goes on asking."""

import json
import resource
import socket
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import HTTPConnection, HTTPResponse

from common import Handler, Record, megabytes, scripted_server, serving

CAP = 10**9
CHAT = "/v1/chat/completions"


class Upstream(Handler):
    """Says what follows `Say ` in the prompt, or 12 MB for the model `large`."""

    def do_POST(self) -> None:
        body = self.read_json()
        lines = (line for message in body["messages"] for line in message["content"].splitlines())
        said = next((line.partition("Say ")[2] for line in lines if "Say " in line), "Answer: 1")
        self.say("x" * 12_000_000 if body["model"] == "large" else said)


def chat(model: str, content: str, schema: Record | None = None) -> Record:
    body: Record = {"model": model, "messages": [{"role": "user", "content": content}]}
    if schema:
        body["response_format"] = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
    return body


def begin(port: int, path: str, body: Record | None = None) -> HTTPResponse:
    """A response of which only the head has been read."""
    connection = HTTPConnection("127.0.0.1", port, timeout=60)
    connection.connect()
    connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
    data = json.dumps(body, separators=(",", ":")) if body else None
    connection.request("POST" if body else "GET", path, data, {"connection": "close"})
    return connection.getresponse()


def status(port: int, body: Record) -> int:
    with begin(port, CHAT, body) as response:
        response.read()
        return response.status


def misfit_in_a_recursive_schema(port: int) -> list[int]:
    node = {"$ref": "#/$defs/node"}
    fields = {"left": node, "right": node}
    branches = [{"type": "object", "properties": {"op": {"const": op}, **fields}} for op in "+-*/"]
    schema = {
        "type": "object",
        "properties": {"tree": node},
        "$defs": {"node": {"anyOf": [*branches, {"type": "number"}]}},
    }
    tree: object = "x"
    for _ in range(10):
        tree = {"op": "/", "left": tree, "right": 1}
    return [status(port, chat("io", f"Say {json.dumps({'tree': tree})}", schema))]


def references_that_multiply(port: int) -> list[int]:
    properties = {f"field{number}": {"$ref": "#/$defs/long"} for number in range(2000)}
    definitions = {"long": {"type": "string", "description": "x" * 880_000}}
    return [status(port, chat("io", "Fill it in.", {"type": "object", "properties": properties, "$defs": definitions}))]


def stall(open_one: Callable[[], HTTPResponse], readers: int) -> list[int]:
    with ExitStack() as responses:
        statuses = [responses.enter_context(open_one()).status for _ in range(readers)]
        time.sleep(1)
    return statuses


def stalled_readers_of_replies(port: int) -> list[int]:
    return stall(lambda: begin(port, CHAT, chat("large", "Go on.")), 40)


def stalled_readers_of_a_trace(port: int) -> list[int]:
    with begin(port, CHAT, chat("io", "word " * 630_000)) as response:
        path = f"/runs/{response.headers['x-thoughtloom-trace']}.json"
    return stall(lambda: begin(port, path), 100)


def ten_million_values(port: int) -> list[int]:
    return [status(port, {"model": "cot", "messages": [{}] * 10_000_000})]


def main() -> None:
    print("| sent | its statuses | the other client's | peak memory |\n|---|---|---|---|")
    for case in [
        misfit_in_a_recursive_schema,
        references_that_multiply,
        stalled_readers_of_replies,
        stalled_readers_of_a_trace,
        ten_million_values,
    ]:
        with scripted_server(Upstream) as url, serving(url) as (port, process), ThreadPoolExecutor() as pool:
            resource.prlimit(process, resource.RLIMIT_AS, (CAP, CAP))
            sent, others = pool.submit(case, port), Counter[int]()
            while not others or not sent.done():
                others[status(port, chat("io", "What is 1?"))] += 1
                time.sleep(0.05)
            assert set(others) == {200} and status(port, chat("io", "And now?")) == 200, others
            cells = [case.__name__.replace("_", " "), dict(Counter(sent.result())), dict(others)]
            print(f"| {' | '.join(map(str, cells))} | {megabytes(process, 'VmHWM')} MB |")


if __name__ == "__main__":
    main()
