//! The 44 pairs of a task and a structure.

use std::fmt;
use std::ops::RangeInclusive;

use crate::{Shape, Task};

/// A task on graphs of one structure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Setting {
    /// The task.
    pub task: Task,
    /// The structure.
    pub shape: Shape,
}

impl Setting {
    /// Twenty tasks on sparse and on dense graphs, and four on trees.
    pub fn all() -> impl Iterator<Item = Self> {
        let shapes = |task: Task| if task.needs_tree() { &[Shape::Tree][..] } else { &[Shape::Sparse, Shape::Dense] };
        Task::GT_BENCH.iter().copied().flat_map(move |task| shapes(task).iter().map(move |&shape| Self { task, shape }))
    }

    /// Whether it is in the hard split. The paper's assignment is not known; this one is ours.
    ///
    /// Hard tasks need a search, a flow or a determinant. Those that must weigh every edge against others are hard only
    /// on dense graphs.
    pub fn is_hard(self) -> bool {
        use Task::*;
        match self.task {
            MaxClique | MaxIndependentSet | HamiltonianPath | HamiltonianCircuit | CycleCount | SpanningTreeCount => {
                true
            }
            SecondMst | MaxFlow | MinCut | MinCostMaxFlow => true,
            BiconnectedComponents | BridgeCount | TriangleCount | ShortestPath | Mst => self.shape == Shape::Dense,
            _ => false,
        }
    }

    /// The authors' vertex count. Instances have one more or fewer, or just as many.
    pub(super) fn usual_size(self) -> usize {
        use Task::*;
        match self.task {
            CycleCount | SpanningTreeCount => 7,
            MinCostMaxFlow => 10,
            BiconnectedComponents | BridgeCount | TriangleCount | SecondMst | MaxFlow | MinCut => 12,
            ShortestPath | Mst => 15,
            TreeDiameter | TreeCentroid | TreeLca | TreeMaxIndependentSet => 30,
            _ => 16,
        }
    }

    /// Whether the authors' graphs are always connected.
    pub(super) fn is_connected(self) -> bool {
        use Task::*;
        !matches!(
            self.task,
            Connectivity
                | Bipartite
                | MinCycle
                | MaxIndependentSet
                | BiconnectedComponents
                | BridgeCount
                | TriangleCount
                | CycleCount
        )
    }

    /// The authors' edge counts.
    pub(super) fn edge_counts(self, order: usize) -> RangeInclusive<usize> {
        match self.shape {
            Shape::Tree => order - 1..=order - 1,
            Shape::Sparse => order - 1..=2 * order,
            Shape::Dense => (order - 1).max(order * (order - 5) / 2)..=pairs(order),
        }
    }

    /// The edge counts for a construction that has `room` for only so many. Dense then starts at 35% of all pairs, and
    /// above 2n if there is room.
    pub(super) fn edge_counts_within(self, order: usize, room: usize) -> RangeInclusive<usize> {
        let (least, most) = self.edge_counts(order).into_inner();
        let share = (35 * pairs(order) / 100 + 1).max(order - 1);
        let least = match self.shape {
            Shape::Dense if order >= 11 => share.max(2 * order + 1),
            Shape::Dense => share,
            _ => least,
        };
        least..=most.min(room)
    }

    pub(super) fn stream(self) -> u64 {
        3 * self.task as u64 + self.shape as u64
    }
}

pub(super) fn pairs(order: usize) -> usize {
    order * order.saturating_sub(1) / 2
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.task, self.shape.name())
    }
}
