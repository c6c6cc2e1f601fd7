//! Sets of vertices in a fixed number of words, so that exponential searches never allocate for them.

use std::ops::{BitAnd, BitOr, Sub};

use foldhash::HashMap;

use crate::Vertex;
use crate::adjacency::Adjacency;

/// Calls a function that is generic over the width of [`Bits`], with the smallest width that holds `$size` vertices.
macro_rules! with_width {
    ($size:expr, $function:ident($($argument:expr),*)) => {
        match $size {
            0..=64 => $function::<1>($($argument),*),
            65..=256 => $function::<4>($($argument),*),
            // The search for a Hamiltonian path or circuit adds a vertex of its own.
            257..=2049 => $function::<33>($($argument),*),
            size => Err($crate::SolveError::TooLarge(format!("it must search {size} vertices at once, and the limit is 2048"))),
        }
    };
}
pub(super) use with_width;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Bits<const W: usize>([u64; W]);

impl<const W: usize> Bits<W> {
    pub const EMPTY: Self = Self([0; W]);

    /// The set of 0 up to `count`.
    pub fn below(count: usize) -> Self {
        Self(std::array::from_fn(|word| {
            u64::MAX.checked_shr(64 - count.saturating_sub(64 * word).min(64) as u32).unwrap_or(0)
        }))
    }

    pub fn with(mut self, member: usize) -> Self {
        self.0[member / 64] |= 1 << (member % 64);
        self
    }

    pub fn without(mut self, member: usize) -> Self {
        self.0[member / 64] &= !(1 << (member % 64));
        self
    }

    pub fn has(&self, member: usize) -> bool {
        self.0[member / 64] >> (member % 64) & 1 == 1
    }

    pub fn size(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn lowest(&self) -> Option<usize> {
        self.0.iter().position(|&word| word != 0).map(|word| 64 * word + self.0[word].trailing_zeros() as usize)
    }

    pub fn members(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || self.lowest().inspect(|&member| self = self.without(member)))
    }

    /// The members that paths inside this set reach from `start`, which need not be a member.
    pub fn reached_from(self, start: usize, rows: &[Self]) -> Self {
        let mut frontier = rows[start] & self;
        let mut unreached = self - frontier;
        while let Some(vertex) = frontier.lowest().filter(|_| unreached != Self::EMPTY) {
            frontier = frontier.without(vertex) | (rows[vertex] & unreached);
            unreached = unreached - frontier;
        }
        self - unreached
    }
}

/// The subgraph on `vertices` as a row of neighbours for each, by their positions in that list.
pub(super) fn rows<const W: usize>(adjacency: &Adjacency, vertices: &[Vertex]) -> Vec<Bits<W>> {
    let positions: HashMap<Vertex, usize> = vertices.iter().copied().zip(0..).collect();
    let row = |&vertex: &Vertex| {
        adjacency.neighbours(vertex).filter_map(|to| positions.get(&to).copied()).fold(Bits::EMPTY, Bits::with)
    };
    vertices.iter().map(row).collect()
}

/// The rows of the graph that has exactly the other edges.
pub(super) fn complement<const W: usize>(rows: &[Bits<W>]) -> Vec<Bits<W>> {
    rows.iter().enumerate().map(|(vertex, &row)| Bits::below(rows.len()).without(vertex) - row).collect()
}

impl<const W: usize> BitAnd for Bits<W> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl<const W: usize> BitOr for Bits<W> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl<const W: usize> Sub for Bits<W> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }
}
