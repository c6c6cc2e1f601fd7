"""Checks of the answers that `graph ask` gives, and a network to ask about."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

import networkx as nx
import tomllib

from common import ROOT

Check = Callable[[Any], bool]


def names(answer: Any) -> list[str]:
    """The vertices in an answer, which is a JSON list or a program's printed one."""
    parts = answer if isinstance(answer, list) else str(answer).split(",")
    return [str(part).strip(" []{}()'\"") for part in parts]


def number(expected: float) -> Check:
    def check(answer: Any) -> bool:
        try:
            return abs(float(answer) - expected) < 0.006
        except (TypeError, ValueError):
            return False

    return check


def truth(expected: bool) -> Check:
    return lambda answer: str(answer).lower() in (("true", "yes") if expected else ("false", "no"))


def listed(expected: Iterable[Any]) -> Check:
    wanted = sorted(map(str, expected))
    return lambda answer: sorted(names(answer)) == wanted


def top(*rankings: dict[Any, float], count: int = 1) -> Check:
    """Any of these rankings' leaders will do, and so will any of several that tie."""

    def leads(ranking: dict[Any, float], given: list[str]) -> bool:
        least = sorted(ranking.values(), reverse=True)[count - 1]
        leaders = {str(vertex) for vertex, score in ranking.items() if score >= least - 1e-9}
        return len(given) >= count and set(given) <= leaders

    return lambda answer: any(leads(ranking, names(answer)) for ranking in rankings)


def without(graph: Any, vertex: Any) -> Any:
    return nx.restricted_view(graph, [vertex], [])


def communities(g: Any) -> Check:
    """Louvain's method depends on its seed, so any count in the range that 20 seeds give will do."""
    counts = [len(nx.community.louvain_communities(g, seed=seed)) for seed in range(20)]
    return lambda answer: any(number(count)(answer) for count in range(min(counts), max(counts) + 1))


def shortest_routes(g: Any, start: str, end: str, count: int) -> Check:
    return listed(len(path) - 1 for path in islice(nx.shortest_simple_paths(g, start, end), count))


def build_order(g: Any) -> Check:
    """Any order will do that holds each crate once, after all that it depends on."""

    def check(answer: Any) -> bool:
        order = names(answer)
        return sorted(order) == sorted(g) and all(order.index(used) < order.index(user) for user, used in g.edges)

    return check


def dependencies(root: str) -> Any:
    """The crates that `root` pulls in, with an edge from each to those that it depends on."""
    packages = tomllib.loads((ROOT / "Cargo.lock").read_text())["package"]
    # The lock file adds a version to a dependency's name only where it holds several versions of that crate.
    by_key = {key: p for p in packages for key in (p["name"], f"{p['name']} {p['version']}")}
    graph: Any = nx.DiGraph()
    pending = [by_key[root]]
    for package in pending:
        for key in package.get("dependencies", []):
            used = by_key[key]
            graph.add_edge(package["name"], used["name"])
            if used not in pending:
                pending.append(used)
    if len(graph) != len(pending) or not nx.is_directed_acyclic_graph(graph):
        raise ValueError(f"the dependencies of {root} hold a cycle or two versions of one crate")
    return graph
