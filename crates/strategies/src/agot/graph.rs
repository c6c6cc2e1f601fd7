//! The graph as the agents read it.

use thoughtloom_core::{Prompt, Thought};

use super::replies::Proposal;

/// One graph's finished layers, and what encloses it.
#[derive(Debug, Default)]
pub(super) struct Graph {
    /// How many graphs enclose this one.
    pub depth: usize,
    /// The content of the complex thought that this graph solves, if it is nested.
    pub task: Option<String>,
    /// The enclosing graphs' layers, and last the complex thought that this graph solves.
    enclosing: Vec<String>,
    layers: Vec<Vec<FinishedThought>>,
}

/// A thought of the layer that is being worked on.
#[derive(Debug, Clone)]
pub(super) struct PendingThought {
    pub title: String,
    content: String,
    strategy: Option<String>,
    /// As (layer, index).
    parents: Vec<(usize, usize)>,
    /// Parents that the model named but that do not exist.
    pub dropped_parents: Vec<String>,
    pub is_final: bool,
    /// What the call that wrote it said, in a lean graph.
    pub is_complex: bool,
}

#[derive(Debug)]
struct FinishedThought {
    thought: PendingThought,
    answer: Option<String>,
}

impl PendingThought {
    pub fn for_trace(&self) -> Thought {
        let mut thought = Thought::new(&self.title).content(&self.content).parents(self.parents.iter().copied());
        if let Some(strategy) = &self.strategy {
            thought = thought.strategy(strategy);
        }
        if self.is_final { thought.concluding() } else { thought }
    }
}

impl Graph {
    pub fn layer_count(&self) -> usize {
        self.layers.len()
    }

    pub fn push_layer(&mut self, thoughts: Vec<PendingThought>, answers: Vec<Option<String>>) {
        self.layers.push(
            thoughts.into_iter().zip(answers).map(|(thought, answer)| FinishedThought { thought, answer }).collect(),
        );
    }

    pub fn latest_answer(&self) -> Option<&str> {
        self.layers.iter().flatten().rev().find_map(|settled| settled.answer.as_deref())
    }

    /// An empty graph for solving one of this graph's thoughts.
    pub fn nested_in(&self, thought: &PendingThought) -> Self {
        let enclosing = self.paragraphs().chain([self.describe(thought)]).collect();
        Self { depth: self.depth + 1, task: Some(thought.content.clone()), enclosing, layers: Vec::new() }
    }

    /// Places a model's proposal in the next layer. Models name parents by the numbers that they were shown.
    pub fn plan(&self, proposal: Proposal, strategy: Option<&str>) -> PendingThought {
        let mut parents = Vec::new();
        let mut dropped_parents = Vec::new();
        for parent in proposal.parents {
            match parent.number().and_then(|number| self.places().nth(number.checked_sub(1)?)) {
                Some(place) => parents.push(place),
                None => dropped_parents.push(parent.to_string()),
            }
        }
        parents.sort_unstable();
        parents.dedup();
        if proposal.is_final && parents.is_empty() {
            parents = self.latest_answered_layer();
        }
        PendingThought {
            title: proposal.title.trim().into(),
            content: proposal.content.trim().into(),
            strategy: strategy.map(str::trim).filter(|strategy| !strategy.is_empty()).map(String::from),
            parents,
            dropped_parents,
            is_final: proposal.is_final,
            is_complex: proposal.complex,
        }
    }

    /// Whether a thought asks what this graph has answered, or copies one of its `siblings`. Siblings that differ in
    /// title alone may ask the same of different things.
    pub fn repeats(&self, thought: &PendingThought, siblings: &[PendingThought]) -> bool {
        let asks_the_same = |other: &PendingThought| words(&other.content) == words(&thought.content);
        let mut answered = self.layers.iter().flatten().filter(|settled| settled.answer.is_some());
        (!thought.content.is_empty() && answered.any(|settled| asks_the_same(&settled.thought)))
            || siblings.iter().any(|sibling| asks_the_same(sibling) && sibling.title == thought.title)
    }

    fn latest_answered_layer(&self) -> Vec<(usize, usize)> {
        let answered: Vec<_> =
            self.places().filter(|&(layer, index)| self.layers[layer][index].answer.is_some()).collect();
        answered.chunk_by(|a, b| a.0 == b.0).next_back().unwrap_or_default().to_vec()
    }

    /// Adds the graph to a prompt, a paragraph a layer, so that earlier prompts are prefixes of later ones.
    pub fn show(&self, prompt: Prompt) -> Prompt {
        self.paragraphs().fold(prompt, Prompt::shared)
    }

    /// Adds only the thought that this graph solves, if it is nested, and the thoughts that one builds on.
    pub fn show_parents_alone(&self, prompt: Prompt, thought: &PendingThought) -> Prompt {
        let parents = thought.parents.iter().map(|&place| self.entry(place));
        self.enclosing.last().cloned().into_iter().chain(parents).fold(prompt, Prompt::shared)
    }

    /// A thought of the next layer.
    pub fn describe(&self, thought: &PendingThought) -> String {
        let PendingThought { title, content, .. } = thought;
        format!("For now, take only this question, about \"{title}\"{}: {content}", self.edges(thought))
    }

    fn places(&self) -> impl Iterator<Item = (usize, usize)> {
        self.layers
            .iter()
            .enumerate()
            .flat_map(|(layer, thoughts)| (0..thoughts.len()).map(move |index| (layer, index)))
    }

    /// Each graph numbers its thoughts from 1, so those of a nested graph are marked.
    fn label(&self, (layer, index): (usize, usize)) -> String {
        let number = self.layers[..layer].iter().map(Vec::len).sum::<usize>() + index + 1;
        format!("{}{number}", "sub-".repeat(self.depth))
    }

    fn paragraphs(&self) -> impl Iterator<Item = String> {
        self.enclosing.iter().cloned().chain((0..self.layers.len()).map(|layer| self.layer_paragraph(layer)))
    }

    fn layer_paragraph(&self, layer: usize) -> String {
        let entries: Vec<_> = (0..self.layers[layer].len()).map(|index| self.entry((layer, index))).collect();
        format!("<notes layer=\"{}\">\n{}\n</notes>", layer + 1, entries.join("\n"))
    }

    fn entry(&self, place @ (layer, index): (usize, usize)) -> String {
        let settled = &self.layers[layer][index];
        let PendingThought { title, content, .. } = &settled.thought;
        format!("{}. {title}{}: {content}\n{}", self.label(place), self.edges(&settled.thought), settled.answer())
    }

    fn edges(&self, thought: &PendingThought) -> String {
        let parents: Vec<_> = thought.parents.iter().map(|&parent| self.label(parent)).collect();
        if parents.is_empty() { String::new() } else { format!(" (from note {})", parents.join(", ")) }
    }
}

impl FinishedThought {
    fn answer(&self) -> &str {
        self.answer.as_deref().unwrap_or("(none was found)")
    }
}

/// A question's words, without the case, articles and closing marks in which a model's repeats of it differ.
fn words(question: &str) -> Vec<String> {
    let words = question.split_whitespace().map(|word| word.trim_end_matches(['?', '.', ',']).to_lowercase());
    words.filter(|word| word != "the").collect()
}
