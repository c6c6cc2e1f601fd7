"""Checks the answers of 10,032 generated instances, from both profiles, against networkx."""

import itertools
import sys
from collections.abc import Callable
from functools import cache
from typing import TypeAlias

import networkx as nx

from common import Record, generate

Graph: TypeAlias = "nx.Graph[int]"


def build(record: Record) -> Graph:
    graph: Graph = nx.Graph()
    graph.add_nodes_from(range(1, record["n"] + 1))
    names = ["capacity"] if record["task"] in ("max-flow", "min-cut") else ["weight", "capacity"]
    for u, v, *values in record["edges"]:
        graph.add_edge(u, v, **dict(zip(names, values, strict=False)))
    return graph


def without_isolates(graph: Graph) -> Graph:
    return graph.edge_subgraph(graph.edges)


def largest_clique(graph: Graph) -> int:
    return int(nx.max_weight_clique(graph, weight=None)[1])


def has_tour(graph: Graph, must_close: bool) -> bool:
    """networkx has no Hamiltonian test, so this is Held and Karp's recurrence."""
    everyone = sum(1 << vertex for vertex in graph)
    neighbours = {vertex: list(graph[vertex]) for vertex in graph}

    @cache
    def goes_on(end: int, visited: int) -> bool:
        if visited == everyone:
            return not must_close or 1 in neighbours[end]
        return any(goes_on(to, visited | 1 << to) for to in neighbours[end] if not visited >> to & 1)

    return any(goes_on(start, 1 << start) for start in ([1] if must_close else graph))


def second_tree(graph: Graph) -> int:
    """Tries every swap of one edge, which is how the next heavier tree differs from a minimum one."""
    tree = nx.minimum_spanning_tree(graph)
    spare = [(u, v, data["weight"]) for u, v, data in graph.edges(data=True) if not tree.has_edge(u, v)]
    rises = [
        weight - tree.edges[edge]["weight"]
        for u, v, weight in spare
        for edge in itertools.pairwise(nx.shortest_path(tree, u, v))
    ]
    return int(tree.size("weight") + min(rise for rise in rises if rise > 0))


def cheapest_flow(graph: Graph, source: int, target: int) -> int:
    both_ways = graph.to_directed()
    return int(nx.cost_of_flow(both_ways, nx.max_flow_min_cost(both_ways, source, target)))


SOLVERS: dict[str, Callable[[Graph, int, int], object]] = {
    "connectivity": nx.has_path,
    "bipartite": lambda g, *_: nx.is_bipartite(g),
    "min-cycle": lambda g, *_: nx.girth(g),
    "max-clique": lambda g, *_: largest_clique(g),
    "max-independent-set": lambda g, *_: largest_clique(nx.complement(g)),
    "eulerian-path": lambda g, *_: nx.has_eulerian_path(without_isolates(g)),
    "eulerian-circuit": lambda g, *_: nx.is_eulerian(without_isolates(g)),
    "hamiltonian-path": lambda g, *_: has_tour(g, must_close=False),
    "hamiltonian-circuit": lambda g, *_: has_tour(g, must_close=True),
    "biconnected-components": lambda g, *_: len(list(nx.biconnected_components(g))),
    "bridge-count": lambda g, *_: len(list(nx.bridges(g))),
    "triangle-count": lambda g, *_: sum(1 for _ in nx.all_triangles(g)),
    "cycle-count": lambda g, *_: sum(1 for _ in nx.simple_cycles(g)),
    "spanning-tree-count": lambda g, *_: round(nx.number_of_spanning_trees(g)),
    "shortest-path": nx.dijkstra_path_length,
    "mst": lambda g, *_: nx.minimum_spanning_tree(g).size("weight"),
    "second-mst": lambda g, *_: second_tree(g),
    "max-flow": nx.maximum_flow_value,
    "min-cut": nx.minimum_cut_value,
    "min-cost-max-flow": cheapest_flow,
    "tree-diameter": lambda g, *_: nx.diameter(g),
    "tree-centroid": lambda g, *_: min(nx.barycenter(g)),
    "tree-lca": lambda g, a, b: nx.lowest_common_ancestor(nx.bfs_tree(g, 1), a, b),
    "tree-max-independent-set": lambda g, *_: len(g) - len(nx.bipartite.maximum_matching(g)) // 2,
}


def main() -> int:
    checked = wrong = 0
    for profile in ("balanced", "paper"):
        for record in generate("--profile", profile, "--per-setting", "114"):
            expected = SOLVERS[record["task"]](build(record), *record["vertices"])
            checked += 1
            if expected != record["answer"]:
                wrong += 1
                print(f"{record['instance_id']}: ours {record['answer']}, networkx {expected}")
    print(f"{checked - wrong} of {checked} agree")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
