"""Times one worker against four on a slow scripted model, and then runs all of GT Bench. Needs `temporal` on PATH."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from common import BINARY, Record, free_port, instant_server, run_measured, running

SECONDS_A_CALL = 1.0
INSTANCES = 640
MOST_EVENTS, MOST_HISTORY_BYTES = 51_200, 50 << 20


@contextmanager
def fleet(workers: int) -> Iterator[str]:
    """The address of a new Temporal server that has this many workers. It works in a new folder."""
    port = free_port()
    address = f"127.0.0.1:{port}"
    start = ["temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", str(port)]
    flags = ["--db-filename", "temporal.db", "--dynamic-config-value", "frontend.enableServerVersionCheck=false"]
    with ExitStack() as stack:
        os.chdir(stack.enter_context(tempfile.TemporaryDirectory()))
        os.environ.update(TEMPORAL_VERSION_CHECK_DISABLED="1", THOUGHTLOOM_HOME=os.getcwd())
        server = stack.enter_context(running(*start, *flags, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
        assert server.stdout and any("Server:" in line for line in server.stdout)
        for _ in range(workers):
            stack.enter_context(running(BINARY, "worker", "--temporal", address, "--quiet"))
        yield address


def evaluate(address: str, url: str, *flags: str) -> float:
    """Results a second, over the whole command: from making the items to printing the report."""
    model = ["--strategy", "io", "--model", "openai/m", "--base-url", url, "--no-cache", "--json", "--quiet"]
    remote = ["--temporal", address, "--store", "store", "--out", "run.db"]
    output, seconds, megabytes = run_measured("eval", "gtbench", *model, *remote, *flags)
    report = json.loads(output)
    results = sum(result["items"] - result["failed"] for result in report["results"])
    assert report["finished"] and results == report["spent"]["calls"]
    print(f"  {results:,} results in {seconds:.1f} s; the submitter's peak was {megabytes:.0f} MB", flush=True)
    return float(results / seconds)


def histories(address: str) -> list[Record]:
    command = ["temporal", "workflow", "list", "--address", address, "--output", "json"]
    return list(json.loads(subprocess.check_output(command)))


def main() -> None:
    rates = []
    for workers in (1, 4):
        with instant_server(SECONDS_A_CALL) as url, fleet(workers) as address:
            print(f"{workers} at work, with 16 calls each in flight and {SECONDS_A_CALL} s a call:")
            rates.append(evaluate(address, url, "--per-setting", "15", "--limit", str(INSTANCES)))
    print(f"four workers are {rates[1] / rates[0]:.2f} times as fast as one")

    with instant_server() as url, fleet(4) as address:
        print("All of GT Bench, on four workers and an instant model:")
        evaluate(address, url)
        runs = histories(address)
        events, size = (max(int(run.get(field, 0)) for run in runs) for field in ("historyLength", "historySizeBytes"))
        print(f"  {len(runs)} histories; the longest has {events:,} events and {size / 1e6:.1f} MB")
        print(f"  the run file has {Path('run.db').stat().st_size / 1e6:.0f} MB")
        assert 0 < events < MOST_EVENTS and 0 < size < MOST_HISTORY_BYTES


if __name__ == "__main__":
    main()
