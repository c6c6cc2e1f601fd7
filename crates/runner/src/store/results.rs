//! Results and replies on their way into a run file.

use std::collections::HashSet;

use rusqlite::Transaction;
use serde::{Deserialize, Serialize};
use thoughtloom_core::Usage;

use super::replays::CacheHitStats;
use crate::job::{Grade, JournalEntry, Outcome, Record};

/// What some work has come to: one batch of records, or all that a range has had.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ResultBatch {
    pub(crate) outcomes: Vec<Outcome>,
    pub(crate) entries: Vec<JournalEntry>,
    /// Dollars for every call, with those whose entries have been dropped.
    pub cost: f64,
    /// The calls that were newly answered.
    pub spent: Usage,
    #[serde(default)]
    replays: CacheHitStats,
}

impl ResultBatch {
    /// How many jobs are over.
    pub fn results(&self) -> usize {
        self.outcomes.len()
    }

    /// How many of them failed.
    pub fn failures(&self) -> usize {
        self.outcomes.iter().filter(|outcome| outcome.grade == Grade::Failed).count()
    }

    /// Adds later work. A job that was done twice keeps its first outcome, and both count as spent.
    pub fn absorb(&mut self, later: Self) {
        let mut over: HashSet<_> = self.outcomes.iter().map(|outcome| outcome.job).collect();
        self.outcomes.extend(later.outcomes.into_iter().filter(|outcome| over.insert(outcome.job)));
        let settled = self.outcomes.iter().filter(|outcome| outcome.is_final());
        let settled: HashSet<_> = settled.map(|outcome| outcome.job).collect();
        self.entries.extend(later.entries);
        self.entries.retain(|entry| !settled.contains(&entry.job));
        self.cost += later.cost;
        self.spent += later.spent;
        self.replays.add(later.replays);
    }

    pub(super) fn insert(self, transaction: &Transaction<'_>) -> rusqlite::Result<()> {
        if self.cost > 0.0 {
            transaction.prepare_cached("UPDATE ledger SET cost = cost + ?1")?.execute([self.cost])?;
        }
        self.replays.insert(transaction)?;
        self.entries.iter().try_for_each(|entry| entry.insert(transaction))?;
        self.outcomes.into_iter().try_for_each(|outcome| outcome.insert(transaction))
    }

    pub(super) fn push(&mut self, record: Record) {
        match record {
            Record::Outcome(outcome) => self.outcomes.push(*outcome),
            Record::Cancelled { cost } => self.cost += cost,
            Record::Reply(entry) => {
                self.replays
                    .add(CacheHitStats { calls: entry.cached_at.is_some().into(), oldest: entry.cached_at.clone() });
                self.cost += entry.cost;
                self.spent += entry.spent.unwrap_or_default();
                self.entries.push(*entry);
            }
        }
    }
}
