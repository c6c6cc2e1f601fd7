//! Reading a question in words as one of the graph tasks. The graph is never sent, so its size does not matter.

mod conditions;
mod corrections;
mod follow_up;
mod problems;
mod prompt;

use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;
use thoughtloom_core::{Context, Failure};
use thoughtloom_graphs::{Graph, NamedQuery};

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
    let ignored = conditions::take_ignored(&mut query, wording, graph);
    let condition = restriction.or_else(|| graph.attribute_named_in(wording)).or(ignored);
    if condition.is_none() {
        query.task = follow_up::confirmed_task(&query, wording, cx).await?;
    }
    Ok(Interpretation { query: Some(query), condition })
}
