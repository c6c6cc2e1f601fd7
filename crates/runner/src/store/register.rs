//! Entering settings, questions and arms, and refusing any change that would alter stored results.

use std::collections::{HashMap, HashSet};

use rusqlite::params;
use serde_json::Value;
use thoughtloom_hints::Hint;

use super::file::RunFile;
use super::setting::{Scope, Setting, put_setting, show};
use crate::error::{Result, RunError};

const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// Whether a model has replied for a row of `arms`, or may be replying on a worker.
const HAS_REPLIES: &str =
    "EXISTS (SELECT 1 FROM outcomes WHERE arm = arms.id AND (grade != 'failed' OR input_tokens > 0))
    OR EXISTS (SELECT 1 FROM journal WHERE arm = arms.id) OR EXISTS (SELECT 1 FROM shipment)";

/// The version that a strategy's prompts have today, by its name in the file, if it is known.
pub type PromptVersions<'a> = dyn Fn(&str) -> Option<u32> + Sync + 'a;

/// One way of answering a dataset.
#[derive(Debug, Clone, Copy)]
pub struct ArmName<'a> {
    /// The dataset's id.
    pub dataset: i64,
    /// The strategy's name, with its settings.
    pub strategy: &'a str,
    /// The model's name.
    pub model: &'a str,
    /// How graphs are shown, if there are any.
    pub representation: Option<&'a str>,
    /// The name of the user's prompt, or nothing.
    pub prompt: &'a str,
}

/// What a run file keeps of a dataset.
#[derive(Debug)]
pub struct DatasetRecord<'a> {
    /// Its name.
    pub name: &'a str,
    /// The primary one first.
    pub metrics: &'a [String],
    /// The questions that are to be run.
    pub questions: Vec<QuestionRecord<'a>>,
    /// The names of its other questions, which the file may hold from an earlier run. `None` if it may hold any.
    pub left_out: Option<&'a HashSet<String>>,
}

/// A row of the table `questions`.
#[derive(Debug)]
#[allow(missing_docs, reason = "each is a column")]
pub struct QuestionRecord<'a> {
    pub name: &'a str,
    pub fingerprint: i64,
    pub cluster: i64,
    pub task: Option<&'a str>,
    pub graph_type: Option<&'a str>,
    pub split: Option<&'a str>,
    pub size: Option<i64>,
    pub excerpt: String,
    pub reference: &'a str,
    pub is_commonest: bool,
    pub content: String,
    pub columns: Option<String>,
}

/// The ids that a dataset has in a run file.
#[derive(Debug)]
pub struct RegisteredDataset {
    /// Its own.
    pub dataset: i64,
    /// Those of its questions, in their order.
    pub questions: Vec<i64>,
}

/// An arm's id, version of prompts, release, strategy and dataset.
type StoredArm = (i64, u32, String, String, String);

/// Enters things in a run file, unless they would alter its results.
#[derive(Clone, Copy)]
pub struct Registrar<'a> {
    /// The file.
    pub file: &'a RunFile,
    /// Arms are never extended with other prompts than they began with.
    pub prompt_versions: &'a PromptVersions<'a>,
}

