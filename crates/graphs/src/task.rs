//! The questions that have a solver: GT Bench's 24 tasks, and others that people ask of a network.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use crate::{Graph, Vertex};

/// What kind of value answers a task.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AnswerKind {
    /// Yes or no.
    YesNo,
    /// A count or a total.
    Number,
    /// One of the graph's vertices.
    Vertex,
    /// Several vertices or numbers.
    List,
}

macro_rules! tasks {
    ($($task:ident $name:literal $summary:literal $question:literal)*) => {
        /// A question about a graph that has a solver.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, IntoStaticStr, VariantArray)]
        #[non_exhaustive]
        pub enum Task {
            $(#[doc = $question] #[strum(serialize = $name)] $task,)*
        }

        impl Task {
            /// Every task, with GT Bench's first.
            pub const ALL: &[Self] = &[$(Self::$task),*];

            /// Its name in files and on the command line.
            pub fn name(self) -> &'static str {
                self.into()
            }

            /// What it asks for, in a few words.
            pub fn summary(self) -> &'static str {
                match self { $(Self::$task => $summary,)* }
            }

            /// The question, with its conventions spelt out.
            pub fn question(self) -> &'static str {
                match self { $(Self::$task => $question,)* }
            }
        }
    };
}

tasks! {
    Connectivity "connectivity" "whether one vertex can be reached from another"
        "Is there a path from the source to the target?"
    Bipartite "bipartite" "whether two colours or two groups keep all neighbours apart"
        "Can the vertices be split into two groups so that every edge joins the two groups?"
    MinCycle "min-cycle" "the length of the shortest cycle, or girth"
        "How many edges does the shortest cycle have? Answer -1 if there is no cycle."
    MaxClique "max-clique" "the largest group of vertices that are all joined to each other"
        "How many vertices are in the largest set in which every two are joined by an edge?"
    MaxIndependentSet "max-independent-set" "the largest group of vertices with no edge between them"
        "How many vertices are in the largest set in which no two are joined by an edge?"
    EulerianPath "eulerian-path" "whether a walk can use every edge once"
        "Is there a walk that uses every edge exactly once? It may end where it starts, and need not visit isolated vertices."
    EulerianCircuit "eulerian-circuit" "whether a walk can use every edge once and return to its start"
        "Is there a walk that uses every edge exactly once and ends where it starts? It need not visit isolated vertices."
    HamiltonianPath "hamiltonian-path" "whether a path can visit every vertex once"
        "Is there a path that visits every vertex exactly once?"
    HamiltonianCircuit "hamiltonian-circuit" "whether a tour can visit every vertex once and return to its start"
        "Is there a cycle that visits every vertex exactly once?"
    BiconnectedComponents "biconnected-components" "the number of biconnected components, or blocks"
        "How many biconnected components are there? A bridge counts as one, and an isolated vertex as none."
    BridgeCount "bridge-count" "the number of edges whose loss would disconnect something"
        "How many edges are bridges, whose removal would leave their two ends with no path between them?"
    TriangleCount "triangle-count" "the number of triangles, or groups of three that are all joined"
        "How many sets of three vertices are all joined to each other?"
    CycleCount "cycle-count" "the number of cycles, loops or round trips"
        "How many different simple cycles are there? Count each once, wherever it starts and whichever way it is read."
    SpanningTreeCount "spanning-tree-count" "the number of spanning trees, or ways to connect all vertices with no spare edge"
        "How many different spanning trees are there?"
    ShortestPath "shortest-path" "the distance, time or price of the best route from one vertex to another"
        "What is the least total weight of a path from the source to the target? Answer -1 if there is no path."
    Mst "mst" "the minimum spanning tree, or least total weight that connects all vertices"
        "What is the total weight of a minimum spanning tree?"
    SecondMst "second-mst" "the weight of the second-best spanning tree"
        "What is the least total weight of a spanning tree that is strictly heavier than a minimum one? Answer -1 if there is none."
    MaxFlow "max-flow" "the most that can flow from one vertex to another"
        "What is the most that can flow from the source to the target, if no edge carries more than its capacity?"
    MinCut "min-cut" "the least capacity to remove to separate two vertices"
        "What is the least total capacity of edges whose removal leaves no path from the source to the target?"
    MinCostMaxFlow "min-cost-max-flow" "the cost of sending as much flow as possible, as cheaply as possible"
        "What is the least cost of a maximum flow from the source to the target? No edge carries more than its capacity, and each unit on an edge costs its weight."
    TreeDiameter "tree-diameter" "the longest path in a tree"
        "How many edges does the longest path in this tree have?"
    TreeCentroid "tree-centroid" "the vertex that splits a tree most evenly"
        "Which vertex of this tree, when removed, leaves the smallest largest piece? Of two, give the lower."
    TreeLca "tree-lca" "the lowest common ancestor of two vertices in a tree or hierarchy"
        "Which vertex of this tree is the lowest common ancestor of the source and the target? A vertex is its own ancestor."
    TreeMaxIndependentSet "tree-max-independent-set" "the largest group of vertices of a tree with no edge between them"
        "How many vertices are in the largest set of this tree's vertices in which no two are joined by an edge?"
    VertexCount "vertex-count" "the number of vertices"
        "How many vertices are there?"
    EdgeCount "edge-count" "the number of edges"
        "How many edges are there?"
    Degree "degree" "the number of edges at one vertex"
        "How many ends of edges are at the source?"
    Neighbours "neighbours" "the vertices that one vertex has an edge to"
        "Which vertices does the source have an edge to?"
    Predecessors "predecessors" "the vertices that have an edge to one vertex"
        "Which vertices have an edge to the source?"
    Descendants "descendants" "all that one vertex reaches"
        "Which other vertices does a path from the source reach?"
    Ancestors "ancestors" "all that reach one vertex"
        "Which other vertices have a path to the source?"
    CommonNeighbours "common-neighbours" "the vertices that two vertices both have an edge to"
        "Which vertices do both the source and the target have an edge to?"
    TopDegree "top-degree" "the vertices with the most edges"
        "Which vertices have the highest degree?"
    TopInDegree "top-in-degree" "the vertices that the most edges lead to"
        "Which vertices do the most edges lead to?"
    TopOutDegree "top-out-degree" "the vertices that the most edges leave"
        "Which vertices do the most edges leave?"
    Betweenness "betweenness" "the vertices that lie on the most shortest paths"
        "Which vertices have the highest betweenness centrality?"
    Closeness "closeness" "the vertices that are nearest to all others"
        "Which vertices have the highest closeness centrality?"
    Pagerank "pagerank" "the vertices with the highest PageRank"
        "Which vertices have the highest PageRank, at a damping of 0.85?"
    Communities "communities" "the closely knit groups, by Louvain's method"
        "How many communities does Louvain's method find?"
    Components "components" "the separate pieces"
        "How many connected components are there, if directions are ignored?"
    CutVertices "cut-vertices" "the vertices whose loss would disconnect something"
        "Which vertices, if removed, would leave more connected components?"
    Diameter "diameter" "the greatest distance between two vertices"
        "What is the greatest total weight of a shortest path between two vertices?"
    DependencyOrder "dependency-order" "an order in which each vertex follows all that it points to"
        "In what order does each vertex come after all that it has an edge to?"
    TopologicalOrder "topological-order" "an order in which each vertex precedes all that it points to"
        "In what order does each vertex come before all that it has an edge to?"
    ShortestPaths "shortest-paths" "the best few routes from one vertex to another"
        "What are the total weights of the shortest paths from the source to the target that repeat no vertex?"
    MaxMatching "max-matching" "the most edges that share no vertex"
        "How many edges are in the largest set in which no two share a vertex?"
    LongestPath "longest-path" "the most edges in a chain, where there is no cycle"
        "How many edges does the longest path have?"
}

