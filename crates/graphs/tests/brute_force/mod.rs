//! Every task by its definition, trying all candidates. It shares no code with the solvers.

use thoughtloom_graphs::{Attribute, Graph, Query, Task};

/// A small graph that may have a direction, loops, parallel edges and ties.
#[derive(Debug, Clone)]
pub struct Small {
    pub order: usize,
    /// From, to, weight, capacity.
    pub edges: Vec<(usize, usize, i64, i64)>,
    pub is_directed: bool,
}

fn subsets(count: usize) -> impl Iterator<Item = Vec<usize>> {
    (0..1_usize << count).map(move |bits| (0..count).filter(|member| bits >> member & 1 == 1).collect())
}

impl Small {
    pub fn graph(&self) -> Graph {
        let graph = Graph::numbered(self.order, self.edges.iter().map(|edge| [edge.0 as u32, edge.1 as u32]).collect());
        graph
            .with_values(
                Attribute::of(self.edges.iter().map(|edge| edge.2)),
                Attribute::of(self.edges.iter().map(|edge| edge.3)),
            )
            .directed(self.is_directed)
    }

    /// Each edge that leaves a vertex, and where it leads.
    fn steps(&self, from: usize) -> Vec<(usize, usize)> {
        let step = |(at, &(a, b, ..)): (usize, &(usize, usize, i64, i64))| {
            (a == from).then_some((at, b)).or((b == from && !self.is_directed).then_some((at, a)))
        };
        self.edges.iter().enumerate().filter_map(step).collect()
    }

    pub fn joins(&self, a: usize, b: usize) -> bool {
        self.steps(a).iter().any(|&(_, to)| to == b)
    }

    /// Every path from a vertex that repeats no vertex, as its vertices and its edges.
    fn paths(&self, from: usize) -> Vec<(Vec<usize>, Vec<usize>)> {
        let (mut all, mut next) = (vec![(vec![from], Vec::new())], 0);
        while let Some((vertices, edges)) = all.get(next).cloned() {
            next += 1;
            let onward = self.steps(vertices[vertices.len() - 1]).into_iter().filter(|(_, to)| !vertices.contains(to));
            all.extend(onward.map(|(edge, to)| ([&vertices[..], &[to]].concat(), [&edges[..], &[edge]].concat())));
        }
        all
    }

    /// Every cycle, from each of its vertices and in each direction.
    fn cycles(&self) -> Vec<Vec<usize>> {
        let closes = |(vertices, edges): &(Vec<usize>, Vec<usize>)| {
            self.steps(vertices[vertices.len() - 1])
                .iter()
                .any(|(edge, to)| *to == vertices[0] && !edges.contains(edge))
        };
        (0..self.order).flat_map(|from| self.paths(from)).filter(closes).map(|(vertices, _)| vertices).collect()
    }

    fn only(&self, keep: impl Fn(usize, [usize; 2]) -> bool) -> Self {
        let edges = self
            .edges
            .iter()
            .enumerate()
            .filter(|(at, edge)| keep(*at, [edge.0, edge.1]))
            .map(|(_, edge)| *edge)
            .collect();
        Self { edges, ..self.clone() }
    }

    fn reached(&self, from: usize) -> Vec<usize> {
        (0..self.order).fold(vec![from], |seen, _| {
            (0..self.order).filter(|&to| seen.iter().any(|&at| at == to || self.joins(at, to))).collect()
        })
    }

    fn holds_together(&self, set: &[usize]) -> bool {
        self.only(|_, ends| ends.iter().all(|end| set.contains(end))).reached(set[0]).len() == set.len()
    }

    fn has_trail(&self, start: usize, at: usize, used: &[usize], must_close: bool) -> bool {
        let goes_on = |(edge, to): &(usize, usize)| {
            !used.contains(edge) && self.has_trail(start, *to, &[used, &[*edge]].concat(), must_close)
        };
        if used.len() == self.edges.len() { !must_close || at == start } else { self.steps(at).iter().any(goes_on) }
    }

    fn spanning_tree_weights(&self) -> Vec<i64> {
        let spans = |edges: &Vec<usize>| {
            edges.len() + 1 == self.order && self.only(|at, _| edges.contains(&at)).reached(0).len() == self.order
        };
        subsets(self.edges.len()).filter(spans).map(|edges| edges.iter().map(|&at| self.edges[at].2).sum()).collect()
    }

    /// The value and the cost of every flow.
    fn flows(&self, [source, target]: [usize; 2]) -> Vec<(i64, i64)> {
        let mut states = std::collections::BTreeSet::from([(vec![0; self.order], 0)]);
        for &(a, b, weight, capacity) in &self.edges {
            let send = |(balance, cost): &(Vec<i64>, i64), amount: i64| {
                let mut balance = balance.clone();
                balance[a] -= amount;
                balance[b] += amount;
                (balance, cost + amount.abs() * weight)
            };
            states = states
                .iter()
                .flat_map(|state| {
                    (if self.is_directed { 0 } else { -capacity }..=capacity).map(move |amount| send(state, amount))
                })
                .collect();
        }
        let conserves = |balance: &[i64]| {
            (0..self.order).all(|vertex| vertex == source || vertex == target || balance[vertex] == 0)
        };
        states
            .into_iter()
            .filter(|(balance, _)| conserves(balance))
            .map(|(balance, cost)| (balance[target], cost))
            .collect()
    }

