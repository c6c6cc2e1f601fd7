"""40 held-out questions for `graph ask` about three real networks, each with a check that networkx computes.

A model wrote the questions without sight of the prompts that read them. Whoever tunes the prompts should not read them.

The networks are the land borders within Central and South America (listed by the same model from its own knowledge,
with French Guiana counted as a country), the friendships in a karate club (Zachary, An Information Flow Model for
Conflict and Fission in Small Groups, as networkx ships it), and the dependencies among the crates that `html5ever`
pulls in, as Cargo.lock records them.
"""

from collections.abc import Iterable
from typing import Any

import networkx as nx

from network_checks import Check, communities, dependencies, listed, names, number, shortest_routes, top, without

# Each border is given once, under the first of its two countries.
BORDERS: dict[str, Iterable[str]] = {
    "Belize": ["Guatemala"],
    "Guatemala": ["El Salvador", "Honduras"],
    "El Salvador": ["Honduras"],
    "Honduras": ["Nicaragua"],
    "Nicaragua": ["Costa Rica"],
    "Costa Rica": ["Panama"],
    "Panama": ["Colombia"],
    "Colombia": ["Venezuela", "Ecuador", "Peru", "Brazil"],
    "Venezuela": ["Guyana", "Brazil"],
    "Guyana": ["Suriname", "Brazil"],
    "Suriname": ["French Guiana", "Brazil"],
    "French Guiana": ["Brazil"],
    "Ecuador": ["Peru"],
    "Peru": ["Brazil", "Bolivia", "Chile"],
    "Brazil": ["Bolivia", "Paraguay", "Argentina", "Uruguay"],
    "Bolivia": ["Chile", "Paraguay", "Argentina"],
    "Chile": ["Argentina"],
    "Paraguay": ["Argentina"],
    "Argentina": ["Uruguay"],
}


def about_borders(g: Any) -> list[tuple[str, Check]]:
    hops = nx.shortest_path_length
    return [
        ("What countries is Bolivia surrounded by?", listed(g["Bolivia"])),
        ("Peru touches how many other countries?", number(g.degree["Peru"])),
        (
            "If lorries ran between every pair of countries by the shortest way, who'd see the most transit traffic?",
            top(nx.betweenness_centrality(g)),
        ),
        (
            "Where should our warehouse go so the other countries are, on average, as few borders away as possible?",
            top(nx.closeness_centrality(g)),
        ),
        (
            "I'm riding a motorbike from Costa Rica down to Uruguay. How few border crossings can I get away with?",
            number(hops(g, "Costa Rica", "Uruguay")),
        ),
        (
            "My visa for Brazil was refused. Minimum number of crossings from Suriname to Paraguay now?",
            number(hops(without(g, "Brazil"), "Suriname", "Paraguay")),
        ),
        (
            "We start in Ecuador, fly home from Guyana and have to see Chile in between. Fewest land borders to cross?",
            number(hops(g, "Ecuador", "Chile") + hops(g, "Chile", "Guyana")),
        ),
        (
            "Compare the five overland itineraries from Venezuela to Argentina that cross the fewest borders.",
            shortest_routes(g, "Venezuela", "Argentina", 5),
        ),
        ("How many borders apart are the two countries that are furthest from each other?", number(nx.diameter(g))),
        (
            "If each country can sign a twinning deal with just one neighbour, what's the most deals there could be?",
            number(len(nx.max_weight_matching(g))),
        ),
        (
            "Which countries could cut some of the others off from each other just by shutting their own borders?",
            listed(nx.articulation_points(g)),
        ),
        (
            "Into how many unconnected pieces does the map fall once Colombia and Guatemala are taken off it?",
            number(nx.number_connected_components(without(without(g, "Colombia"), "Guatemala"))),
        ),
        ("Name the countries that have exactly two neighbours.", listed(name for name in g if g.degree[name] == 2)),
        (
            "Which of Brazil's neighbours don't also border Argentina? Leave out Argentina itself.",
            listed(set(g["Brazil"]) - set(g["Argentina"]) - {"Argentina"}),
        ),
    ]


