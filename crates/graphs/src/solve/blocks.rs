//! Blocks and bridges, by one depth-first search that tracks the lowest ancestor reached (Hopcroft and Tarjan), in O(n + m).

use crate::adjacency::Adjacency;
use crate::{Graph, Solution, Value, Vertex, Witness};

pub(super) fn count(graph: &Graph) -> Solution {
    let groups = all(graph);
    Solution::new(Value::count(groups.len()), Witness::Groups { groups })
}

pub(super) fn bridges(graph: &Graph) -> Solution {
    let mut edges = Vec::new();
    for_each_block(graph, |_, _, bridge| edges.extend(bridge));
    edges.sort_unstable();
    Solution::new(
        Value::count(edges.len()),
        Witness::Edges { edges: edges.into_iter().map(|edge| graph.edges[edge as usize]).collect() },
    )
}

/// The vertices of each block, whatever the edges' directions. A bridge is a block; an isolated vertex is not.
fn all(graph: &Graph) -> Vec<Vec<Vertex>> {
    let mut blocks = Vec::new();
    for_each_block(graph, |top, others, _| blocks.push([&[top], others].concat()));
    for block in &mut blocks {
        block.sort_unstable();
    }
    blocks
}

struct Frame {
    vertex: Vertex,
    arrived_by: u32,
    next_arc: u32,
    /// The earliest time that its subtree has an edge to.
    low: u32,
    /// Its place among the vertices that are in no finished block.
    unplaced_at: u32,
}

/// Gives each block as its vertex nearest the root, its other vertices, and its edge if it is a bridge.
fn for_each_block(graph: &Graph, mut found: impl FnMut(Vertex, &[Vertex], Option<u32>)) {
    let adjacency = Adjacency::undirected(graph);
    let mut entered = vec![0_u32; graph.order];
    let mut time = 0;
    let mut stack = Vec::new();
    let mut unplaced = Vec::new();
    for root in graph.vertices() {
        let mut entering = (entered[root as usize] == 0).then_some((root, u32::MAX));
        loop {
            if let Some((vertex, arrived_by)) = entering.take() {
                time += 1;
                entered[vertex as usize] = time;
                stack.push(Frame { vertex, arrived_by, next_arc: 0, low: time, unplaced_at: unplaced.len() as u32 });
                unplaced.push(vertex);
            }
            let Some(frame) = stack.last_mut() else { break };
            if let Some(arc) = adjacency.arcs(frame.vertex).get(frame.next_arc as usize) {
                frame.next_arc += 1;
                match entered[arc.to as usize] {
                    0 => entering = Some((arc.to, arc.edge)),
                    seen if arc.edge != frame.arrived_by => frame.low = frame.low.min(seen),
                    _ => {}
                }
            } else if let (Some(child), Some(parent)) = (stack.pop(), stack.last_mut()) {
                parent.low = parent.low.min(child.low);
                let parent_time = entered[parent.vertex as usize];
                if child.low >= parent_time {
                    found(
                        parent.vertex,
                        &unplaced[child.unplaced_at as usize..],
                        (child.low > parent_time).then_some(child.arrived_by),
                    );
                    unplaced.truncate(child.unplaced_at as usize);
                }
            }
        }
    }
}

/// Each block with its edges, whose ends are positions in that block. Loops are left out.
pub(super) fn with_edges(graph: &Graph) -> Vec<(usize, Vec<[Vertex; 2]>)> {
    // Each vertex is below the top of just one block, and an edge's block is such a block of one of its ends.
    let mut block_of = vec![usize::MAX; graph.order];
    let mut position_of = vec![0; graph.order];
    let mut tops = Vec::new();
    let mut blocks = Vec::new();
    for_each_block(graph, |top, others, _| {
        for (position, &vertex) in (1..).zip(others) {
            block_of[vertex as usize] = blocks.len();
            position_of[vertex as usize] = position;
        }
        tops.push(top);
        blocks.push((others.len() + 1, Vec::new()));
    });
    for &ends in graph.edges.iter().filter(|[from, to]| from != to) {
        // Blocks finish from the leaves up, so the deeper end's comes first.
        let block = block_of[ends[0] as usize].min(block_of[ends[1] as usize]);
        let (_, edges) = &mut blocks[block];
        edges.push(ends.map(|end| if end == tops[block] { 0 } else { position_of[end as usize] }));
    }
    blocks
}
