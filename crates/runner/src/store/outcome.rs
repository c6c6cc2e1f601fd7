//! Storing what became of an item, and the replies on the way to it.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use rusqlite::{OptionalExtension, Transaction, params};
use serde_json::{Value, json};
use thoughtloom_core::{Trace, Usage};

use super::file::RunFile;
use crate::error::{Result, RunError};
use crate::job::{Grading, Job, JournalEntry, Outcome};

/// In SQL, whether a row of `outcomes` met an outage, in its own calls or its judge's. It says nothing of the model.
pub const MET_OUTAGE: &str = "(stop IS 'outage' OR (grade = 'failed' AND answer IS NOT NULL))";

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("only plain data is stored")
}

fn metrics_json(metrics: &[(String, f64)]) -> String {
    metrics.iter().cloned().collect::<Value>().to_string()
}

impl JournalEntry {
    pub(super) fn insert(&self, transaction: &Transaction<'_>) -> rusqlite::Result<()> {
        let Job { arm, question, repeat } = self.job;
        let values = params![arm, question, repeat, self.key, to_json(&self.reply), self.latency.as_millis() as i64];
        transaction.prepare_cached("REPLACE INTO journal VALUES (?1, ?2, ?3, ?4, ?5, ?6)")?.execute(values).map(drop)
    }
}

impl Outcome {
    pub(super) fn insert(self, transaction: &Transaction<'_>) -> rusqlite::Result<()> {
        let Job { arm, question, repeat } = self.job;
        let trace = self.trace.as_ref();
        let usage = trace.map_or_else(Usage::default, |trace| trace.usage);
        let [calls, input, output, cached, thinking] =
            [usage.calls, usage.input_tokens, usage.output_tokens, usage.cached_tokens, usage.thinking_tokens]
                .map(|count| count.min(1 << 40) as i64);
        let stop = trace.and_then(|trace| trace.stop);
        let nodes = |is_counted: fn(Option<bool>) -> bool| {
            trace.iter().flat_map(|trace| &trace.nodes).filter(|node| is_counted(node.complex)).count() as i64
        };
        let id: i64 = transaction
            .prepare_cached(
                "REPLACE INTO outcomes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            )?
            .insert(params![
                arm,
                question,
                repeat,
                self.grade.name(),
                self.metrics.first().map_or(0.0, |&(_, score)| score),
                metrics_json(&self.metrics),
                self.answer,
                self.extracted,
                json!(stop).as_str(),
                trace.and_then(|trace| trace.reason.as_deref()),
                calls,
                input,
                output,
                cached,
                usage.cost,
                self.judge_usage.as_ref().map(to_json),
                self.duration_ms as i64,
                nodes(|_| true),
                nodes(|complex| complex.is_some()),
                nodes(|complex| complex == Some(true)),
                thinking,
                self.scorer_version,
                trace.map_or(0, |trace| trace.tool_calls.len() as i64),
                trace.and_then(|trace| trace.confidence),
                self.feedback,
            ])?;
        if self.is_final() {
            transaction
                .prepare_cached("DELETE FROM journal WHERE (arm, question, repeat) = (?1, ?2, ?3)")?
                .execute(params![arm, question, repeat])?;
        }
        let Some(mut trace) = self.trace else { return Ok(()) };
        let parts = intern(transaction, &std::mem::take(&mut trace.parts))?;
        let schemas = intern(transaction, &std::mem::take(&mut trace.schemas))?;
        let values = params![id, to_json(&trace.versioned()), parts, schemas];
        transaction.prepare_cached("INSERT INTO traces VALUES (?1, ?2, ?3, ?4)")?.execute(values).map(drop)
    }
}

/// Stores the parts that are new, and gives the ids of all as JSON.
fn intern(transaction: &Transaction<'_>, parts: &[impl serde::Serialize]) -> rusqlite::Result<String> {
    let id = |part| {
        let json = to_json(part);
        let hash = blake3::hash(json.as_bytes());
        let hash = &hash.as_bytes()[..16];
        match transaction
            .prepare_cached("SELECT id FROM parts WHERE hash = ?1")?
            .query_row([hash], |row| row.get(0))
            .optional()?
        {
            Some(known) => Ok(known),
            None => transaction
                .prepare_cached("INSERT INTO parts (hash, json) VALUES (?1, ?2)")?
                .insert(params![hash, json]),
        }
    };
    Ok(to_json(&parts.iter().map(id).collect::<rusqlite::Result<Vec<i64>>>()?))
}

impl RunFile {
    /// Stores the outcomes of answers that were made elsewhere.
    pub fn insert_outcomes(&self, outcomes: Vec<Outcome>) -> Result {
        self.transact(|transaction| outcomes.into_iter().try_for_each(|outcome| outcome.insert(transaction)))
    }

