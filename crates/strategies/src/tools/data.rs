//! A question whose graph, tables and long documents are taken out of its text, and given to tools as data.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Map, Value, json};
use thoughtloom_core::text::{excerpt, plural};
use thoughtloom_core::{AnyTool, Context, Document, ProgramData, Prompt, Question};
use thoughtloom_graphs::{Attribute, Graph, Vertex};

use super::records::{Records, truth, typed};
use super::search::Search;
use super::solver::GraphSolver;
use crate::graph_problem;

/// The name of the document that shows a model the attributes of a graph's vertices. Programs get those as data.
pub const VERTEX_ATTRIBUTES: &str = "attributes of the vertices";

/// Documents stay in the prompt if they have at most this many bytes in all.
const SHORT_DOCUMENTS: usize = 8000;

/// Of repeated edges, `weight` has the lightest and `capacity` the sum.
const GRAPH_SETUP: &str = "
vertices = _data['vertices']
edges = [(u, v) for u, v in _data['edges']]
attributes = dict(zip(vertices, _data['attributes']))
neighbours = {v: [] for v in vertices}
predecessors = {v: [] for v in vertices}
weight, capacity = {}, {}
for (_u, _v), _w, _c in zip(edges, _data['weights'], _data['capacities']):
    for _arc in [(_u, _v)] if _data['is_directed'] or _u == _v else [(_u, _v), (_v, _u)]:
        neighbours[_arc[0]].append(_arc[1])
        predecessors[_arc[1]].append(_arc[0])
        weight[_arc] = min(_w, weight.get(_arc, _w))
        capacity[_arc] = _c + capacity.get(_arc, 0)
neighbors = neighbours
def steps_from(u):
    steps, queue = {u: 0}, [u]
    for v in queue:
        for w in neighbours[v]:
            if w not in steps:
                steps[w] = steps[v] + 1
                queue.append(w)
    return steps
";

/// At most this many attributes are described, each by at most this many of its values.
const SHOWN_ATTRIBUTES: usize = 8;

const DOCUMENT_SETUP: &str = "
documents = _data['documents']
tables = _data['tables']
rows = next(iter(tables.values()), [])
";

pub(crate) struct PreparedData {
    /// Without the data in its text, and with it attached.
    pub question: Question,
    /// What the model is told of the variables that its programs start with.
    descriptions: Vec<String>,
    graph: Option<Arc<Graph>>,
    documents: Vec<Document>,
    /// Whether it has a table, and its documents are too long to show.
    pub has_long_table: bool,
}

impl PreparedData {
    pub fn of(original: &Question) -> Self {
        let mut prepared = Self {
            question: original.clone(),
            descriptions: Vec::new(),
            graph: None,
            documents: Vec::new(),
            has_long_table: false,
        };
        let mut program = ProgramData { data: json!({}), ..ProgramData::default() };
        if let Ok(problem) = graph_problem::of(original) {
            prepared.question =
                original.restated(&problem.wording).keeping_documents(|document| *document.name != *VERTEX_ATTRIBUTES);
            prepared.add_graph(problem.graph, &mut program);
        }
        prepared.documents = prepared.question.documents().to_vec();
        if !prepared.documents.is_empty() {
            prepared.add_documents(&mut program);
        }
        if !program.names.is_empty() {
            let names = program.names.join(", ");
            prepared.descriptions.push(format!(
                "A program gets the real data by starting with: from data import {names}\nIt prints the whole answer on one line."
            ));
        }
        prepared.question = prepared.question.attach(program);
        prepared
    }

    /// Adds paragraphs to every prompt about it.
    pub fn showing(mut self, paragraphs: impl IntoIterator<Item = String>) -> Self {
        self.descriptions.extend(paragraphs);
        self
    }

    /// Whether the model is not shown all of the question.
    pub fn hides_data(&self) -> bool {
        !self.descriptions.is_empty()
    }

    /// A prompt about the question that says what variables there are.
    pub fn prompt(&self, agent: &str, instruction: &str) -> Prompt {
        self.descriptions.iter().fold(Prompt::new(agent, &self.question, instruction), Prompt::shared)
    }

    /// Every tool that is of use for the question.
    pub fn tools(&self, cx: &Context) -> Vec<AnyTool> {
        let solver = self.graph.clone().map(|graph| AnyTool::new(GraphSolver(graph)));
        let search = (!self.documents.is_empty()).then(|| AnyTool::new(Search(self.documents.clone())));
        let built_in = [solver, search, cx.sandbox().cloned()].into_iter().flatten();
        let is_replaced =
            |tool: &AnyTool| cx.own_tools().iter().any(|own| own.definition().name == tool.definition().name);
        built_in.filter(|tool| !is_replaced(tool)).chain(cx.own_tools().iter().cloned()).collect()
    }

