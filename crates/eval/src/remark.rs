//! Marking stored answers again, with no calls, where the scorer is newer than they are.
//!
//! An evaluation has its datasets, so it marks by their own keys and stores the marks. A report has only the file and
//! writes nothing. It rebuilds what keys it can from the stored references, and keeps its marks in a temporary table.

use std::collections::HashMap;

use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};
use serde_json::json;
use thoughtloom_answers::Reference;
use thoughtloom_runner::{Grade, Result, RunFile};

use crate::data::{Dataset, bbh_key};
use crate::score::{self, AnswerKey, Choices, Score};

/// The name under which a dataset's count is kept among the settings.
const COUNT: &str = "remarked";

/// What became of a dataset's answers that an older scorer had marked.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct RescoreCounts {
    /// Those that have been marked again.
    pub results: u64,
    /// Of those, the ones whose grade changed.
    pub changed: u64,
    /// Those that still have their old marks.
    pub outdated: u64,
    /// The scorer that marked them again.
    #[serde(default)]
    scorer_version: u32,
}

/// A stored answer that an older scorer marked.
struct OutdatedResult {
    id: i64,
    question: i64,
    answer: String,
    grade: String,
    extracted: Option<String>,
    reference: String,
    /// The question, or `None` if only a graph's wording is needed and that is in `excerpt`.
    words: Option<String>,
    excerpt: String,
}

/// Marks again the answers to a dataset's items, whose ids are `questions`. A judge's or a user's scores stand.
pub(crate) fn in_file(file: &RunFile, dataset: &Dataset, questions: &[i64]) -> Result {
    if dataset.has_scorer() {
        return Ok(());
    }
    let items: HashMap<_, _> = questions.iter().copied().zip(&dataset.items).collect();
    let update =
        "UPDATE outcomes SET (grade, score, metrics, extracted, scorer_version) = (?2, ?3, ?4, ?5, ?6) WHERE id = ?1";
    file.transact(|transaction| {
        let mut count = stored_count(transaction, &dataset.name)?;
        for_each_outdated(transaction, &dataset.name, |old| {
            let Some(item) = items.get(&old.question) else { return Ok(()) };
            count.store(transaction, update, &old, &item.mark(&old.answer), &dataset.scoring.metrics)
        })?;
        if count.results > 0 {
            let values = [COUNT, &dataset.name, &json!(count).to_string()];
            transaction.execute("REPLACE INTO settings VALUES (?1, ?2, '', '', '', ?3)", values)?;
        }
        Ok(())
    })
}

/// Fills the temporary table `remarks`, and counts each dataset's answers that are or were outdated.
pub(crate) fn for_report(file: &RunFile) -> Result<HashMap<String, RescoreCounts>> {
    let datasets: Vec<(String, String)> = file.rows("SELECT name, metrics FROM datasets", [])?;
    let table = "PRAGMA temp_store = memory; DROP TABLE IF EXISTS temp.remarks;
            CREATE TEMP TABLE remarks (outcome INTEGER PRIMARY KEY, new_grade, new_score, new_metrics, new_extracted, version)";
    file.with(|connection| {
        connection.execute_batch(table)?;
        let remark = |(name, metrics): (String, String)| {
            Ok((name.clone(), remark_from_references(connection, &name, &metrics)?))
        };
        datasets.into_iter().map(remark).collect()
    })
}

impl RescoreCounts {
    fn store(
        &mut self,
        connection: &Connection,
        statement: &str,
        old: &OutdatedResult,
        marks: &Score,
        metrics: &[String],
    ) -> rusqlite::Result<()> {
        self.results += 1;
        self.changed += u64::from(marks.grade.name() != old.grade);
        let scores: serde_json::Map<_, _> =
            metrics.iter().map(|name| (name.clone(), marks.metric(name).into())).collect();
        let grade = marks.grade.name();
        let primary = marks.metric(&metrics[0]);
        let values = params![old.id, grade, primary, json!(scores).to_string(), marks.extracted, score::VERSION];
        connection.prepare_cached(statement)?.execute(values).map(drop)
    }
}

