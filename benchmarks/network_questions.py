"""How often `graph ask` answers 40 ordinary questions about three real networks, by networkx's answers.

The score is on the questions of held_out_networks.py. Those here were used in tuning, and `--tuning` asks them. A model
wrote both sets. These networks are the marriages among Florentine families (Padgett, as Breiger and Pattison give
them), Zachary's karate club, and the dependencies among this project's crates.
"""

import argparse
import json
import subprocess
import tempfile
from itertools import islice
from pathlib import Path
from typing import Any

import networkx as nx

import held_out_networks
from common import BINARY, ROOT
from network_checks import Check, build_order, listed, number, top, truth, without


def about_families(g: Any) -> list[tuple[str, Check]]:
    hops = nx.shortest_path_length
    central = [nx.degree_centrality(g), nx.betweenness_centrality(g), nx.closeness_centrality(g)]
    routes = [len(path) - 1 for path in islice(nx.shortest_simple_paths(g, "Pazzi", "Strozzi"), 3)]
    pieces = nx.number_connected_components(without(g, "Medici"))
    return [
        ("Which family is the most central?", top(*central)),
        ("Who did the Strozzi marry into?", listed(g["Strozzi"])),
        ("How many families are the Medici tied to?", number(g.degree["Medici"])),
        ("How many steps apart are Pazzi and Lamberteschi?", number(hops(g, "Pazzi", "Lamberteschi"))),
        ("What are the three shortest chains of marriages from Pazzi to Strozzi?", listed(routes)),
        (
            "How far is Ginori from Ridolfi if the Medici are left out?",
            number(hops(without(g, "Medici"), "Ginori", "Ridolfi")),
        ),
        (
            "How long is the shortest chain from Acciaiuoli to Peruzzi that goes through Guadagni?",
            number(hops(g, "Acciaiuoli", "Guadagni") + hops(g, "Guadagni", "Peruzzi")),
        ),
        ("Into how many pieces would the network fall without the Medici?", number(pieces)),
        ("Which families would split the network if they died out?", listed(nx.articulation_points(g))),
        ("What is the greatest distance between any two families?", number(nx.diameter(g))),
        (
            "How many couples of families can be formed along these ties, with no family in two?",
            number(len(nx.max_weight_matching(g))),
        ),
        ("Which families are tied to both Medici and Guadagni?", listed(nx.common_neighbors(g, "Medici", "Guadagni"))),
        ("Which families have only one tie?", listed(vertex for vertex in g if g.degree[vertex] == 1)),
        ("Which family can reach all the others in the fewest steps on average?", top(central[2])),
    ]


def about_the_club(g: Any) -> list[tuple[str, Check]]:
    officers = [vertex for vertex in g if g.nodes[vertex]["club"] == "Officer"]
    return [
        ("How many members are there?", number(len(g))),
        ("How many friendships are there in all?", number(g.size())),
        ("Who has the most friends?", top(dict(g.degree))),
        ("Who are the top three by PageRank?", top(nx.pagerank(g, weight=None), count=3)),
        ("Who is the main broker between the others?", top(nx.betweenness_centrality(g))),
        # Louvain's method finds three or four, by its seed.
        ("What groups does the club fall into?", lambda answer: answer in (3, 4)),
        ("Who are member 5's friends?", listed(g[5])),
        (
            "Is everyone connected to everyone else, at least indirectly?",
            lambda answer: truth(True)(answer) or answer == 1,
        ),
        (
            "How big is the largest group who are all friends with each other?",
            number(max(map(len, nx.find_cliques(g)))),
        ),
        ("How many degrees of separation lie between 16 and 25?", number(nx.shortest_path_length(g, 16, 25))),
        ("What is the average number of friends?", number(2 * g.size() / len(g))),
        ("How many members have more than five friends?", number(sum(degree > 5 for _, degree in g.degree))),
        ("How many members joined the Officer's club?", number(len(officers))),
        ("Could 11 still get a message to 33 if member 0 left?", truth(nx.has_path(without(g, 0), 11, 33))),
    ]


def about_crates(g: Any) -> list[tuple[str, Check]]:
    return [
        ("In what order should the crates be built?", build_order(g)),
        ("What does runner depend on directly?", listed(g.successors("runner"))),
        ("Which crates use graphs directly?", listed(g.predecessors("graphs"))),
        ("What does serve need, counting indirect dependencies?", listed(nx.descendants(g, "serve"))),
        ("If files changes, which crates must be rebuilt?", listed(nx.ancestors(g, "files"))),
        ("Are there any circular dependencies?", lambda answer: truth(False)(answer) or answer in (-1, 0)),
        ("Does cluster depend on answers, even indirectly?", truth(nx.has_path(g, "cluster", "answers"))),
        ("Which crate is used by the most others?", top(dict(g.in_degree))),
        ("Which crate has the most dependencies?", top(dict(g.out_degree))),
        ("Which crates depend on nothing?", listed(vertex for vertex in g if not g.out_degree[vertex])),
        ("How many crates are there?", number(len(g))),
        ("How many links are in the longest chain of dependencies?", number(nx.dag_longest_path_length(g))),
    ]


def crate_dependencies() -> Any:
    metadata = subprocess.check_output(["cargo", "metadata", "--no-deps", "--format-version", "1"], cwd=ROOT)
    return nx.DiGraph(
        (package["name"].removeprefix("thoughtloom-"), used["name"].removeprefix("thoughtloom-"))
        for package in json.loads(metadata)["packages"]
        for used in package["dependencies"]
        if "path" in used and used["kind"] is None
    )


def tuning_networks() -> list[tuple[Any, list[tuple[str, Check]]]]:
    club = nx.karate_club_graph()
    club.graph.clear()
    for _, _, attributes in club.edges(data=True):
        attributes.clear()
    families, crates = nx.florentine_families_graph(), crate_dependencies()
    return [(families, about_families(families)), (club, about_the_club(club)), (crates, about_crates(crates))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true")
    networks = tuning_networks() if parser.parse_args().tuning else held_out_networks.networks()
    right = total = by_solver = 0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "network.graphml"
        for graph, questions in networks:
            nx.write_graphml(graph, path)
            for question, is_right in questions:
                command = [BINARY, "graph", "ask", str(path), question, "--json", "--quiet", "--seed", "1"]
                result = json.loads(subprocess.run(command, capture_output=True).stdout)
                mark = is_right(result["answer"])
                right += mark
                total += 1
                by_solver += result["strategy"] in ("exact", "heuristic")
                task = (result["reading"] or {}).get("task")
                print(f"{'right' if mark else 'WRONG'}  {question} {task} by {result['strategy']}: {result['answer']}")
    print(f"{right} of {total} are right. A solver answered {by_solver}.")


if __name__ == "__main__":
    main()
