//! The solvers, a file for each algorithm. None recurses on the depth of a graph.

mod acyclic;
mod bipartite;
mod bits;
mod blocks;
mod clique;
mod colouring;
mod cycle_count;
mod error;
mod euler;
mod flow;
mod girth;
mod hamilton;
mod independent_set;
mod min_cost_flow;
mod neighbourhood;
mod network;
mod paths;
mod routes;
mod search_limit;
mod spanning_tree;
mod spanning_tree_count;
mod tree;
mod triangles;

use std::borrow::Cow;

use thoughtloom_hints::Hint;

pub use self::colouring::chromatic_number;
pub use self::error::SolveError;
use self::error::{Solved, undefined};
pub use self::search_limit::SearchLimit;
use crate::adjacency::Adjacency;
use crate::{Attribute, Column, Graph, Query, Solution, Task, Value};

/// How many routes `shortest-paths` gives unless it is told.
const USUAL_ROUTES: usize = 3;

/// Answers a query exactly, or says why it cannot.
pub fn solve(graph: &Graph, query: &Query, search_limit: &SearchLimit) -> Solved {
    let task = query.task;
    if graph.order == 0 {
        return undefined("the graph has no vertices");
    }
    if graph.is_directed && !task.allows_direction() {
        return undefined(format!(
            "{task} has no meaning on a directed graph; pass {} to ignore the directions",
            Hint::Directed.set_to(false)
        ));
    }
    let repeats = if graph.repeats_are_meant || !counts_repeats(task) { Vec::new() } else { graph.repeated_edges() };
    let apart = solve_as_given(graph, query, search_limit);
    let Some(&repeat) = repeats.first() else { return apart };

    // Whether a repeated line is a second edge matters only if it changes the answer.
    match (apart, solve_as_given(&graph.clone().without(&repeats), query, search_limit)) {
        (Ok(apart), Ok(merged)) if apart.value == merged.value => Ok(merged),
        (Err(error), Err(_)) | (Err(error @ SolveError::OutOfTime), _) | (_, Err(error @ SolveError::OutOfTime)) => {
            Err(error)
        }
        (apart, merged) => {
            let [apart, merged] = [apart, merged]
                .map(|solved| solved.map_or_else(|_| "undefined".into(), |solution| solution.value.text(graph)));
            undefined(format!(
                "the edge {} is given more than once, and that changes the answer: it is {apart} with {}, \
                 and {merged} with {}",
                graph.describe(graph.edges[repeat]),
                Hint::Repeats.set_to("keep"),
                Hint::Repeats.set_to("merge")
            ))
        }
    }
}

/// Whether a second copy of an edge can change the task's answer.
fn counts_repeats(task: Task) -> bool {
    let counts_edges =
        matches!(task, Task::EulerianPath | Task::EulerianCircuit | Task::BridgeCount | Task::SpanningTreeCount);
    let counts_ends =
        matches!(task, Task::EdgeCount | Task::Degree | Task::TopDegree | Task::TopInDegree | Task::TopOutDegree);
    counts_edges || counts_ends || task == Task::MinCycle || task.uses_capacities() || task.needs_tree()
}

