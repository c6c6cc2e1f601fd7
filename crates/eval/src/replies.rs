//! Scoring replies that were made elsewhere.

use std::collections::HashMap;
use std::path::Path;

use futures_util::{FutureExt, StreamExt, stream};
use thoughtloom_core::{RunSettings, Stop};
use thoughtloom_files::table::{Cell, Table};
use thoughtloom_runner::{ArmName, Job, Outcome, Registrar, Result, RunError, RunFile, ScoringOutcome};

use crate::data::Dataset;
use crate::item::{GraphForm, Item};
use crate::scorer::without_a_model;

const REPLIES: [&str; 6] = ["reply", "response", "output", "completion", "prediction", "answer"];
/// The judge's own limit on calls in flight is the one that binds.
pub(crate) const MOST_JUDGED_AT_ONCE: usize = 256;

/// An item in one of its forms, and the reply to it if there is one.
struct ItemReply<'a> {
    job: Job,
    item: &'a Item,
    reply: Option<String>,
}

/// Scores a file of `id` and `reply`. The results are in a run file that is never saved; the notes are about the replies.
///
/// There must be a `judge` if a scorer calls a model.
pub async fn score_replies(
    dataset: &Dataset,
    path: &Path,
    judge: Option<&RunSettings>,
) -> Result<(RunFile, Vec<String>)> {
    let (mut replies, mut notes) = read(path)?;
    let has_replies = !replies.is_empty();
    let file = RunFile::in_memory()?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let answered = pair_with_items(dataset, &mut replies, &name, &file)?;
    if let Some(problem) = unknown_ids(dataset, replies) {
        if has_replies && answered.iter().all(|each| each.reply.is_none()) {
            return Err(RunError::in_file(path, problem));
        }
        notes.push(problem);
    }

    let scoring: Vec<_> = answered.iter().map(|each| score(dataset, each, judge).boxed()).collect();
    let mut scores = stream::iter(scoring).buffered(MOST_JUDGED_AT_ONCE);
    let mut outcomes = Vec::new();
    let mut first_failure = None;
    for ItemReply { job, reply, .. } in &answered {
        let ScoringOutcome { grading, trace } = scores.next().await.expect("there is a score for each");
        if let Some(failed) = trace.as_ref().filter(|trace| trace.answer.is_none()) {
            let reason = failed.reason.clone().unwrap_or_default();
            if failed.stop == Some(Stop::Rejected) {
                return Err(RunError::System(reason));
            }
            first_failure.get_or_insert(reason);
        }
        outcomes.push(Outcome::new(*job, reply.clone(), grading, trace.map(|trace| trace.usage)));
    }
    notes.extend(first_failure.map(|reason| format!("an item that the judge could not rule on scores 0: {reason}")));
    file.insert_outcomes(outcomes)?;
    Ok((file, notes))
}

/// Takes each item's reply out of `replies`, and enters an arm called `name` for each form.
fn pair_with_items<'a>(
    dataset: &'a Dataset,
    replies: &mut Replies,
    name: &str,
    file: &RunFile,
) -> Result<Vec<ItemReply<'a>>> {
    let registrar = Registrar { file, prompt_versions: &|_| None };
    let ids = dataset.register(&registrar)?;
    let mut answered = Vec::new();
    for form in dataset.forms() {
        let items =
            dataset.items.iter().zip(&ids.questions).filter(|(item, _)| item.forms().any(|given| given == form));
        let arm = ArmName { dataset: ids.dataset, strategy: name, model: "", representation: form.name(), prompt: "" };
        let arm = registrar.arm(arm, items.clone().count())?;
        for (item, &question) in items {
            let mut reply = replies.remove(&item.id_in(form));
            if reply.is_none() {
                reply = replies.remove(&item.id).filter(|_| item.forms().count() == 1);
            }
            answered.push(ItemReply { job: Job { arm, question, repeat: 0 }, item, reply: reply.flatten() });
        }
    }
    Ok(answered)
}

/// Says so if any of the replies that are left over names no item. Those to items that were left out are no mistake.
fn unknown_ids(dataset: &Dataset, mut replies: Replies) -> Option<String> {
    let is_left_out = |id: &str| dataset.has_left_out(id);
    replies.retain(|id, _| !is_left_out(id) && id.rsplit_once('/').is_none_or(|(item, _)| !is_left_out(item)));
    let unknown = replies.keys().min()?;
    let first = &dataset.items[0];
    let known = first.id_in(first.forms().next().unwrap_or(GraphForm::Original));
    Some(format!(
        "{} replies name no item, such as {unknown:?}; ids look like {known:?}, and `thoughtloom items` lists them",
        replies.len()
    ))
}

async fn score(dataset: &Dataset, answered: &ItemReply<'_>, judge: Option<&RunSettings>) -> ScoringOutcome {
    let Some(reply) = &answered.reply else { return dataset.scoring.unanswered(None) };
    let judge = || judge.cloned().unwrap_or_else(without_a_model);
    dataset.scoring.score(answered.item, &reply.as_str().into(), judge).await
}

type Replies = HashMap<String, Option<String>>;

fn read(path: &Path) -> Result<(Replies, Vec<String>)> {
    let places = |columns: &[String]| {
        let place = |name: &&str| columns.iter().position(|column| column == name);
        place(&"id").zip(REPLIES.iter().find_map(place))
    };
    let table = Table::read(path, "an `id` and a `reply` in each record", |columns| places(columns).is_some())?;
    let (id, reply) = places(table.columns()).expect("the header was found by these columns");
    let mut replies = HashMap::new();
    for row in &table.rows {
        if replies
            .insert(row.get(id).to_owned(), (*row.cell(reply) != Cell::Null).then(|| row.get(reply).to_owned()))
            .is_some()
        {
            return Err(table.error(row.line, format_args!("{:?} has a reply already; keep one", row.get(id))).into());
        }
    }
    Ok((replies, table.notes))
}
