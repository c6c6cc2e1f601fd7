//! A second, narrow question about a reading that a small model falls back on when it is unsure.
//!
//! Among some fifty problems it takes most rankings for degree, and most groups for components. Among a few, having
//! copied the words that matter, it seldom errs.

use std::sync::LazyLock;

use serde_json::{Value, json};
use thoughtloom_core::{Context, Failure, Prompt, Question, Schema, Stop, pattern};
use thoughtloom_graphs::{NamedQuery, Task};

use super::READER;
use super::corrections::measure_named_in;
use crate::schemas::schema;

/// A choice among a few tasks.
struct FollowUp {
    question: &'static str,
    /// Each has the name that the model is offered.
    tasks: &'static [(&'static str, Task)],
    /// Each is a question, the words in it that tell, and a task's name.
    examples: &'static [[&'static str; 3]],
    schema: LazyLock<Schema>,
}

static RANKING: FollowUp = FollowUp {
    question: "Which centrality does the question ask for? degree: most direct links. betweenness: on the most routes \
        between others. closeness: fewest steps from all others. PageRank: most important or influential.",
    tasks: &[
        ("degree", Task::TopDegree),
        ("betweenness", Task::Betweenness),
        ("closeness", Task::Closeness),
        ("PageRank", Task::Pagerank),
    ],
    examples: &[
        ["Through which officer do most messages travel?", "most messages travel through", "betweenness"],
        ["Which two shops are handiest for all the rest?", "handiest for all the rest", "closeness"],
        ["Which three airports have the most flights?", "have the most flights", "degree"],
        ["Which two papers carry the most weight in the field?", "carry the most weight", "PageRank"],
        ["Which recipe has the most ingredients?", "has the most ingredients", "degree"],
    ],
    schema: LazyLock::new(|| RANKING.reply_schema()),
};

static GROUPING: FollowUp = FollowUp {
    question: "Does the question ask for disconnected pieces, which have no link at all between them, or for clusters, \
        which are natural or closely knit groups?",
    tasks: &[("disconnected pieces", Task::Components), ("clusters", Task::Communities)],
    examples: &[
        ["How many camps do the voters tend to form?", "camps they tend to form", "clusters"],
        ["How many parts are cut off from each other?", "cut off from each other", "disconnected pieces"],
        ["Sort the pupils into their cliques.", "their cliques", "clusters"],
        ["Is every town connected to every other?", "every town connected", "disconnected pieces"],
    ],
    schema: LazyLock::new(|| GROUPING.reply_schema()),
};

/// The task that the question means. The first reading stands if there is no room to ask, or no usable reply.
pub(super) async fn confirmed_task(query: &NamedQuery, wording: &str, cx: &Context) -> Result<Task, Failure> {
    let names_the_kind = pattern!(r"(?i)connected|component|block").is_match(wording);
    let follow_up = match query.task {
        Task::TopDegree if measure_named_in(wording).is_none() => &RANKING,
        Task::Components | Task::BiconnectedComponents if query.avoid.is_empty() && !names_the_kind => &GROUPING,
        task => return Ok(task),
    };
    let prompt = follow_up.prompt(wording);
    if cx.affordable_calls(&prompt) == 0 {
        return Ok(query.task);
    }
    match cx.json::<Value>(prompt).await {
        Ok(reply) => {
            Ok(follow_up.tasks.iter().find(|(name, _)| reply["kind"] == *name).map_or(query.task, |&(_, task)| task))
        }
        Err(failure) if failure.stop() == Stop::Outage => Err(failure),
        Err(failure) => cx.carry_on_after(failure).map(|()| query.task),
    }
}

impl FollowUp {
    fn prompt(&self, wording: &str) -> Prompt {
        let primed = self.examples.iter().fold(Question::new(wording), |primed, [question, words, kind]| {
            primed.exchange(*question, format!(r#"{{"words": "{words}", "kind": "{kind}"}}"#))
        });
        let system = format!("{} Copy the words that tell, and then name the kind, in JSON.", self.question);
        Prompt::new(READER, &primed, "")
            .system(system)
            .temperature(0.0)
            .reply_schema(self.schema.clone())
            .showing_shape()
    }

    fn reply_schema(&self) -> Schema {
        let names: Vec<_> = self.tasks.iter().map(|(name, _)| name).collect();
        schema(json!({
            "type": "object",
            "properties": {"words": {"type": "string"}, "kind": {"type": "string", "enum": names}},
            "required": ["words", "kind"],
            "additionalProperties": false,
        }))
    }
}