impl Registrar<'_> {
    /// Records a setting. It may change only until a model has replied under it, so that a wrong address can be mended.
    pub fn pin(&self, setting: Setting, scope: Scope<'_>, value: &Value) -> Result {
        let query = "SELECT json FROM settings WHERE (name, dataset, strategy, model, agent) = (?1, ?2, ?3, ?4, ?5)";
        let key = [&setting.stored_name(), scope.dataset, scope.strategy, scope.model, scope.agent];
        let stored = self.file.rows::<(String,), Vec<_>>(query, key)?.pop();
        match stored.map(|(json,)| serde_json::from_str(&json).unwrap_or(Value::String(json))) {
            Some(stored) if stored == *value => Ok(()),
            Some(stored) if !self.arms_with_replies(scope)?.is_empty() => {
                // Defaults change with releases too, and undoing that would only lead to this refusal.
                self.check_prompts(|_| true, scope)?;
                let name = setting.describe(scope);
                if setting.is_stored_as_hash() {
                    return Err(self.refuse(format_args!("{name} has changed")));
                }
                Err(self.refuse(format_args!("{name} was {}, and is now {}", show(&stored), show(value))))
            }
            _ => self.file.with(|connection| put_setting(connection, setting, scope, value)),
        }
    }

    /// Refuses if an arm that `is_wanted`, by its id, has replies to prompts that its strategy no longer has.
    pub fn check_prompts(&self, is_wanted: impl Fn(i64) -> bool, scope: Scope<'_>) -> Result {
        for (id, version, release, strategy, dataset) in self.arms_with_replies(scope)? {
            if !is_wanted(id) || (self.prompt_versions)(&strategy).is_none_or(|current| current == version) {
                continue;
            }
            let prompts = match release.as_str() {
                RELEASE => format!("version {version} of its prompts"),
                _ => format!("the prompts of Thoughtloom {release}"),
            };
            let path = self.file.path();
            let new_path = path.with_extension("new.db");
            let problem = format!(
                "{strategy} on {dataset} was run with {prompts}, and more results from other prompts would blur it; it is \
                 kept whole, so run this again with {}, and compare the two with `thoughtloom report {} {}`",
                Hint::Run.set_to(new_path.display()),
                path.display(),
                new_path.display(),
            );
            return Err(RunError::in_file(path, problem));
        }
        Ok(())
    }

    /// Enters a dataset's new questions. One that has been edited or removed is refused, once there are replies.
    pub fn dataset(&self, dataset: &DatasetRecord<'_>) -> Result<RegisteredDataset> {
        let name = dataset.name;
        let change = self.change_in(dataset)?;
        if let Some(change) = &change
            && !self.arms_with_replies(Scope { dataset: name, ..Scope::default() })?.is_empty()
        {
            return Err(self.refuse(change));
        }
        self.file.transact(|transaction| {
            transaction.execute("DELETE FROM datasets WHERE name = ?1 AND ?2", params![name, change.is_some()])?;
            let upsert = "INSERT INTO datasets (name, metrics) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET metrics = ?2 RETURNING id";
            let id = transaction.query_row(upsert, [name, &dataset.metrics.join(",")], |row| row.get(0))?;
            let mut upsert = transaction.prepare(
                "INSERT INTO questions VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)
                 ON CONFLICT DO UPDATE SET is_commonest = ?11, columns = ?13 RETURNING id",
            )?;
            let mut questions = Vec::new();
            for question in &dataset.questions {
                let values = params![
                    id,
                    question.name,
                    question.fingerprint,
                    question.cluster,
                    question.task,
                    question.graph_type,
                    question.split,
                    question.size,
                    question.excerpt,
                    question.reference,
                    question.is_commonest,
                    question.content,
                    question.columns,
                ];
                questions.push(upsert.query_row(values, |row| row.get(0))?);
            }
            Ok(RegisteredDataset { dataset: id, questions })
        })
    }

    /// Records that an arm is to have at least `planned` results, and gives its id.
    ///
    /// One that has replies to other prompts stays as it is.
    pub fn arm(&self, arm: ArmName<'_>, planned: usize) -> Result<i64> {
        let version = (self.prompt_versions)(arm.strategy).unwrap_or(1);
        let insert = "INSERT INTO arms VALUES (NULL, ?1, ?2, ?3, ?4, 0, NULL, ?5, ?6, ?7)
            ON CONFLICT DO UPDATE SET planned = planned RETURNING id";
        let adopt = format!("UPDATE arms SET release = ?2, prompt_version = ?3 WHERE id = ?1 AND NOT ({HAS_REPLIES})");
        let plan = "UPDATE arms SET planned = ?2 WHERE id = ?1 AND prompt_version = ?3";
        let representation = arm.representation.unwrap_or_default();
        self.file.transact(|transaction| {
            let values = params![arm.dataset, arm.strategy, arm.model, representation, RELEASE, version, arm.prompt];
            let id: i64 = transaction.query_row(insert, values, |row| row.get(0))?;
            transaction.execute(&adopt, params![id, RELEASE, version])?;
            transaction.execute(plan, params![id, planned as i64, version])?;
            Ok(id)
        })
    }

    /// Records the configuration that a report hands back for a model.
    pub fn model(&self, name: &str, configuration: &str) -> Result {
        let replace = "REPLACE INTO models VALUES (?1, ?2)";
        self.file.with(|connection| connection.execute(replace, [name, configuration]).map(drop))
    }

    /// The first of the stored questions that has been edited or removed, in words.
    fn change_in(&self, DatasetRecord { name, questions, left_out, .. }: &DatasetRecord<'_>) -> Result<Option<String>> {
        let Some(left_out) = left_out else { return Ok(None) };
        let query = "SELECT questions.name, fingerprint FROM questions JOIN datasets ON datasets.id = dataset WHERE datasets.name = ?1";
        let mut stored: HashMap<String, i64> = self.file.rows(query, [name])?;
        for question in questions {
            if stored.remove(question.name).is_some_and(|before| before != question.fingerprint) {
                return Ok(Some(format!("item {:?} of {name} has another question or answer now", question.name)));
            }
        }
        let gone = stored.into_keys().filter(|id| !left_out.contains(id)).min();
        Ok(gone.map(|gone| format!("item {gone:?} of {name} has been edited or removed")))
    }

    fn arms_with_replies(&self, scope: Scope<'_>) -> Result<Vec<StoredArm>> {
        let query = format!(
            "SELECT arms.id, prompt_version, release, strategy, name FROM arms JOIN datasets ON datasets.id = dataset
            WHERE ?1 IN ('', name) AND ?2 IN ('', strategy) AND ?3 IN ('', model) AND ({HAS_REPLIES})"
        );
        self.file.rows(&query, [scope.dataset, scope.strategy, scope.model])
    }

    fn refuse(&self, change: impl std::fmt::Display) -> RunError {
        RunError::in_file(
            self.file.path(),
            format_args!("{change}, which would alter its results; undo that, or pass another {}", Hint::Run),
        )
    }
}

impl std::fmt::Debug for Registrar<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Registrar").field("file", self.file).finish_non_exhaustive()
    }
}