    fn add_graph(&mut self, graph: Arc<Graph>, program: &mut ProgramData) {
        // As numbers, `1.1` and `1.10` would be one vertex.
        let name = |vertex: Vertex| match graph.name(vertex) {
            name if typed(&name).is_i64() && &*name != "-0" => typed(&name),
            name => Value::from(&*name),
        };
        let vertices: Vec<_> = (0..graph.order() as Vertex).map(name).collect();
        let attribute = |text: &str| truth(text).map_or_else(|| typed(text), Value::Bool);
        let attributes: Vec<Map<_, _>> = (0..graph.order() as Vertex)
            .map(|vertex| graph.attributes(vertex).map(|(name, value)| (name.into(), attribute(value))).collect())
            .collect();
        let values = |attribute: &Attribute| -> Vec<Value> {
            let value = |edge| attribute.column().map_or(json!(1), |column| typed(&column.get(edge).to_string()));
            (0..graph.edges().len()).map(value).collect()
        };

        let (kind, edge) = if graph.is_directed() {
            ("directed", "in which u links to, uses or depends on v")
        } else {
            ("undirected", "each once")
        };
        let mut lines = vec![
            format!("The {kind} graph is in these Python variables."),
            format!("vertices: a list of {}, such as {}", vertices.len(), json!(vertices.first())),
            format!("edges: a list of {} pairs (u, v), {edge}", graph.edges().len()),
            "neighbours[u]: the list of vertices that u has an edge to".into(),
            "steps_from(u): a function, which gives a dict from each vertex that u reaches, itself included, to the fewest edges on the way"
                .into(),
        ];
        program.names.extend(["vertices", "edges", "neighbours", "steps_from"].map(String::from));
        if graph.is_directed() {
            lines.push("predecessors[v]: the list of vertices that have an edge to v".into());
            program.names.push("predecessors".into());
        }
        for (variable, attribute) in [("weight", graph.weights()), ("capacity", graph.capacities())] {
            if attribute.column().is_some() {
                lines.push(format!("{variable}[u, v]: that edge's {variable}"));
                program.names.push(variable.into());
            }
        }
        if attributes.iter().any(|attributes| !attributes.is_empty()) {
            lines.extend(describe_attributes(&attributes));
            program.names.push("attributes".into());
        }
        // A small model loses the question behind so many lines, and copies any example that stands in for it.
        lines.push(format!(
            "Use these as they are, and keep the program short. The question was: {}",
            self.question.text()
        ));
        self.descriptions.push(lines.join("\n"));

        program.setup += GRAPH_SETUP;
        program.data = json!({
            "vertices": vertices, "attributes": attributes, "is_directed": graph.is_directed(),
            "edges": graph.edges().iter().map(|ends| ends.map(name)).collect::<Vec<_>>(),
            "weights": values(graph.weights()), "capacities": values(graph.capacities()),
        });
        self.graph = Some(graph);
    }

    fn add_documents(&mut self, program: &mut ProgramData) {
        let are_long = self.documents.iter().map(|document| document.text().len()).sum::<usize>() > SHORT_DOCUMENTS;
        let mut texts = Map::new();
        let mut tables = Map::new();
        for document in &self.documents {
            let name = &*document.name;
            texts.insert(name.into(), document.text().into());
            if let Some(Records { rows, notes }) = Records::in_document(document) {
                let variable = if tables.is_empty() { "rows".into() } else { format!("tables[{name:?}]") };
                self.descriptions.push(format!(
                    "The table {name:?} is in the Python variable {variable}, a list of {}. It begins {}",
                    plural(rows.len() as u64, "dict"),
                    excerpt(&json!(rows[..rows.len().min(3)]).to_string(), 1500)
                ));
                self.descriptions.extend(notes.iter().map(|note| format!("Of that file, {note}.")));
                tables.insert(name.into(), rows.into());
            } else if are_long {
                let start = excerpt(document.text(), 200);
                self.descriptions
                    .push(format!("The Python variable documents[{name:?}] is a text that begins {start:?}"));
            }
        }
        self.question = self.question.clone().keeping_documents(|kept| !are_long && !tables.contains_key(&*kept.name));
        self.has_long_table = are_long && !tables.is_empty();
        let variables = [
            ("rows", !tables.is_empty()),
            ("tables", tables.len() > 1),
            ("documents", are_long && texts.len() > tables.len()),
        ];
        program
            .names
            .extend(variables.into_iter().filter(|(_, is_described)| *is_described).map(|(name, _)| name.into()));
        program.setup += DOCUMENT_SETUP;
        program.data["documents"] = texts.into();
        program.data["tables"] = tables.into();
    }
}

/// A line for each attribute of the vertices, with the values that a program might test for.
fn describe_attributes(of_vertices: &[Map<String, Value>]) -> Vec<String> {
    let mut values = BTreeMap::<_, Vec<_>>::new();
    for (name, value) in of_vertices.iter().flatten() {
        let seen = values.entry(name).or_default();
        if seen.len() < SHOWN_ATTRIBUTES && !seen.contains(&value) {
            seen.push(value);
        }
    }
    let line = |(name, seen): (&String, Vec<&Value>)| {
        let seen: Vec<_> = seen.iter().map(|value| excerpt(&as_python(value), 40)).collect();
        format!("attributes[u][{}]: a value such as {}", json!(name), seen.join(" or "))
    };
    values.into_iter().take(SHOWN_ATTRIBUTES).map(line).collect()
}

fn as_python(value: &Value) -> String {
    match value {
        Value::Bool(true) => "True".into(),
        Value::Bool(false) => "False".into(),
        other => other.to_string(),
    }
}
