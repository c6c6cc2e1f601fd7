//! The cache's SQLite file.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use backon::{BlockingRetryable, ConstantBuilder};
use rusqlite::{Connection, ErrorCode, OptionalExtension, TransactionBehavior, params};
use serde::Serialize;
use thoughtloom_core::{Reply, lock};
use thoughtloom_hints::Hint;

const VERSION: u32 = 1;
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

const TABLES: &str = "CREATE TABLE calls (
    key BLOB PRIMARY KEY,
    model TEXT NOT NULL,
    created_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    latency_ms INTEGER NOT NULL,
    reply TEXT NOT NULL
)";

/// The cache cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum CacheError {
    /// A later release wrote it.
    #[error(
        "{path}: this cache has format version {found}, but this build reads up to {VERSION}; upgrade Thoughtloom or pass {}", Hint::Cache.set_to(false))]
    Newer {
        /// The file.
        path: PathBuf,
        /// Its version.
        found: u32,
    },
    /// It is damaged, or cannot be read or written.
    #[error("{path}: {problem}; make sure that it is writable, delete it if it is damaged, or pass {}", Hint::Cache.set_to(false))]
    Unusable {
        /// The file.
        path: PathBuf,
        /// What went wrong.
        problem: String,
    },
}

/// One model's part of the cache.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ModelSummary {
    /// `PROVIDER/NAME`.
    pub model: String,
    /// The replies held.
    pub calls: u64,
    /// Their prompt tokens, where the server counted.
    pub input_tokens: u64,
    /// Their reply tokens, where the server counted.
    pub output_tokens: u64,
}

/// One stored reply.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct CacheEntry {
    /// `PROVIDER/NAME`.
    pub model: String,
    /// When it was stored, in RFC 3339.
    pub created_at: String,
    /// Its text.
    pub reply: String,
}

/// Replies on disk. Any number of processes can share one file.
#[derive(Debug, Clone)]
pub struct Cache {
    path: Arc<Path>,
    connection: Arc<Mutex<Connection>>,
}

impl Cache {
    /// Opens the file, creating it and its folder if need be.
    pub fn open(path: &Path) -> Result<Self, CacheError> {
        path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(|error| unusable(path, &error))?;
        // Switching to WAL ignores the busy timeout, so processes that start together must try again.
        let pauses = ConstantBuilder::new().with_delay(Duration::from_millis(25)).with_max_times(200).with_jitter();
        let is_busy = |error: &rusqlite::Error| error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy);
        let connected = (|| connect(path)).retry(pauses).sleep(std::thread::sleep).when(is_busy).call();
        match connected.map_err(|error| unusable(path, &error))? {
            (_, found) if found > VERSION => Err(CacheError::Newer { path: path.into(), found }),
            (connection, _) => Ok(Self { path: path.into(), connection: Arc::new(connection.into()) }),
        }
    }

    /// What it holds, by model.
    pub fn summary(&self) -> Result<Vec<ModelSummary>, CacheError> {
        let query = "SELECT model, count(*), total(reply ->> '$.tokens.input'), total(reply ->> '$.tokens.output')
            FROM calls GROUP BY model ORDER BY model";
        self.with(|connection| {
            let mut statement = connection.prepare(query)?;
            let rows = statement.query_map([], |row| {
                let number = |column| row.get::<_, f64>(column).map(|number| number as u64);
                Ok(ModelSummary {
                    model: row.get(0)?,
                    calls: number(1)?,
                    input_tokens: number(2)?,
                    output_tokens: number(3)?,
                })
            });
            rows?.collect()
        })
    }

    /// The newest replies, of one model or of all.
    pub fn newest(&self, model: Option<&str>, limit: u32) -> Result<Vec<CacheEntry>, CacheError> {
        let query = "SELECT model, created_at, reply ->> '$.text' FROM calls
            WHERE model = coalesce(?1, model) ORDER BY rowid DESC LIMIT ?2";
        self.with(|connection| {
            let mut statement = connection.prepare(query)?;
            let rows = statement.query_map(params![model, limit], |row| {
                Ok(CacheEntry { model: row.get(0)?, created_at: row.get(1)?, reply: row.get(2)? })
            });
            rows?.collect()
        })
    }

    /// Deletes the replies of one model or of all, and says how many there were.
    pub fn clear(&self, model: Option<&str>) -> Result<usize, CacheError> {
        self.with(|connection| {
            let deleted = connection.execute("DELETE FROM calls WHERE model = coalesce(?1, model)", [model])?;
            connection.execute_batch("VACUUM")?;
            Ok(deleted)
        })
    }

    pub(super) fn get(&self, key: &blake3::Hash) -> Result<Option<Reply>, CacheError> {
        let row: Option<(String, u32, String)> = self.with(|connection| {
            let mut statement =
                connection.prepare_cached("SELECT reply, latency_ms, created_at FROM calls WHERE key = ?1")?;
            statement.query_row([key.as_bytes()], |row| row.try_into()).optional()
        })?;
        let Some((reply, latency_ms, created_at)) = row else { return Ok(None) };
        let Ok(reply) = serde_json::from_str(&reply) else {
            // A damaged row would otherwise keep its call from ever being stored again.
            return self.with(|connection| {
                connection.execute("DELETE FROM calls WHERE key = ?1", [key.as_bytes()]).map(|_| None)
            });
        };
        Ok(Some(Reply {
            replayed: Some(Duration::from_millis(latency_ms.into())),
            cached_at: Some(created_at),
            ..reply
        }))
    }

    pub(super) fn put(
        &self,
        key: &blake3::Hash,
        model: &str,
        reply: &Reply,
        latency: Duration,
    ) -> Result<(), CacheError> {
        let reply = serde_json::to_string(reply).expect("a reply holds only plain data");
        let latency_ms = u32::try_from(latency.as_millis()).unwrap_or(u32::MAX);
        // When two processes race, the first reply stays: its run may already have built on it.
        let insert = "INSERT OR IGNORE INTO calls (key, model, latency_ms, reply) VALUES (?1, ?2, ?3, ?4)";
        self.with(|connection| {
            connection.prepare_cached(insert)?.execute(params![key.as_bytes(), model, latency_ms, reply]).map(drop)
        })
    }

    fn with<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, CacheError> {
        work(&lock(&self.connection)).map_err(|error| unusable(&self.path, &error))
    }
}

/// Opens the file, makes its table if it is new, and gives the version that it had.
fn connect(path: &Path) -> rusqlite::Result<(Connection, u32)> {
    let version =
        |connection: &Connection| connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0));
    let mut connection = Connection::open(path)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.pragma_update(None, "synchronous", "NORMAL")?;
    let found = version(&connection)?;
    if found == 0 {
        connection.pragma_update(None, "journal_mode", "WAL")?;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if version(&transaction)? == 0 {
            transaction.execute_batch(TABLES)?;
            transaction.pragma_update(None, "user_version", VERSION)?;
        }
        transaction.commit()?;
    }
    Ok((connection, found))
}

fn unusable(path: &Path, problem: &dyn std::fmt::Display) -> CacheError {
    CacheError::Unusable { path: path.into(), problem: problem.to_string() }
}
