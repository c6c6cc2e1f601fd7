//! What the reader is told. All but the question is the same in every call, so a prefix cache serves it.

use std::sync::LazyLock;

use serde_json::json;
use thoughtloom_core::{Prompt, Question, Schema};
use thoughtloom_graphs::Task;

use crate::schemas::{object, schema};

const OPENING: &str = "You match a question about a graph to one of these problems. Towns, people and machines are \
    vertices. Roads, friendships and cables are edges.";

const RULES: &str = "Do not answer the question. In `meaning`, say in a few words what it asks, in terms of vertices and \
    edges. Then name the problem in `task`. If it is about two given vertices, copy their names into `source` and \
    `target`. If it adds a restriction that the problem lacks, copy those words into `restriction`. Leave empty what does \
    not apply. Reply in JSON.";

/// The tasks under their textbook names, with those that are easily confused side by side.
///
/// A model that must spell `mst` starts on `min`, and a grammar then leaves it only `min-cut` and its like.
#[rustfmt::skip]
const PROBLEMS: [(Task, &str, &str); Task::ALL.len()] = [
    (Task::Connectivity, "reachability", "can one given vertex be reached from another"),
    (Task::Bipartite, "bipartiteness", "can the vertices be split into two sides or colours with no edge inside a side"),
    (Task::MinCycle, "shortest cycle", "the length of the smallest loop; girth"),
    (Task::CycleCount, "number of cycles", "how many different loops there are"),
    (Task::TriangleCount, "number of triangles", "how many sets of three vertices are all joined"),
    (Task::MaxClique, "maximum clique", "the largest group in which every two are joined"),
    (Task::MaxIndependentSet, "maximum independent set", "the largest group in which no two are joined"),
    (Task::TreeMaxIndependentSet, "tree independent set", "the same, if the question speaks of a tree or hierarchy"),
    (Task::EulerianPath, "Eulerian path", "use every edge once, ending anywhere"),
    (Task::EulerianCircuit, "Eulerian circuit", "use every edge once, and return to the start"),
    (Task::HamiltonianPath, "Hamiltonian path", "visit every vertex once, ending anywhere"),
    (Task::HamiltonianCircuit, "Hamiltonian cycle", "visit every vertex once, and return to the start"),
    (Task::BiconnectedComponents, "number of biconnected components", "how many blocks, or parts that no single vertex can split"),
    (Task::BridgeCount, "number of bridges", "how many edges would each disconnect the graph if removed"),
    (Task::SpanningTreeCount, "number of spanning trees", "how many ways there are to connect all vertices with no cycle"),
    (Task::Mst, "minimum spanning tree", "the least total weight that connects all vertices"),
    (Task::SecondMst, "second-best spanning tree", "the next cheapest way to connect all vertices"),
    (Task::ShortestPath, "shortest path", "the least distance, time or price of one trip from one given vertex to another"),
    (Task::MaxFlow, "maximum flow", "the most that can be sent from one given vertex to another"),
    (Task::MinCostMaxFlow, "minimum-cost maximum flow", "the least cost of sending as much as possible"),
    (Task::MinCut, "minimum cut", "the least capacity to remove to separate two given vertices"),
    (Task::TreeDiameter, "tree diameter", "the longest path in a tree"),
    (Task::TreeCentroid, "tree centroid", "the vertex whose removal splits a tree most evenly"),
    (Task::TreeLca, "lowest common ancestor", "the nearest vertex above two given ones in a tree or hierarchy"),
];

/// Problems that have no solver. Offered only `other`, a small model picks the task with the nearest name.
pub(super) const UNSOLVED: [&str; 7] = [
    "degree",
    "centrality",
    "chromatic number",
    "number of connected components",
    "longest path",
    "vertex cover",
    "other",
];

const FIELDS: [&str; 5] = ["meaning", "task", "source", "target", "restriction"];

