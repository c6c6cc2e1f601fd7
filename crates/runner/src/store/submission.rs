//! Remembering work that is out with workers, and taking each of its ranges back once.

use std::collections::BTreeMap;

use super::file::RunFile;
use super::results::ResultBatch;
use crate::error::Result;

impl RunFile {
    /// The record of the work that is out, if any is.
    pub fn submission(&self) -> Result<Option<String>> {
        Ok(self.rows::<(String,), Vec<_>>("SELECT terms FROM shipment", [])?.pop().map(|(record,)| record))
    }

    /// Records that work is going out. Until it is closed, no setting can change.
    pub fn open_submission(&self, record: &str) -> Result {
        self.with(|connection| connection.execute("INSERT INTO shipment VALUES (?1)", [record]).map(drop))
    }

    /// Forgets it, once all that will come back has.
    pub fn close_submission(&self) -> Result {
        self.transact(|transaction| transaction.execute_batch("DELETE FROM shipment; DELETE FROM merged"))
    }

    /// The ranges that have come back, and how many results each had.
    pub fn merged(&self) -> Result<BTreeMap<u32, u32>> {
        self.rows("SELECT number, results FROM merged", [])
    }

    /// Stores what a range came to, unless that range has been stored already.
    pub fn merge(&self, range: u32, results: ResultBatch) -> Result {
        self.transact(|transaction| {
            let values = [i64::from(range), results.results() as i64];
            match transaction.execute("INSERT OR IGNORE INTO merged VALUES (?1, ?2)", values)? {
                0 => Ok(()),
                _ => results.insert(transaction),
            }
        })
    }
}
