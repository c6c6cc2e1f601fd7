//! What the reader is told. All but the question is the same in every call, so a prefix cache serves it.

use std::sync::LazyLock;

use serde_json::{Map, json};
use thoughtloom_core::{Prompt, Question, Schema};
use thoughtloom_graphs::Graph;

use super::problems::{FIELDS, problem_list, query_schema};
use crate::schemas::schema;

/// The name of the agent that reads questions.
pub const READER: &str = "reader";

const OPENING: &str = "You match a question about a graph to one of these problems. Towns, people and machines are \
    vertices. Roads, friendships and cables are edges.";

const RULES: &str = "Do not answer the question. In `meaning`, say briefly what it asks. Then name the problem in `task`, and \
    copy the names of any given vertices.";

const CLOSING: &str = "If the question adds any other restriction, copy those words into `restriction`. Leave out what does not \
    apply. Reply in JSON.";

/// Problems that have no solver. Offered only `other`, a small model picks the task with the nearest name.
pub(super) const UNSOLVED: [&str; 5] =
    ["average", "vertices with a given property", "chromatic number", "vertex cover", "other"];

/// Each is a question, its meaning, its task and any more fields.
#[rustfmt::skip]
const EXAMPLES: [[&str; 4]; 28] = [
    ["Is there any way to get from Leeds to Porto?\nVertices: \"Leeds\", \"Porto\"",
        "whether Leeds leads to Porto", "reachability", r#""source": "Leeds", "target": "Porto""#],
    ["Which two airports have the most flights?", "the vertices with most edges", "highest degree", r#""count": 2"#],
    ["How many guests can I invite so that none of them know each other?",
        "most vertices with no edge between them", "maximum independent set", ""],
    ["Which pages link to index?\nVertices: \"index\"", "? links to index", "neighbours", r#""source": "?", "target": "index""#],
    ["What is the cheapest way from P to Q without going through W?\nVertices: \"P\", \"Q\", \"W\"",
        "least cost from P to Q, with W removed", "shortest path", r#""source": "P", "target": "Q", "without": ["W"]"#],
    ["Can I drive down each road once and end where I began?", "every edge once, back to the start", "Eulerian circuit", ""],
    ["Which is the latest forebear that Ida and Max share?\nVertices: \"Ida\", \"Max\"",
        "nearest vertex above Ida and Max", "lowest common ancestor", r#""source": "Ida", "target": "Max""#],
    ["Which jobs are held up when backup is late?\nVertices: \"backup\"",
        "? depends on backup, by any number of edges", "reachability", r#""source": "?", "target": "backup""#],
    ["Can a robot pass through all the rooms, entering none twice?", "every vertex once, ending anywhere", "Hamiltonian path", ""],
    ["Count the triangles whose edges all cost under 9.",
        "how many triangles", "number of triangles", r#""restriction": "whose edges all cost under 9""#],
    ["What must we spend on pipes, at the least, so that all the wells are joined?",
        "lightest edges that connect all vertices", "minimum spanning tree", ""],
    ["Which stations have exactly two lines?", "vertices that meet a test", "vertices with a given property", ""],
    ["What distance separates stop 4 and stop 31?", "distance from 4 to 31", "shortest path", r#""source": "4", "target": "31""#],
    ["How many parts go into engine, at any depth?\nVertices: \"engine\"",
        "engine uses ?, by any number of edges; count them", "reachability", r#""source": "engine", "target": "?", "how_many": true"#],
    ["How far apart can two ports be, at worst?", "largest of all the distances", "diameter", ""],
    ["Who does Omar talk to?\nVertices: \"Omar\"", "Omar talks to ?", "neighbours", r#""source": "Omar", "target": "?""#],
    ["Is there a bus route that serves every stop once and ends at its first?",
        "every vertex once, back to the start", "Hamiltonian cycle", ""],
    ["Which recipe calls for the most others?", "? uses the most vertices", "highest degree", r#""source": "?""#],
    ["How much water can be pumped from station 5 to station 14?",
        "most flow from 5 to 14", "maximum flow", r#""source": "5", "target": "14""#],
    ["Can a skier go down all the slopes without repeating one?", "every edge once, ending anywhere", "Eulerian path", ""],
    ["Quickest trip from Oslo to Rome with a stop in Graz?\nVertices: \"Graz\", \"Oslo\", \"Rome\"",
        "least time from Oslo to Rome, passing Graz", "shortest path", r#""source": "Oslo", "target": "Rome", "via": ["Graz"]"#],
    ["Which song is sampled by the most others?", "the most vertices use ?", "highest degree", r#""target": "?""#],
    ["Once pump 3 and pump 8 break, are the tanks still all joined?",
        "pieces left with 3 and 8 removed", "connected components", r#""without": ["3", "8"]"#],
    ["How many people write to Sven?\nVertices: \"Sven\"",
        "? writes to Sven; count them", "neighbours", r#""source": "?", "target": "Sven", "how_many": true"#],
    ["Through which officer do most messages travel?", "the vertex on most shortest paths", "betweenness", ""],
    ["How many of the pupils are in year 9?", "count vertices that meet a test", "vertices with a given property", ""],
    ["Whom do both Li and Zoe know?\nVertices: \"Li\", \"Zoe\"",
        "vertices next to both Li and Zoe", "common neighbours", r#""source": "Li", "target": "Zoe""#],
    ["How many lamps can hang on this tree if no two may be neighbours?",
        "most vertices of a tree with no edge between them", "tree independent set", ""],
];

static SYSTEM: LazyLock<String> = LazyLock::new(|| {
    let unsolved = UNSOLVED.map(|name| format!("- {name}")).join("\n");
    format!("{OPENING}\n{}\n{unsolved}\n\n{RULES} {FIELDS} {CLOSING}", problem_list())
});

/// That of a query, between a `meaning` and a `restriction`.
static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let mut whole = query_schema();
    let mut properties = Map::from_iter([("meaning".into(), json!({"type": "string"}))]);
    properties.extend(whole["properties"].as_object().cloned().unwrap_or_default());
    properties.insert("restriction".into(), json!({"type": "string"}));
    if let Some(names) = properties["task"]["enum"].as_array_mut() {
        names.extend(UNSOLVED.map(Into::into));
    }
    whole["properties"] = properties.into();
    whole["required"] = json!(["meaning", "task"]);
    schema(whole)
});

/// A question with a line that says which of its words are vertices. A model cannot know that `files` is one.
pub fn with_vertex_names(question: &str, graph: &Graph) -> Question {
    let names: Vec<_> = graph.named_in(question).iter().map(|name| json!(name).to_string()).collect();
    Question::new(if names.is_empty() {
        question.into()
    } else {
        format!("{question}\nVertices: {}", names.join(", "))
    })
}

/// The call that [`read_question`](super::read_question) makes.
pub fn reading_prompt(question: &Question) -> Prompt {
    let mut primed = question.clone();
    for example in EXAMPLES {
        primed = primed.exchange(example[0], reply_to(example));
    }
    Prompt::new(READER, &primed, "").system(&*SYSTEM).temperature(0.0).reply_schema(SCHEMA.clone()).showing_shape()
}

fn reply_to([_, meaning, task, more]: [&str; 4]) -> String {
    let comma = if more.is_empty() { "" } else { ", " };
    format!(r#"{{"meaning": "{meaning}", "task": "{task}"{comma}{more}}}"#)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_fits_the_schema() {
        for example in EXAMPLES {
            assert!(SCHEMA.allows(&serde_json::from_str(&reply_to(example)).unwrap()), "{example:?}");
        }
    }
}
