//! Maximum flows and minimum cuts, by Dinic's algorithm, in O(n^2 m) and usually far less.

use super::SearchLimit;
use super::error::{SolveError, Solved};
use crate::adjacency::{Adjacency, Arc, BfsTree};
use crate::{Column, Decimal, Graph, Solution, Value, Vertex, Witness};

pub(super) fn maximum(graph: &Graph, capacities: &Column, pair: [Vertex; 2], search_limit: &SearchLimit) -> Solved {
    let (network, total, _) = dinic(graph, capacities, pair, search_limit)?;
    let carried = capacities.units.iter().enumerate().map(|(edge, capacity)| capacity - network.residual[2 * edge]);
    Ok(Solution::new(Value::Number(Decimal::new(total, capacities.scale)), witness(graph, carried, capacities.scale)))
}

/// The witness is the edges that leave what the source can still reach.
pub(super) fn minimum_cut(graph: &Graph, capacities: &Column, pair: [Vertex; 2], search_limit: &SearchLimit) -> Solved {
    let (_, total, side) = dinic(graph, capacities, pair, search_limit)?;
    let crosses = |&[from, to]: &[Vertex; 2]| {
        side.reached(from) != side.reached(to) && (side.reached(from) || !graph.is_directed)
    };
    Ok(Solution::new(
        Value::Number(Decimal::new(total, capacities.scale)),
        Witness::Edges { edges: graph.edges.iter().copied().filter(crosses).collect() },
    ))
}

/// A flow from what each edge carries, which is negative against the edge's direction.
pub(super) fn witness(graph: &Graph, carried: impl Iterator<Item = i128>, scale: u32) -> Witness {
    let flow = |(&[a, b], amount): (&[Vertex; 2], i128)| {
        (if amount > 0 { a } else { b }, if amount > 0 { b } else { a }, Decimal::new(amount.abs(), scale))
    };
    Witness::Flow { flows: graph.edges.iter().zip(carried).filter(|&(_, amount)| amount != 0).map(flow).collect() }
}

/// A residual network. Arc `a ^ 1` is arc `a` reversed.
pub(super) struct Network {
    pub adjacency: Adjacency,
    pub residual: Vec<i128>,
}

impl Network {
    /// From each link's ends and its residual capacity forwards and backwards.
    pub fn new(order: usize, links: impl Iterator<Item = ([Vertex; 2], [i128; 2])>) -> Self {
        let (arcs, residual): (Vec<_>, Vec<_>) =
            links.flat_map(|([from, to], residual)| [([from, to], residual[0]), ([to, from], residual[1])]).unzip();
        Self { adjacency: Adjacency::new(order, &arcs, true), residual }
    }

    pub fn is_open(&self, arc: Arc) -> bool {
        self.residual[arc.edge as usize] > 0
    }

    /// Sends as much as fits along these arcs, and says how much that was.
    pub fn saturate(&mut self, path: impl Iterator<Item = u32> + Clone) -> i128 {
        let amount = path.clone().map(|arc| self.residual[arc as usize]).min().unwrap_or(0);
        for arc in path {
            self.residual[arc as usize] -= amount;
            self.residual[arc as usize ^ 1] += amount;
        }
        amount
    }
}

/// The network at its maximum flow, that flow's value, and what the source still reaches.
fn dinic(
    graph: &Graph,
    capacities: &Column,
    [source, target]: [Vertex; 2],
    search_limit: &SearchLimit,
) -> Result<(Network, i128, BfsTree), SolveError> {
    let residual = capacities.units.iter().map(|&capacity| [capacity, if graph.is_directed { 0 } else { capacity }]);
    let mut network = Network::new(graph.order, graph.edges.iter().copied().zip(residual));
    let mut levels = BfsTree::new(graph.order);
    let mut total = 0;
    loop {
        levels.reset();
        levels.extend(&network.adjacency, source, |arc| network.is_open(arc));
        if !levels.reached(target) {
            return Ok((network, total, levels));
        }
        // Paths down the levels are filled until none is left. An arc that has failed is not tried again.
        let mut next_arc = vec![0; graph.order];
        let mut path = Vec::<Arc>::new();
        loop {
            search_limit.spend(1)?;
            let vertex = path.last().map_or(source, |arc| arc.to);
            if vertex == target {
                total += network.saturate(path.iter().map(|arc| arc.edge));
                path.truncate(path.iter().take_while(|&&arc| network.is_open(arc)).count());
                continue;
            }
            let descends =
                |arc: Arc| levels.reached(arc.to) && levels.depth[arc.to as usize] == levels.depth[vertex as usize] + 1;
            match network.adjacency.arcs(vertex).get(next_arc[vertex as usize]) {
                Some(&arc) if network.is_open(arc) && descends(arc) => path.push(arc),
                Some(_) => next_arc[vertex as usize] += 1,
                None if path.is_empty() => break,
                // A dead end: step back, and pass over the arc that led here.
                None => {
                    path.pop();
                    let previous = path.last().map_or(source, |arc| arc.to);
                    next_arc[previous as usize] += 1;
                }
            }
        }
    }
}
