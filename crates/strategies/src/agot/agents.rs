//! The six agents: what each is told, and what it replies.
//!
//! The prompts hold no worked examples, because small models copy them into their replies.

use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use thoughtloom_core::{Prompt, Question, Schema};

use super::Agot;
use super::graph::{Graph, Planned};
use crate::schemas::{list, object, schema, text};

pub(super) const NAMES: [&str; 6] = ["open", "open-nested", "extend", "classify", "evaluate", "conclude"];

const SYSTEM: &str = "You solve the user's problem by building a graph of thoughts, one layer at a time. A thought is \
    one small question. It is answered separately, and later thoughts build on its answer. Do only the job that \
    ends the user's message.";

const OPEN: &str = "Do not solve the problem yet. Say in one sentence what must be found first. Then list the smaller \
    questions that find it, one for each fact or quantity that is needed, each with a short title. They must differ \
    from each other, and none may need another's answer.";

const OPEN_NESTED: &str = "The current thought is too complex to answer at once. Say in one sentence what must be \
    found first. Then list the simpler questions that find it, each with a short title. They must differ from each \
    other, and none may need another's answer.";

const EXTEND: &str = "Plan the next layer. Say in one sentence what is still to be found or checked. Then list new \
    questions that find it, each with a short title, and in `parents` the numbers of the thoughts whose answers it \
    needs. Repeat no earlier question. If the answers above already settle the task, list one question that asks \
    for the result, with `final` true. Otherwise `final` is false.";

const CLASSIFY: &str = "Judge the current thought. It is complex only if answering it takes several separate pieces of \
    work. A thought that one fact, one calculation or a few sentences can settle is not complex.";

const MARK_COMPLEX: &str =
    "Set a question's `complex` to true only if answering it takes several separate pieces of work.";

const EVALUATE: &str = "Answer the current thought's question, using any answers that it builds on. In `reasoning`, give \
    the facts that bear on it and what follows from them, step by step. Then put the result alone in `answer`.";

const CONCLUDE: &str = "No more layers will be added. Write the final thought: a short title, the one question \
    that is left to answer, and in `parents` the numbers of the thoughts whose answers it needs.";

const FINAL_OF_TOP_GRAPH: &str = "This is the final thought. Its answer is all that the user will see, so it must answer \
    the user's question itself, in the form that they asked for.";

const FINAL_OF_NESTED_GRAPH: &str = "This is the final sub-thought. Its answer must settle the task that was split up.";

/// A task up to this many bytes is said again where a model would otherwise lose sight of it.
const LONGEST_REMINDER: usize = 600;

/// The reply of `open`, `open-nested` and `extend`.
#[derive(Debug, Deserialize, JsonSchema)]
pub(super) struct Layer {
    #[serde(default)]
    pub strategy: String,
    #[serde(deserialize_with = "at_least_one")]
    pub thoughts: Vec<Proposal>,
}

/// A thought as a model writes it; also the reply of `conclude`.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
pub(super) struct Proposal {
    pub title: String,
    /// Asked for as `question`, or small models write an answer here.
    #[serde(rename = "question", alias = "content")]
    pub content: String,
    #[serde(default)]
    pub parents: Vec<Parent>,
    #[serde(default, rename = "final")]
    pub is_final: bool,
    #[serde(default)]
    pub complex: bool,
}

/// A reference to an earlier thought. The schema asks for a number, but `"thought 2"` is as clear.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub(super) struct Parent(Value);

/// The reply of `classify`.
#[derive(Debug, Deserialize, JsonSchema)]
pub(super) struct Verdict {
    pub complex: bool,
}

impl Proposal {
    /// The final thought of a graph for which no model wrote one.
    pub fn plain_conclusion() -> Self {
        let content = "Give the answer, from whatever is known so far.";
        Self { title: "Answer".into(), content: content.into(), is_final: true, ..Self::default() }
    }
}

impl Parent {
    pub fn number(&self) -> Option<usize> {
        match &self.0 {
            Value::String(text) => text.trim_matches(|c: char| !c.is_ascii_digit()).parse().ok(),
            number => number.as_u64()?.try_into().ok(),
        }
    }
}

impl fmt::Display for Parent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