    /// The answer as text, or `None` if the task has none on this graph.
    pub fn answer(&self, query: &Query) -> Option<String> {
        let (order, [source, target]) = (self.order, query.pair.unwrap_or_default().map(|vertex| vertex as usize));
        let yes_no = |is_yes| if is_yes { "yes" } else { "no" }.to_owned();
        let or_minus_one = |least: Option<i64>| least.unwrap_or(-1).to_string();
        let largest = |fits: &dyn Fn(usize, usize) -> bool| {
            subsets(order).filter(|set| set.iter().all(|&a| set.iter().all(|&b| fits(a, b)))).map(|set| set.len()).max()
        };
        let all_paths = || (0..order).flat_map(|from| self.paths(from)).map(|(vertices, _)| vertices);
        let long_cycles =
            || self.cycles().into_iter().filter(|cycle| cycle.len() >= if self.is_directed { 2 } else { 3 });
        let to = |from, end| self.paths(from).into_iter().filter(move |(vertices, _)| vertices.last() == Some(&end));
        if query.task.needs_tree() && (self.edges.len() + 1 != order || self.reached(0).len() != order) {
            return None;
        }
        Some(match query.task {
            Task::Connectivity => yes_no(self.reached(source).contains(&target)),
            Task::Bipartite => yes_no(
                subsets(order)
                    .any(|side| self.edges.iter().all(|edge| side.contains(&edge.0) != side.contains(&edge.1))),
            ),
            Task::MinCycle => or_minus_one(self.cycles().iter().map(|cycle| cycle.len() as i64).min()),
            Task::MaxClique => largest(&|a, b| a == b || self.joins(a, b))?.to_string(),
            Task::MaxIndependentSet | Task::TreeMaxIndependentSet => largest(&|a, b| !self.joins(a, b))?.to_string(),
            Task::EulerianPath | Task::EulerianCircuit => {
                yes_no((0..order).any(|start| self.has_trail(start, start, &[], query.task == Task::EulerianCircuit)))
            }
            Task::HamiltonianPath => yes_no(all_paths().any(|path| path.len() == order)),
            Task::HamiltonianCircuit => yes_no(long_cycles().any(|cycle| cycle.len() == order)),
            Task::BiconnectedComponents => {
                let survives = |set: &[usize], lost: &usize| {
                    self.holds_together(&set.iter().copied().filter(|vertex| vertex != lost).collect::<Vec<_>>())
                };
                let sturdy: Vec<_> = subsets(order)
                    .filter(|set| {
                        set.len() > 1 && self.holds_together(set) && set.iter().all(|lost| survives(set, lost))
                    })
                    .collect();
                sturdy
                    .iter()
                    .filter(|set| {
                        !sturdy
                            .iter()
                            .any(|other| other.len() > set.len() && set.iter().all(|vertex| other.contains(vertex)))
                    })
                    .count()
                    .to_string()
            }
            Task::BridgeCount => self
                .edges
                .iter()
                .enumerate()
                .filter(|(lost, edge)| !self.only(|at, _| at != *lost).reached(edge.0).contains(&edge.1))
                .count()
                .to_string(),
            Task::TriangleCount => subsets(order)
                .filter(|set| set.len() == 3 && (0..3).all(|at| self.joins(set[at], set[(at + 1) % 3])))
                .count()
                .to_string(),
            Task::CycleCount => {
                let is_canonical = |cycle: &Vec<usize>| {
                    cycle.iter().min() == cycle.first() && (self.is_directed || cycle[1] < cycle[cycle.len() - 1])
                };
                long_cycles().filter(is_canonical).collect::<std::collections::BTreeSet<_>>().len().to_string()
            }
            Task::SpanningTreeCount => self.spanning_tree_weights().len().to_string(),
            Task::ShortestPath => {
                or_minus_one(to(source, target).map(|(_, edges)| edges.iter().map(|&at| self.edges[at].2).sum()).min())
            }
            Task::Mst => self.spanning_tree_weights().into_iter().min()?.to_string(),
            Task::SecondMst => {
                let weights = self.spanning_tree_weights();
                let least = *weights.iter().min()?;
                or_minus_one(weights.into_iter().filter(|&weight| weight > least).min())
            }
            Task::MaxFlow | Task::MinCut => {
                let crosses = |side: &[usize], a, b| side.contains(&a) && !side.contains(&b);
                let cut = |side: Vec<usize>| {
                    self.edges
                        .iter()
                        .filter(|edge| {
                            crosses(&side, edge.0, edge.1) || (!self.is_directed && crosses(&side, edge.1, edge.0))
                        })
                        .map(|edge| edge.3)
                        .sum::<i64>()
                };
                subsets(order).filter(|side| crosses(side, source, target)).map(cut).min()?.to_string()
            }
            Task::MinCostMaxFlow => self
                .flows([source, target])
                .into_iter()
                .min_by_key(|&(value, cost)| (-value, cost))
                .filter(|_| source != target)?
                .1
                .to_string(),
            Task::TreeDiameter => (all_paths().map(|path| path.len()).max()? - 1).to_string(),
            Task::TreeCentroid => {
                let largest_piece = |lost| {
                    (0..order)
                        .filter(|&from| from != lost)
                        .map(|from| self.only(|_, ends| !ends.contains(&lost)).reached(from).len())
                        .max()
                };
                ((0..order).min_by_key(|&lost| largest_piece(lost))? + 1).to_string()
            }
            Task::TreeLca => {
                let (to_source, to_target) = (to(0, source).next()?.0, to(0, target).next()?.0);
                (to_source.into_iter().rfind(|vertex| to_target.contains(vertex))? + 1).to_string()
            }
            other => panic!("{other} has no brute-force check"),
        })
    }
}
