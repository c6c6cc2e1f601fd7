//! The lightest spanning tree by Kruskal's algorithm, and the next lightest, both in O(m log m).

use petgraph::unionfind::UnionFind;

use super::error::{SolveError, Solved, undefined};
use crate::adjacency::Adjacency;
use crate::{Column, Decimal, Graph, Solution, Value, Vertex, Witness};

pub(super) fn minimum(graph: &Graph, weights: &Column) -> Solved {
    Ok(solution(graph, weights, &kruskal(graph, weights)?))
}

/// The lightest tree that is strictly heavier than the minimum.
///
/// It differs from a minimum tree by one swap: a spare edge replaces the heaviest edge on its cycle that is strictly
/// lighter than itself. That is the heaviest one, or on a tie the next weight down.
pub(super) fn second(graph: &Graph, weights: &Column) -> Solved {
    let mut tree = kruskal(graph, weights)?;
    let weight = |edge: u32| weights.units[edge as usize];
    let paths = TreePaths::new(graph, &tree, &weights.units);
    let swap = |(spare, &[a, b]): (u32, &[Vertex; 2])| {
        let replaced = paths.heaviest_between(a, b).into_iter().flatten().find(|&edge| weight(edge) < weight(spare))?;
        Some((weight(spare) - weight(replaced), spare, replaced))
    };
    // A tree edge's path is itself, so it finds nothing lighter.
    let Some((_, spare, replaced)) = (0..).zip(&graph.edges).filter_map(swap).min() else {
        return Ok(Solution::new(Value::Nothing, None));
    };
    tree.retain(|&edge| edge != replaced);
    tree.push(spare);
    Ok(solution(graph, weights, &tree))
}

fn kruskal(graph: &Graph, weights: &Column) -> Result<Vec<u32>, SolveError> {
    let mut by_weight: Vec<_> = weights
        .units
        .iter()
        .copied()
        .zip(0_u32..)
        .zip(graph.edges.iter().copied())
        .map(|((weight, edge), ends)| (weight, edge, ends))
        .collect();
    by_weight.sort_unstable_by_key(|&(weight, edge, _)| (weight, edge));
    let mut pieces = UnionFind::<Vertex>::new(graph.order);
    let tree: Vec<_> =
        by_weight.into_iter().filter(|&(_, _, [a, b])| pieces.union(a, b)).map(|(_, edge, _)| edge).collect();
    match graph.vertices().find(|&vertex| tree.len() + 1 < graph.order && !pieces.equiv(0, vertex)) {
        None => Ok(tree),
        Some(apart) => undefined(format!(
            "the graph has no spanning tree: it is in {} pieces, and no path joins {} and {}",
            graph.order - tree.len(),
            graph.name(0),
            graph.name(apart)
        )),
    }
}

fn solution(graph: &Graph, weights: &Column, tree: &[u32]) -> Solution {
    let total: i128 = tree.iter().map(|&edge| weights.units[edge as usize]).sum();
    let edges = tree.iter().map(|&edge| graph.edges[edge as usize]).collect();
    Solution::new(Value::Number(Decimal::new(total, weights.scale)), Witness::Edges { edges })
}

/// An edge of the greatest weight on a path, and one of the next weight down.
type Heaviest = [Option<u32>; 2];

/// A way up from a vertex.
#[derive(Debug, Clone, Copy, Default)]
struct Hop {
    to: Vertex,
    heaviest: Heaviest,
}

/// Answers questions about tree paths in O(log n) with linear memory, by skew-binary jump pointers.
struct TreePaths<'a> {
    weights: &'a [i128],
    depth: Vec<u32>,
    step: Vec<Hop>,
    jump: Vec<Hop>,
}

impl<'a> TreePaths<'a> {
    fn new(graph: &Graph, tree: &[u32], weights: &'a [i128]) -> Self {
        let ends: Vec<_> = tree.iter().map(|&edge| graph.edges[edge as usize]).collect();
        let adjacency = Adjacency::new(graph.order, &ends, false);
        let search = adjacency.search(0);
        let hops = vec![Hop::default(); graph.order];
        let mut paths = Self { weights, depth: search.depth, step: hops.clone(), jump: hops };
        for &parent in &search.order {
            let first = paths.jump[parent as usize];
            let second = paths.jump[first.to as usize];
            let [low, middle, high] = [parent, first.to, second.to].map(|vertex| paths.depth[vertex as usize]);
            for arc in adjacency.arcs(parent).iter().filter(|arc| arc.to != search.parent[parent as usize]) {
                let step = Hop { to: parent, heaviest: [Some(tree[arc.edge as usize]), None] };
                let doubled = Hop {
                    to: second.to,
                    heaviest: paths.merge(step.heaviest, paths.merge(first.heaviest, second.heaviest)),
                };
                paths.step[arc.to as usize] = step;
                paths.jump[arc.to as usize] = if low - middle == middle - high { doubled } else { step };
            }
        }
        paths
    }

    fn merge(&self, a: Heaviest, b: Heaviest) -> Heaviest {
        let weight = |edge: &u32| self.weights[*edge as usize];
        let edges = a.into_iter().chain(b).flatten();
        let top = edges.clone().max_by_key(weight);
        [top, edges.filter(|edge| Some(weight(edge)) < top.as_ref().map(weight)).max_by_key(weight)]
    }

    fn heaviest_between(&self, mut low: Vertex, mut high: Vertex) -> Heaviest {
        let depth = |vertex: Vertex| self.depth[vertex as usize];
        let mut heaviest = Heaviest::default();
        while low != high {
            if depth(low) < depth(high) {
                (low, high) = (high, low);
            }
            let jump = self.jump[low as usize];
            let is_safe =
                depth(jump.to) >= depth(high) || (depth(low) == depth(high) && jump.to != self.jump[high as usize].to);
            let hop = if is_safe { jump } else { self.step[low as usize] };
            low = hop.to;
            heaviest = self.merge(heaviest, hop.heaviest);
        }
        heaviest
    }
}
