"""Passes requests through to one instant upstream, beside nginx and optillm. Needs wrk, nginx and optillm on PATH."""

import json
import os
import re
import socket
import statistics
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from common import free_port, running, serving
from instant_server import BODY

PATH = "/v1/chat/completions"
ASKED = json.dumps({"model": "m", "messages": [{"role": "user", "content": "Is this graph connected? " * 20}]})
REQUEST = (
    f"POST {PATH} HTTP/1.1\r\nhost: 127.0.0.1\r\ncontent-type: application/json\r\n"
    f"content-length: {len(ASKED)}\r\n\r\n{ASKED}"
).encode()
ROUNDS, SECONDS, CONNECTIONS, STEADY_RATE = 3, 5, 32, 1000


def wait_for(port: int) -> int:
    for _ in range(600):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return port
        time.sleep(0.1)
    raise TimeoutError(f"nothing listens on port {port}")


def start_nginx(stack: ExitStack, folder: Path, location: str, workers: str, upstream: str = "") -> int:
    port = free_port()
    (folder / f"{port}.conf").write_text(f"""
        daemon off; worker_processes {workers}; pid {port}.pid; events {{}}
        http {{
            access_log off; keepalive_requests 100000000; {upstream}
            server {{ listen 127.0.0.1:{port} reuseport; location / {{ {location} }} }}
        }}""")
    stack.enter_context(running("nginx", "-p", folder, "-e", "stderr", "-c", f"{port}.conf"))
    return wait_for(port)


def start_optillm(stack: ExitStack, folder: Path, upstream: str) -> int:
    port = free_port()
    flags = ["--host", "127.0.0.1", "--port", str(port), "--base-url", upstream, "--log", "error"]
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "OPENAI_API_KEY": "none"}
    stack.enter_context(
        running("optillm", *flags, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT)
    )
    return wait_for(port)


def rate(port: int, script: Path) -> float:
    flags = ["-t1", f"-c{CONNECTIONS}", f"-d{SECONDS}s", "--timeout", "10s", "-s", str(script)]
    report = subprocess.check_output(["wrk", *flags, f"http://127.0.0.1:{port}{PATH}"], text=True)
    assert "Non-2xx" not in report, report
    return float(re.findall(r"Requests/sec:\s*(\S+)", report)[0])


def exchange(connection: socket.socket) -> None:
    connection.sendall(REQUEST)
    reply = b""
    while not reply.rstrip().endswith(b"}"):
        reply += connection.recv(65536)
    assert b'"yes"' in reply, reply


def milliseconds_at_steady_rate(port: int) -> list[float]:
    """Each is counted from when its request was due, so that a stall also counts against those behind it."""
    with socket.create_connection(("127.0.0.1", port)) as connection:
        exchange(connection)
        start, waits = time.perf_counter(), []
        for number in range(SECONDS * STEADY_RATE):
            due = start + number / STEADY_RATE
            time.sleep(max(0, due - time.perf_counter()))
            exchange(connection)
            waits.append(1000 * (time.perf_counter() - due))
        return waits


def keep_cores_awake(stack: ExitStack) -> None:
    """A virtual machine's host can take milliseconds to wake an idle core. These loops yield to any other work."""
    for core in os.sched_getaffinity(0):
        stack.enter_context(
            running("taskset", "-c", str(core), "chrt", "--idle", "0", "sh", "-c", "while :; do :; done")
        )


def main() -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        direct = start_nginx(stack, folder, f"default_type application/json; return 200 '{BODY.decode()}';", "1")
        pool = f"upstream model {{ server 127.0.0.1:{direct}; keepalive 64; keepalive_requests 100000000; }}"
        proxying = "proxy_pass http://model; proxy_http_version 1.1; proxy_set_header Connection '';"
        url = f"http://127.0.0.1:{direct}/v1"
        ports = {
            "direct": direct,
            "nginx": start_nginx(stack, folder, proxying, "auto", pool),
            "ours": stack.enter_context(serving(url))[0],
        }
        waits: dict[str, list[float]] = {name: [] for name in ports}
        with ExitStack() as awake:
            keep_cores_awake(awake)
            for name, port in [*ports.items()] * ROUNDS:
                waits[name] += milliseconds_at_steady_rate(port)
        p99 = {name: statistics.quantiles(waits[name], n=100)[-1] for name in waits}

        script = folder / "post.lua"
        script.write_text(
            f"wrk.method = 'POST'; wrk.body = '{ASKED}'; wrk.headers['Content-Type'] = 'application/json'"
        )
        rounds = [{name: rate(port, script) for name, port in ports.items()} for _ in range(ROUNDS)]
        rates = {name: statistics.median(each[name] for each in rounds) for name in ports}
        # It goes on with requests whose clients have left, so it runs last.
        optillm = start_optillm(stack, folder, url)
        with socket.create_connection(("127.0.0.1", optillm)) as connection:
            exchange(connection)
        rates["optillm"] = max(rate(optillm, script) for _ in range(ROUNDS))

    for name in rates:
        steady = f"; median {statistics.median(waits[name]):.2f} ms, p99 {p99[name]:.2f} ms" if name in p99 else ""
        print(f"{name}: {rates[name]:,.0f} requests a second{steady}")
    for peer in ("optillm", "nginx"):
        print(f"ours has {rates['ours'] / rates[peer]:.2f} times {peer}'s rate")
    print(f"ours adds {p99['ours'] - p99['direct']:.2f} ms at p99")


if __name__ == "__main__":
    main()
