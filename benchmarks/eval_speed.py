"""Times an evaluation of all of GT Bench against an instant server, beside Inspect on a sample of the same work."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.scorer import match
from inspect_ai.solver import generate

from common import BINARY, instant_server, run_measured

CONCURRENCY = 16
SAMPLED_INSTANCES = 500


def time_ours(data: Path, url: str) -> float:
    """With every call cached and journalled, every trace stored, and the report printed."""
    run_file = data.with_name("run.db")
    flags = ["--strategy", "io", "--model", "openai/m", "--base-url", url, "--concurrency", str(CONCURRENCY)]
    flags += ["--cache", "--out", str(run_file), "--json", "--quiet"]
    output, seconds, megabytes = run_measured("eval", str(data), *flags)
    results = json.loads(output)["results"]
    # A few small graphs are in two settings, and the cache replays those.
    calls = json.loads(output)["spent"]["calls"]
    assert sum(result["items"] - result["failed"] for result in results) == 105_600
    print(f"ours: {calls:,} calls in {seconds:.1f} s, {calls / seconds:,.0f} a second, {megabytes:.0f} MB at its peak")
    _, page_seconds, _ = run_measured("report", str(run_file), "--output", str(data.with_name("report.html")))
    sizes = [data.with_name(name).stat().st_size / 1e6 for name in ("run.db", "report.html")]
    print(f"its run file has {sizes[0]:.0f} MB; its page has {sizes[1]:.0f} MB and takes {page_seconds:.0f} s")
    return float(calls / seconds)


def time_inspect(data: Path, url: str) -> float:
    """Python's start and the loading of the items are not counted."""
    command = [BINARY, "items", str(data), "--limit", str(SAMPLED_INSTANCES)]
    items = map(json.loads, subprocess.run(command, check=True, capture_output=True).stdout.splitlines())
    samples = [Sample(id=item["id"], input=item["prompt"], target=item["answer"]) for item in items]
    start = time.perf_counter()
    [log] = eval(
        Task(dataset=samples, solver=generate(), scorer=match()),
        model="openai-api/local/m",
        model_base_url=url,
        max_connections=CONCURRENCY,
        log_dir=str(data.parent),
        display="none",
    )
    rate = len(samples) / (time.perf_counter() - start)
    assert log.status == "success" and log.results and log.results.completed_samples == len(samples)
    print(f"Inspect: {len(samples):,} calls, {rate:.1f} a second")
    return rate


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, instant_server() as url:
        os.environ.update(THOUGHTLOOM_HOME=folder, LOCAL_API_KEY="none")
        data = Path(folder) / "gtbench.jsonl"
        run_measured("gtbench", "generate", "--output", str(data))
        print(f"ours is {time_ours(data, url) / time_inspect(data, url):.0f} times as fast")


if __name__ == "__main__":
    main()