fn solve_as_given(graph: &Graph, query: &Query, search_limit: &SearchLimit) -> Solved {
    let task = query.task;
    let pair = match query.pair {
        None if task.takes_pair() => {
            return undefined(format!("{task} is about two vertices; pass {}", Hint::Between));
        }
        Some([source, target]) if source == target && task.uses_capacities() => {
            return undefined("a flow needs a target other than its source");
        }
        pair => pair.unwrap_or_default(),
    };
    let vertex = match query.vertex {
        None if task.takes_vertex() => return undefined(format!("{task} is about a vertex; pass {}", Hint::Source)),
        vertex => vertex.unwrap_or_default(),
    };
    let mut notes = Vec::new();
    let mut solution = match task {
        Task::Connectivity => paths::connectivity(graph, pair),
        Task::Bipartite => bipartite::two_colour(graph),
        Task::MinCycle => girth::shortest_cycle(graph, search_limit)?,
        Task::MaxClique => clique::largest(graph, search_limit)?,
        Task::MaxIndependentSet | Task::TreeMaxIndependentSet => {
            task.needs_tree().then(|| tree::check(graph)).transpose()?;
            independent_set::largest(graph, search_limit)?
        }
        Task::EulerianPath | Task::EulerianCircuit => euler::trail(graph, task == Task::EulerianCircuit),
        Task::HamiltonianPath | Task::HamiltonianCircuit => {
            hamilton::tour(graph, task == Task::HamiltonianCircuit, search_limit)?
        }
        Task::BiconnectedComponents => blocks::count(graph),
        Task::BridgeCount => blocks::bridges(graph),
        Task::TriangleCount => triangles::count(graph, search_limit)?,
        Task::CycleCount => cycle_count::count(graph, search_limit)?,
        Task::SpanningTreeCount => spanning_tree_count::count(graph, search_limit)?,
        Task::ShortestPath => paths::shortest(graph, &*weights(graph, &mut notes)?, pair, search_limit)?,
        Task::Mst => spanning_tree::minimum(graph, &*weights(graph, &mut notes)?)?,
        Task::SecondMst => spanning_tree::second(graph, &*weights(graph, &mut notes)?)?,
        Task::MaxFlow => flow::maximum(graph, &*capacities(graph, &mut notes)?, pair, search_limit)?,
        Task::MinCut => flow::minimum_cut(graph, &*capacities(graph, &mut notes)?, pair, search_limit)?,
        Task::MinCostMaxFlow if graph.weights == Attribute::Absent || graph.capacities == Attribute::Absent => {
            return undefined(format!(
                "min-cost-max-flow needs a weight and a capacity on each edge; name their columns with {} and {}",
                Hint::Weight,
                Hint::Capacity
            ));
        }
        Task::MinCostMaxFlow => {
            let costs = weights(graph, &mut notes)?;
            let capacities = capacities(graph, &mut notes)?;
            min_cost_flow::cheapest(graph, &costs, &capacities, pair, search_limit)?
        }
        Task::TreeDiameter => tree::diameter(graph)?,
        Task::TreeCentroid => tree::centroid(graph)?,
        Task::TreeLca => {
            let root = query.root_in(graph);
            notes.extend(
                query.root.is_none().then(|| format!("the root is {}; {} picks another", graph.name(root), Hint::Root)),
            );
            tree::lowest_common_ancestor(graph, root, pair)?
        }
        Task::VertexCount => Solution::new(Value::count(graph.order), None),
        Task::EdgeCount => Solution::new(Value::count(graph.edges.len()), None),
        Task::Degree => neighbourhood::degree(graph, vertex),
        Task::Neighbours => neighbourhood::listed(graph, Adjacency::of(graph).neighbours(vertex)),
        Task::Predecessors => neighbourhood::listed(graph, neighbourhood::reversed(graph).neighbours(vertex)),
        Task::Descendants => neighbourhood::reached(graph, &Adjacency::of(graph), vertex),
        Task::Ancestors => neighbourhood::reached(graph, &neighbourhood::reversed(graph), vertex),
        Task::CommonNeighbours => neighbourhood::common_neighbours(graph, pair),
        Task::Components => neighbourhood::components(graph),
        Task::TopDegree
        | Task::TopInDegree
        | Task::TopOutDegree
        | Task::Betweenness
        | Task::Closeness
        | Task::Pagerank => network::ranking(graph, task, query.count.unwrap_or(1))?,
        Task::Communities => network::communities(graph)?,
        Task::CutVertices => network::cut_vertices(graph),
        Task::MaxMatching => network::matching(graph)?,
        Task::DependencyOrder | Task::TopologicalOrder => acyclic::order(graph, task)?,
        Task::LongestPath if graph.is_directed => acyclic::longest_path(graph)?,
        Task::LongestPath => tree::diameter(graph)?,
        Task::Diameter => routes::diameter(graph, &*weights(graph, &mut notes)?, search_limit)?,
        Task::ShortestPaths => {
            let count = query.count.unwrap_or(USUAL_ROUTES);
            routes::shortest(graph, &*weights(graph, &mut notes)?, pair, count, search_limit)?
        }
    };
    notes.extend(conventions(graph, task, &solution.value));
    solution.notes.extend(notes);
    Ok(solution)
}

