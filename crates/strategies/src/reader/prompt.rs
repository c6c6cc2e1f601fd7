//! What the reader is told. All but the question is the same in every call, so a prefix cache serves it.

use std::sync::LazyLock;

use serde_json::{Map, json};
use thoughtloom_core::{Prompt, Question, Schema};

use super::problems::{problem_list, query_schema};
use crate::schemas::schema;

/// The name of the agent that reads questions.
pub const READER: &str = "reader";

const OPENING: &str = "You match a question about a graph to one of these problems. Towns, people and machines are \
    vertices. Roads, friendships and cables are edges.";

const RULES: &str = "Do not answer the question. In `meaning`, say in a few words what it asks, in terms of vertices and \
    edges. Then name the problem in `task`. Copy the names of any given vertices into `source` and `target`, those to pass \
    into `via`, and those to avoid or remove into `without`. `count` is how many of the best are wanted. If it adds any other \
    restriction, copy those words into `restriction`. Leave out what does not apply. Reply in JSON.";

/// Problems that have no solver. Offered only `other`, a small model picks the task with the nearest name.
pub(super) const UNSOLVED: [&str; 6] =
    ["average", "vertices with a given property", "chromatic number", "longest path", "vertex cover", "other"];

/// Each is a question, its meaning, its task and any more fields.
#[rustfmt::skip]
const EXAMPLES: [[&str; 4]; 23] = [
    ["Is there any way to get from Leeds to Porto?",
        "whether a path joins two vertices", "reachability", r#""source": "Leeds", "target": "Porto""#],
    ["Which two airports have the most flights?", "the vertices with most edges", "highest degree", r#""count": 2"#],
    ["How many guests can I invite so that none of them know each other?",
        "most vertices with no edge between them", "maximum independent set", ""],
    ["What is the cheapest way from P to Q without going through W?",
        "least cost between two vertices", "shortest path", r#""source": "P", "target": "Q", "without": ["W"]"#],
    ["Can I drive down each road once and end where I began?", "every edge once, back to the start", "Eulerian circuit", ""],
    ["Which is the latest forebear that Ida and Max share?",
        "nearest vertex above two vertices", "lowest common ancestor", r#""source": "Ida", "target": "Max""#],
    ["Can a robot pass through all the rooms, entering none twice?", "every vertex once, ending anywhere", "Hamiltonian path", ""],
    ["Count the triangles whose edges all cost under 9.",
        "how many triangles", "number of triangles", r#""restriction": "whose edges all cost under 9""#],
    ["What must we spend on pipes, at the least, so that all the wells are joined?",
        "lightest edges that connect all vertices", "minimum spanning tree", ""],
    ["Which stations have exactly two lines?", "vertices that meet a test", "vertices with a given property", ""],
    ["What distance separates Bern and Ulm?",
        "distance between two given vertices", "shortest path", r#""source": "Bern", "target": "Ulm""#],
    ["How far apart can two ports be, at worst?", "largest of all the distances", "diameter", ""],
    ["Who does Omar talk to?", "the vertices next to one vertex", "neighbours", r#""source": "Omar""#],
    ["Is there a bus route that serves every stop once and ends at its first?",
        "every vertex once, back to the start", "Hamiltonian cycle", ""],
    ["How much water can be pumped from station 5 to station 14?",
        "most flow between two vertices", "maximum flow", r#""source": "5", "target": "14""#],
    ["Can a skier go down all the slopes without repeating one?", "every edge once, ending anywhere", "Eulerian path", ""],
    ["Quickest trip from Oslo to Rome with a stop in Graz?",
        "least time between two vertices", "shortest path", r#""source": "Oslo", "target": "Rome", "via": ["Graz"]"#],
    ["Which shop gets deliveries from the most suppliers?", "the vertex that most edges lead to", "highest in-degree", ""],
    ["Once pump 3 and pump 8 break, are the tanks still all joined?",
        "pieces left when two vertices are removed", "connected components", r#""without": ["3", "8"]"#],
    ["Through which officer do most messages travel?", "the vertex on most shortest paths", "betweenness", ""],
    ["How many of the pupils are in year 9?", "count vertices that meet a test", "vertices with a given property", ""],
    ["Which pages link to the index?", "the vertices that point to one vertex", "predecessors", r#""source": "index""#],
    ["How many lamps can hang on this tree if no two may be neighbours?",
        "most vertices of a tree with no edge between them", "tree independent set", ""],
];

static SYSTEM: LazyLock<String> = LazyLock::new(|| {
    let unsolved = UNSOLVED.map(|name| format!("- {name}")).join("\n");
    format!("{OPENING}\n{}\n{unsolved}\n\n{RULES}", problem_list())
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
