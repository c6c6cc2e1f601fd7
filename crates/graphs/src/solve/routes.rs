//! The few shortest routes, and the longest of all shortest routes, from `pathfinding`. No weight may be negative.

use std::collections::BTreeMap;

use pathfinding::directed::dijkstra::{build_path, dijkstra_all};
use pathfinding::directed::yen::yen;

use super::error::{SolveError, Solved, undefined};
use super::search_limit::SearchLimit;
use crate::{Column, Decimal, Graph, Solution, Value, Vertex, Witness};

const MOST_ROUTES: usize = 100;

/// Each vertex's neighbours, with the lightest edge to each.
type Neighbours = Vec<BTreeMap<Vertex, i128>>;

fn neighbours(graph: &Graph, weights: &Column) -> Result<Neighbours, SolveError> {
    let mut neighbours = vec![BTreeMap::new(); graph.order];
    for (&[from, to], &weight) in graph.edges.iter().zip(&weights.units) {
        if weight < 0 {
            return undefined(format!(
                "the edge {} has a negative weight; make it 0 or more",
                graph.describe([from, to])
            ));
        }
        for (from, to) in [(from, to), (to, from)].into_iter().take(if graph.is_directed { 1 } else { 2 }) {
            let lightest = neighbours[from as usize].entry(to).or_insert(weight);
            *lightest = weight.min(*lightest);
        }
    }
    Ok(neighbours)
}

/// Yen's algorithm, in O(kn) searches.
pub(super) fn shortest(
    graph: &Graph,
    weights: &Column,
    [source, target]: [Vertex; 2],
    count: usize,
    search_limit: &SearchLimit,
) -> Solved {
    if !(1..=MOST_ROUTES).contains(&count) {
        return undefined(format!("from 1 to {MOST_ROUTES} routes can be asked for"));
    }
    let neighbours = neighbours(graph, weights)?;
    // The search cannot be stopped, but it soon ends once no vertex has neighbours.
    let mut within_limit = Ok(());
    let arcs = |&vertex: &Vertex| {
        if within_limit.is_ok() {
            within_limit = search_limit.spend(1);
        }
        let is_open = within_limit.is_ok();
        neighbours[vertex as usize].iter().filter(move |_| is_open).map(|(&to, &weight)| (to, weight))
    };
    let routes = yen(&source, arcs, |&vertex| vertex == target, count);
    within_limit?;
    if routes.is_empty() {
        return Ok(Solution::new(Value::Nothing, None));
    }
    let (paths, totals) = routes.into_iter().map(|(path, total)| (path, Decimal::new(total, weights.scale))).unzip();
    Ok(Solution::new(Value::Numbers(totals), Witness::Paths { paths }))
}

/// A search from each vertex. Pairs that no path joins are passed over.
pub(super) fn diameter(graph: &Graph, weights: &Column, search_limit: &SearchLimit) -> Solved {
    let neighbours = neighbours(graph, weights)?;
    let mut longest = 0;
    let mut vertices = vec![0];
    let mut has_unjoined_pair = false;
    for source in graph.vertices() {
        search_limit.spend(graph.order + graph.edges.len())?;
        let reached =
            dijkstra_all(&source, |&vertex| neighbours[vertex as usize].iter().map(|(&to, &weight)| (to, weight)));
        has_unjoined_pair |= reached.len() + 1 < graph.order;
        let farthest = reached.iter().map(|(&vertex, &(_, distance))| (distance, vertex)).max();
        if let Some((distance, target)) = farthest.filter(|&(distance, _)| distance > longest) {
            longest = distance;
            vertices = build_path(&target, &reached);
        }
    }
    let mut solution = Solution::new(Value::Number(Decimal::new(longest, weights.scale)), Witness::Path { vertices });
    if has_unjoined_pair {
        solution.notes.push("some vertices have no path between them, and those pairs are left out".into());
    }
    Ok(solution)
}