fn remark_from_references(connection: &Connection, dataset: &str, metrics: &str) -> rusqlite::Result<RescoreCounts> {
    let text_setting =
        |name| Ok::<_, rusqlite::Error>(setting::<String>(connection, name, dataset)?.unwrap_or_default());
    let kind = text_setting("dataset_kind")?;
    let scorer = text_setting("scorer")?;
    let mut count = stored_count(connection, dataset)?;
    if !text_setting("own_scorer")?.is_empty() {
        return Ok(count);
    }
    for_each_outdated(connection, dataset, |old| {
        let question = old.words.as_deref().unwrap_or(&old.excerpt);
        let key = rebuilt_key(&kind, &scorer, question, &old.reference).filter(|_| metrics == "accuracy");
        // Only the first of several right answers is stored, so an answer that matched another keeps its mark.
        let matched_another = |key: &AnswerKey| {
            let is_the_first = |extracted: &str| key.mark(question, extracted).grade == Grade::Correct;
            kind == "custom"
                && old.grade == Grade::Correct.name()
                && !old.extracted.as_deref().is_some_and(is_the_first)
        };
        let Some(key) = key.filter(|key| !matched_another(key)) else {
            count.outdated += 1;
            return Ok(());
        };
        let insert = "INSERT INTO remarks VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
        count.store(connection, insert, &old, &key.mark(question, &old.answer), &[metrics.into()])
    })?;
    Ok(count)
}

/// `None` where marking takes more than a reference: a graph, a puzzle, or the order of a column's dates.
fn rebuilt_key(kind: &str, scorer: &str, question: &str, reference: &str) -> Option<AnswerKey> {
    let value = Reference::new(reference);
    match (kind, scorer) {
        ("bbh", _) => Some(bbh_key(question, reference)),
        ("gsm8k" | "gtbench", _) => Some(AnswerKey::Value(value)),
        ("gpqa", _) => Choices::in_question(question, reference).map(AnswerKey::Choice),
        ("custom", "auto" | "number") if value.date().is_none() => {
            Some(Choices::in_question(question, reference).map_or(AnswerKey::Value(value), AnswerKey::Choice))
        }
        _ => None,
    }
}

fn for_each_outdated(
    connection: &Connection,
    dataset: &str,
    mut visit: impl FnMut(OutdatedResult) -> rusqlite::Result<()>,
) -> rusqlite::Result<()> {
    let mut statement = connection.prepare(
        "SELECT outcomes.id, question, answer, grade, extracted, reference, excerpt,
            iif(size IS NULL, (SELECT trace ->> 'question' FROM traces WHERE outcome = outcomes.id AND json_valid(trace)), NULL)
        FROM outcomes JOIN questions ON questions.id = question JOIN datasets ON datasets.id = dataset
        WHERE datasets.name = ?1 AND scorer_version < ?2 AND answer IS NOT NULL",
    )?;
    let mut rows = statement.query(params![dataset, score::VERSION])?;
    while let Some(row) = rows.next()? {
        let (id, question, answer, grade, extracted, reference, excerpt, words) = row.try_into()?;
        visit(OutdatedResult { id, question, answer, grade, extracted, reference, words, excerpt })?;
    }
    Ok(())
}

/// An earlier scorer's count is dropped, since the same answers are about to be counted again.
fn stored_count(connection: &Connection, dataset: &str) -> rusqlite::Result<RescoreCounts> {
    let stored = setting::<RescoreCounts>(connection, COUNT, dataset)?;
    let none_yet = RescoreCounts { scorer_version: score::VERSION, ..RescoreCounts::default() };
    Ok(stored.filter(|count| count.scorer_version == score::VERSION).unwrap_or(none_yet))
}

fn setting<T: serde::de::DeserializeOwned>(
    connection: &Connection,
    name: &str,
    dataset: &str,
) -> rusqlite::Result<Option<T>> {
    let query = "SELECT json FROM settings WHERE (name, dataset) = (?1, ?2)";
    let json: Option<String> = connection.query_row(query, [name, dataset], |row| row.get(0)).optional()?;
    Ok(json.and_then(|json| serde_json::from_str(&json).ok()))
}
