//! Paths and cycles through every vertex: a depth-first search on bitsets.
//!
//! A path is a cycle through one more vertex that is joined to all. The search drops a branch when a vertex has too few
//! neighbours left or cannot be reached, follows forced moves, and remembers dead ends. Dense graphs without a cycle
//! would still take it long, so after a short try it looks for a set whose removal leaves too many pieces.

use foldhash::HashSet;

use super::bits::{self, Bits, with_width};
use super::error::{SolveError, Solved};
use super::{SearchLimit, clique};
use crate::adjacency::Adjacency;
use crate::{Graph, Solution, Value, Vertex, Witness};

/// Dead ends are remembered up to about this many words.
const MEMORY_WORDS: usize = 1 << 23;
/// Obstacles are sought in graphs up to this size.
const OBSTACLE_ORDER: usize = 128;

pub(super) fn tour(graph: &Graph, must_close: bool, search_limit: &SearchLimit) -> Solved {
    let adjacency = Adjacency::simple(graph);
    let shortest_cycle = if graph.is_directed { 2 } else { 3 };
    let dead_ends = graph.vertices().filter(|&vertex| adjacency.degree(vertex) < shortest_cycle - 1).count();
    let found = match must_close {
        false if graph.order == 1 => Some(vec![0]),
        true if graph.order < shortest_cycle || dead_ends > 0 => None,
        _ if dead_ends > 2 => None,
        _ => with_width!(graph.order + 1, find(graph, &adjacency, must_close, search_limit))?,
    };
    Ok(Solution::new(Value::YesNo(found.is_some()), found.map(|vertices| Witness::Path { vertices })))
}

fn find<const W: usize>(
    graph: &Graph,
    adjacency: &Adjacency,
    must_close: bool,
    search_limit: &SearchLimit,
) -> Result<Option<Vec<Vertex>>, SolveError> {
    let row = |vertex| adjacency.neighbours(vertex).fold(Bits::<W>::EMPTY, |row, to| row.with(to as usize));
    let mut onward: Vec<_> = graph.vertices().map(row).collect();
    if !must_close {
        for row in &mut onward {
            *row = row.with(graph.order);
        }
        onward.push(Bits::below(graph.order));
    }
    let mut backward = vec![Bits::EMPTY; onward.len()];
    for (from, row) in onward.iter().enumerate() {
        for to in row.members() {
            backward[to] = backward[to].with(from);
        }
    }
    let start = (0..onward.len()).min_by_key(|&vertex| onward[vertex].size()).unwrap_or(0);
    let search = CycleSearch {
        onward,
        backward,
        start,
        is_directed: graph.is_directed,
        extra: (!must_close).then_some(graph.order),
    };
    Ok(search.run(search_limit)?.map(|mut cycle| {
        match cycle.iter().position(|&vertex| Some(vertex) == search.extra) {
            Some(extra) => {
                cycle.rotate_left(extra + 1);
                cycle.pop();
            }
            None => cycle.push(start),
        }
        cycle.into_iter().map(|vertex| vertex as Vertex).collect()
    }))
}

struct CycleSearch<const W: usize> {
    onward: Vec<Bits<W>>,
    backward: Vec<Bits<W>>,
    start: usize,
    is_directed: bool,
    /// The vertex that turns a path into a cycle.
    extra: Option<usize>,
}

impl<const W: usize> CycleSearch<W> {
    fn run(&self, search_limit: &SearchLimit) -> Result<Option<Vec<usize>>, SolveError> {
        let order = self.onward.len();
        let mut unvisited = Bits::below(order).without(self.start);
        // The path so far, each vertex with the moves from it that are still untried.
        let mut path = vec![(self.start, self.moves(self.start, unvisited))];
        let mut dead_ends = HashSet::default();
        let mut retreats = 0;
        while let Some((end, moves)) = path.last_mut() {
            search_limit.spend(order)?;
            if unvisited == Bits::EMPTY && self.onward[*end].has(self.start) {
                return Ok(Some(path.into_iter().map(|(vertex, _)| vertex).collect()));
            }
            // The vertex with the fewest ways on goes first, and the extra one last.
            if let Some(next) = moves.members().min_by_key(|&next| (self.onward[next] & unvisited).size()) {
                *moves = moves.without(next);
                unvisited = unvisited.without(next);
                let is_known_dead = dead_ends.contains(&(next, unvisited));
                path.push((next, if is_known_dead { Bits::EMPTY } else { self.moves(next, unvisited) }));
                continue;
            }
            if retreats > order && dead_ends.len() * W < MEMORY_WORDS {
                dead_ends.insert((*end, unvisited));
            }
            unvisited = unvisited.with(*end);
            path.pop();
            retreats += 1;
            if retreats == 4 * order && self.has_obstacle(search_limit)? {
                break;
            }
        }
        Ok(None)
    }

    /// Where the path may go from `end` and still take in all of `unvisited`.
    fn moves(&self, end: usize, unvisited: Bits<W>) -> Bits<W> {
        let mut moves = self.onward[end] & unvisited;
        for vertex in unvisited.members() {
            let ways_in = self.backward[vertex] & unvisited.with(end);
            let ways_out = self.onward[vertex] & unvisited.with(self.start);
            let neighbours = (ways_in | ways_out).size();
            let can_return_alone = self.is_directed && end == self.start;
            if ways_in == Bits::EMPTY || ways_out == Bits::EMPTY || (neighbours < 2 && !can_return_alone) {
                return Bits::EMPTY;
            }
            let needs_end = ways_in.size() == 1 || (neighbours == 2 && end != self.start && !self.is_directed);
            if needs_end && ways_in.has(end) {
                moves = moves & Bits::EMPTY.with(vertex);
            }
        }
        let is_whole = |rows, from| unvisited.reached_from(from, rows) == unvisited;
        if moves != Bits::EMPTY && is_whole(&self.onward, end) && is_whole(&self.backward, self.start) {
            moves
        } else {
            Bits::EMPTY
        }
    }

    /// Whether removing some k vertices is found to leave more than k pieces, which no cycle could join.
    fn has_obstacle(&self, search_limit: &SearchLimit) -> Result<bool, SolveError> {
        let order = self.onward.len();
        if order > OBSTACLE_ORDER {
            return Ok(false);
        }
        let rows: Vec<_> =
            self.onward.iter().zip(&self.backward).map(|(&onward, &backward)| onward | backward).collect();
        let shatters = |removed: Bits<W>| {
            let mut rest = Bits::below(order) - removed;
            let mut pieces = 0;
            while let Some(vertex) = rest.lowest() {
                rest = rest.without(vertex) - rest.reached_from(vertex, &rows);
                pieces += 1;
            }
            pieces > removed.size()
        };
        // A large independent set is in as many pieces once the vertices between its members are gone.
        let apart = clique::search(&bits::complement(&rows), (order / 2).saturating_sub(2), search_limit)?;
        let apart = apart.into_iter().fold(Bits::EMPTY, Bits::with);
        let between = (0..order).filter(|&vertex| (rows[vertex] & apart).size() > 1).fold(Bits::EMPTY, Bits::with);
        if 2 * apart.size() > order || (0..order).any(|vertex| shatters(between.with(vertex))) {
            return Ok(true);
        }
        let always = self.extra.into_iter().fold(Bits::EMPTY, Bits::with);
        Ok((0..order).any(|first| (first..order).any(|second| shatters(always.with(first).with(second)))))
    }
}