def about_members(g: Any) -> list[tuple[str, Check]]:
    hops = nx.shortest_path_length
    club = dict(g.nodes(data="club"))
    degree, rank = dict(g.degree), nx.pagerank(g)
    between, close = nx.betweenness_centrality(g), nx.closeness_centrality(g)
    return [
        (
            "Who's the most central person in the dojo?",
            top(degree, rank, between, close, nx.eigenvector_centrality(g, max_iter=1000)),
        ),
        ("I'd like the four most popular members, by number of friends.", top(degree, count=4)),
        ("top 3 members by pagerank please", top(rank, count=3)),
        ("Judging from who is friends with whom, how many tight-knit groups are there?", communities(g)),
        (
            "Member 0 has quit. How many groups does that leave with no friendship at all between them?",
            number(nx.number_connected_components(without(g, "0"))),
        ),
        ("Who does 31 hang out with?", listed(g["31"])),
        ("Members 0 and 33 aren't speaking. Who is friends with both?", listed(nx.common_neighbors(g, "0", "33"))),
        (
            "16 is passing a note to 25 from friend to friend, and 2 has to sign it first. Fewest handovers?",
            number(hops(g, "16", "2") + hops(g, "2", "25")),
        ),
        (
            "Member 11 would like to be introduced to 26. How long are the two shortest chains of introductions?",
            shortest_routes(g, "11", "26", 2),
        ),
        (
            "People will only spar with a friend. How many bouts can be on the mats at the same time?",
            number(len(nx.max_weight_matching(g))),
        ),
        ("What's the mean number of friends per member?", number(2 * g.size() / len(g))),
        (
            "Which of member 2's friends ended up in the Officer club?",
            listed(friend for friend in g["2"] if club[friend] == "Officer"),
        ),
        (
            "How many friendships are between people who joined different clubs?",
            number(sum(club[one] != club[other] for one, other in g.edges)),
        ),
    ]


def about_dependencies(g: Any) -> list[tuple[str, Check]]:
    def dependencies_first(answer: Any) -> bool:
        order = names(answer)
        return sorted(order) == sorted(g) and all(order.index(used) < order.index(user) for user, used in g.edges)

    return [
        ("In what order could I compile these by hand without ever hitting a missing dependency?", dependencies_first),
        ("What does string_cache use directly?", listed(g["string_cache"])),
        ("I'm renaming proc-macro2. Which crates import it themselves?", listed(g.predecessors("proc-macro2"))),
        ("How many crates rely on phf_shared directly?", number(g.in_degree["phf_shared"])),
        ("number of direct deps of web_atoms?", number(g.out_degree["web_atoms"])),
        ("Which crate declares the longest list of dependencies?", top(dict(g.out_degree))),
        ("According to PageRank, what are the two most critical crates in this tree?", top(nx.pagerank(g), count=2)),
        (
            "I just patched siphasher. Apart from that one, what's the full list of crates that will get rebuilt?",
            listed(nx.ancestors(g, "siphasher")),
        ),
        (
            "Legal wants the name of every crate that phf needs, transitive ones included.",
            listed(nx.descendants(g, "phf")),
        ),
        (
            "If we got rid of phf, how many levels below html5ever would serde first show up?",
            number(nx.shortest_path_length(without(g, "phf"), "html5ever", "serde")),
        ),
        (
            "markup5ever gets to quote in several ways. How many steps are in each of the four shortest?",
            shortest_routes(g, "markup5ever", "quote", 4),
        ),
        ("How many links long is the deepest dependency chain in here?", number(nx.dag_longest_path_length(g))),
        ("Which crates have no dependencies of their own?", listed(name for name in g if g.out_degree[name] == 0)),
    ]


def members() -> Any:
    graph = nx.relabel_nodes(nx.karate_club_graph(), str)
    graph.graph.clear()
    for _, _, attributes in graph.edges(data=True):
        attributes.clear()
    return graph


def networks() -> list[tuple[Any, list[tuple[str, Check]]]]:
    """Each network with its questions."""
    subjects = [
        (nx.Graph(BORDERS), about_borders),
        (members(), about_members),
        (dependencies("html5ever"), about_dependencies),
    ]
    return [(graph, questions(graph)) for graph, questions in subjects]
