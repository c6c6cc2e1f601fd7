"""Forty held-out questions for `graph ask`, about three real networks, with checks that networkx computes.

A model wrote the questions without sight of the prompts that read them. Whoever tunes the prompts should not read them.

Sources: the Les Miserables co-appearances are from D. E. Knuth, The Stanford GraphBase (1993), as networkx ships
them. The model listed the land borders of West and Central Africa from general knowledge. The dependencies of the
`url` crate are from this project's Cargo.lock.
"""

from collections.abc import Iterable
from typing import Any

import networkx as nx

# isort: split
from network_checks import (
    Check,
    build_order,
    communities,
    dependencies,
    listed,
    number,
    shortest_routes,
    top,
    truth,
    without,
)

Questions = list[tuple[str, Check]]

# Each border is listed once. Borders with countries outside the two regions are left out.
BORDERS: dict[str, Iterable[str]] = {
    "Angola": ["DR Congo", "Republic of the Congo"],
    "Benin": ["Burkina Faso", "Niger", "Nigeria", "Togo"],
    "Burkina Faso": ["Ghana", "Ivory Coast", "Mali", "Niger", "Togo"],
    "Cameroon": ["Central African Republic", "Chad", "Equatorial Guinea", "Gabon", "Nigeria", "Republic of the Congo"],
    "Cape Verde": [],
    "Central African Republic": ["Chad", "DR Congo", "Republic of the Congo"],
    "Chad": ["Niger", "Nigeria"],
    "DR Congo": ["Republic of the Congo"],
    "Equatorial Guinea": ["Gabon"],
    "Gabon": ["Republic of the Congo"],
    "Gambia": ["Senegal"],
    "Ghana": ["Ivory Coast", "Togo"],
    "Guinea": ["Guinea-Bissau", "Ivory Coast", "Liberia", "Mali", "Senegal", "Sierra Leone"],
    "Guinea-Bissau": ["Senegal"],
    "Ivory Coast": ["Liberia", "Mali"],
    "Liberia": ["Sierra Leone"],
    "Mali": ["Mauritania", "Niger", "Senegal"],
    "Mauritania": ["Senegal"],
    "Niger": ["Nigeria"],
    "Sao Tome and Principe": [],
}
LANDLOCKED = {"Burkina Faso", "Central African Republic", "Chad", "Mali", "Niger"}


def most_central(g: Any) -> Check:
    """The leader by any of the usual measures will do."""
    return top(
        nx.degree_centrality(g),
        nx.betweenness_centrality(g),
        nx.closeness_centrality(g),
        nx.eigenvector_centrality(g, max_iter=1000),
        nx.pagerank(g),
    )


def les_miserables() -> tuple[Any, Questions]:
    g: Any = nx.Graph()
    g.add_edges_from(nx.les_miserables_graph().edges)
    return g, [
        ("Who is the most central character in the novel?", most_central(g)),
        ("Give me the top three characters by PageRank.", top(nx.pagerank(g), count=3)),
        ("How many communities does the cast fall into?", communities(g)),
        ("Who does Cosette share a scene with?", listed(g["Cosette"])),
        ("How many different characters does Javert appear alongside?", number(g.degree["Javert"])),
        ("How many degrees of separation are there between the two characters furthest apart?", number(nx.diameter(g))),
        (
            "If Valjean were written out of the book, how many disconnected groups would the cast break into?",
            number(nx.number_connected_components(without(g, "Valjean"))),
        ),
        (
            "How many steps long is each of the four shortest chains of acquaintance from Napoleon to Marius?",
            shortest_routes(g, "Napoleon", "Marius", 4),
        ),
        (
            "Fantine wants to get a message to Gavroche without Valjean or Javert handling it. "
            "What's the fewest hops it can take?",
            number(nx.shortest_path_length(without(without(g, "Valjean"), "Javert"), "Fantine", "Gavroche")),
        ),
        (
            "I want to pair up characters who appear together, using nobody twice. How many pairs can I get at most?",
            number(len(nx.max_weight_matching(g, maxcardinality=True))),
        ),
        ("Do Eponine and Fantine ever appear together?", truth(g.has_edge("Eponine", "Fantine"))),
        (
            "Which acquaintances do Marius and Javert have in common?",
            listed(nx.common_neighbors(g, "Marius", "Javert")),
        ),
        (
            "How many characters only ever appear with one other person?",
            number(sum(degree == 1 for _, degree in g.degree)),
        ),
    ]


