//! What the search agent finds when it has no experience. The paper searches networkx's manual, which the sandbox lacks.

use crate::keyword_search::best_matches;

const ENTRIES_SHOWN: usize = 3;

const ENTRIES: [&str; 16] = [
    "Reachability, connectivity and distance in edges: `v in steps_from(u)` says whether a path exists, and `steps_from(u)[v]` is its length.",
    "Connected components: add `set(steps_from(u))` to a set of seen vertices for each unseen u, and count how often.",
    "Shortest weighted path, or least total distance: Dijkstra's method. Pop (distance, u) from a `heapq`, skip u if it is settled, and push (distance + weight[u, v], v).",
    "Bipartite, or two colours: colour each component by the parity of `steps_from`, and check that no edge joins equal colours.",
    "Shortest cycle, or girth: for each edge (u, v), search breadth-first from u to v without that edge, and add 1.",
    "Triangles: count the `itertools.combinations(vertices, 3)` whose three pairs are all neighbours.",
    "Largest clique or independent set: try `itertools.combinations(vertices, k)` from large k down, and test every pair.",
    "Eulerian path or circuit, using every edge once: the vertices with edges must be connected. A circuit needs no odd degree, and a path none or two.",
    "Hamiltonian path or cycle, visiting every vertex once: extend a path by backtracking. For a cycle, its last vertex must neighbour its first.",
    "Bridges, cut vertices and biconnected components: remove each edge or vertex in turn, and count the components again.",
    "Minimum spanning tree, and the second best: Kruskal's method. Take edges by weight, and keep each that joins two sets of a union-find.",
    "Number of spanning trees: the determinant of the Laplacian matrix without its last row and column. Eliminate with `fractions.Fraction`.",
    "Number of simple cycles: from each vertex, count the paths through later vertices that return to it, with three or more. Halve that if undirected.",
    "Maximum flow and minimum cut: copy `capacity` as residuals, and augment along breadth-first paths until none is left. For least cost, find each path by Bellman-Ford.",
    "Tree diameter, centroid and lowest common ancestor: `steps_from(root)` gives depths, and a vertex's parent is its neighbour of less depth.",
    "Topological order of dependencies: repeatedly take a vertex that no remaining edge enters.",
];

/// The entries that best match a problem.
pub(super) fn about(problem: &str) -> String {
    let best = best_matches(ENTRIES, problem, ENTRIES_SHOWN).into_iter();
    best.fold("Notes that may help:".into(), |text, at| format!("{text}\n- {}", ENTRIES[at]))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_best_match_comes_first() {
        assert!(super::about("What is the maximum flow from 1 to 4?").lines().nth(1).unwrap().contains("residuals"));
    }
}