fn at_least_one<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<Proposal>, D::Error> {
    let mut thoughts = Vec::<Proposal>::deserialize(from)?;
    thoughts.retain(|thought| !thought.title.trim().is_empty() || !thought.content.trim().is_empty());
    if thoughts.is_empty() { Err(serde::de::Error::custom("it had no thoughts")) } else { Ok(thoughts) }
}

/// Writes the agents' prompts for one question.
pub(super) struct Agents<'a> {
    question: &'a Question,
    settings: &'a Agot,
    /// For a first layer and a later one; each without `complex`, and with it.
    layers: [[Schema; 2]; 2],
    conclusion: Schema,
    verdict: Schema,
}

impl<'a> Agents<'a> {
    pub fn new(settings: &'a Agot, question: &'a Question) -> Self {
        let most_thoughts = settings.max_layers * settings.max_nodes;
        let numbers = json!({"type": "array", "items": {"type": "integer"}, "maxItems": most_thoughts});
        let (text, flag) = (text(), json!({"type": "boolean"}));
        let fields = [("title", &text), ("question", &text), ("parents", &numbers), ("final", &flag)];
        let complex = [("complex", &flag)];
        let layer = |fields: &[_]| {
            schema(object(&[("strategy", &text), ("thoughts", &list(object(fields), settings.max_nodes))]))
        };
        Self {
            question,
            settings,
            layers: [&fields[..2], &fields].map(|fields| [layer(fields), layer(&[fields, &complex].concat())]),
            conclusion: schema(object(&fields[..3])),
            verdict: schema(object(&complex)),
        }
    }

    /// The agent that writes this graph's next layer.
    pub fn next_layer(&self, graph: &Graph) -> Prompt {
        let prompt = match (graph.layer_count(), graph.depth) {
            (0, 0) => self.prompt("open", OPEN),
            (0, _) => graph.show(self.prompt("open-nested", OPEN_NESTED)),
            _ => self.remind(graph.show_parent_choices(self.prompt("extend", EXTEND)), graph),
        };
        let marks_complex = self.settings.is_lean && graph.depth < self.settings.max_depth;
        let prompt = if marks_complex { prompt.detail(MARK_COMPLEX) } else { prompt };
        prompt.reply_schema(self.layers[graph.layer_count().min(1)][usize::from(marks_complex)].clone())
    }

    pub fn classify(&self, graph: &Graph, thought: &Planned) -> Prompt {
        graph.show(self.prompt("classify", CLASSIFY)).detail(graph.describe(thought)).reply_schema(self.verdict.clone())
    }

    pub fn evaluate(&self, graph: &Graph, thought: &Planned) -> Prompt {
        self.with_thought(graph.show(self.prompt("evaluate", EVALUATE)), graph, thought)
    }

    /// `evaluate` with only the answers that the thought builds on, for when the whole graph is too much.
    pub fn evaluate_briefly(&self, graph: &Graph, thought: &Planned) -> Prompt {
        self.with_thought(graph.show_task_alone(self.prompt("evaluate", EVALUATE)), graph, thought)
    }

    pub fn conclude(&self, graph: &Graph) -> Prompt {
        self.remind(graph.show_parent_choices(self.prompt("conclude", CONCLUDE)), graph)
            .reply_schema(self.conclusion.clone())
    }

    /// A call that stands for any other when the budget is divided.
    pub fn typical(&self, graph: &Graph) -> Prompt {
        self.evaluate(graph, &graph.plan(Proposal::plain_conclusion(), None))
    }

    fn with_thought(&self, prompt: Prompt, graph: &Graph, thought: &Planned) -> Prompt {
        let prompt = prompt.detail(graph.describe(thought));
        match (thought.is_final, graph.depth) {
            (false, _) => prompt,
            (true, 0) => self.remind(prompt.detail(FINAL_OF_TOP_GRAPH), graph),
            (true, _) => self.remind(prompt.detail(FINAL_OF_NESTED_GRAPH), graph),
        }
    }

    fn remind(&self, prompt: Prompt, graph: &Graph) -> Prompt {
        let task = graph.task.clone().unwrap_or_else(|| self.question.text());
        if task.len() <= LONGEST_REMINDER { prompt.detail(format!("The question to settle: {task}")) } else { prompt }
    }

    fn prompt(&self, agent: &str, instruction: &str) -> Prompt {
        Prompt::new(agent, self.question, instruction).system(SYSTEM).temperature(self.settings.temperature)
    }
}
