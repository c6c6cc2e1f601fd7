"""Checks the tasks beyond GT Bench's against networkx, on random graphs, directed and not."""

import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import networkx as nx

from common import BINARY

GRAPHS = 40
# Louvain's method is a heuristic, so ours need only come this close to the modularity that networkx reaches.
MODULARITY_MARGIN = 0.05


def solve(path: Path, line: str) -> Any:
    command = [BINARY, "graph", "solve", str(path), "--json", "--task", *line.split()]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def distance(graph: Any, source: int, target: int) -> float:
    return float(nx.dijkstra_path_length(graph, source, target) if nx.has_path(graph, source, target) else "inf")


def expected_answers(graph: Any) -> Iterator[tuple[str, Any]]:
    plain: Any = nx.Graph(graph)
    backwards = graph.reverse() if graph.is_directed() else graph
    yield "degree --source 0", graph.degree[0]
    yield "neighbours --source 0", sorted(graph[0])
    yield "predecessors --source 0", sorted(backwards[0])
    yield "descendants --source 0", sorted(nx.descendants(graph, 0))
    yield "ancestors --source 0", sorted(nx.ancestors(graph, 0))
    yield "common-neighbours --source 0 --target 1", sorted((set(graph[0]) & set(graph[1])) - {0, 1})
    yield "components --avoid 2", nx.number_connected_components(nx.restricted_view(plain, [2], []))
    yield "cut-vertices", sorted(nx.articulation_points(plain))
    yield "max-matching", len(nx.max_weight_matching(plain, weight=None))
    if graph.is_directed() and nx.is_directed_acyclic_graph(graph):
        yield "longest-path", nx.dag_longest_path_length(graph, weight="none")
    yield "diameter", max(max(lengths.values()) for _, lengths in nx.all_pairs_dijkstra_path_length(graph))
    for flag, length in [
        ("--avoid", distance(nx.restricted_view(graph, [2], []), 0, 1)),
        ("--via", distance(graph, 0, 2) + distance(graph, 2, 1)),
    ]:
        yield f"shortest-path --source 0 --target 1 {flag} 2", -1 if length == float("inf") else length
    routes: Any = islice(nx.shortest_simple_paths(graph, 0, 1, "weight"), 5) if nx.has_path(graph, 0, 1) else iter([])
    lengths = [nx.path_weight(graph, route, "weight") for route in routes]
    yield "shortest-paths --source 0 --target 1 --count 5", lengths or -1


def agreements(graph: Any, path: Path) -> Iterator[tuple[str, bool]]:
    nx.write_graphml(graph, path)
    for line, expected in expected_answers(graph):
        yield line, solve(path, line)["answer"] == expected
    for task, scores in [
        ("top-degree", dict(graph.degree)),
        ("betweenness", nx.betweenness_centrality(graph)),
        ("closeness", nx.closeness_centrality(graph)),
        ("pagerank", nx.pagerank(graph, weight=None, tol=1e-12, max_iter=1000)),
    ]:
        ours = dict(solve(path, f"{task} --count {len(graph)}")["witness"]["scores"])
        yield task, all(abs(ours[vertex] - score) < 1e-6 for vertex, score in scores.items())

    plain: Any = nx.Graph(graph)
    groups = [solve(path, "communities")["witness"]["groups"] for _ in range(2)]
    our_modularity, theirs = (
        nx.community.modularity(plain, found, weight=None)
        for found in (groups[0], nx.community.louvain_communities(plain, weight=None, seed=1))
    )
    yield "communities", our_modularity > theirs - MODULARITY_MARGIN
    yield "communities, the same twice", groups[0] == groups[1]

    acyclic = nx.DiGraph((min(edge), max(edge)) for edge in graph.edges)
    nx.write_graphml(acyclic, path)
    order = solve(path, "dependency-order")["answer"]
    yield "dependency-order", all(order.index(used) < order.index(user) for user, used in acyclic.edges)


def main() -> int:
    checked = wrong = 0
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(GRAPHS):
            dice = random.Random(seed)
            order = dice.randint(6, 40)
            graph = nx.gnm_random_graph(order, dice.randint(order // 2, 3 * order), seed, directed=seed % 2 == 1)
            nx.set_edge_attributes(graph, {edge: dice.randint(1, 20) for edge in graph.edges}, "weight")
            for line, agrees in agreements(graph, Path(folder) / "graph.graphml"):
                checked += 1
                if not agrees:
                    wrong += 1
                    print(f"graph {seed}: {line} differs")
    print(f"{checked - wrong} of {checked} agree")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
