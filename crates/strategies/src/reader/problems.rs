//! The tasks as a model is offered them, and the fields in which it puts a query.

use serde::Deserialize;
use serde_json::{Value, json};
use thoughtloom_graphs::{AnswerKind, NamedQuery, Task};

/// The tasks under their textbook names, with those that are easily confused side by side.
///
/// A model that must spell `mst` starts on `min`, and a grammar then leaves it only `min-cut` and its like. It also cannot
/// tell `ancestors` from `descendants` by name, so those that differ only in direction are [`DIRECTED`].
#[rustfmt::skip]
const PROBLEMS: [(Task, &str, &str); Task::ALL.len() - DIRECTED.len()] = [
    (Task::Connectivity, "reachability", "whether, or which, vertices can be reached by any number of edges; indirect use; what a change affects"),
    (Task::Bipartite, "bipartiteness", "can the vertices be split into two sides or colours with no edge inside a side"),
    (Task::MinCycle, "shortest cycle", "the length of the smallest loop; girth; whether anything is circular"),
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
    (Task::MinCostMaxFlow, "minimum-cost maximum flow", "the least cost of sending as much as possible; both cheapest and most"),
    (Task::MinCut, "minimum cut", "the least capacity to remove to separate two given vertices"),
    (Task::TreeDiameter, "tree diameter", "the longest path in a tree"),
    (Task::TreeCentroid, "tree centroid", "the vertex whose removal splits a tree most evenly"),
    (Task::TreeLca, "lowest common ancestor", "the nearest vertex above two given ones in a tree or hierarchy"),
    (Task::ShortestPaths, "k shortest paths", "the few best or alternative routes from one given vertex to another"),
    (Task::Diameter, "diameter", "how wide the whole graph is; no vertex is given"),
    (Task::LongestPath, "longest chain", "the most edges that follow one another; no vertex is given"),
    (Task::VertexCount, "number of vertices", ""),
    (Task::EdgeCount, "number of edges", ""),
    (Task::Degree, "degree", "how many edges one given vertex has"),
    (Task::Neighbours, "neighbours", "which vertices are joined directly to one given vertex"),
    (Task::CommonNeighbours, "common neighbours", "which vertices are joined to both of two given ones"),
    (Task::TopDegree, "highest degree", "the vertex with the most edges"),
    (Task::Betweenness, "betweenness", "the most central vertex; a broker, go-between or bottleneck"),
    (Task::Closeness, "closeness", "the vertex or site nearest to all others"),
    (Task::Pagerank, "PageRank", "the most important or influential vertex"),
    (Task::Communities, "communities", "clusters or closely knit groups"),
    (Task::Components, "connected components", "how many separate pieces there are; whether it is all connected"),
    (Task::CutVertices, "articulation points", "which vertices would disconnect the graph if removed"),
    (Task::DependencyOrder, "dependency order", "an order in which to build or do things"),
    (Task::TopologicalOrder, "topological sort", ""),
    (Task::MaxMatching, "maximum matching", "the most pairs with no vertex in two"),
];

/// Other names that the reader's grammar allows. A model that starts on one would otherwise be forced to end on another task.
pub(super) const SYNONYMS: [(Task, &str); 8] = [
    (Task::Communities, "number of communities"),
    (Task::Communities, "number of clusters"),
    (Task::Components, "number of connected components"),
    (Task::Degree, "number of neighbours"),
    (Task::Bipartite, "bipartite"),
    (Task::MaxMatching, "bipartite matching"),
    (Task::MaxMatching, "maximum bipartite matching"),
    (Task::Closeness, "minimum average distance"),
];

/// The end of an edge that a question asks for.
const ASKED: &str = "?";

/// Tasks that are offered as another, with [`ASKED`] at one end. Each has that other, and whether the end is the source.
const DIRECTED: [(Task, Task, bool); 5] = [
    (Task::Predecessors, Task::Neighbours, true),
    (Task::Ancestors, Task::Connectivity, true),
    (Task::Descendants, Task::Connectivity, false),
    (Task::TopOutDegree, Task::TopDegree, true),
    (Task::TopInDegree, Task::TopDegree, false),
];

/// How the fields of a query are filled in.
pub(crate) const FIELDS: &str = "An edge runs from `source` to `target`: the source links to, uses or depends on the target. \
    Put \"?\" at an end that is asked for. Vertices to pass go in `via`, and those to avoid or remove in `without`. `count` is how \
    many of the best are wanted. `how_many` has the vertices counted instead of listed.";

/// A line for each task.
pub(crate) fn problem_list() -> String {
    PROBLEMS.map(|(_, name, meaning)| format!("- {name}: {meaning}").trim_end_matches([':', ' ']).to_owned()).join("\n")
}

/// The task with this textbook name, or with this name of ours, which a user's own instruction would use.
pub(super) fn task_named(name: &str) -> Option<Task> {
    let mut offered = PROBLEMS.iter().map(|&(task, textbook, _)| (task, textbook)).chain(SYNONYMS);
    offered
        .find(|(_, textbook)| textbook.eq_ignore_ascii_case(name))
        .map(|(task, _)| task)
        .or_else(|| name.parse().ok())
}

