//! What a graph's adjacency shows: its shape, and the edges that it repeats.

use foldhash::HashSet;

use crate::adjacency::Adjacency;
use crate::graph::{Graph, Shape, Vertex};

impl Graph {
    /// A tree if it is one; dense with more than 2n edges and more than 35% of all pairs; otherwise sparse.
    pub fn shape(&self) -> Shape {
        let order = self.order;
        let size = self.edges.len();
        let pairs = order * order.saturating_sub(1) / if self.is_directed { 1 } else { 2 };
        if size + 1 == order && Adjacency::undirected(self).search(0).order.len() == order {
            Shape::Tree
        } else if size > 2 * order && 100 * size > 35 * pairs {
            Shape::Dense
        } else {
            Shape::Sparse
        }
    }

    /// The edges that are the same as an earlier one, in order.
    pub(crate) fn repeated_edges(&self) -> Vec<usize> {
        let adjacency = Adjacency::of(self);
        let mut last_seen_from = vec![Vertex::MAX; self.order];
        let mut repeats = Vec::new();
        for vertex in self.vertices() {
            // Hashing every edge would be slow, and most vertices have no neighbour twice.
            let arcs = adjacency.arcs(vertex);
            let twice =
                arcs.iter().filter(|arc| std::mem::replace(&mut last_seen_from[arc.to as usize], vertex) == vertex);
            if twice.count() > 0 {
                let own = arcs.iter().filter(|arc| self.is_directed || vertex <= arc.to).map(|arc| arc.edge as usize);
                let mut seen = HashSet::default();
                repeats.extend(own.filter(|&edge| !seen.insert(self.identity(edge))));
            }
        }
        repeats.sort_unstable();
        repeats
    }
}
