//! Opening, locking and querying a run file.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OpenFlags, Transaction};
use thoughtloom_core::lock;
use thoughtloom_hints::Hint;

use super::migrate;
use crate::error::{Result, RunError};

const VERSION: u32 = 4;
/// `TLRN`, which tells a run file from any other database.
const APPLICATION_ID: u32 = 0x544c_524e;

/// An open run file.
#[derive(Debug)]
pub struct RunFile {
    pub(super) path: PathBuf,
    connection: Mutex<Connection>,
    write_lock: Option<WriteLock>,
}

/// The right to write a run file. The system takes it back if the process dies.
#[derive(Debug)]
struct WriteLock {
    path: PathBuf,
    _locked: File,
}

impl WriteLock {
    /// The lock is on a file of its own, since SQLite has uses for the database's locks.
    fn take(run_file: &Path) -> Result<Self> {
        let folder = run_file.parent().map_or(Ok(()), std::fs::create_dir_all);
        // A link has no canonical path until its target exists, and two processes would then lock two files.
        if run_file.is_symlink() && !run_file.exists() {
            let _ = File::options().append(true).create(true).open(run_file);
        }
        let mut path = run_file.canonicalize().unwrap_or(run_file.into()).into_os_string();
        path.push("-lock");
        let file = folder.and_then(|()| File::options().append(true).create(true).open(&path));
        let file =
            file.map_err(|error| RunError::System(format!("{} could not be written: {error}", run_file.display())))?;
        match file.try_lock() {
            Err(std::fs::TryLockError::WouldBlock) => Err(RunError::in_file(
                run_file,
                format!("another evaluation is writing it; wait for that to end, or pass another {}", Hint::Run),
            )),
            // Some network file systems have no locks. SQLite still keeps the file whole.
            _ => Ok(Self { path: path.into(), _locked: file }),
        }
    }
}

impl RunFile {
    /// Opens a file to run an evaluation in, and creates or migrates it if need be. Only one process can at a time.
    pub fn create(path: &Path) -> Result<Self> {
        let write_lock = WriteLock::take(path)?;
        let file = Self::connect(path, Connection::open(path), Some(write_lock))?;
        let version = file.version()?;
        file.with(|connection| {
            connection.execute_batch(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 8000",
            )
        })?;
        match version {
            None => file.make_tables()?,
            Some(VERSION) => {}
            Some(older) => file.migrate_from(older)?,
        }
        Ok(file)
    }

    /// Opens a file to read, even while an evaluation writes it. An older one is left as it is.
    pub fn open(path: &Path) -> Result<Self> {
        path.metadata().map_err(|error| RunError::in_file(path, format_args!("{error}; check the path")))?;
        let file = Self::connect(path, Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY), None)?;
        match file.version()? {
            None => Err(not_a_run_file(path)),
            Some(VERSION) => Ok(file),
            Some(older) => file.with(|connection| migrate::read_as_current(connection, older)).map(|()| file),
        }
    }

    /// One that is never saved.
    pub fn in_memory() -> Result<Self> {
        let file = Self::connect(Path::new("the results"), Connection::open_in_memory(), None)?;
        file.make_tables().map(|()| file)
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    fn connect(path: &Path, connection: rusqlite::Result<Connection>, write_lock: Option<WriteLock>) -> Result<Self> {
        let file = Self {
            path: path.into(),
            connection: connection.map_err(|error| explain(path, &error))?.into(),
            write_lock,
        };
        file.with(|connection| {
            connection.busy_timeout(Duration::from_secs(30)).and(connection.pragma_update(None, "foreign_keys", true))
        })?;
        Ok(file)
    }

    /// `None` if it has nothing in it yet. Anything but a run file that this build can read is an error.
    fn version(&self) -> Result<Option<u32>> {
        let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version";
        match self.with(|connection| connection.query_row(query, [], |row| <(i64, u32, u32)>::try_from(row)))? {
            (0, 0, 0) => Ok(None),
            (id, ..) if id != i64::from(APPLICATION_ID) => Err(not_a_run_file(&self.path)),
            (_, version @ ..=VERSION, _) => Ok(Some(version)),
            (_, version, _) => Err(RunError::in_file(
                &self.path,
                format_args!(
                    "this run file has format version {version}, but this build reads up to {VERSION}; upgrade Thoughtloom"
                ),
            )),
        }
    }

    fn make_tables(&self) -> Result {
        let marks = format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {VERSION};");
        let tables = concat!(include_str!("tables.sql"), include_str!("arms.sql"), include_str!("settings.sql"));
        self.transact(|transaction| transaction.execute_batch(&(marks + tables + include_str!("views.sql"))))
    }

    fn migrate_from(&self, version: u32) -> Result {
        // With foreign keys on, rebuilding a table would delete every row that refers to it.
        self.with(|connection| connection.pragma_update(None, "foreign_keys", false))?;
        self.transact(|transaction| {
            migrate::from_version(transaction, version)?;
            transaction.pragma_update(None, "user_version", VERSION)
        })?;
        self.with(|connection| connection.pragma_update(None, "foreign_keys", true))
    }

    /// Does some work on its connection, and explains any error.
    pub fn with<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        work(&lock(&self.connection)).map_err(|error| explain(&self.path, &error))
    }

    /// Writes all of something, or none of it.
    pub fn transact<T>(&self, work: impl FnOnce(&Transaction<'_>) -> rusqlite::Result<T>) -> Result<T> {
        self.with(|connection| {
            let transaction = Transaction::new_unchecked(connection, rusqlite::TransactionBehavior::Immediate)?;
            let result = work(&transaction)?;
            transaction.commit().map(|()| result)
        })
    }

    /// Each row of a query, as a tuple.
    pub fn rows<T, Rows: FromIterator<T>>(&self, query: &str, parameters: impl rusqlite::Params) -> Result<Rows>
    where
        T: for<'r> TryFrom<&'r rusqlite::Row<'r>, Error = rusqlite::Error>,
    {
        self.with(|connection| connection.prepare_cached(query)?.query_map(parameters, |row| row.try_into())?.collect())
    }
}

impl Drop for RunFile {
    fn drop(&mut self) {
        let Some(write_lock) = &self.write_lock else { return };
        // At rest it is one file, which can be copied or read from a folder that cannot be written.
        if matches!(self.version(), Ok(Some(_))) {
            let _ = self
                .with(|connection| connection.execute_batch("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE"));
        }
        let _ = std::fs::remove_file(&write_lock.path);
    }
}

fn not_a_run_file(path: &Path) -> RunError {
    RunError::in_file(path, "this is not a run file; an evaluation makes one under a new name")
}

fn explain(path: &Path, error: &rusqlite::Error) -> RunError {
    match error.sqlite_error_code() {
        Some(ErrorCode::NotADatabase) => not_a_run_file(path),
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => RunError::System(format!(
            "{}: {error}; all that was stored is safe, so free some space and run the same command again",
            path.display()
        )),
        Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly | ErrorCode::DatabaseBusy) => RunError::System(format!(
            "{}: {error}; check that it is a file that you may use, and that no other program holds it",
            path.display()
        )),
        _ => RunError::in_file(path, format_args!("{error}; the run file is damaged")),
    }
}
