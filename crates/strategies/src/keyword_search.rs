//! Ranking texts by a query's words, with BM25.

use bm25::{Language, SearchEngineBuilder};

/// The positions of the texts that match best, the best first.
pub(crate) fn best_matches(texts: impl IntoIterator<Item = impl Into<String>>, query: &str, most: usize) -> Vec<usize> {
    let mut found = SearchEngineBuilder::<u32>::with_corpus(Language::English, texts).build().search(query, None);
    // Equal scores come in no fixed order, and a replayed run needs the same output.
    found.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.document.id.cmp(&b.document.id)));
    found.iter().take(most).map(|result| result.document.id as usize).collect()
}
