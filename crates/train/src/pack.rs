//! Several sequences as one, in which what they have in common is read once.
//!
//! The sequences form a tree of tokens, and each token attends to its ancestors. So the two replies of a pair share
//! their prompt, a batch shares its instructions, and nothing is padded.

use std::collections::HashMap;

use crate::Example;

/// More examples join a pack only up to this many tokens, since attention costs the square of its length.
const TOKENS: usize = 320;

#[derive(Debug, Clone, Default)]
pub(crate) struct PackedBatch {
    pub tokens: Vec<u32>,
    /// Each token's place in its own sequences.
    pub positions: Vec<u32>,
    parents: Vec<Option<usize>>,
    children: HashMap<(Option<usize>, u32), usize>,
    pub targets: Vec<Target>,
    pub sequences: usize,
}

/// A token of a reply, to be predicted.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Target {
    pub sequence: usize,
    /// The token before it, in the pack.
    pub row: u32,
    pub token: u32,
}

impl PackedBatch {
    /// The examples in their order, in as few packs as they fill. An example is never split.
    pub fn all(examples: &[&Example]) -> Vec<Self> {
        let mut packs = Vec::<Self>::new();
        for example in examples {
            match packs.last_mut().map(|last| (last.clone().with(example), last)) {
                Some((fuller, last)) if fuller.tokens.len() <= TOKENS => *last = fuller,
                _ => packs.push(Self::default().with(example)),
            }
        }
        packs
    }

    fn with(mut self, example: &Example) -> Self {
        for sequence in &example.sequences {
            let mut parent = None;
            // The last token predicts nothing, so it need not be read.
            for (position, pair) in sequence.tokens.windows(2).enumerate() {
                let row = *self.children.entry((parent, pair[0])).or_insert_with(|| {
                    self.tokens.push(pair[0]);
                    self.positions.push(position as u32);
                    self.parents.push(parent);
                    self.tokens.len() - 1
                });
                if position + 1 >= sequence.reply_start {
                    self.targets.push(Target { sequence: self.sequences, row: row as u32, token: pair[1] });
                }
                parent = Some(row);
            }
            self.sequences += 1;
        }
        self
    }

    /// A square of what is added to attention's scores: 0 for a token itself and its ancestors.
    pub fn mask(&self) -> Vec<f32> {
        let length = self.tokens.len();
        let mut mask = vec![f32::NEG_INFINITY; length * length];
        for (token, row) in mask.chunks_mut(length).enumerate() {
            for seen in std::iter::successors(Some(token), |&seen| self.parents[seen]) {
                row[seen] = 0.0;
            }
        }
        mask
    }
}
