//! Documents that do not fit the model's window: notes are taken on each part, and the strategy answers from those.
//!
//! Few servers say how long their window is, so it is found by being refused.

use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;
use thoughtloom_hints::Hint;

use super::{Context, Thought};
use crate::text::passages;
use crate::trace::State;
use crate::{Answer, Document, Failure, Prompt, Question, Stop, Strategy};

/// With its notes, this fits a window of 8,192 tokens.
const PART_BYTES: usize = 16_000;
const SMALLEST_PART_BYTES: usize = 1000;

/// Short documents, up to this much in all, stay whole. They are often the rules for reading the others.
const KEPT_BYTES: usize = 1000;

const AGENT: &str = "note-taker";
const INSTRUCTION: &str = "The document above is only one part of a longer text, and another reader will answer the \
    request. Quote for that reader, word for word, each sentence of this part that is about the request's subject. \
    If none is, quote none.";

// In prose, a small model adds that its part does not settle the question, and the answer then repeats that.
#[derive(Deserialize, JsonSchema)]
struct Notes {
    quotations: Vec<String>,
}

impl fmt::Display for Notes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.quotations.join("\n"))
    }
}

impl Context {
    pub(crate) async fn solve_whole_or_in_parts(
        &self,
        strategy: &impl Strategy,
        question: &Question,
    ) -> Result<Answer, Failure> {
        match strategy.solve(question, self).await {
            Err(failure) if failure.stop() == Stop::ContextFull && can_be_parted(question) => {
                Box::pin(self.solve_from_notes(strategy, question.clone())).await
            }
            result => result,
        }
    }

    /// Notes that do not fit either are read in parts in their turn, for as long as that makes them shorter.
    async fn solve_from_notes(&self, strategy: &impl Strategy, mut question: Question) -> Result<Answer, Failure> {
        loop {
            let noted = self.take_notes(&question).await?;
            self.forget_refusals();
            self.note("the documents do not fit the window, so the answer is from notes on each of their parts");
            let layer = self.next_layer();
            let parts = (0..self.next_index(layer - 1)).map(|index| (layer - 1, index));
            let thought = Thought::new("Answer from the notes").parents(parts).concluding();
            let result = self.delegate(layer, thought, strategy, &noted).await;
            let has_shrunk = document_bytes(&noted) < document_bytes(&question) / 2;
            match result {
                Err(failure) if failure.stop() == Stop::ContextFull && has_shrunk && can_be_parted(&noted) => {}
                result => return result,
            }
            question = noted;
        }
    }

    /// The question with notes in place of its documents.
    async fn take_notes(&self, question: &Question) -> Result<Question, Failure> {
        let mut part_bytes = PART_BYTES.min(document_bytes(question) / 2);
        loop {
            match self.read_parts(question, part_bytes).await {
                Err(failure) if failure.stop() == Stop::ContextFull && part_bytes / 2 >= SMALLEST_PART_BYTES => {
                    part_bytes /= 2;
                }
                result => return result,
            }
        }
    }