impl Task {
    /// The tasks of GT Bench, in the order of its paper.
    pub const GT_BENCH: &[Self] = Self::ALL.split_at(24).0;

    /// What kind of value answers it.
    pub fn answer_kind(self) -> AnswerKind {
        match self {
            Self::Connectivity | Self::Bipartite | Self::EulerianPath | Self::EulerianCircuit => AnswerKind::YesNo,
            Self::HamiltonianPath | Self::HamiltonianCircuit => AnswerKind::YesNo,
            Self::TreeCentroid | Self::TreeLca => AnswerKind::Vertex,
            Self::Degree => AnswerKind::Number,
            Self::CommonNeighbours | Self::CutVertices | Self::ShortestPaths => AnswerKind::List,
            Self::DependencyOrder | Self::TopologicalOrder => AnswerKind::List,
            _ if self.takes_vertex() || self.takes_count() => AnswerKind::List,
            _ => AnswerKind::Number,
        }
    }

    /// Whether it is about two vertices.
    pub fn takes_pair(self) -> bool {
        self.uses_capacities()
            || matches!(self, Self::Connectivity | Self::ShortestPath | Self::TreeLca)
            || matches!(self, Self::CommonNeighbours | Self::ShortestPaths)
    }

    /// Whether it is about one vertex.
    pub fn takes_vertex(self) -> bool {
        matches!(self, Self::Degree | Self::Neighbours | Self::Predecessors | Self::Descendants | Self::Ancestors)
    }

