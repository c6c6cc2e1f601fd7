//! What the reader is told. All but the question is the same in every call, so a prefix cache serves it.

use std::sync::LazyLock;

use serde_json::{Map, json};
use thoughtloom_core::{Prompt, Question, Schema, pattern};
use thoughtloom_graphs::{AnswerKind, Graph, Task};

use super::problems::{FIELDS, SYNONYMS, problem_list, query_schema, task_named};
use crate::schemas::schema;

/// The name of the agent that reads questions.
pub const READER: &str = "reader";

const OPENING: &str = "You match a question about a graph to one of these problems. Towns, people and machines are \
    vertices. Roads, friendships and cables are edges.";

const RULES: &str = "Do not answer the question. In `meaning`, say briefly what it asks. Then copy the names of any vertices \
    that it gives, and name the problem in `task`.";

const CLOSING: &str = "If the question adds any other restriction, copy those words into `restriction`. Leave out what does not \
    apply. Reply in JSON.";

/// Problems that have no solver. Offered only `other`, a small model picks the task with the nearest name.
pub(super) const UNSOLVED: [&str; 5] =
    ["average", "vertices with a given property", "chromatic number", "vertex cover", "other"];

/// Each is a question, its meaning, its source, its target, its task and any more fields.
#[rustfmt::skip]
const EXAMPLES: [[&str; 6]; 29] = [
    ["Is there any way to get from Leeds to Porto?\nVertices: Leeds, Porto",
        "whether Leeds leads to Porto", "Leeds", "Porto", "reachability", ""],
    ["Which two airports have the most flights?", "the vertices with most edges", "", "", "highest degree", r#""count": 2"#],
    ["How many guests can I invite so that none of them know each other?",
        "most vertices with no edge between them", "", "", "maximum independent set", ""],
    ["Which pages link to index?\nVertices: index", "? links to index", "?", "index", "neighbours", ""],
    ["What is the cheapest way from P to Q without going through W?\nVertices: P, Q, W",
        "least cost from P to Q, with W removed", "P", "Q", "shortest path", r#""without": ["W"]"#],
    ["Can I drive down each road once and end where I began?",
        "every edge once, back to the start", "", "", "Eulerian circuit", ""],
    ["Which is the latest forebear that Ida and Max share?\nVertices: Ida, Max",
        "nearest vertex above Ida and Max", "Ida", "Max", "lowest common ancestor", ""],
    ["If backup is late, which jobs are held up?\nVertices: backup",
        "? depends on backup, by any number of edges", "?", "backup", "reachability", ""],
    ["Can a robot pass through all the rooms, entering none twice?",
        "every vertex once, ending anywhere", "", "", "Hamiltonian path", ""],
    ["Count the triangles whose edges all cost under 9.",
        "how many triangles", "", "", "number of triangles", r#""restriction": "whose edges all cost under 9""#],
    ["What must we spend on pipes, at the least, so that all the wells are joined?",
        "lightest edges that connect all vertices", "", "", "minimum spanning tree", ""],
    ["Which stations have exactly two lines?", "vertices that meet a test", "", "", "vertices with a given property", ""],
    ["How many links separate stop 4 and stop 31?", "distance from 4 to 31", "4", "31", "shortest path", ""],
    ["How many parts go into engine, at any depth?\nVertices: engine",
        "engine uses ?, by any number of edges; count them", "engine", "?", "reachability", r#""how_many": true"#],
    ["How far apart can two ports be, at worst?", "largest of all the distances", "", "", "diameter", ""],
    ["Who does Omar talk to?\nVertices: Omar", "Omar talks to ?", "Omar", "?", "neighbours", ""],
    ["Is there a bus route that serves every stop once and ends at its first?",
        "every vertex once, back to the start", "", "", "Hamiltonian cycle", ""],
    ["Which recipe has the most ingredients?", "? uses the most vertices", "?", "", "highest degree", ""],
    ["How much water can be pumped from station 5 to station 14?", "most flow from 5 to 14", "5", "14", "maximum flow", ""],
    ["Can a skier go down all the slopes without repeating one?",
        "every edge once, ending anywhere", "", "", "Eulerian path", ""],
    ["Quickest trip from Oslo to Rome with a stop in Graz?\nVertices: Oslo, Rome, Graz",
        "least time from Oslo to Rome, passing Graz", "Oslo", "Rome", "shortest path", r#""via": ["Graz"]"#],
    ["Which song is sampled by the most others?", "the most vertices use ?", "", "?", "highest degree", ""],
    ["Once pump 3 and pump 8 break, are the tanks still all joined?",
        "pieces left with 3 and 8 removed", "", "", "connected components", r#""without": ["3", "8"]"#],
    ["How many people admire Sven?\nVertices: Sven", "? admires Sven; count them", "?", "Sven", "neighbours", r#""how_many": true"#],
    ["Through which officer do most messages travel?", "the vertex on most shortest paths", "", "", "betweenness", ""],
    ["How many of the pupils are in year 9?", "count vertices that meet a test", "", "", "vertices with a given property", ""],
    ["Which pages link to nothing?", "vertices that meet a test", "", "", "vertices with a given property", ""],
    ["Whom do both Li and Zoe know?\nVertices: Li, Zoe", "vertices next to both Li and Zoe", "Li", "Zoe", "common neighbours", ""],
    ["How many lamps can hang on this tree if no two may be neighbours?",
        "most vertices of a tree with no edge between them", "", "", "tree independent set", ""],
];

static SYSTEM: LazyLock<String> = LazyLock::new(|| {
    let unsolved = UNSOLVED.map(|name| format!("- {name}")).join("\n");
    format!("{OPENING}\n{}\n{unsolved}\n\n{RULES} {FIELDS} {CLOSING}", problem_list())
});

/// What the form of a question says about its answer. The grammar leaves out the tasks that give another kind.
#[derive(Clone, Copy)]
enum Wanted {
    Anything,
    Number,
    Names,
}

static SCHEMAS: LazyLock<[Schema; 3]> =
    LazyLock::new(|| [Wanted::Anything, Wanted::Number, Wanted::Names].map(reply_schema));

impl Wanted {
    fn by(wording: &str) -> Self {
        if pattern!(r"(?i)(^|[.?!]\s+)(is|are|can|could|does|do)\b").is_match(wording) {
            Self::Anything
        } else if pattern!(r"(?i)\bhow many\b").is_match(wording) {
            Self::Number
        } else if pattern!(r"(?i)(^|[.?!,]\s+)(which|who|list|name)\b|\b(list|names?) of\b").is_match(wording) {
            Self::Names
        } else {
            Self::Anything
        }
    }

    fn allows(self, name: &str) -> bool {
        // Reachability also stands for the vertices that are reached.
        let is_yes_or_no = |task: Task| task.answer_kind() == AnswerKind::YesNo && task != Task::Connectivity;
        match self {
            Self::Anything => true,
            Self::Number => !task_named(name).is_some_and(is_yes_or_no),
            Self::Names => Self::Number.allows(name) && !name.starts_with("number of"),
        }
    }
}

/// That of a query, between a `meaning` and a `restriction`. The two ends come before the task, and are required: a small
/// model that may leave them out does so, and then names a task about the whole graph.
fn reply_schema(wanted: Wanted) -> Schema {
    let mut whole = query_schema();
    let required = ["meaning", "source", "target", "task"];
    let mut properties = Map::from_iter(required.map(|name| (name.into(), json!({"type": "string"}))));
    properties.extend(whole["properties"].as_object().cloned().unwrap_or_default());
    properties.insert("restriction".into(), json!({"type": "string"}));
    if let Some(names) = properties["task"]["enum"].as_array_mut() {
        names.extend(SYNONYMS.map(|(_, name)| name).into_iter().chain(UNSOLVED).map(Into::into));
        names.retain(|name| name.as_str().is_some_and(|name| wanted.allows(name)));
    }
    whole["properties"] = properties.into();
    whole["required"] = json!(required);
    schema(whole)
}

/// The call that [`read_question`](super::read_question) makes.
pub fn reading_prompt(wording: &str, graph: &Graph) -> Prompt {
    // A model cannot know that `files` is a vertex.
    let names = graph.named_in(wording).join(", ");
    let mut primed =
        Question::new(if names.is_empty() { wording.into() } else { format!("{wording}\nVertices: {names}") });
    for example in EXAMPLES {
        primed = primed.exchange(example[0], reply_to(example));
    }
    let schema = SCHEMAS[Wanted::by(wording) as usize].clone();
    Prompt::new(READER, &primed, "").system(&*SYSTEM).temperature(0.0).reply_schema(schema).showing_shape()
}

fn reply_to([_, meaning, source, target, task, more]: [&str; 6]) -> String {
    let comma = if more.is_empty() { "" } else { ", " };
    format!(r#"{{"meaning": "{meaning}", "source": "{source}", "target": "{target}", "task": "{task}"{comma}{more}}}"#)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_is_offered_only_the_tasks_that_could_answer_it() {
        let offers = |wording, name| Wanted::by(wording).allows(name);
        assert!(offers("Can two teams be formed? Say how many.", "bipartiteness"));
        assert!(!offers("How many pairs can dance?", "bipartiteness") && offers("How many?", "reachability"));
        assert!(!offers("Which towns must all cross?", "number of bridges") && offers("Who?", "betweenness"));
    }

    #[test]
    fn every_example_fits_the_schema() {
        for example in EXAMPLES {
            let schema = &SCHEMAS[Wanted::by(example[0]) as usize];
            assert!(schema.allows(&serde_json::from_str(&reply_to(example)).unwrap()), "{example:?}");
        }
    }
}
