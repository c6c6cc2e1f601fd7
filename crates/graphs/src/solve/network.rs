//! Rankings, communities and matchings, from `rustworkx-core` and `graphrs`.
//!
//! They ignore weights, loops and repeated edges: a weight may be a distance or a strength, which would pull opposite ways.

use std::convert::Infallible;

use graphrs::algorithms::centrality::pagerank::pagerank;
use graphrs::algorithms::community::louvain::louvain_communities;
use rustworkx_core::centrality::{betweenness_centrality, closeness_centrality};
use rustworkx_core::connectivity::articulation_points;
use rustworkx_core::max_weight_matching::max_weight_matching;
use rustworkx_core::petgraph::{self, Directed, EdgeType, Undirected};

use super::error::{SolveError, Solved};
use super::neighbourhood::{in_groups, listed};
use crate::{Decimal, Graph, Solution, Task, Value, Vertex, Witness};

/// These solvers cannot be stopped, so one that takes O(nm) is refused where n × m is more than this: about a minute's work.
const MOST_WORK: usize = 2_000_000_000;

/// Scores are rounded to this many decimals, so that those which differ only by rounding errors tie.
const DECIMALS: u32 = 9;

/// A ranking's witness has at least this many vertices, to show how close the others are.
const SHOWN: usize = 5;

/// With one thread, sums are made in one order and so come out the same each time.
const NEVER_PARALLEL: usize = usize::MAX;

/// The `count` highest vertices, and any that tie with the last of them.
pub(super) fn ranking(graph: &Graph, task: Task, count: usize) -> Solved {
    let scale = 10_f64.powi(DECIMALS as i32);
    let rounded = scores(graph, task)?.into_iter().map(|score| (score * scale).round() as i128);
    let mut ranked: Vec<_> = graph.vertices().zip(rounded).collect();
    ranked.sort_by_cached_key(|&(vertex, score)| (-score, graph.rank(vertex)));

    let (_, lowest) = ranked[count.clamp(1, ranked.len()) - 1];
    let leaders: Vec<_> = ranked.iter().take_while(|&&(_, score)| score >= lowest).map(|&(vertex, _)| vertex).collect();
    let shown = ranked.iter().take(leaders.len().max(SHOWN));
    let scores = shown.map(|&(vertex, score)| (vertex, Decimal::new(score, DECIMALS))).collect();
    Ok(Solution::new(Value::Vertices(leaders), Witness::Scores { scores }))
}

fn scores(graph: &Graph, task: Task) -> Result<Vec<f64>, SolveError> {
    if matches!(task, Task::Betweenness | Task::Closeness) {
        check_work(graph)?;
        return Ok(if graph.is_directed {
            centrality::<Directed>(graph, task)
        } else {
            centrality::<Undirected>(graph, task)
        });
    }
    if task == Task::Pagerank {
        let mut arcs = simple_edges(graph, graph.is_directed);
        if !graph.is_directed {
            arcs.extend(arcs.clone().into_iter().map(|(from, to)| (to, from)));
        }
        let linked = for_graphrs(graph, arcs, graphrs::GraphSpecs::directed())?;
        let ranks = pagerank(&linked, false, Some(0.85), Some(1000), Some(1e-12)).map_err(gave_up)?;
        return Ok(graph.vertices().map(|vertex| ranks[&vertex]).collect());
    }
    let mut degrees = vec![0.0; graph.order];
    for &[from, to] in &graph.edges {
        degrees[from as usize] += f64::from(task != Task::TopInDegree || !graph.is_directed);
        degrees[to as usize] += f64::from(task != Task::TopOutDegree || !graph.is_directed);
    }
    Ok(degrees)
}

fn centrality<Direction: EdgeType + Sync>(graph: &Graph, task: Task) -> Vec<f64> {
    let simple = for_petgraph::<Direction>(graph);
    let scores = match task {
        Task::Betweenness => betweenness_centrality(&simple, false, true, NEVER_PARALLEL),
        _ => closeness_centrality(&simple, true, NEVER_PARALLEL),
    };
    scores.into_iter().map(Option::unwrap_or_default).collect()
}

/// Louvain's method, from a fixed seed.
pub(super) fn communities(graph: &Graph) -> Solved {
    let edges = simple_edges(graph, false);
    if edges.is_empty() {
        return Ok(in_groups(graph.vertices().map(|vertex| vec![vertex]).collect()));
    }
    let linked = for_graphrs(graph, edges, graphrs::GraphSpecs::undirected())?;
    let groups = louvain_communities(&linked, false, None, None, Some(1)).map_err(gave_up)?;
    Ok(in_groups(groups.into_iter().map(Vec::from_iter).collect()))
}

pub(super) fn cut_vertices(graph: &Graph) -> Solution {
    let points = articulation_points(&for_petgraph::<Undirected>(graph), None);
    listed(graph, points.into_iter().map(|point| point.index() as Vertex))
}

/// Edmonds' blossoms, in O(n³).
pub(super) fn matching(graph: &Graph) -> Solved {
    check_work(graph)?;
    let Ok(pairs) = max_weight_matching(&for_petgraph::<Undirected>(graph), true, |_| Ok::<_, Infallible>(1), false);
    let mut edges: Vec<_> = pairs.into_iter().map(|(a, b)| [a.min(b) as Vertex, a.max(b) as Vertex]).collect();
    edges.sort_unstable();
    Ok(Solution::new(Value::count(edges.len()), Witness::Edges { edges }))
}

fn check_work(graph: &Graph) -> Result<(), SolveError> {
    if graph.order.saturating_mul(graph.edges.len()) > MOST_WORK {
        return Err(SolveError::TooLarge(format!("its vertices times its edges may be at most {MOST_WORK}")));
    }
    Ok(())
}

/// Without loops or repeats.
fn simple_edges(graph: &Graph, is_directed: bool) -> Vec<(Vertex, Vertex)> {
    let ends = graph.edges.iter().filter(|[from, to]| from != to);
    let mut edges: Vec<_> =
        ends.map(|&[from, to]| if is_directed || from < to { (from, to) } else { (to, from) }).collect();
    edges.sort_unstable();
    edges.dedup();
    edges
}

pub(super) fn for_petgraph<Direction: EdgeType>(graph: &Graph) -> petgraph::Graph<(), (), Direction> {
    let mut simple = petgraph::Graph::with_capacity(graph.order, graph.edges.len());
    for _ in graph.vertices() {
        simple.add_node(());
    }
    simple.extend_with_edges(simple_edges(graph, Direction::is_directed()));
    simple
}

fn for_graphrs(
    graph: &Graph,
    edges: Vec<(Vertex, Vertex)>,
    specs: graphrs::GraphSpecs,
) -> Result<graphrs::Graph<Vertex, ()>, SolveError> {
    let nodes = graph.vertices().map(graphrs::Node::from_name).collect();
    let edges = edges.into_iter().map(|(from, to)| graphrs::Edge::new(from, to)).collect();
    graphrs::Graph::new_from_nodes_and_edges(nodes, edges, specs).map_err(gave_up)
}

fn gave_up(error: graphrs::Error) -> SolveError {
    SolveError::Undefined(error.message)
}
