//! The cheapest maximum flow, by successive shortest paths with potentials: O(m log n) for each path.

use num_bigint::BigInt;

use super::SearchLimit;
use super::error::Solved;
use super::flow::{self, Network};
use super::paths::{FAR, bellman_ford, dijkstra};
use crate::adjacency::{Arc, path_by_parents};
use crate::{Column, Decimal, Graph, Solution, Value, Vertex};

/// Negative costs need a directed graph with no negative cycle.
pub(super) fn cheapest(
    graph: &Graph,
    costs: &Column,
    capacities: &Column,
    [source, target]: [Vertex; 2],
    search_limit: &SearchLimit,
) -> Solved {
    // An undirected edge is a link each way, since undoing a flow earns its cost back and reversing it does not.
    let ways = if graph.is_directed { 1 } else { 2 };
    let links = graph
        .edges
        .iter()
        .zip(&capacities.units)
        .flat_map(|(&[a, b], &residual)| [([a, b], [residual, 0]), ([b, a], [residual, 0])].into_iter().take(ways));
    let mut network = Network::new(graph.order, links);
    let cost = |arc: Arc| costs.units[arc.edge as usize / (2 * ways)] * if arc.edge.is_multiple_of(2) { 1 } else { -1 };

    let everywhere: Vec<_> = graph.vertices().collect();
    let mut potential = bellman_ford(
        &network.adjacency,
        &everywhere,
        |arc| network.is_open(arc).then(|| cost(arc)),
        graph,
        search_limit,
    )?
    .distance;
    loop {
        search_limit.spend(network.residual.len())?;
        let reduced = |from: Vertex, arc: Arc| {
            network.is_open(arc).then(|| cost(arc) + potential[from as usize] - potential[arc.to as usize])
        };
        let found = dijkstra(&network.adjacency, [source, target], reduced);
        let farthest = found.distance[target as usize];
        if farthest == FAR {
            break;
        }
        for (potential, &distance) in potential.iter_mut().zip(&found.distance) {
            *potential += distance.min(farthest);
        }
        network.saturate(path_by_parents(&found.parent, target)[1..].iter().map(|&vertex| found.via[vertex as usize]));
    }

    let carried = network.residual.chunks(2 * ways).map(|residual| residual[1] - residual.get(3).unwrap_or(&0));
    let total: BigInt =
        carried.clone().zip(&costs.units).map(|(amount, &cost)| BigInt::from(amount.abs()) * cost).sum();
    Ok(Solution::new(
        Value::Number(Decimal::new(total, costs.scale + capacities.scale)),
        flow::witness(graph, carried, capacities.scale),
    ))
}
