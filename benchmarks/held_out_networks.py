"""40 held-out questions for `graph ask` about three real networks, each with a check that networkx computes.

A model wrote the questions without sight of the prompts that read them. Whoever tunes the prompts should not read them.

The networks are the characters who appear together in Les Miserables (Knuth, The Stanford GraphBase), the social events
that 18 women attended (Davis, Gardner and Gardner, Deep South), and the dependencies among the crates that `url` pulls
in, as Cargo.lock records them.
"""

from itertools import islice
from typing import Any

import networkx as nx
import tomllib

from common import ROOT
from network_checks import Check, listed, names, number, top, truth, without


def communities(g: Any) -> Check:
    """Louvain's method depends on its seed, so any count in the range that 20 seeds give will do."""
    counts = [len(nx.community.louvain_communities(g, seed=seed)) for seed in range(20)]
    return lambda answer: any(number(count)(answer) for count in range(min(counts), max(counts) + 1))


def shortest_routes(g: Any, start: str, end: str, count: int) -> Check:
    return listed(len(path) - 1 for path in islice(nx.shortest_simple_paths(g, start, end), count))


def about_characters(g: Any) -> list[tuple[str, Check]]:
    hops = nx.shortest_path_length
    degree, between, rank = dict(g.degree), nx.betweenness_centrality(g), nx.pagerank(g)
    importance = [degree, between, rank, nx.closeness_centrality(g), nx.eigenvector_centrality(g, max_iter=1000)]
    return [
        ("Going by the connections alone, who are the three most important characters?", top(*importance, count=3)),
        ("Run PageRank on the cast and give me the five highest scorers.", top(rank, count=5)),
        ("Which two characters most often sit on the quickest route between other people?", top(between, count=2)),
        ("If I sorted the cast into clusters that mostly keep to themselves, how many would I get?", communities(g)),
        (
            "Suppose Valjean is cut from the story. How many disconnected groups are left, counting loners?",
            number(nx.number_connected_components(without(g, "Valjean"))),
        ),
        ("List everyone Cosette appears with.", listed(g["Cosette"])),
        ("how many different people does Gavroche interact with", number(degree["Gavroche"])),
        (
            "Worst case, how many hops does it take to get from one character to another by the best route?",
            number(nx.diameter(g)),
        ),
        (
            "I need a few options for getting from Napoleon to Cosette. Show me the 4 shortest.",
            shortest_routes(g, "Napoleon", "Cosette", 4),
        ),
        (
            "Gribier wants to get word to Marius, but Valjean mustn't be involved. What's the shortest way?",
            number(hops(without(g, "Valjean"), "Gribier", "Marius")),
        ),
        (
            "Find the quickest route from Myriel to Enjolras with a stop at Fantine on the way.",
            number(hops(g, "Myriel", "Fantine") + hops(g, "Fantine", "Enjolras")),
        ),
        (
            "We're casting duets. Partners must be directly linked and nobody sings twice. How many duets can we have?",
            number(len(nx.max_weight_matching(g))),
        ),
        ("Give me the characters with at least 15 connections.", listed(name for name in g if degree[name] >= 15)),
        ("What mutual acquaintances do Marius and Javert have?", listed(nx.common_neighbors(g, "Marius", "Javert"))),
    ]