#[rustfmt::skip]
const EXAMPLES: [(&str, [&str; 5]); 14] = [
    ("Is there any way to get from Leeds to Porto?",
        ["whether a path joins two vertices", "reachability", "Leeds", "Porto", ""]),
    ("Which node has the most neighbours?",
        ["the vertex of highest degree", "degree", "", "", ""]),
    ("How many guests can I invite so that none of them know each other?",
        ["most vertices with no edge between them", "maximum independent set", "", "", ""]),
    ("What is the cheapest way from P to Q without going through W?",
        ["least cost between two vertices", "shortest path", "P", "Q", "without going through W"]),
    ("Can I drive down each road once and end where I began?",
        ["every edge once, back to the start", "Eulerian circuit", "", "", ""]),
    ("Which is the latest forebear that Ida and Max share?",
        ["nearest vertex above two vertices", "lowest common ancestor", "Ida", "Max", ""]),
    ("Can a robot pass through all the rooms, entering none twice?",
        ["every vertex once, ending anywhere", "Hamiltonian path", "", "", ""]),
    ("Count the triangles that include node 8.",
        ["how many triangles", "number of triangles", "", "", "that include node 8"]),
    ("What must we spend on pipes, at the least, so that all the wells are joined?",
        ["lightest edges that connect all vertices", "minimum spanning tree", "", "", ""]),
    ("Does the graph look like a grid?",
        ["its shape", "other", "", "", ""]),
    ("Is there a bus route that serves every stop once and ends at its first?",
        ["every vertex once, back to the start", "Hamiltonian cycle", "", "", ""]),
    ("How much water can be pumped from station 5 to station 14?",
        ["most flow between two vertices", "maximum flow", "5", "14", ""]),
    ("Can a skier go down all the slopes without repeating one?",
        ["every edge once, ending anywhere", "Eulerian path", "", "", ""]),
    ("How many lamps can hang on this tree if no two may be neighbours?",
        ["most vertices of a tree with no edge between them", "tree independent set", "", "", ""]),
];

static SYSTEM: LazyLock<String> = LazyLock::new(|| {
    let solved = PROBLEMS.map(|(_, name, description)| format!("- {name}: {description}")).join("\n");
    let unsolved = UNSOLVED.map(|name| format!("- {name}")).join("\n");
    format!("{OPENING}\n{solved}\n{unsolved}\n\n{RULES}")
});

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let names: Vec<_> = PROBLEMS.iter().map(|(_, name, _)| *name).chain(UNSOLVED).collect();
    let task = json!({"type": "string", "enum": names});
    let text = json!({"type": "string"});
    schema(object(&FIELDS.map(|field| (field, if field == "task" { &task } else { &text }))))
});

/// The task with this textbook name, or with this name of ours, which a user's own instruction would use.
pub(super) fn task_named(name: &str) -> Option<Task> {
    let is_named = |task: Task, textbook: &str| textbook.eq_ignore_ascii_case(name) || task.name() == name;
    PROBLEMS.iter().find(|(task, textbook, _)| is_named(*task, textbook)).map(|(task, ..)| *task)
}

/// The call that [`read_question`](super::read_question) makes.
pub fn reading_prompt(question: &Question) -> Prompt {
    let mut primed = question.clone();
    for (asked, reading) in EXAMPLES {
        let fields: Vec<_> =
            FIELDS.iter().zip(reading).map(|(field, value)| format!(r#""{field}": "{value}""#)).collect();
        primed = primed.exchange(asked, format!("{{{}}}", fields.join(", ")));
    }
    Prompt::new(READER, &primed, "").system(&*SYSTEM).temperature(0.0).reply_schema(SCHEMA.clone()).showing_shape()
}

/// The name of the agent that reads questions.
pub const READER: &str = "reader";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_task_is_offered_and_every_example_names_a_problem() {
        assert!(Task::ALL.iter().all(|task| PROBLEMS.iter().any(|(offered, ..)| offered == task)));
        for (asked, [_, name, source, ..]) in EXAMPLES {
            assert!(task_named(name).is_some() || UNSOLVED.contains(&name), "{asked}");
            assert_eq!(task_named(name).is_some_and(Task::takes_pair), !source.is_empty(), "{asked}");
        }
    }
}