def african_borders() -> tuple[Any, Questions]:
    g: Any = nx.Graph(BORDERS)
    nx.set_node_attributes(g, {country: country in LANDLOCKED for country in g}, "landlocked")
    mainland = g.subgraph(max(nx.connected_components(g), key=len))
    from_ghana = nx.single_source_shortest_path_length(g, "Ghana")
    return g, [
        ("Which country lies on the most shortest routes between other countries?", top(nx.betweenness_centrality(g))),
        ("Which countries border Burkina Faso?", listed(g["Burkina Faso"])),
        ("how many neighbours does Cameroon have", number(g.degree["Cameroon"])),
        ("Can you get from every country to every other one by land?", truth(nx.is_connected(g))),
        ("How many separate land masses do these countries make up?", number(nx.number_connected_components(g))),
        ("Run community detection on the borders and tell me how many blocs it finds.", communities(g)),
        ("Leaving out the islands, what is the diameter of the border network?", number(nx.diameter(mainland))),
        (
            "I'm comparing the three shortest overland routes from Gambia to Chad. How many borders does each cross?",
            shortest_routes(g, "Gambia", "Chad", 3),
        ),
        (
            "Mali is closed to travellers. What is the smallest number of border crossings from Senegal to Nigeria?",
            number(nx.shortest_path_length(without(g, "Mali"), "Senegal", "Nigeria")),
        ),
        (
            "We're driving from Sierra Leone to Cameroon and want to stop in Togo on the way. "
            "How many borders do we have to cross, at minimum?",
            number(nx.shortest_path_length(g, "Sierra Leone", "Togo") + nx.shortest_path_length(g, "Togo", "Cameroon")),
        ),
        (
            "Each country may sign a trade deal with just one of its neighbours. "
            "What's the largest number of deals that could be signed?",
            number(len(nx.max_weight_matching(g, maxcardinality=True))),
        ),
        (
            "Which landlocked country has the most neighbours?",
            top({country: g.degree[country] for country in LANDLOCKED}),
        ),
        (
            "List the coastal countries that border at least two landlocked ones.",
            listed(c for c in g if c not in LANDLOCKED and len(LANDLOCKED.intersection(g[c])) >= 2),
        ),
        (
            "Which countries are exactly two border crossings away from Ghana?",
            listed(country for country, crossings in from_ghana.items() if crossings == 2),
        ),
    ]


def url_crate() -> tuple[Any, Questions]:
    g = dependencies("url")
    return g, [
        ("In what order should I compile these crates so that each one's dependencies are ready?", build_order(g)),
        ("What are the direct dependencies of icu_provider?", listed(g.successors("icu_provider"))),
        ("Which crates use zerovec directly?", listed(g.predecessors("zerovec"))),
        ("List everything that yoke pulls in, including transitive dependencies.", listed(nx.descendants(g, "yoke"))),
        (
            "If a bug turns up in tinystr, which other crates could be affected, directly or indirectly?",
            listed(nx.ancestors(g, "tinystr")),
        ),
        ("How many crates end up depending on syn, one way or another?", number(len(nx.ancestors(g, "syn")))),
        ("Does idna need serde, even indirectly?", truth(nx.has_path(g, "idna", "serde"))),
        ("Are there any circular dependencies?", truth(not nx.is_directed_acyclic_graph(g))),
        ("Which crate has the highest PageRank?", top(nx.pagerank(g))),
        ("Which crate has the most direct dependents?", top(dict(g.in_degree))),
        (
            "What are the lengths, in links, of the five shortest dependency chains from url down to quote?",
            shortest_routes(g, "url", "quote", 5),
        ),
        ("Which crates have no dependencies of their own?", listed(crate for crate in g if not g.out_degree[crate])),
        (
            "If url dropped its dependency on idna, how many other crates would it still pull in altogether?",
            number(len(nx.descendants(nx.restricted_view(g, [], [("url", "idna")]), "url"))),
        ),
    ]


def networks() -> list[tuple[Any, list[tuple[str, Check]]]]:
    """Each network, with its questions and the checks of their answers."""
    return [les_miserables(), african_borders(), url_crate()]
