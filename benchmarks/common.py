"""What the scripts in this folder share."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Record = dict[str, Any]

ROOT = Path(__file__).resolve().parent.parent
BINARY = os.environ.get("THOUGHTLOOM", str(ROOT / "target" / "release" / "thoughtloom"))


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


@contextmanager
def instant_server() -> Iterator[str]:
    """The base URL of a server that answers at once."""
    script = Path(__file__).with_name("instant_server.py")
    with subprocess.Popen([sys.executable, str(script)], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield f"http://127.0.0.1:{int(server.stdout.readline())}/v1"
        finally:
            server.kill()
