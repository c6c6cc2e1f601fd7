//! The graph solvers as one tool.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use thoughtloom_core::{Question, Tool, ToolDefinition, ToolError};
use thoughtloom_graphs::{Graph, SearchLimit};
use thoughtloom_hints::Hint;

use crate::reader::{FIELDS, QueryFields, problem_list, query_schema};

/// Within the usual limit on a tool's time, since a search goes on after its caller has given up.
const LONGEST_SEARCH: Duration = Duration::from_secs(20);
const WITNESS_ITEMS: usize = 50;

/// Its output has the answer on its first line.
pub(crate) struct GraphSolver(pub Arc<Graph>);

impl Tool for GraphSolver {
    fn definition(&self) -> ToolDefinition {
        let description =
            format!("Solves one of these problems exactly, on the question's graph.\n{}\n{FIELDS}", problem_list());
        ToolDefinition::new("solve_graph", description, query_schema())
    }

    async fn call(&self, arguments: Value, _: &Question) -> Result<String, ToolError> {
        let fields = QueryFields::deserialize(arguments).map_err(|error| ToolError::new(error.to_string()))?;
        let query = fields.into_query().ok_or_else(|| ToolError::new("that is none of the problems"))?;
        let graph = self.0.clone();
        let solving = tokio::task::spawn_blocking(move || {
            let solution = query.solve(&graph, &SearchLimit::time(LONGEST_SEARCH));
            let solution = solution.map_err(|error| ToolError::new(Hint::reword(&error.to_string(), as_argument)))?;
            let mut lines = vec![solution.value.text(&graph).replace('\n', " ")];
            lines.extend(solution.witness.map(|witness| format!("Shown by: {}", witness.text(&graph, WITNESS_ITEMS))));
            Ok(lines.join("\n"))
        });
        solving.await.map_err(|stopped| ToolError::new(stopped.to_string()))?
    }
}

fn as_argument(hint: Hint, _: Option<&str>) -> String {
    if hint == Hint::Between { "source and target".into() } else { hint.name().into() }
}
