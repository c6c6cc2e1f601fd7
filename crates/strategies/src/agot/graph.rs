//! The graph as the agents read it.

use std::fmt::Write;

use thoughtloom_core::{Prompt, Thought};

use super::agents::Proposal;

/// One graph's finished layers, and what encloses it.
#[derive(Debug, Default)]
pub(super) struct Graph {
    /// How many graphs enclose this one.
    pub depth: usize,
    /// The content of the complex thought that this graph solves, if it is nested.
    pub task: Option<String>,
    /// The enclosing graphs' layers, and last the complex thought that this graph solves.
    enclosing: Vec<String>,
    layers: Vec<Vec<Settled>>,
}

/// A thought of the layer that is being worked on.
#[derive(Debug, Clone)]
pub(super) struct Planned {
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
struct Settled {
    thought: Planned,
    answer: Option<String>,
}

impl Planned {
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

    pub fn push_layer(&mut self, thoughts: Vec<Planned>, answers: Vec<Option<String>>) {
        self.layers
            .push(thoughts.into_iter().zip(answers).map(|(thought, answer)| Settled { thought, answer }).collect());
    }

    pub fn latest_answer(&self) -> Option<&str> {
        self.layers.iter().flatten().rev().find_map(|settled| settled.answer.as_deref())
    }

    /// An empty graph for solving one of this graph's thoughts.
    pub fn nested_in(&self, thought: &Planned) -> Self {
        let opening = format!("The task now is to solve this thought alone.\n{}", self.describe(thought));
        let enclosing = self.paragraphs().chain([opening]).collect();
        Self { depth: self.depth + 1, task: Some(thought.content.clone()), enclosing, layers: Vec::new() }
    }

    /// Places a model's proposal in the next layer. Models name parents by the numbers that they were shown.
    pub fn plan(&self, proposal: Proposal, strategy: Option<&str>) -> Planned {
        let (mut parents, mut dropped_parents) = (Vec::new(), Vec::new());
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
        Planned {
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
    pub fn repeats(&self, thought: &Planned, siblings: &[Planned]) -> bool {
        let asks_the_same = |other: &Planned| other.content.eq_ignore_ascii_case(&thought.content);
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

    /// Says which numbers `parents` may hold. The schema cannot, because it must stay the same from call to call.
    pub fn show_parent_choices(&self, prompt: Prompt) -> Prompt {
        let numbers: Vec<_> = self.places().map(|place| self.number(place)).collect();
        self.show(prompt).detail(format!("Possible parents: {numbers:?}"))
    }

    /// Adds only the thought that this graph solves, if it is nested.
    pub fn show_task_alone(&self, prompt: Prompt) -> Prompt {
        self.enclosing.last().into_iter().fold(prompt, Prompt::shared)
    }

    /// A thought of the next layer, with the answers that it builds on.
    pub fn describe(&self, thought: &Planned) -> String {
        let mut text =
            thought.strategy.as_ref().map(|strategy| format!("This layer's aim: {strategy}\n")).unwrap_or_default();
        if !thought.parents.is_empty() {
            text.push_str("The current thought builds on these answers:\n");
        }
        for &(layer, index) in &thought.parents {
            let parent = &self.layers[layer][index];
            let _ = writeln!(text, "- {}: {}", parent.thought.title, parent.answer());
        }
        // Without a line of its own that calls it a question, small models copy it out as their answer.
        text + &format!("Current thought: {}\nQuestion: {}", thought.title, thought.content)
    }

    fn places(&self) -> impl Iterator<Item = (usize, usize)> {
        self.layers
            .iter()
            .enumerate()
            .flat_map(|(layer, thoughts)| (0..thoughts.len()).map(move |index| (layer, index)))
    }

    fn number(&self, (layer, index): (usize, usize)) -> usize {
        self.layers[..layer].iter().map(Vec::len).sum::<usize>() + index + 1
    }

    fn paragraphs(&self) -> impl Iterator<Item = String> {
        self.enclosing.iter().cloned().chain((0..self.layers.len()).map(|layer| self.layer_paragraph(layer)))
    }

    fn layer_paragraph(&self, layer: usize) -> String {
        // Each depth has a noun of its own, because each graph numbers its thoughts from 1.
        let noun = format!("{}thought", "sub-".repeat(self.depth));
        let strategy = self.layers[layer].first().and_then(|first| first.thought.strategy.as_deref());
        let mut text = format!("Layer {} of {noun}s. Strategy: {}", layer + 1, strategy.unwrap_or("none given"));
        for (index, settled) in self.layers[layer].iter().enumerate() {
            let Planned { title, content, parents, .. } = &settled.thought;
            let parents: Vec<_> = parents.iter().map(|&parent| self.number(parent).to_string()).collect();
            let edges = if parents.is_empty() { String::new() } else { format!(" (builds on {})", parents.join(", ")) };
            let number = self.number((layer, index));
            let _ = write!(text, "\n[{noun} {number}]{edges} {title}: {content}\nAnswer: {}", settled.answer());
        }
        text
    }
}

impl Settled {
    fn answer(&self) -> &str {
        self.answer.as_deref().unwrap_or("(none was found)")
    }
}
