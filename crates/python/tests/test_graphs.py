import json
import math

import networkx as nx
import numpy as np
import pytest
import thoughtloom


def test_vertices_come_back_as_they_were_given():
    grid = nx.grid_2d_graph(2, 3)
    route = thoughtloom.solve_graph(grid, "shortest-path", source=(0, 0), target=(1, 2), avoid=[(1, 1)])
    assert (route.answer, route.witness["vertices"]) == (3, [(0, 0), (0, 1), (0, 2), (1, 2)])
    assert nx.utils.edges_equal(route.subgraph(grid).edges, nx.path_graph(route.witness["vertices"]).edges)
    assert thoughtloom.solve_graph(nx.Graph([("1", "2"), ("1", 3)]), "neighbours", source="1").answer in (
        ["2", 3],
        [3, "2"],
    )
    with pytest.raises(thoughtloom.InputError, match="alike"):
        thoughtloom.solve_graph(nx.Graph([(1, "1")]), "connectivity")


def test_answers_are_those_of_networkx():
    club = nx.karate_club_graph()
    assert thoughtloom.solve_graph(club, "mst").answer == nx.minimum_spanning_tree(club).size("weight")
    ranks = nx.pagerank(club, weight=None)
    top = thoughtloom.solve_graph(club, "pagerank", count=3, weight="none")
    assert (
        top.answer
        == sorted(ranks, key=ranks.get, reverse=True)[:3]
        == [vertex for vertex, _ in top.witness["scores"][:3]]
    )

    roads = nx.MultiDiGraph(
        [("a", "b", {"km": np.float64(2.5), "cost": 9}), ("a", "b", {"km": np.int64(4)}), ("b", "c", {})]
    )
    for weight in ["km", None]:
        expected = nx.shortest_path_length(roads, "a", "c", weight=weight or "weight")
        route = thoughtloom.solve_graph(roads, "shortest-path", source="a", target="c", weight=weight)
        assert (route.answer, route.subgraph(roads).size()) == (expected, 3)
    with pytest.raises(thoughtloom.InputError, match="miles"):
        thoughtloom.solve_graph(roads, "shortest-path", source="a", target="c", weight="miles")


def test_a_count_keeps_every_digit():
    assert thoughtloom.solve_graph(nx.complete_graph(30), "spanning-tree-count").answer == 30**28 > math.factorial(20)


def test_a_file_becomes_a_networkx_graph(tmp_path):
    (tmp_path / "roads.csv").write_text("from;to;km\nLyon;Dijon;196,5\nDijon;Paris;315\n")
    roads = thoughtloom.read_graph("roads.csv", directed=True)
    assert type(roads) is nx.DiGraph
    assert list(roads.edges(data="weight")) == [("Lyon", "Dijon", 196.5), ("Dijon", "Paris", 315)]
    assert thoughtloom.solve_graph("roads.csv", "shortest-path", source="Lyon", target="Paris").answer == 511.5


def test_a_question_in_words_shows_its_reading(loom, upstream):
    upstream.reply(
        lambda prompt: json.dumps({"meaning": "how far", "task": "shortest path", "source": "0", "target": "3"})
    )
    answered = thoughtloom.ask_graph(nx.path_graph(4), "How far is 0 from 3?", model=loom)
    assert (answered.answer, answered.solution.witness["vertices"], answered.program) == (3, [0, 1, 2, 3], None)
    assert "shortest-path" in answered.reading
