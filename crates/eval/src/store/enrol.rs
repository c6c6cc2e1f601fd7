//! Entering settings, questions and arms, and refusing any change that would alter stored results.

use std::collections::HashMap;

use rusqlite::{Connection, params};
use serde_json::Value;
use thoughtloom_core::text::excerpt;
use thoughtloom_hints::Hint;
use thoughtloom_strategies::PROMPT_VERSION;

use super::RunFile;
use super::setting::{Scope, Setting, show};
use crate::error::Result;
use crate::{Dataset, EvalError, Form, digest};

const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// Whether a model has replied for a row of `arms`, or may be replying on a worker.
const HAS_REPLIES: &str =
    "EXISTS (SELECT 1 FROM outcomes WHERE arm = arms.id AND (grade != 'failed' OR input_tokens > 0))
    OR EXISTS (SELECT 1 FROM journal WHERE arm = arms.id) OR EXISTS (SELECT 1 FROM shipment)";

/// An arm's id, version of prompts, release, strategy and dataset.
type StoredArm = (i64, u32, String, String, String);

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
    pub(crate) fn fix(&self, setting: Setting, value: &Value, scope: Scope<'_>) -> Result {
        let query = "SELECT json FROM settings WHERE (name, dataset, strategy, model, agent) = (?1, ?2, ?3, ?4, ?5)";
        let key = [&setting.stored_name(), scope.dataset, scope.strategy, scope.model, scope.agent];
        let stored = self.rows::<(String,), Vec<_>>(query, key)?.pop();
        match stored.map(|(json,)| serde_json::from_str(&json).unwrap_or(Value::String(json))) {
            Some(stored) if stored == *value => Ok(()),
            Some(stored) if !self.arms_with_replies(scope)?.is_empty() => {
                // Defaults change with releases too, and undoing that would only lead to this refusal.
                self.check_prompts(|_| true, scope)?;
                let (name, stored, value) = (setting.describe(scope), show(&stored), show(value));
                Err(self.refuse(format_args!("{name} was {stored}, and is now {value}")))
            }
            _ => self.with(|connection| put_setting(connection, setting, scope, value)),
        }
    }

    /// Refuses if an arm that `is_wanted`, by its id, has replies to prompts that this build does not have.
    pub(crate) fn check_prompts(&self, is_wanted: impl Fn(i64) -> bool, scope: Scope<'_>) -> Result {
        let arms = self.arms_with_replies(scope)?;
        let outdated = arms.iter().find(|&&(id, prompt_version, ..)| prompt_version != PROMPT_VERSION && is_wanted(id));
        let Some((_, _, release, strategy, dataset)) = outdated else { return Ok(()) };
        let (old, new) = (self.path.display(), self.path.with_extension("new.db"));
        let new = new.display();
        Err(EvalError::in_file(
            &self.path,
            format_args!(
                "{strategy} on {dataset} was run with the prompts of Thoughtloom {release}, and more results from other \
                 prompts would blur it; it is kept whole, so run this again with {}, and compare the two with \
                 `thoughtloom report {old} {new}`",
                Hint::Run.set_to(&new)
            ),
        ))
    }

    pub(crate) fn enrol_dataset(&self, dataset: &Dataset) -> Result<Enrolled> {
        let (name, scope) = (&dataset.name, Scope { dataset: &dataset.name, ..Scope::default() });
        dataset.settings.iter().try_for_each(|(setting, value)| self.fix(*setting, value, scope))?;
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
        let has_replies = !self.arms_with_replies(scope)?.is_empty();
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
                let size = item.item_graph.as_ref().map(|item_graph| item_graph.graph.order() as i64);
                let (task, shape, words) = (item.task, item.shape(), excerpt(&item.words, 200));
                let values = params![id, item.id, fingerprint, cluster, task, shape, item.split, size, words, item.reference, item.is_commonest, item.content()];
                upsert.query_row(values, |row| row.get(0))
            };
            Ok(Enrolled { dataset: id, questions: dataset.items.iter().zip(fingerprints).map(enrol).collect::<Result<_, _>>()? })
        })
    }

    /// Records that an arm is to have at least `planned` results, and gives its id.
    ///
    /// One that has replies to other prompts stays as it is.
    pub(crate) fn enrol_arm(
        &self,
        ArmName { dataset, strategy, model, form }: ArmName<'_>,
        planned: usize,
    ) -> Result<i64> {
        let insert = "INSERT INTO arms VALUES (NULL, ?1, ?2, ?3, ?4, 0, NULL, ?5, ?6)
            ON CONFLICT DO UPDATE SET planned = planned RETURNING id";
        let adopt = format!("UPDATE arms SET release = ?2, prompt_version = ?3 WHERE id = ?1 AND NOT ({HAS_REPLIES})");
        let plan = "UPDATE arms SET planned = ?2 WHERE id = ?1 AND prompt_version = ?3";
        self.transact(|transaction| {
            let values = params![dataset, strategy, model, form.name().unwrap_or_default(), RELEASE, PROMPT_VERSION];
            let id: i64 = transaction.query_row(insert, values, |row| row.get(0))?;
            transaction.execute(&adopt, params![id, RELEASE, PROMPT_VERSION])?;
            transaction.execute(plan, params![id, planned as i64, PROMPT_VERSION])?;
            Ok(id)
        })
    }

    pub(crate) fn enrol_model(&self, name: &str, configuration: &str) -> Result {
        self.with(|connection| {
            connection.execute("REPLACE INTO models VALUES (?1, ?2)", [name, configuration]).map(drop)
        })
    }

    fn arms_with_replies(&self, scope: Scope<'_>) -> Result<Vec<StoredArm>> {
        let query = format!(
            "SELECT arms.id, prompt_version, release, strategy, name FROM arms JOIN datasets ON datasets.id = dataset
            WHERE ?1 IN ('', name) AND ?2 IN ('', strategy) AND ?3 IN ('', model) AND ({HAS_REPLIES})"
        );
        self.rows(&query, [scope.dataset, scope.strategy, scope.model])
    }

    fn refuse(&self, change: impl std::fmt::Display) -> EvalError {
        EvalError::in_file(
            &self.path,
            format_args!("{change}, which would alter its results; undo that, or pass another {}", Hint::Run),
        )
    }
}

pub(super) fn put_setting(
    connection: &Connection,
    setting: Setting,
    scope: Scope<'_>,
    value: &Value,
) -> rusqlite::Result<()> {
    let values = [&setting.stored_name(), scope.dataset, scope.strategy, scope.model, scope.agent, &value.to_string()];
    connection.execute("REPLACE INTO settings VALUES (?1, ?2, ?3, ?4, ?5, ?6)", values).map(drop)
}