def about_attendance(g: Any) -> list[tuple[str, Check]]:
    hops = nx.shortest_path_length
    women = [vertex for vertex, kind in g.nodes(data="kind") if kind == "woman"]
    events = [vertex for vertex, kind in g.nodes(data="kind") if kind == "event"]
    return [
        ("Which event had the biggest turnout?", top({event: g.degree[event] for event in events})),
        ("Who showed up at E5?", listed(g["E5"])),
        ("How many events did Sylvia Avondale go to?", number(g.degree["Sylvia Avondale"])),
        ("Taking women and events together, which two have the highest PageRank?", top(nx.pagerank(g), count=2)),
        ("How many social circles does this attendance data naturally break into?", communities(g)),
        (
            "Drop E9 and E11. How many separate islands are there then, including anyone left on her own?",
            number(nx.number_connected_components(without(without(g, "E9"), "E11"))),
        ),
        (
            "What's the shortest chain of women and events linking Charlotte McDowd to Flora Price?",
            number(hops(g, "Charlotte McDowd", "Flora Price")),
        ),
        (
            "Had E9 been cancelled, how many links would it take to get from Olivia Carleton to Evelyn Jefferson?",
            number(hops(without(g, "E9"), "Olivia Carleton", "Evelyn Jefferson")),
        ),
        (
            "Show the best three ways to connect Dorothy Murchison with Laura Mandeville, fewest links first.",
            shortest_routes(g, "Dorothy Murchison", "Laura Mandeville", 3),
        ),
        (
            "I want one attendee to write up each event, and no woman can do more than one. How many can I cover?",
            number(len(nx.max_weight_matching(g))),
        ),
        ("How many of the entries are women rather than events?", number(len(women))),
        ("On average, how many women came to an event?", number(g.size() / len(events))),
        (
            "Which women went to fewer than four events?",
            listed(woman for woman in women if g.degree[woman] < 4),
        ),
    ]


def about_dependencies(g: Any) -> list[tuple[str, Check]]:
    def dependencies_first(answer: Any) -> bool:
        order = names(answer)
        return sorted(order) == sorted(g) and all(order.index(used) < order.index(user) for user, used in g.edges)

    hops = nx.shortest_path_length
    return [
        (
            "I have to publish all of these to our mirror, each one after everything it needs. Give me a sequence.",
            dependencies_first,
        ),
        ("What would I see listed as dependencies in icu_provider's own Cargo.toml?", listed(g["icu_provider"])),
        ("Who has displaydoc as a direct dependency?", listed(g.predecessors("displaydoc"))),
        (
            "There's a security advisory on yoke. Which other crates are exposed, directly or further up the chain?",
            listed(nx.ancestors(g, "yoke")),
        ),
        (
            "If I add zerovec to an empty project, how many other crates come along with it in total?",
            number(len(nx.descendants(g, "zerovec"))),
        ),
        ("Which three crates have the most direct dependents?", top(dict(g.in_degree), count=3)),
        ("Which crate comes out on top if you score them with PageRank?", top(nx.pagerank(g))),
        ("Why does url end up pulling in litemap? Show the shortest chain.", number(hops(g, "url", "litemap"))),
        (
            "Trace the three most direct dependency paths from idna down to syn.",
            shortest_routes(g, "idna", "syn", 3),
        ),
        (
            "What's the shortest dependency path from url to proc-macro2 that doesn't touch serde?",
            number(hops(without(g, "serde"), "url", "proc-macro2")),
        ),
        (
            "Will building icu_properties also bring in smallvec somewhere down the line?",
            truth(nx.has_path(g, "icu_properties", "smallvec")),
        ),
        (
            "Is there any loop here, where a crate ends up needing itself?",
            lambda answer: truth(False)(answer) or answer in (-1, 0),
        ),
        ("How many crates have a name that starts with icu_?", number(sum(name.startswith("icu_") for name in g))),
    ]


def characters() -> Any:
    graph = nx.les_miserables_graph()
    for _, _, attributes in graph.edges(data=True):
        attributes.clear()
    return graph


def attendance() -> Any:
    graph = nx.davis_southern_women_graph()
    graph.graph.clear()
    for _, attributes in graph.nodes(data=True):
        attributes["kind"] = "event" if attributes.pop("bipartite") else "woman"
    return graph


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


def networks() -> list[tuple[Any, list[tuple[str, Check]]]]:
    """Each network with its questions."""
    subjects = [
        (characters(), about_characters),
        (attendance(), about_attendance),
        (dependencies("url"), about_dependencies),
    ]
    return [(graph, questions(graph)) for graph, questions in subjects]
