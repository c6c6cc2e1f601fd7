//! The tools' arguments. Their comments are what a client's model is told.

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};
use thoughtloom::Hint;
use thoughtloom::graph::Task;

use crate::hints::flag;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AskArguments {
    /// The question, with everything that is needed to answer it.
    pub question: String,
    /// A method of reasoning, perhaps with settings, such as cot or self-consistency:samples=9.
    pub strategy: Option<String>,
    /// Files to answer from: text, CSV, PDF, .docx or HTML.
    pub files: Option<Vec<String>>,
    /// A JSON Schema that the answer must fit.
    pub schema: Option<Map<String, Value>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SolveGraphArguments {
    pub graph: GraphArguments,
    #[schemars(schema_with = "task_schema")]
    pub task: String,
    /// The vertex that the task is about, or the first of two.
    pub source: Option<VertexName>,
    /// The second of them.
    pub target: Option<VertexName>,
    /// Vertices that shortest-path must pass, in order.
    pub via: Option<Vec<VertexName>>,
    /// Vertices to take out of the graph first.
    pub avoid: Option<Vec<VertexName>>,
    /// How many are wanted of a ranking.
    pub count: Option<usize>,
    /// The root, for tree-lca.
    pub root: Option<VertexName>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AskGraphArguments {
    pub graph: GraphArguments,
    /// The question, in words.
    pub question: String,
}

/// An edge list, CSV, matrix, GraphML, GEXF, GML, DOT or JSON. Give either its file or its text.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
pub struct GraphArguments {
    /// The path of its file.
    pub file: Option<String>,
    /// Its text, such as a line `from,to,weight` for each edge.
    pub text: Option<String>,
    /// Whether edges run one way. By default the file says, or else they do not.
    pub directed: Option<bool>,
    /// Whether a table's first row names its columns.
    pub header: Option<bool>,
    /// The two columns that hold an edge's ends.
    pub ends: Option<[String; 2]>,
    /// The column or attribute of weights, or none.
    pub weight: Option<String>,
    /// The column or attribute of capacities, or none.
    pub capacity: Option<String>,
}

/// Models write a numbered vertex as a number, whatever the schema says.
#[derive(Debug, JsonSchema)]
#[schemars(inline, description = "")]
pub struct VertexName(String);

impl<'de> Deserialize<'de> for VertexName {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(Self(match Value::deserialize(from)? {
            Value::String(name) => name,
            other => other.to_string(),
        }))
    }
}

impl From<VertexName> for String {
    fn from(name: VertexName) -> Self {
        name.0
    }
}

fn task_schema(_: &mut SchemaGenerator) -> Schema {
    let names: Vec<_> = Task::ALL.iter().map(|task| task.name()).collect();
    let summaries: Vec<_> = Task::ALL.iter().map(|task| format!("{}: {}", task.name(), task.summary())).collect();
    json_schema!({"type": "string", "enum": names, "description": summaries.join("\n")})
}

/// The message with each hint as an argument. One that only the server's user can act on stays a flag.
pub fn as_arguments(message: &str) -> String {
    let argument = |hint: Hint, value: Option<&str>| {
        let name = match hint {
            Hint::Between => return "`source` and `target`".into(),
            Hint::Source | Hint::Via | Hint::Count | Hint::Root => hint.name().into(),
            Hint::Directed | Hint::Header | Hint::Ends | Hint::Weight | Hint::Capacity => {
                format!("graph.{}", hint.name())
            }
            _ => return flag(hint, value),
        };
        value.map_or_else(|| format!("`{name}`"), |value| format!("`{name}` = {value}"))
    };
    Hint::reword(message, argument).into()
}