/// What a reader might expect otherwise.
fn conventions(graph: &Graph, task: Task, value: &Value) -> impl Iterator<Item = String> + use<> {
    let has_loop = graph.edges.iter().any(|[from, to]| from == to);
    let about_loops = match task {
        Task::Bipartite | Task::MinCycle => Some("an edge from a vertex to itself counts as a cycle of one edge"),
        Task::MaxIndependentSet => Some("a vertex with an edge to itself is left out of the set"),
        Task::CycleCount => Some("an edge from a vertex to itself is not counted as a cycle"),
        _ => None,
    };
    let might_weigh = matches!(task, Task::MinCycle | Task::TreeDiameter | Task::Communities | Task::MaxMatching)
        || task == Task::LongestPath
        || (task.takes_count() && !task.uses_weights());
    let ignores_weights = might_weigh && graph.weights.column().is_some();
    let ignores_directions =
        matches!(task, Task::Communities | Task::Components | Task::CutVertices | Task::MaxMatching)
            || matches!(task, Task::Degree | Task::TopDegree);
    let about_method = match task {
        Task::Communities => Some("Louvain's method is a heuristic, so other groupings may be as good"),
        Task::DependencyOrder => {
            Some("an edge from A to B is taken to say that A needs B; topological-order is the reverse")
        }
        Task::TopologicalOrder => {
            Some("an edge from A to B is taken to say that A comes first; dependency-order is the reverse")
        }
        _ => None,
    };
    let notes = [
        about_method,
        about_loops.filter(|_| has_loop),
        ignores_weights.then_some("this task counts edges, not their weights"),
        (ignores_directions && graph.is_directed).then_some("this task ignores the edges' directions"),
        (*value == Value::Nothing).then_some("there is none, which is written as -1"),
    ];
    notes.into_iter().flatten().map(String::from)
}

fn weights<'a>(graph: &'a Graph, notes: &mut Vec<String>) -> Result<Cow<'a, Column>, SolveError> {
    values_or_ones(graph, &graph.weights, "weights", notes)
}

fn capacities<'a>(graph: &'a Graph, notes: &mut Vec<String>) -> Result<Cow<'a, Column>, SolveError> {
    let uses_weights = graph.capacities == Attribute::Absent && graph.weights != Attribute::Absent;
    notes.extend(uses_weights.then(|| "the edges' one value is taken as their capacity".into()));
    let column =
        values_or_ones(graph, if uses_weights { &graph.weights } else { &graph.capacities }, "capacities", notes)?;
    match column.units.iter().position(|&capacity| capacity < 0) {
        Some(edge) => undefined(format!(
            "the edge {} has a negative capacity; make it 0 or more",
            graph.describe(graph.edges[edge])
        )),
        None => Ok(column),
    }
}

fn values_or_ones<'a>(
    graph: &Graph,
    attribute: &'a Attribute,
    what: &str,
    notes: &mut Vec<String>,
) -> Result<Cow<'a, Column>, SolveError> {
    match attribute {
        Attribute::Present(column) => Ok(Cow::Borrowed(column)),
        Attribute::Unusable(reason) | Attribute::Unchosen(reason) => undefined(reason),
        Attribute::Absent => {
            notes.push(format!("the edges have no {what}, so each counts as 1"));
            Ok(Cow::Owned(Column { units: vec![1; graph.edges.len()], scale: 0 }))
        }
    }
}