    /// An answer from some of the parts would pass for one from all, so any part that is not read fails the whole.
    async fn read_parts(&self, question: &Question, part_bytes: usize) -> Result<Question, Failure> {
        let bare = question.clone().keeping_documents(|_| false);
        let (kept, long) = split_off_short(question.documents());
        let parts = pack(long.iter().flat_map(|document| pieces_of(document, part_bytes)), part_bytes);
        let step = |part: &Vec<Piece>| {
            let shown = part.iter().fold(bare.clone(), |shown, piece| shown.context(&piece.name, &piece.text));
            let prompt = Prompt::new(AGENT, &shown, INSTRUCTION).in_words().temperature(0.0);
            (Thought::new(format!("Read {}", name_of(part))), prompt)
        };
        let over_budget = || {
            let (count, limit) = (parts.len(), Hint::MaxCalls);
            let cure = format!("raise {limit} or any other limit, or have react search them");
            Failure::new(
                Stop::Budget,
                format!("the documents must be read in {count} parts, which the budget does not pay for; {cure}"),
            )
        };
        if self.affordable_calls(&step(&parts[0]).1) <= parts.len() as u64 {
            return Err(over_budget());
        }

        let layer = self.next_layer();
        let mut notes = Vec::new();
        // The first goes alone, to learn whether a part fits.
        for batch in [&parts[..1], &parts[1..]] {
            let results = self
                .parallel(layer, batch.iter().map(step), |cx, prompt| async move { cx.json::<Notes>(prompt).await });
            notes.extend(results.await?.into_iter().collect::<Result<Vec<_>, _>>()?);
        }
        if notes.len() < parts.len() {
            return Err(over_budget());
        }
        let section = |(part, notes): (&Vec<Piece>, Notes)| format!("From {}:\n{notes}", name_of(part));
        let sections: Vec<_> =
            parts.iter().zip(notes).filter(|(_, notes)| !notes.quotations.is_empty()).map(section).collect();
        let noted = kept.into_iter().fold(bare, |noted, document| noted.context(&document.name, document.text()));
        Ok(noted.context("every passage of the documents that bears on the request", sections.join("\n\n")))
    }

    /// The calls that were refused as too long have been made up for, so they must not mark the answer as incomplete.
    fn forget_refusals(&self) {
        let state = &mut *self.state();
        state.cut_short = None;
        let failed = state.recorder.trace.nodes.iter().filter(|node| node.state == State::Failed);
        for id in failed.map(|node| node.id.clone()).collect::<Vec<_>>() {
            state.recorder.edit_node(&id, |node| node.state = State::Skipped);
        }
    }

    fn next_layer(&self) -> usize {
        let state = self.state();
        state.recorder.trace.graph(&self.node).map(|node| node.id.layer() + 1).max().unwrap_or(0)
    }
}

fn document_bytes(question: &Question) -> usize {
    question.documents().iter().map(|document| document.text().trim().len()).sum()
}

fn can_be_parted(question: &Question) -> bool {
    document_bytes(question) >= 2 * SMALLEST_PART_BYTES
}

/// The documents that stay whole, and the others in their order.
fn split_off_short(documents: &[Document]) -> (Vec<&Document>, Vec<&Document>) {
    let mut room = KEPT_BYTES;
    documents.iter().partition(|document| room.checked_sub(document.text().len()).map(|left| room = left).is_some())
}

/// A document, or a piece of one.
struct Piece {
    name: String,
    text: String,
}

/// The pieces of a table all start with its header.
fn pieces_of(document: &Document, bytes: usize) -> Vec<Piece> {
    let is_table = [".csv", ".tsv"].iter().any(|extension| document.name.to_lowercase().ends_with(extension));
    let header = document.text().split_inclusive('\n').next().filter(|line| is_table && line.len() < bytes / 4);
    let texts: Vec<_> = passages(document.text(), bytes).collect();
    let piece = |(index, text)| {
        let place = if texts.len() > 1 { format!(", part {} of {}", index + 1, texts.len()) } else { String::new() };
        let header = header.filter(|_| index > 0).unwrap_or_default();
        Piece { name: format!("{}{place}", document.name), text: format!("{header}{text}") }
    };
    texts.iter().enumerate().map(piece).collect()
}

/// Puts short pieces together, so that many small files take few calls.
fn pack(pieces: impl Iterator<Item = Piece>, bytes: usize) -> Vec<Vec<Piece>> {
    let mut parts = Vec::<Vec<Piece>>::new();
    let mut room = 0;
    for piece in pieces {
        let size = piece.name.len() + piece.text.len();
        if size > room {
            parts.push(Vec::new());
            room = bytes;
        }
        room = room.saturating_sub(size);
        parts.last_mut().expect("one was just added").push(piece);
    }
    parts
}

fn name_of(part: &[Piece]) -> String {
    match part {
        [first, .., last] => format!("{} to {}", first.name, last.name),
        _ => part[0].name.clone(),
    }
}