    /// Gives stored results other marks. Each is a result's number, its marks, and what the scorer spent.
    pub fn regrade(&self, marks: &[(i64, Grading, Option<Usage>)]) -> Result {
        let update = "UPDATE outcomes SET (grade, score, metrics, extracted, feedback, scorer_version, judge_usage)
            = (?2, ?3, ?4, ?5, ?6, ?7, ?8) WHERE id = ?1";
        self.transact(|transaction| {
            for (id, Grading { grade, extracted, feedback, metrics, scorer_version }, usage) in marks {
                let score = metrics.first().map_or(0.0, |&(_, score)| score);
                let usage = usage.as_ref().map(to_json);
                let values =
                    params![id, grade.name(), score, metrics_json(metrics), extracted, feedback, scorer_version, usage];
                transaction.prepare_cached(update)?.execute(values)?;
            }
            Ok(())
        })
    }

    /// The jobs that need not be run again.
    pub fn finished_jobs(&self, retries_failed: bool) -> Result<HashSet<Job>> {
        let query =
            format!("SELECT arm, question, repeat FROM outcomes WHERE NOT ({MET_OUTAGE} OR (?1 AND grade = 'failed'))");
        let rows: Vec<_> = self.rows(&query, [retries_failed])?;
        Ok(rows.into_iter().map(|(arm, question, repeat)| Job { arm, question, repeat }).collect())
    }

    /// The trace of a result, by the number that reports and the `results` view give it.
    pub fn trace(&self, result: i64) -> Result<Trace> {
        let stored: Vec<(String, String, String)> =
            self.rows("SELECT trace, parts, schemas FROM traces WHERE outcome = ?1", [result])?;
        let missing = || {
            RunError::in_file(
                &self.path,
                format_args!("it has no trace of result {result}; take a number from its report"),
            )
        };
        let (trace, parts, schemas) = stored.first().ok_or_else(missing)?;
        let damaged = |error: &dyn std::fmt::Display| {
            let problem = format!("the trace of result {result} is damaged: {error}; restore the file from a copy");
            RunError::in_file(&self.path, problem)
        };
        let mut whole: serde_json::Map<String, Value> = serde_json::from_str(trace).map_err(|error| damaged(&error))?;
        for (field, ids) in [("parts", parts), ("schemas", schemas)] {
            let texts: Vec<(String,)> =
                self.rows("SELECT parts.json FROM json_each(?1) JOIN parts ON parts.id = value ORDER BY key", [ids])?;
            let values: Result<Value, _> = texts.iter().map(|(json,)| serde_json::from_str::<Value>(json)).collect();
            whole.insert(field.into(), values.map_err(|error| damaged(&error))?);
        }
        Trace::from_json(&to_json(&whole)).map_err(|error| damaged(&error))
    }

    /// Why the first item failed, of those that failed or met an outage.
    pub fn first_failure(&self) -> Result<Option<String>> {
        let query = format!(
            "SELECT reason FROM outcomes WHERE (grade = 'failed' OR {MET_OUTAGE}) AND reason IS NOT NULL ORDER BY id"
        );
        self.with(|connection| connection.query_row(&query, [], |row| row.get(0)).optional())
    }

    /// How many items met an outage, and are still to be answered.
    pub fn outages(&self) -> Result<u32> {
        let query = format!("SELECT count(*) FROM outcomes WHERE {MET_OUTAGE}");
        self.with(|connection| connection.query_row(&query, [], |row| row.get(0)))
    }

    /// The replies that each unfinished job has had.
    pub fn journal(&self) -> Result<HashMap<Job, Vec<JournalEntry>>> {
        let mut journal = HashMap::<_, Vec<_>>::new();
        let rows: Vec<(_, _, _, _, String, u32)> = self.rows("SELECT * FROM journal", [])?;
        for (arm, question, repeat, key, reply, latency_ms) in rows {
            let reply = serde_json::from_str(&reply)
                .map_err(|error| RunError::in_file(&self.path, format_args!("{error}; its journal is damaged")))?;
            let job = Job { arm, question, repeat };
            let latency = Duration::from_millis(latency_ms.into());
            journal.entry(job).or_default().push(JournalEntry {
                job,
                key,
                reply,
                latency,
                cost: 0.0,
                spent: None,
                cached_at: None,
            });
        }
        Ok(journal)
    }

    /// The dollars that all calls so far have cost.
    pub fn cost(&self) -> Result<f64> {
        self.with(|connection| connection.query_row("SELECT cost FROM ledger", [], |row| row.get(0)))
    }
}
