//! The six agents: what each is told, and what it replies.
//!
//! The prompts hold no worked examples, because small models copy them into their replies. They are written as
//! sentences, because a model that is shown a form goes on filling it in.

use serde_json::{Value, json};
use thoughtloom_core::{Prompt, Question, Schema};

use super::graph::{Graph, PendingThought};
use super::replies::Proposal;
use super::settings::Agot;
use crate::schemas::{list, object, schema, text};
use crate::tools::PreparedData;

pub(super) const NAMES: [&str; 6] = ["open", "open-nested", "extend", "classify", "evaluate", "conclude"];

const OPEN: &str = "Do not solve this yet. Say in a few words what must be found first, and list the questions that find it. \
    Each asks for one fact or quantity, not for a method, and needs no other's answer.";

const OPEN_NESTED: &str = "That is too much to answer at once. Say in a few words what must be found first, and list the \
    simpler questions that find it. Each asks for one fact or quantity, and needs no other's answer.";

const EXTEND: &str = "Plan the next layer. Say in a few words what is still unknown. If the notes are enough to solve the \
    problem, `final` is true and the only thought asks for the result. Otherwise list only new questions. `parents` are \
    the numbers of the notes that a thought needs.";

const CLASSIFY: &str = "It is simple if a fact or a short calculation answers it, and complex only if it needs a plan of \
    its own. Which is it?";

const MARK_COMPLEX: &str = "A question is `complex` only if it needs a plan of its own.";

/// The whole reply is the thought's answer, so that no fact is left behind in its reasoning.
const EVALUATE: &str = "Answer just that, in a sentence or two, showing any calculation.";

const CONCLUDE: &str = "No more layers will be added. Write the final thought: the one question that is left, and in \
    `parents` the numbers of the notes that it needs.";

const FINAL_OF_TOP_GRAPH: &str = "Those notes may help, but they may be wrong. Now solve the problem itself:";

const FINAL_OF_NESTED_GRAPH: &str = "Now return to the question that was split up:";

/// At most this many bytes of a task are said again, from its end, where it says what is asked and in what form.
const LONGEST_REMINDER: usize = 1200;

/// Writes the agents' prompts for one question.
pub(super) struct AgentPrompts<'a> {
    question: &'a Question,
    /// With tools, the question's data is described and not shown.
    data: Option<&'a PreparedData>,
    settings: &'a Agot,
    /// For a first layer and a later one; each without `complex`, and with it.
    layers: [[Schema; 2]; 2],
    conclusion: Schema,
    verdict: Schema,
}

impl<'a> AgentPrompts<'a> {
    pub fn new(settings: &'a Agot, question: &'a Question, data: Option<&'a PreparedData>) -> Self {
        let most_thoughts = settings.max_layers * settings.max_nodes;
        let numbers = json!({"type": "array", "items": {"type": "integer"}, "maxItems": most_thoughts});
        let text = text();
        let flag = json!({"type": "boolean"});
        let fields = [("title", &text), ("question", &text), ("parents", &numbers)];
        let heading = [("strategy", &text), ("final", &flag)];
        let complex = [("complex", &flag)];
        let layer = |heading: &[(&str, &Value)], fields: &[_]| {
            let thoughts = list(object(fields), settings.max_nodes);
            schema(object(&[heading, &[("thoughts", &thoughts)]].concat()))
        };
        let both = |heading, fields| [layer(heading, fields), layer(heading, &[fields, &complex].concat())];
        Self {
            question: data.map_or(question, |data| &data.question),
            data,
            settings,
            layers: [both(&heading[..1], &fields[..2]), both(&heading, &fields)],
            conclusion: schema(object(&fields)),
            verdict: schema(object(&complex)),
        }
    }

    /// The agent that writes this graph's next layer.
    pub fn next_layer(&self, graph: &Graph) -> Prompt {
        let prompt = match (graph.layer_count(), graph.depth) {
            (0, 0) => self.prompt("open", OPEN),
            (0, _) => graph.show(self.prompt("open-nested", OPEN_NESTED)),
            _ => graph.show(self.prompt("extend", EXTEND)),
        };
        let marks_complex = self.settings.is_lean && graph.depth < self.settings.max_depth;
        let prompt = if marks_complex { prompt.detail(MARK_COMPLEX) } else { prompt };
        prompt.reply_schema(self.layers[graph.layer_count().min(1)][usize::from(marks_complex)].clone())
    }

    pub fn classify(&self, graph: &Graph, thought: &PendingThought) -> Prompt {
        graph.show(self.prompt("classify", CLASSIFY)).detail(graph.describe(thought)).reply_schema(self.verdict.clone())
    }

    pub fn evaluate(&self, graph: &Graph, thought: &PendingThought) -> Prompt {
        if thought.is_final {
            graph.show(self.settle(graph))
        } else {
            graph.show(self.prompt("evaluate", EVALUATE)).detail(graph.describe(thought))
        }
    }

    /// `evaluate` for a final thought with only the answers that it builds on, for when the whole graph is too much.
    pub fn evaluate_briefly(&self, graph: &Graph, thought: &PendingThought) -> Prompt {
        graph.show_parents_alone(self.settle(graph), thought)
    }

    pub fn conclude(&self, graph: &Graph) -> Prompt {
        graph.show(self.prompt("conclude", CONCLUDE)).reply_schema(self.conclusion.clone())
    }

    /// A call that stands for any other when the budget is divided.
    pub fn typical(&self, graph: &Graph) -> Prompt {
        self.evaluate(graph, &graph.plan(Proposal::plain_conclusion(), None))
    }

    /// A final thought is asked its graph's own task. A model's rewording of that often asks something else, and always
    /// drops the form that the answer must take.
    fn settle(&self, graph: &Graph) -> Prompt {
        let (task, lead, instruction) = match &graph.task {
            Some(task) => (task.clone(), FINAL_OF_NESTED_GRAPH, EVALUATE),
            None => (self.question.text(), FINAL_OF_TOP_GRAPH, ""),
        };
        let prompt = self.prompt("evaluate", instruction);
        match graph.latest_answer() {
            Some(_) => prompt.detail(lead).detail(last_lines(&task)),
            None => prompt,
        }
    }

    fn prompt(&self, agent: &str, instruction: &str) -> Prompt {
        let prompt = self
            .data
            .map_or_else(|| Prompt::new(agent, self.question, instruction), |data| data.prompt(agent, instruction));
        prompt.temperature(self.settings.temperature)
    }
}

fn last_lines(task: &str) -> String {
    let start = task.ceil_char_boundary(task.len().saturating_sub(LONGEST_REMINDER));
    match task[start..].split_once('\n') {
        _ if start == 0 => task.into(),
        Some((_, whole_lines)) => format!("…\n{whole_lines}"),
        None => format!("…{}", &task[start..]),
    }
}
