//! Scoring a run file's stored answers again, by a dataset as it is now.

use std::collections::HashMap;
use std::path::Path;

use futures_util::future::join_all;
use rusqlite::params;
use serde_json::Value;
use thoughtloom_core::text::excerpt;
use thoughtloom_core::{Answer, RunSettings, Stop};
use thoughtloom_runner::{Registrar, Result, RunError, RunFile, ScoringOutcome};

use crate::data::{Dataset, YES_OR_NO};
use crate::item::Item;
use crate::replies::MOST_JUDGED_AT_ONCE;
use crate::scorer::without_a_model;

/// A result's number and question, its answer as JSON, and its stop.
type Stored = (i64, i64, Option<String>, Option<String>);

/// Copies a run file's results on one dataset to the new file `copy`, with new marks. Only a scorer calls a model.
///
/// There must be a `judge` if a scorer calls a model.
pub async fn rescore(dataset: &Dataset, source: &Path, copy: &Path, judge: Option<&RunSettings>) -> Result {
    RunFile::open(source)?.with(|connection| connection.execute("VACUUM INTO ?1", [copy.to_string_lossy()]))?;
    let file = RunFile::create(copy)?;
    let items = keep_only(dataset, &file).and_then(|()| match_items(dataset, &file));
    let items = items.map_err(|error| RunError::in_file(source, error))?;
    dataset.pin_scoring(&Registrar { file: &file, prompt_versions: &|_| None })?;

    let query = "SELECT id, question, coalesce(trace -> 'answer', json_quote(answer)), stop
        FROM outcomes LEFT JOIN traces ON outcome = id AND json_valid(trace) WHERE id > ?1 ORDER BY id LIMIT ?2";
    let mut last = 0;
    loop {
        let batch: Vec<Stored> = file.rows(query, [last, MOST_JUDGED_AT_ONCE as i64])?;
        let Some(&(id, ..)) = batch.last() else { return Ok(()) };
        last = id;
        let scores = join_all(batch.iter().map(|stored| score(dataset, items[&stored.1], stored, judge))).await;
        let mut marks = Vec::new();
        for (&(id, ..), ScoringOutcome { grading, trace }) in batch.iter().zip(scores) {
            if let Some(failed) =
                trace.as_ref().filter(|trace| matches!(trace.stop, Some(Stop::Rejected | Stop::Outage)))
            {
                return Err(RunError::System(failed.reason.clone().unwrap_or_default()));
            }
            marks.push((id, grading, trace.filter(|trace| !trace.calls.is_empty()).map(|trace| trace.usage)));
        }
        file.regrade(&marks)?;
    }
}

async fn score(
    dataset: &Dataset,
    item: &Item,
    (.., answer, stop): &Stored,
    judge: Option<&RunSettings>,
) -> ScoringOutcome {
    let answer = answer.as_deref().and_then(|json| serde_json::from_str::<Option<Answer>>(json).ok()?);
    let judge = || judge.cloned().unwrap_or_else(without_a_model);
    match answer {
        Some(answer) => dataset.scoring.score(item, &answer, judge).await,
        None => dataset.scoring.unanswered(serde_json::from_value(Value::from(stop.clone())).ok()),
    }
}

/// Drops the file's other datasets, and its record of how this one was marked. A file's only dataset may have another name.
fn keep_only(dataset: &Dataset, file: &RunFile) -> Result {
    let names: Vec<String> =
        file.rows::<(String,), Vec<_>>("SELECT name FROM datasets", [])?.into_iter().map(|row| row.0).collect();
    let stored = match &names[..] {
        [only] => only,
        _ if names.contains(&dataset.name) => &dataset.name,
        _ => {
            return Err(RunError::Input(format!(
                "it has no results on {}; name one of {}",
                dataset.name,
                names.join(", ")
            )));
        }
    };
    file.transact(|transaction| {
        transaction.execute("DELETE FROM datasets WHERE name != ?1", [stored])?;
        transaction
            .execute("DELETE FROM settings WHERE dataset != '' AND (dataset, name) != (?1, 'prompt')", [stored])?;
        transaction.execute("UPDATE settings SET dataset = ?1 WHERE dataset != ''", [&dataset.name])?;
        transaction.execute(
            "UPDATE datasets SET name = ?1, metrics = ?2",
            [&dataset.name, &dataset.scoring.metrics.join(",")],
        )?;
        Ok(())
    })
}

/// The item for each stored question, which then takes that item's id and reference.
///
/// A table with no ids names its items by their content, so one whose label has been mended is found by its question.
fn match_items<'d>(dataset: &'d Dataset, file: &RunFile) -> Result<HashMap<i64, &'d Item>> {
    let by_id: HashMap<_, _> = dataset.items.iter().map(|item| (item.id.as_str(), item)).collect();
    let mut by_opening = HashMap::<_, Option<&Item>>::new();
    for item in &dataset.items {
        by_opening.entry(opening(&item.words)).and_modify(|shared| *shared = None).or_insert(Some(item));
    }
    let mut items = HashMap::new();
    for (question, name, start) in
        file.rows::<(i64, String, String), Vec<_>>("SELECT id, name, excerpt FROM questions", [])?
    {
        let start = opening(&start);
        let named = by_id.get(name.as_str()).copied().filter(|item| opening(&item.words) == start);
        let item = named.or_else(|| *by_opening.get(&start)?).ok_or_else(|| {
            RunError::Input(format!(
                "its item {name:?} is not in {}, or has another question now; read the data as the run did, with an id for each row",
                dataset.name
            ))
        })?;
        items.insert(question, item);
    }
    file.transact(|transaction| {
        // Ids may have changed places, and no two may be equal meanwhile.
        transaction.execute("UPDATE questions SET name = char(1) || id", [])?;
        let update = "UPDATE questions SET (name, fingerprint, excerpt, reference, is_commonest, columns)
            = (?2, ?3, ?4, ?5, ?6, ?7) WHERE id = ?1";
        for (question, item) in &items {
            let new = item.record();
            let values =
                params![question, new.name, new.fingerprint, new.excerpt, new.reference, new.is_commonest, new.columns];
            transaction.prepare_cached(update)?.execute(values)?;
        }
        Ok(())
    })?;
    Ok(items)
}

/// The start of a question, without what its reference may have added to it.
fn opening(question: &str) -> String {
    let line = excerpt(question, 200);
    line.trim_end_matches(YES_OR_NO.trim()).trim_end().chars().take(180).collect()
}
