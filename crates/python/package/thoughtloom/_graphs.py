"""Exact answers about graphs, from files or networkx."""

import itertools
import json
import os
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _cancelling, _native
from ._asking import Trace, Usage, solved
from ._cancelling import awaitable
from ._loom import Loom, StrPath, logger, loom_of
from ._schemas import Shape
from ._tables import plain

if TYPE_CHECKING:
    import networkx

Network: TypeAlias = "networkx.Graph[Any]"


@dataclass(frozen=True)
class Solution:
    """A solver's answer. The witness shows it to be right, with the fields of `thoughtloom graph solve --json`."""

    answer: Any
    witness: dict[str, Any] | None
    is_exact: bool
    notes: list[str]

    def subgraph(self, graph: Network) -> Network:
        """The part of a networkx graph that the witness names."""
        witness = self.witness or {}
        paths = [witness["vertices"]] if witness.get("kind") == "path" else witness.get("paths", [])
        edges: list[Any] = [pair for path in paths for pair in itertools.pairwise(path)]
        edges += [tuple(edge[:2]) for edge in witness.get("edges", []) + witness.get("flows", [])]
        if not edges:
            scored = [vertex for vertex, _ in witness.get("scores", [])]
            return graph.subgraph(
                itertools.chain(witness.get("vertices", []), *witness.get("groups", []), scored)
            ).copy()
        if graph.is_multigraph():
            edges = [(u, v, key) for u, v in edges for key in graph[u][v]]
        return graph.edge_subgraph(edges).copy()


@dataclass(frozen=True)
class GraphAnswer:
    """It is exact only if `solution` is, and only for the question as `reading` has it. Nothing checks a `program`."""

    answer: Any
    reading: str | None
    solution: Solution | None
    program: str | None
    usage: Usage
    trace: Trace = field(repr=False)


def graph_tasks() -> dict[str, str]:
    """What each task finds, by its name."""
    return dict(_native.graph_tasks())


def read_graph(
    path: StrPath,
    *,
    directed: bool | None = None,
    header: bool | None = None,
    ends: tuple[str, str] | None = None,
    weight: str | None = None,
    capacity: str | None = None,
) -> Network:
    """Reads any of the graph formats into networkx. Vertices and their attributes are strings."""
    import networkx

    options = {"directed": directed, "header": header, "ends": ends, "weight": weight, "capacity": capacity}
    data = json.loads(_LoadedGraph(path, **options).native.node_link())
    graph = networkx.node_link_graph(data, multigraph=True, edges="edges")
    simple: Network = networkx.DiGraph(graph) if data["directed"] else networkx.Graph(graph)
    return simple if simple.number_of_edges() == len(data["edges"]) else graph


def solve_graph(
    graph: "StrPath | Network",
    task: str,
    *,
    source: Hashable = None,
    target: Hashable = None,
    via: Sequence[Hashable] = (),
    avoid: Sequence[Hashable] = (),
    count: int | None = None,
    root: Hashable = None,
    weight: str | None = None,
    capacity: str | None = None,
    timeout: float = 60,
) -> Solution:
    """Answers one of `graph_tasks()` with no model. `weight` and `capacity` name attributes of the edges, or "none"."""
    loaded = _LoadedGraph(graph, weight=weight, capacity=capacity)
    single = {"source": source, "target": target, "root": root}
    several = {"via": via, "avoid": avoid}
    query: dict[str, Any] = {"task": task, "count": count, "timeout": timeout}
    query |= {name: None if vertex is None else str(vertex) for name, vertex in single.items()}
    query |= {name: [given] if isinstance(given, str) else list(map(str, given)) for name, given in several.items()}
    return loaded.solution(loaded.native.solve(query, _cancelling.check))


def ask_graph(
    graph: "StrPath | Network",
    question: str,
    *,
    model: str | Loom | None = None,
    weight: str | None = None,
    capacity: str | None = None,
) -> GraphAnswer:
    """A model reads the question. A solver answers if one fits, and otherwise a program that the model writes."""
    loom, loaded = loom_of(model), _LoadedGraph(graph, weight=weight, capacity=capacity)
    trace, about, exact = _native.ask_graph(loom._native, loaded.native, question, loom._check)
    run, solution = solved(trace, Shape(None)), loaded.solution(exact) if exact else None
    answer = solution.answer if solution else run.answer
    return GraphAnswer(answer, solution=solution, usage=run.usage, trace=run.trace, **json.loads(about))


solve_graph_async = awaitable(solve_graph)
ask_graph_async = awaitable(ask_graph)


class _LoadedGraph:
    """A graph in the native module, which knows each vertex by its `str`."""

    def __init__(self, graph: "StrPath | Network", **options: object) -> None:
        self.vertices: dict[str, Hashable] = {}
        if isinstance(graph, str | os.PathLike):
            self.native = _native.Graph({"path": os.fspath(graph), **options})
        else:
            self.vertices = {str(vertex): vertex for vertex in graph}
            if len(self.vertices) < len(graph):
                raise _native.InputError('two vertices are written alike, as 1 and "1" are; relabel one')
            chosen = {kind: options[kind] or _usual_attribute(graph, kind) for kind in ("weight", "capacity")}
            self.native = _native.Graph({"node_link": _node_link(graph, **chosen), **chosen})
        for note in self.native.notes():
            logger.warning(note)

    def solution(self, text: str) -> Solution:
        found = json.loads(text)
        answer = self._named(found["answer"]) if found["names_vertices"] else found["answer"]
        witness = found["witness"] and {name: self._in_witness(name, value) for name, value in found["witness"].items()}
        return Solution(answer, witness, found["is_exact"], found["notes"])

    def _in_witness(self, name: str, value: Any) -> Any:
        if name in ("flows", "scores"):
            return [(*self._named(vertices), amount) for *vertices, amount in value]
        return value if name == "kind" else self._named(value)

    def _named(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._named(each) for each in value]
        return self.vertices.get(str(value), str(value))


def _usual_attribute(graph: Network, name: str) -> str | None:
    return name if any(name in data for _, _, data in graph.edges(data=True)) else None


def _node_link(graph: Network, weight: object, capacity: object) -> str:
    """As in networkx, only the attributes that are named count, and an edge with no weight has 1."""
    defaults = {str(weight): 1} if _usual_attribute(graph, str(weight)) else {}

    def edge(source: Hashable, target: Hashable, data: dict[str, Any]) -> dict[str, Any]:
        values = {name: value for name, value in data.items() if name in (weight, capacity)}
        return {**defaults, **values, "source": str(source), "target": str(target)}

    nodes = [
        {**{str(name): value for name, value in data.items()}, "id": str(vertex)}
        for vertex, data in graph.nodes.items()
    ]
    fields = {"directed": graph.is_directed(), "multigraph": graph.is_multigraph(), "nodes": nodes}
    return json.dumps(plain({**fields, "edges": [edge(*each) for each in graph.edges(data=True)]}))
