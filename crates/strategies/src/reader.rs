//! Reading a question in words as one of the graph tasks. The graph is never sent, so its size does not matter.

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

const OPENING: &str = "You match a question about a graph to one of these tasks. The question may speak of cities, roads, \
    people or pipes for vertices and edges.";

const RULES: &str = "Do not answer the question. In `problem`, give graph theory's name for what it asks. Then name the task. \
    If it is about two vertices, copy their names into `source` and `target`. If it adds a restriction that the task \
    lacks, copy those words into `restriction`. Leave empty what does not apply. Reply in JSON.";

/// A model knows problems by their textbook names, so it gives that first, and only then picks among ours.
const FIELDS: [&str; 5] = ["problem", "task", "source", "target", "restriction"];

/// Questions with their readings. They are the same for every question, so the model reads them once.
const EXAMPLES: [(&str, [&str; 5]); 7] = [
    ("Is there any way to get from Leeds to Porto?", ["reachability", "connectivity", "Leeds", "Porto", ""]),
    ("Which node has the most neighbours?", ["maximum degree", OTHER, "", "", ""]),
    (
        "How many guests can I invite so that none of them know each other?",
        ["maximum independent set", "max-independent-set", "", "", ""],
    ),
    (
        "What is the cheapest way from P to Q without going through W?",
        ["shortest path", "shortest-path", "P", "Q", "without going through W"],
    ),
    ("Can I drive down each road once and end where I began?", ["Eulerian circuit", "eulerian-circuit", "", "", ""]),
    (
        "Count the triangles that include node 8.",
        ["triangle counting", "triangle-count", "", "", "that include node 8"],
    ),
    ("How much water can be pumped from station 5 to station 14?", ["maximum flow", "max-flow", "5", "14", ""]),
];

static TASK_LIST: LazyLock<String> = LazyLock::new(|| {
    let lines = Task::ALL.map(|task| format!("{task}: {}", task.summary())).join("\n");
    format!(
        "{OPENING}\n{lines}\n{OTHER}: anything else, such as a degree or a count of connected components\n\n{RULES}"
    )
});

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let names: Vec<_> = Task::ALL.map(Task::name).into_iter().chain([OTHER]).collect();
    let (task, text) = (json!({"type": "string", "enum": names}), json!({"type": "string"}));
    schema(object(&FIELDS.map(|field| (field, if field == "task" { &task } else { &text }))))
});

/// How a model read a question.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reading {
    /// The task, or `None` if the question is none of the 24.
    pub task: Option<Task>,
    /// The names of the source and the target, for a task that takes them. They may be no vertices of the graph.
    pub pair: Option<[String; 2]>,
    /// The words of the question that ask for something which the task ignores, so that its solver cannot answer.
    pub condition: Option<String>,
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
    #[serde(default)]
    restriction: Option<String>,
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
    let show = |question: Question, (asked, reading): (&str, [&str; 5])| {
        let fields: Vec<_> =
            FIELDS.iter().zip(reading).map(|(field, value)| format!(r#""{field}": "{value}""#)).collect();
        question.exchange(asked, format!("{{{}}}", fields.join(", ")))
    };
    let primed = EXAMPLES.into_iter().fold(question.clone(), show);
    Prompt::new(READER, &primed, "").system(&*TASK_LIST).temperature(0.0).reply_schema(SCHEMA.clone()).showing_shape()
}

/// Has a model read a question, in one call.
pub async fn read_question(question: &Question, cx: &Context) -> Result<Reading, Failure> {
    let Reply { task, source, target, restriction } = cx.json(reading_prompt(question)).await?;
    let name = |vertex: Value| match vertex {
        Value::String(name) => name,
        Value::Null => String::new(),
        number => number.to_string(),
    };
    let pair = task.is_some_and(Task::takes_pair).then(|| [source, target].map(name));
    let condition = restriction.filter(|words| task.is_some() && !words.trim().is_empty());
    Ok(Reading { task, pair, condition })
}
