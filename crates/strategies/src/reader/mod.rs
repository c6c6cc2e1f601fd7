//! Reading a question in words as one of the graph tasks. The graph is never sent, so its size does not matter.

mod corrections;
mod follow_up;
mod problems;
mod prompt;

use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;
use thoughtloom_core::{Context, Failure};
use thoughtloom_graphs::{Graph, NamedQuery, Task};

pub(crate) use self::problems::{FIELDS, QueryFields, arguments_for, problem_list, query_schema};
pub use self::prompt::{READER, reading_prompt};

/// How a model read a question.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Interpretation {
    /// The task and its vertices, or `None` if the question is none of the tasks.
    pub query: Option<NamedQuery>,
    /// What the question asks for that the task ignores, so that its solver cannot answer.
    pub condition: Option<String>,
}

impl Interpretation {
    /// The query, if its solver answers the whole question.
    pub fn solvable(&self) -> Option<&NamedQuery> {
        self.query.as_ref().filter(|_| self.condition.is_none())
    }
}

impl fmt::Display for Interpretation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(query) = &self.query else { return f.write_str("none of the tasks that have a solver") };
        query.fmt(f)?;
        match &self.condition {
            Some(words) => write!(f, ", with a condition that its solver ignores: {words:?}"),
            None => Ok(()),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(try_from = "ReplyFields")]
#[schemars(with = "serde_json::Value")]
struct Reply(ReplyFields);

#[derive(Deserialize)]
struct ReplyFields {
    #[serde(default)]
    meaning: Option<String>,
    #[serde(flatten)]
    query: QueryFields,
    #[serde(default)]
    restriction: Option<String>,
}

/// A made-up task is an error, so that the model is asked again.
impl TryFrom<ReplyFields> for Reply {
    type Error = String;

    fn try_from(fields: ReplyFields) -> Result<Self, String> {
        let name = fields.query.task.as_str();
        if problems::task_named(name).is_none() && !prompt::UNSOLVED.contains(&name) {
            return Err(format!("{name:?} is not one of the problems"));
        }
        Ok(Self(fields))
    }
}

/// Has a model read a question. That takes one call, or two for some rankings and groups.
pub async fn read_question(wording: &str, graph: &Graph, cx: &Context) -> Result<Interpretation, Failure> {
    let Reply(ReplyFields { meaning, query, restriction }) = cx.json(reading_prompt(wording, graph)).await?;
    let Some(mut query) = query.into_query() else { return Ok(Interpretation { query: None, condition: None }) };
    let restriction = restriction.filter(|words| !words.trim().is_empty());
    corrections::apply(&mut query, wording, &meaning.unwrap_or_default(), graph);
    let condition = restriction.or(take_ignored(&mut query, graph));
    if condition.is_none() {
        query.task = follow_up::confirmed_task(&query, wording, cx).await?;
    }
    Ok(Interpretation { query: Some(query), condition })
}

/// Takes out what the task has no use for, and words it. Its solver would answer another question without it.
fn take_ignored(query: &mut NamedQuery, graph: &Graph) -> Option<String> {
    let task = query.task;
    let mut ignored = Vec::new();
    ignored.extend(query.source.take_if(|_| !task.takes_pair() && !task.takes_vertex()));
    ignored.extend(query.target.take_if(|_| !task.takes_pair()));
    // A model that must fill in both ends may put a common noun there, or a vertex that it has placed already.
    ignored.retain(|name| !query.avoid.contains(name));
    ignored.retain(|name| graph.find(name).is_ok() || name.contains(|c: char| c.is_uppercase() || c.is_numeric()));
    if task != Task::ShortestPath {
        ignored.append(&mut query.via);
    }
    ignored.extend(query.count.take_if(|_| !task.takes_count()).map(|count| count.to_string()));
    if query.is_counted && !task.lists_vertices() {
        query.is_counted = false;
        ignored.push("a number".into());
    }
    (!ignored.is_empty()).then(|| format!("for {}", ignored.join(" and ")))
}
