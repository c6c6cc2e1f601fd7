//! Reading a question in words as one of the graph tasks. The graph is never sent, so its size does not matter.

mod examples;

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use thoughtloom_core::{Context, Failure, Prompt, Question, Schema};
use thoughtloom_graphs::Task;

use crate::schemas::{object, schema};

/// The name of the agent that reads questions.
pub const READER: &str = "reader";

const OTHER: &str = "other";

/// The vertices of each example. They differ, or a small model would take them for part of the form.
const NAMES: [[&str; 2]; 3] = [["5", "14"], ["Leeds", "Porto"], ["M", "R"]];

const RULES: &str = "Do not answer the question. Name the task that it asks for, or `other` if none fits it exactly. If it \
    is about two vertices, copy their names into `source` and `target`; otherwise leave those empty. Reply \
    with one JSON object of `task`, `source` and `target`.";

static TASK_LIST: LazyLock<String> = LazyLock::new(|| {
    let lines = Task::ALL.map(|task| format!("{task}: {}", task.summary())).join("\n");
    format!("You match a question about a graph to one of these tasks.\n{lines}\n{OTHER}: anything else\n\n{RULES}")
});

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let names: Vec<_> = Task::ALL.map(Task::name).into_iter().chain([OTHER]).collect();
    let name = json!({"type": "string"});
    schema(object(&[("task", &json!({"type": "string", "enum": names})), ("source", &name), ("target", &name)]))
});

/// How a model read a question.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reading {
    /// The task, or `None` if the question is none of the 24.
    pub task: Option<Task>,
    /// The names of the source and the target, for a task that takes them. They may be no vertices of the graph.
    pub pair: Option<[String; 2]>,
}

#[derive(Deserialize, JsonSchema)]
struct Reply {
    #[schemars(with = "String")]
    #[serde(deserialize_with = "task_or_other")]
    task: Option<Task>,
    #[serde(default)]
    source: Value,
    #[serde(default)]
    target: Value,
}

fn task_or_other<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<Task>, D::Error> {
    let name = String::deserialize(from)?;
    (name != OTHER)
        .then(|| name.parse())
        .transpose()
        .map_err(|_| serde::de::Error::custom(format!("{name:?} is not one of the tasks")))
}

/// The call that [`read_question`] makes.
pub fn reading_prompt(question: &Question) -> Prompt {
    let show = |question: Question, ((task, asked), names): ((Task, &str), [&str; 2])| {
        let [source, target] = if task.takes_pair() { names } else { [""; 2] };
        let reply = format!(r#"{{"task": "{task}", "source": "{source}", "target": "{target}"}}"#);
        question.exchange(asked.replace("SOURCE", source).replace("TARGET", target), reply)
    };
    let primed = examples::closest(&question.text(), NAMES.len()).into_iter().zip(NAMES).fold(question.clone(), show);
    Prompt::new(READER, &primed, "").system(&*TASK_LIST).temperature(0.0).reply_schema(SCHEMA.clone()).showing_shape()
}

/// Has a model read a question, in one call.
pub async fn read_question(question: &Question, cx: &Context) -> Result<Reading, Failure> {
    let Reply { task, source, target } = cx.json(reading_prompt(question)).await?;
    let name = |vertex: Value| match vertex {
        Value::String(name) => name,
        Value::Null => String::new(),
        number => number.to_string(),
    };
    Ok(Reading { task, pair: task.is_some_and(Task::takes_pair).then(|| [source, target].map(name)) })
}
