"""Checks of the answers that `graph ask` gives."""

from collections.abc import Callable, Iterable
from typing import Any

import networkx as nx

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
