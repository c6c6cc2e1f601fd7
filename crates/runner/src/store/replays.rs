//! The replies of a run that came from the call cache, and so show the model as it was and not as it is.

use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize};

use super::file::RunFile;
use crate::error::Result;

/// A count of replies from the cache.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct CacheHitStats {
    /// How many.
    pub calls: u64,
    /// When the oldest was stored, in RFC 3339.
    pub oldest: Option<String>,
}

impl CacheHitStats {
    /// Counts some more.
    pub fn add(&mut self, more: Self) {
        self.calls += more.calls;
        self.oldest = self.oldest.take().into_iter().chain(more.oldest).min();
    }

    /// Adds them to the file's count, which is kept among its settings.
    pub(super) fn insert(mut self, connection: &Connection) -> rusqlite::Result<()> {
        if self.calls > 0 {
            self.add(stored(connection)?);
            let json = serde_json::json!(self).to_string();
            connection.execute("REPLACE INTO settings VALUES ('replays', '', '', '', '', ?1)", [json])?;
        }
        Ok(())
    }
}

fn stored(connection: &Connection) -> rusqlite::Result<CacheHitStats> {
    let query = "SELECT json FROM settings WHERE name = 'replays'";
    let json: Option<String> = connection.query_row(query, [], |row| row.get(0)).optional()?;
    Ok(json.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default())
}

impl RunFile {
    /// The replies of its runs that came from the cache.
    pub fn replays(&self) -> Result<CacheHitStats> {
        self.with(stored)
    }
}
