//! Documents that do not fit the model's window: notes are taken on each part, and the strategy answers from those.
//!
//! Few servers say how long their window is, so it is found by being refused.

use thoughtloom_hints::Hint;

use super::{Context, Thought};
use crate::text::passages;
use crate::{Answer, Document, Failure, Prompt, Question, Stop, Strategy};

/// With its notes, this fits a window of 8,192 tokens.
const PART_BYTES: usize = 16_000;
const SMALLEST_PART_BYTES: usize = 1000;

const AGENT: &str = "note-taker";
const INSTRUCTION: &str = "The document above is only one part of a longer text, so do not answer the request yet. \
    Copy out, word for word, each sentence of this part that helps to answer it. If none does, reply: Nothing.";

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
            // The calls that were refused have been made up for.
            self.state().cut_short = None;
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
        let parts: Vec<_> = question.documents().iter().flat_map(|document| parts_of(document, part_bytes)).collect();
        let step = |(name, text): &(String, String)| {
            let prompt = Prompt::new(AGENT, &bare.clone().context(name, text), INSTRUCTION);
            (Thought::new(format!("Read {name}")), prompt.in_words().temperature(0.0))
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
            let results =
                self.parallel(layer, batch.iter().map(step), |cx, prompt| async move { cx.text(prompt).await });
            notes.extend(results.await?.into_iter().collect::<Result<Vec<_>, _>>()?);
        }
        if notes.len() < parts.len() {
            return Err(over_budget());
        }
        let sections: Vec<_> =
            parts.iter().zip(notes).map(|((name, _), notes)| format!("From {name}:\n{notes}")).collect();
        Ok(bare.context("notes on the documents", sections.join("\n\n")))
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

/// Each part's name and text. The parts of a table all start with its header.
fn parts_of(document: &Document, bytes: usize) -> Vec<(String, String)> {
    let is_table = [".csv", ".tsv"].iter().any(|extension| document.name.to_lowercase().ends_with(extension));
    let header = document.text().split_inclusive('\n').next().filter(|line| is_table && line.len() < bytes / 4);
    let texts: Vec<_> = passages(document.text(), bytes).collect();
    let part = |(index, text)| {
        let header = header.filter(|_| index > 0).unwrap_or_default();
        (format!("{}, part {} of {}", document.name, index + 1, texts.len()), format!("{header}{text}"))
    };
    texts.iter().enumerate().map(part).collect()
}
