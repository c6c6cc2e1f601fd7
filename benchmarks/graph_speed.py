"""Times the generator, and reading and solving a large CSV beside networkx."""

import json
import random
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import networkx as nx

from common import BINARY, run_measured

TASKS = {"connectivity": True, "shortest-path": True, "mst": False, "bridge-count": False}
REPEATS = 3


def time_generator(folder: Path) -> None:
    _, seconds, megabytes = run_measured("gtbench", "generate", "--output", str(folder / "bench.jsonl"))
    print(f"generator: {seconds:.2f} s, {megabytes:.0f} MB at its peak")


def write_csv(path: Path, size: int) -> None:
    """A random tree and random edges, five for each vertex in all, in random order."""
    dice, order = random.Random(size), size // 5
    edges = {(dice.randrange(vertex), vertex) for vertex in range(1, order)}
    while len(edges) < size:
        low, high = sorted(dice.sample(range(order), 2))
        edges.add((low, high))
    rows = [f"{u},{v},{dice.randint(1, 100)}\n" for u, v in sorted(edges)]
    dice.shuffle(rows)
    path.write_text("".join(rows))


def time_ours(path: Path) -> tuple[float, list[object]]:
    """Four commands, each of which reads the file anew and prints its whole witness."""
    start = time.perf_counter()
    outputs = []
    for task, takes_pair in TASKS.items():
        pair = ["--source", "0", "--target", "999"] if takes_pair else []
        command = [BINARY, "graph", "solve", str(path), "--task", task, "--json", *pair]
        outputs.append(subprocess.run(command, check=True, capture_output=True).stdout)
    return time.perf_counter() - start, [json.loads(output)["answer"] for output in outputs]


def time_networkx(path: Path) -> tuple[float, list[object]]:
    """One process, which reads the file once."""
    start = time.perf_counter()
    columns: Any = [("weight", int)]
    graph = nx.read_edgelist(path, delimiter=",", nodetype=int, data=columns)
    answers = [
        nx.has_path(graph, 0, 999),
        nx.bidirectional_dijkstra(graph, 0, 999)[0],
        sum(edge[2]["weight"] for edge in nx.minimum_spanning_edges(graph)),
        sum(1 for _ in nx.bridges(graph)),
    ]
    return time.perf_counter() - start, answers


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        time_generator(folder)
        ours = {}
        for size in (100_000, 1_000_000):
            write_csv(folder / "edges.csv", size)
            ours[size], answers = min(time_ours(folder / "edges.csv") for _ in range(REPEATS))
            theirs, expected = time_networkx(folder / "edges.csv")
            assert answers == expected, (answers, expected)
            print(f"{size:,} edges: ours {ours[size]:.3f} s, networkx {theirs:.2f} s, {theirs / ours[size]:.1f} times")
        print(f"ten times the edges take {ours[1_000_000] / ours[100_000]:.1f} times as long")


if __name__ == "__main__":
    main()
