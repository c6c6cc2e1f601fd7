//! Each vertex's edges, in one array.

use crate::{Graph, Vertex};

/// One way along an edge.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Arc {
    pub to: Vertex,
    pub edge: u32,
}

#[derive(Debug)]
pub(crate) struct Adjacency {
    starts: Vec<u32>,
    arcs: Vec<Arc>,
}

/// A breadth-first search: the vertices in the order reached, and the way back from each.
#[derive(Debug)]
pub(crate) struct BfsTree {
    pub order: Vec<Vertex>,
    /// [`BfsTree::UNREACHED`] for a vertex that was not reached; a root is its own parent.
    pub parent: Vec<Vertex>,
    pub depth: Vec<u32>,
}

impl Adjacency {
    /// The arcs that leave each vertex, in the order of the edges. A loop is listed once.
    pub fn new(order: usize, edges: &[[Vertex; 2]], is_directed: bool) -> Self {
        let runs_back = |from, to| !is_directed && from != to;
        let mut starts = vec![0_u32; order + 1];
        for &[from, to] in edges {
            starts[from as usize] += 1;
            starts[to as usize] += u32::from(runs_back(from, to));
        }
        for vertex in 0..order {
            starts[vertex + 1] += starts[vertex];
        }
        // Filling from the back turns each vertex's end into its start.
        let mut arcs = vec![Arc::default(); starts[order] as usize];
        let mut place = |from: Vertex, to, edge: usize| {
            starts[from as usize] -= 1;
            arcs[starts[from as usize] as usize] = Arc { to, edge: edge as u32 };
        };
        for (edge, &[from, to]) in edges.iter().enumerate().rev() {
            place(from, to, edge);
            if runs_back(from, to) {
                place(to, from, edge);
            }
        }
        Self { starts, arcs }
    }

    pub fn of(graph: &Graph) -> Self {
        Self::new(graph.order, &graph.edges, graph.is_directed)
    }

    pub fn undirected(graph: &Graph) -> Self {
        Self::new(graph.order, &graph.edges, false)
    }

    /// Without loops or parallel edges. Its edge numbers are not the graph's.
    pub fn simple(graph: &Graph) -> Self {
        let ordered = |&[from, to]: &[Vertex; 2]| if graph.is_directed || from < to { [from, to] } else { [to, from] };
        let mut edges: Vec<_> = graph.edges.iter().filter(|[from, to]| from != to).map(ordered).collect();
        edges.sort_unstable();
        edges.dedup();
        Self::new(graph.order, &edges, graph.is_directed)
    }

    pub fn order(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn arcs(&self, vertex: Vertex) -> &[Arc] {
        &self.arcs[self.starts[vertex as usize] as usize..self.starts[vertex as usize + 1] as usize]
    }

    pub fn neighbours(&self, vertex: Vertex) -> impl Iterator<Item = Vertex> {
        self.arcs(vertex).iter().map(|arc| arc.to)
    }

    pub fn degree(&self, vertex: Vertex) -> usize {
        self.arcs(vertex).len()
    }

    pub fn search(&self, root: Vertex) -> BfsTree {
        let mut search = BfsTree::new(self.order());
        search.extend(self, root, |_| true);
        search
    }
}

impl BfsTree {
    pub const UNREACHED: Vertex = Vertex::MAX;

    pub fn new(order: usize) -> Self {
        Self { order: Vec::new(), parent: vec![Self::UNREACHED; order], depth: vec![0; order] }
    }

    /// Goes on from another root, along the arcs that `allows`, and gives the vertices that this newly reaches.
    pub fn extend(&mut self, adjacency: &Adjacency, root: Vertex, allows: impl Fn(Arc) -> bool) -> &[Vertex] {
        let first = self.order.len();
        if !self.reached(root) {
            self.visit(root, root, 0);
        }
        let mut next = first;
        while let Some(&vertex) = self.order.get(next) {
            next += 1;
            for &arc in adjacency.arcs(vertex) {
                if !self.reached(arc.to) && allows(arc) {
                    self.visit(arc.to, vertex, self.depth[vertex as usize] + 1);
                }
            }
        }
        &self.order[first..]
    }

    pub fn visit(&mut self, vertex: Vertex, parent: Vertex, depth: u32) {
        self.parent[vertex as usize] = parent;
        self.depth[vertex as usize] = depth;
        self.order.push(vertex);
    }

    /// Forgets the search, in time for what it reached.
    pub fn reset(&mut self) {
        for vertex in self.order.drain(..) {
            self.parent[vertex as usize] = Self::UNREACHED;
        }
    }

    pub fn reached(&self, vertex: Vertex) -> bool {
        self.parent[vertex as usize] != Self::UNREACHED
    }

    /// The path from the root to a vertex that was reached.
    pub fn path_to(&self, vertex: Vertex) -> Vec<Vertex> {
        path_by_parents(&self.parent, vertex)
    }

    /// The path from `a` up to where the two meet and down to `b`, and the vertex where they meet.
    pub fn path_between(&self, a: Vertex, b: Vertex) -> (Vec<Vertex>, Vertex) {
        let to_a = self.path_to(a);
        let to_b = self.path_to(b);
        let shared = to_a.iter().zip(&to_b).take_while(|(a, b)| a == b).count();
        (to_a[shared - 1..].iter().rev().chain(&to_b[shared..]).copied().collect(), to_a[shared - 1])
    }
}

/// The path to `vertex` from the vertex that is its own parent.
pub(crate) fn path_by_parents(parent: &[Vertex], vertex: Vertex) -> Vec<Vertex> {
    let upwards =
        std::iter::successors(Some(vertex), |&vertex| Some(parent[vertex as usize]).filter(|&up| up != vertex));
    let mut path: Vec<_> = upwards.collect();
    path.reverse();
    path
}