/// The schema of [`QueryFields`].
pub(crate) fn query_schema() -> Value {
    let vertex = json!({"type": ["string", "integer"]});
    let vertices = json!({"type": "array", "items": vertex, "maxItems": 20});
    let properties = json!({
        "task": {"type": "string", "enum": PROBLEMS.map(|(_, name, _)| name)[..]},
        "source": vertex, "target": vertex, "via": vertices, "without": vertices, "count": {"type": "integer"},
        "how_many": {"type": "boolean"},
    });
    json!({"type": "object", "properties": properties, "required": ["task"], "additionalProperties": false})
}

/// A query as a model writes it. Models fill in fields that do not apply with blanks, nulls and zeros.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct QueryFields {
    pub task: String,
    source: Value,
    target: Value,
    via: Option<Vec<Value>>,
    without: Option<Vec<Value>>,
    count: Option<i64>,
    how_many: Option<bool>,
}

impl QueryFields {
    /// `None` if the task is none of ours.
    pub fn into_query(self) -> Option<NamedQuery> {
        let names = |given: Option<Vec<Value>>| given.into_iter().flatten().filter_map(vertex_name).collect();
        let mut query = NamedQuery::new(task_named(&self.task)?);
        let is_source_asked = match (self.source == ASKED, self.target == ASKED) {
            (true, false) => Some(true),
            (false, true) => Some(false),
            _ => None,
        };
        query.source = vertex_name(self.source);
        query.target = vertex_name(self.target);
        query.via = names(self.via);
        query.avoid = names(self.without);
        let count = self.count.and_then(|count| usize::try_from(count).ok());
        query.count = count.filter(|&count| count > usize::from(!query.task.takes_count()));
        query.is_counted = self.how_many == Some(true);
        if query.task == Task::Degree && is_source_asked.is_some() {
            (query.task, query.is_counted) = (Task::Neighbours, true);
        }
        let directed =
            DIRECTED.iter().find(|&&(_, offered, end)| offered == query.task && Some(end) == is_source_asked);
        query.task = directed.map_or_else(|| fitting_task(&query), |&(task, ..)| task);
        if query.task.takes_vertex() && query.source.is_none() {
            query.source = query.target.take();
        }
        query.is_counted &= query.task.answer_kind() == AnswerKind::List;
        Some(query)
    }
}

/// A model that names a related task still gives the vertices and the count of the one that it means.
fn fitting_task(query: &NamedQuery) -> Task {
    match (query.task, query.source.is_some(), query.target.is_some()) {
        (Task::ShortestPath, ..) if query.count.is_some() => Task::ShortestPaths,
        (Task::Diameter, true, true) => Task::ShortestPath,
        // It began on "top", and the grammar did the rest.
        (Task::TopologicalOrder, ..) if query.count.is_some() => Task::TopDegree,
        (Task::Components, true, true) => Task::Connectivity,
        (Task::Connectivity, true, false) => Task::Descendants,
        (Task::Connectivity | Task::DependencyOrder, false, true) => Task::Ancestors,
        (Task::Neighbours, false, true) => Task::Predecessors,
        (Task::Connectivity, false, false) => Task::Components,
        (task, ..) => task,
    }
}

/// The arguments that have the solver answer a query.
pub(crate) fn arguments_for(query: &NamedQuery) -> Value {
    let (task, source, target) = match DIRECTED.iter().find(|(task, ..)| *task == query.task) {
        Some(&(_, offered, true)) => (offered, json!(ASKED), json!(query.source)),
        Some(&(_, offered, false)) => (offered, json!(query.source), json!(ASKED)),
        None => (query.task, json!(query.source), json!(query.target)),
    };
    let name = PROBLEMS.iter().find(|(offered, ..)| *offered == task).map(|(_, name, _)| name);
    let how_many = json!(query.is_counted.then_some(true));
    let fields = [("task", json!(name)), ("source", source), ("target", target), ("how_many", how_many)];
    let more = [("via", json!(query.via)), ("without", json!(query.avoid)), ("count", json!(query.count))];
    fields.into_iter().chain(more).filter(|(_, value)| !value.is_null() && *value != json!([])).collect()
}

fn vertex_name(given: Value) -> Option<String> {
    match given {
        Value::String(name) => Some(name).filter(|name| !["", ASKED].contains(&name.trim())),
        Value::Null => None,
        number => Some(number.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fields_overrule_a_task_that_has_no_use_for_them() {
        let task = |fields| QueryFields::deserialize(fields).unwrap().into_query().unwrap().task;
        assert_eq!(task(json!({"task": "diameter", "source": "a", "target": "b"})), Task::ShortestPath);
        assert_eq!(task(json!({"task": "dependency order", "target": "b"})), Task::Ancestors);
        assert_eq!(task(json!({"task": "topological sort", "count": 4})), Task::TopDegree);
    }

    #[test]
    fn every_task_is_offered_and_its_arguments_read_back() {
        for &task in Task::ALL {
            let mut query = NamedQuery::new(task);
            query.source = (task.takes_pair() || task.takes_vertex()).then(|| "a".into());
            query.is_counted = task.lists_vertices();
            query.target = task.takes_pair().then(|| "b".into());
            assert_eq!(QueryFields::deserialize(arguments_for(&query)).unwrap().into_query(), Some(query));
        }
    }
}
