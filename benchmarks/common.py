"""What the scripts in this folder share."""

import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from typing import Any

Record = dict[str, Any]

ROOT = Path(__file__).resolve().parent.parent
BINARY = os.environ.get("THOUGHTLOOM", str(ROOT / "target" / "release" / "thoughtloom"))
EXAMPLES = ROOT / "target" / "release" / "examples"
TRAINED_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def write_lines(path: Path, records: Iterable[Record]) -> Path:
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def generate(*flags: str) -> Iterator[Record]:
    """Each instance of GT Bench, once."""
    command = [BINARY, "gtbench", "generate", "--as", "sl", "--output", "-", *flags]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return map(json.loads, output.splitlines())


def run_measured(*arguments: str) -> tuple[bytes, float, float]:
    """The command's output, its seconds, and its peak memory in MB, which GNU time reads apart from this process's."""
    start = time.perf_counter()
    done = subprocess.run(["/usr/bin/time", "--format", "%M", BINARY, *arguments], check=True, capture_output=True)
    return done.stdout, time.perf_counter() - start, int(done.stderr.splitlines()[-1]) / 1024


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def running(*command: str | Path, **options: Any) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def instant_server(delay: float = 0) -> Iterator[str]:
    """The base URL of a server that answers at once, or after a delay in seconds."""
    script = Path(__file__).with_name("instant_server.py")
    with running(sys.executable, script, str(delay), stdout=subprocess.PIPE) as server:
        assert server.stdout
        yield f"http://127.0.0.1:{int(server.stdout.readline())}/v1"


@contextmanager
def serving(upstream: str, *flags: str) -> Iterator[tuple[int, int]]:
    """The port and the process id of `thoughtloom serve`."""
    command = [BINARY, "serve", "--port", "0", "--model", "openai/m", "--base-url", upstream, *flags]
    with (
        tempfile.TemporaryDirectory() as home,
        running(*command, stderr=subprocess.PIPE, env={"THOUGHTLOOM_HOME": home}) as server,
    ):
        assert server.stderr
        ports = (re.search(r"Serving at \S+:(\d+)/v1", line) for line in server.stderr)
        yield next(int(port[1]) for port in ports if port), server.pid


class Handler(BaseHTTPRequestHandler):
    """The base of a scripted OpenAI-compatible server."""

    protocol_version = "HTTP/1.1"

    def read_json(self) -> Any:
        return json.loads(self.rfile.read(int(self.headers["content-length"])))

    def send_json(self, status: int, body: Record, headers: dict[str, str] | None = None) -> None:
        data = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"content-type": "application/json", "content-length": len(data), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def say(self, content: str) -> None:
        choice = {"message": {"role": "assistant", "content": content}, "finish_reason": "stop"}
        self.send_json(200, {"choices": [choice]})

    def log_message(self, *_: object, **__: object) -> None:
        pass


@contextmanager
def scripted_server(handler: type[Handler]) -> Iterator[str]:
    """The base URL of a server in this process."""
    ThreadingHTTPServer.request_queue_size = 128
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


def megabytes(process: int, field: str) -> int:
    """A figure from the process's status, such as VmRSS for its memory now or VmHWM for its peak."""
    return int(re.findall(rf"{field}:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0]) // 1024
