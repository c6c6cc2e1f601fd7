//! Searching a question's documents, by BM25.

use serde_json::{Value, json};
use thoughtloom_core::text::passages;
use thoughtloom_core::{Document, Question, Tool, ToolDefinition, ToolError};

use crate::keyword_search::best_matches;
use crate::schemas::{object, text};

const PASSAGE_BYTES: usize = 800;
const PASSAGES_SHOWN: usize = 3;

pub(super) struct Search(pub Vec<Document>);

impl Tool for Search {
    fn definition(&self) -> ToolDefinition {
        let description = "Gives the passages of the question's documents that best match some keywords.";
        ToolDefinition::new("search", description, object(&[("query", &text())]))
    }

    async fn call(&self, arguments: Value, _: &Question) -> Result<String, ToolError> {
        let documents = self.0.clone();
        let searching =
            tokio::task::spawn_blocking(move || search(&documents, arguments["query"].as_str().unwrap_or_default()));
        searching.await.map_err(|stopped| ToolError::new(stopped.to_string()))?
    }
}

fn search(documents: &[Document], query: &str) -> Result<String, ToolError> {
    let all: Vec<_> = documents
        .iter()
        .flat_map(|document| passages(document.text(), PASSAGE_BYTES).map(move |text| (document, text)))
        .collect();
    let corpus = all.iter().map(|(document, text)| format!("{} {text}", document.name));
    let best = best_matches(corpus, query, PASSAGES_SHOWN).into_iter().map(|at| all[at]);
    let shown: Vec<_> = best.map(|(document, text)| format!("From {}: {text}", json!(document.name))).collect();
    if shown.is_empty() {
        return Err(ToolError::new("no passage has any of those words; try others"));
    }
    Ok(shown.join("\n\n"))
}
