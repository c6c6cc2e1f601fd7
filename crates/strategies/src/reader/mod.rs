//! Reading a question in words as one of the graph tasks. The graph is never sent, so its size does not matter.

mod prompt;

use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use thoughtloom_core::{Context, Failure, Question};
use thoughtloom_graphs::Task;

pub use self::prompt::{READER, reading_prompt};

/// How a model read a question.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Interpretation {
    /// The task, or `None` if the question is none of the 24.
    pub task: Option<Task>,
    /// The names of the source and the target, for a task that takes them. They may be no vertices of the graph.
    pub pair: Option<[String; 2]>,
    /// The words of the question that ask for something which the task ignores, so that its solver cannot answer.
    pub condition: Option<String>,
}

impl fmt::Display for Interpretation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(task) = self.task else { return f.write_str("none of the 24 tasks") };
        write!(f, "{task} ({})", task.summary())?;
        if let Some([source, target]) = &self.pair {
            write!(f, ", for {source:?} and {target:?}")?;
        }
        if let Some(words) = &self.condition {
            write!(f, ", with a condition that its solver ignores: {words:?}")?;
        }
        Ok(())
    }
}

#[derive(Deserialize, JsonSchema)]
struct Reply {
    #[schemars(with = "String")]
    #[serde(deserialize_with = "task_if_solved")]
    task: Option<Task>,
    #[serde(default)]
    source: Value,
    #[serde(default)]
    target: Value,
    #[serde(default)]
    restriction: Option<String>,
}

fn task_if_solved<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<Task>, D::Error> {
    let name = String::deserialize(from)?;
    match prompt::task_named(&name) {
        None if !prompt::UNSOLVED.contains(&name.as_str()) => {
            Err(serde::de::Error::custom(format!("{name:?} is not one of the problems")))
        }
        task => Ok(task),
    }
}

/// Has a model read a question, in one call.
pub async fn read_question(question: &Question, cx: &Context) -> Result<Interpretation, Failure> {
    let Reply { task, source, target, restriction } = cx.json(reading_prompt(question)).await?;
    let Some(task) = task else { return Ok(Interpretation { task: None, pair: None, condition: None }) };
    let vertices = [source, target].map(|vertex| match vertex {
        Value::String(name) => name,
        Value::Null => String::new(),
        number => number.to_string(),
    });
    let condition = restriction.filter(|words| !words.trim().is_empty());
    if task.takes_pair() {
        return Ok(Interpretation { task: Some(task), pair: Some(vertices), condition });
    }
    // A solver that takes no vertices would answer for the whole graph.
    let ignored: Vec<_> = vertices.into_iter().filter(|name| !name.trim().is_empty()).collect();
    let condition = condition.or_else(|| (!ignored.is_empty()).then(|| format!("for {}", ignored.join(" and "))));
    Ok(Interpretation { task: Some(task), pair: None, condition })
}
