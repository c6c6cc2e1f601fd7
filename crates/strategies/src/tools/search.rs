//! Searching a question's documents, by BM25.

use bm25::{Language, SearchEngineBuilder};
use serde_json::{Value, json};
use thoughtloom_core::text::passages;
use thoughtloom_core::{Document, Question, Tool, ToolDefinition, ToolError};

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
    let mut found = SearchEngineBuilder::<u32>::with_corpus(Language::English, corpus).build().search(query, None);
    // Equal scores come in no fixed order, and a replayed run needs the same output.
    found.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.document.id.cmp(&b.document.id)));
    let best = found.iter().take(PASSAGES_SHOWN).map(|result| all[result.document.id as usize]);
    let shown: Vec<_> = best.map(|(document, text)| format!("From {}: {text}", json!(document.name))).collect();
    if shown.is_empty() {
        return Err(ToolError::new("no passage has any of those words; try others"));
    }
    Ok(shown.join("\n\n"))
}