    /// Whether it gives the first few of a ranking.
    pub fn takes_count(self) -> bool {
        matches!(self, Self::TopDegree | Self::TopInDegree | Self::TopOutDegree | Self::ShortestPaths)
            || matches!(self, Self::Betweenness | Self::Closeness | Self::Pagerank)
    }

    /// Whether it gives all the vertices that meet a test, which can therefore be counted.
    pub fn lists_vertices(self) -> bool {
        (self.takes_vertex() && self != Self::Degree) || matches!(self, Self::CommonNeighbours | Self::CutVertices)
    }

    /// Whether its answer is the only right one. Communities are found by a heuristic.
    pub fn is_exact(self) -> bool {
        self != Self::Communities
    }

    /// Whether it reads the edges' weights.
    pub fn uses_weights(self) -> bool {
        matches!(self, Self::ShortestPath | Self::Mst | Self::SecondMst | Self::MinCostMaxFlow)
            || matches!(self, Self::Diameter | Self::ShortestPaths)
    }

    /// Whether it reads the edges' capacities.
    pub fn uses_capacities(self) -> bool {
        matches!(self, Self::MaxFlow | Self::MinCut | Self::MinCostMaxFlow)
    }

    /// Whether it is asked of trees alone.
    pub fn needs_tree(self) -> bool {
        matches!(self, Self::TreeDiameter | Self::TreeCentroid | Self::TreeLca | Self::TreeMaxIndependentSet)
    }

    /// Whether it has a meaning on a directed graph.
    pub fn allows_direction(self) -> bool {
        let is_walk = matches!(
            self,
            Self::EulerianPath | Self::EulerianCircuit | Self::HamiltonianPath | Self::HamiltonianCircuit
        );
        !Self::GT_BENCH.contains(&self)
            || self.takes_pair()
            || is_walk
            || matches!(self, Self::MinCycle | Self::CycleCount)
    }

    /// The task whose own question the text holds.
    pub fn asked_in(text: &str) -> Option<Self> {
        Self::GT_BENCH.iter().copied().find(|task| text.contains(task.question()))
    }
}

impl FromStr for Task {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        crate::names::by_name(name)
    }
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A task with the vertices that it is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Query {
    /// What is asked.
    pub task: Task,
    /// The source and the target, for a task that [takes them](Task::takes_pair).
    pub pair: Option<[Vertex; 2]>,
    /// The vertex, for a task that [takes one](Task::takes_vertex).
    pub vertex: Option<Vertex>,
    /// How many are wanted, for a task that [ranks](Task::takes_count).
    pub count: Option<usize>,
    /// The root for `tree-lca`. By default it is the one that the file's directions or header imply, or else the lowest-numbered or first vertex.
    pub root: Option<Vertex>,
}

impl Query {
    /// A query with the default root.
    pub fn new(task: Task, pair: Option<[Vertex; 2]>) -> Self {
        Self { task, pair, vertex: None, count: None, root: None }
    }

    /// The question in words, for a model.
    pub fn wording(&self, graph: &Graph) -> String {
        let name = |vertex| crate::render::Name(graph, vertex);
        let mut text = self.task.question().to_owned();
        if let Some([source, target]) = self.pair {
            text += &format!(" The source is vertex {} and the target is vertex {}.", name(source), name(target));
        }
        if let Some(vertex) = self.vertex {
            text += &format!(" The source is vertex {}.", name(vertex));
        }
        if let Some(count) = self.count {
            text += &format!(" Give the first {count}.");
        }
        if self.task == Task::TreeLca {
            text += &format!(" The root is vertex {}.", name(self.root_in(graph)));
        }
        text
    }

    pub(crate) fn root_in(&self, graph: &Graph) -> Vertex {
        let mut has_parent = vec![false; graph.order];
        if let Some(parent_end) = graph.parent_end.or(graph.is_directed.then_some(0)) {
            for ends in &graph.edges {
                has_parent[ends[1 - parent_end] as usize] = true;
            }
        }
        let lowest =
            || graph.vertices().filter(|&vertex| !has_parent[vertex as usize]).min_by_key(|&vertex| graph.rank(vertex));
        self.root.or_else(lowest).unwrap_or(0)
    }
}
