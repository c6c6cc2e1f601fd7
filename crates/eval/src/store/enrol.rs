//! Entering settings, questions and arms, and refusing any change that would alter stored results.

use std::collections::HashMap;

use rusqlite::params;
use thoughtloom_core::text::excerpt;

use super::RunFile;
use crate::error::Result;
use crate::{Dataset, EvalError, Form, digest};

/// The results that a setting bears on: those of this dataset, strategy and model, where they are given.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Scope<'a> {
    pub dataset: Option<&'a str>,
    pub strategy: Option<&'a str>,
    pub model: Option<&'a str>,
}

/// One way of answering a dataset.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ArmName<'a> {
    pub dataset: i64,
    pub strategy: &'a str,
    pub model: &'a str,
    pub form: Form,
}

/// A dataset's id, and those of its items in their order.
#[derive(Debug)]
pub(crate) struct Enrolled {
    pub dataset: i64,
    pub questions: Vec<i64>,
}

impl RunFile {
    /// Records a setting. It may change only until a model has replied under it, so that a wrong address can be mended.
    pub(crate) fn fix(&self, name: &str, value: &str, scope: Scope<'_>) -> Result {
        let stored: Vec<(String,)> = self.rows("SELECT value FROM settings WHERE name = ?1", [name])?;
        match &stored[..] {
            [(stored,)] if stored == value => Ok(()),
            [(stored,)] if self.has_replies(scope)? => {
                Err(self.refuse(format_args!("{name} was {stored}, and is now {value}")))
            }
            _ => self.with(|connection| {
                connection.execute("REPLACE INTO settings VALUES (?1, ?2)", [name, value]).map(drop)
            }),
        }
    }

    pub(crate) fn enrol_dataset(&self, dataset: &Dataset) -> Result<Enrolled> {
        let (name, scope) = (&dataset.name, Scope { dataset: Some(&dataset.name), ..Scope::default() });
        dataset.settings.iter().try_for_each(|(flag, value)| self.fix(&format!("{flag} for {name}"), value, scope))?;
        let query = "SELECT questions.name, fingerprint FROM questions JOIN datasets ON datasets.id = dataset WHERE datasets.name = ?1";
        let mut stored: HashMap<String, i64> = self.rows(query, [name])?;
        let fingerprints: Vec<_> = dataset.items.iter().map(|item| item.fingerprint() as i64).collect();
        let mut changed = dataset
            .items
            .iter()
            .zip(&fingerprints)
            .filter(|&(item, now)| stored.remove(&item.id).is_some_and(|before| before != *now));
        let change = changed
            .next()
            .map(|(item, _)| format!("item {:?} of {name} has another question or answer now", item.id))
            .or_else(|| {
                let gone = stored.into_keys().filter(|id| !dataset.left_out.contains(id)).min()?;
                Some(format!("item {gone:?} of {name} has been edited or removed"))
            });
        let has_replies = self.has_replies(scope)?;
        if let Some(change) = change.as_ref().filter(|_| has_replies) {
            return Err(self.refuse(change));
        }
        self.transact(|transaction| {
            transaction.execute("DELETE FROM datasets WHERE name = ?1 AND ?2", params![name, change.is_some()])?;
            let upsert = "INSERT INTO datasets (name, metrics) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET metrics = ?2 RETURNING id";
            let id = transaction.query_row(upsert, [name, &dataset.metrics.join(",")], |row| row.get(0))?;
            let mut upsert = transaction.prepare(
                "INSERT INTO questions VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)
                ON CONFLICT DO UPDATE SET is_commonest = ?11 RETURNING id",
            )?;
            let enrol = |(item, fingerprint): (&crate::Item, i64)| {
                let cluster = item.cluster.unwrap_or_else(|| digest([&item.id])) as i64;
                let size = item.drawing.as_ref().map(|drawing| drawing.graph.order() as i64);
                let (task, shape, words) = (item.task, item.shape(), excerpt(&item.words, 200));
                let values = params![id, item.id, fingerprint, cluster, task, shape, item.split, size, words, item.reference, item.is_commonest, item.content()];
                upsert.query_row(values, |row| row.get(0))
            };
            Ok(Enrolled { dataset: id, questions: dataset.items.iter().zip(fingerprints).map(enrol).collect::<Result<_, _>>()? })
        })
    }

    /// Records that an arm is to have at least `planned` results, and gives its id.
    pub(crate) fn enrol_arm(
        &self,
        ArmName { dataset, strategy, model, form }: ArmName<'_>,
        planned: usize,
    ) -> Result<i64> {
        let upsert = "INSERT INTO arms (dataset, strategy, model, representation, planned) VALUES (?1, ?2, ?3, ?4, ?5)
            ON CONFLICT DO UPDATE SET planned = ?5 RETURNING id";
        let values = params![dataset, strategy, model, form.name().unwrap_or_default(), planned as i64];
        self.transact(|transaction| transaction.query_row(upsert, values, |row| row.get(0)))
    }

    pub(crate) fn enrol_model(&self, name: &str, configuration: &str) -> Result {
        self.with(|connection| {
            connection.execute("REPLACE INTO models VALUES (?1, ?2)", [name, configuration]).map(drop)
        })
    }

    fn has_replies(&self, Scope { dataset, strategy, model }: Scope<'_>) -> Result<bool> {
        let query = "SELECT EXISTS (
            SELECT 1 FROM arms JOIN datasets ON datasets.id = dataset
            WHERE name = coalesce(?1, name) AND strategy = coalesce(?2, strategy) AND model = coalesce(?3, model)
            AND (EXISTS (SELECT 1 FROM outcomes WHERE arm = arms.id AND (grade != 'failed' OR input_tokens > 0))
                OR EXISTS (SELECT 1 FROM shipment)
                OR EXISTS (SELECT 1 FROM journal WHERE arm = arms.id)))";
        self.with(|connection| connection.query_row(query, [dataset, strategy, model], |row| row.get(0)))
    }

    fn refuse(&self, change: impl std::fmt::Display) -> EvalError {
        EvalError::in_file(
            &self.path,
            format_args!("{change}, which would alter its results; undo that, or pass another --out"),
        )
    }
}
