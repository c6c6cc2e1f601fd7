//! Scoring replies that were made elsewhere.

use std::collections::HashMap;
use std::path::Path;

use futures_util::{StreamExt, stream};
use thoughtloom_core::{RunSettings, Stop};

use crate::data::Table;
use crate::error::Result;
use crate::score::judge;
use crate::store::{ArmName, Job, Outcome, RunFile};
use crate::{Dataset, EvalError, Form, Grade, Score};

const REPLIES: [&str; 6] = ["reply", "response", "output", "completion", "prediction", "answer"];
/// The judge's own limit on calls in flight is the one that binds.
const MOST_JUDGED_AT_ONCE: usize = 256;

/// Marks a file of `id` and `reply`. The results are in a run file that is never saved; the notes are about the replies.
pub async fn score_replies(
    dataset: &Dataset,
    path: &Path,
    judge: Option<&RunSettings>,
) -> Result<(RunFile, Vec<String>)> {
    let (mut replies, mut notes) = read(path)?;
    let has_replies = !replies.is_empty();
    let file = RunFile::in_memory()?;
    let enrolled = file.enrol_dataset(dataset)?;
    let (strategy, forms) = (path.file_stem().unwrap_or_default().to_string_lossy(), dataset.forms());
    let mut marked = Vec::new();
    for &form in &forms {
        let items =
            dataset.items.iter().zip(&enrolled.questions).filter(|(item, _)| item.forms().any(|given| given == form));
        let arm = file.enrol_arm(
            ArmName { dataset: enrolled.dataset, strategy: &strategy, model: "", form },
            items.clone().count(),
        )?;
        for (item, &question) in items {
            let by_instance =
                |replies: &mut HashMap<_, _>| replies.remove(&item.id).filter(|_| item.forms().count() == 1);
            let reply = replies.remove(&item.id_in(form)).or_else(|| by_instance(&mut replies)).flatten();
            marked.push((Job { arm, question, repeat: 0 }, item, reply));
        }
    }
    // Replies to items that a limit or a task left out are no mistake.
    let is_left_out = |id: &str| {
        dataset.left_out.contains(id)
            || id.rsplit_once('/').is_some_and(|(instance, _)| dataset.left_out.contains(instance))
    };
    replies.retain(|id, _| !is_left_out(id));
    if let Some(unknown) = replies.keys().min() {
        let known = dataset.items[0].id_in(dataset.items[0].forms().next().unwrap_or(Form::Original));
        let problem = format!(
            "{} replies name no item, such as {unknown:?}; ids look like {known:?}, and `thoughtloom items` lists them",
            replies.len()
        );
        if has_replies && marked.iter().all(|(.., reply)| reply.is_none()) {
            return Err(EvalError::in_file(path, problem));
        }
        notes.push(problem);
    }

    let mark = async |(job, item, answer): (Job, &crate::Item, Option<String>)| {
        let mut marks = answer.as_deref().map_or(Score::none(Grade::Failed), |answer| item.mark(answer));
        let ruling = match judge.filter(|_| dataset.is_judged()) {
            Some(judge) => judge::review(judge, item, &mut marks).await,
            None => None,
        };
        let judge_usage = ruling.as_ref().map(|ruling| ruling.usage);
        let failure = ruling.and_then(|ruling| ruling.stop.zip(ruling.reason));
        (Outcome { judge_usage, ..Outcome::new(job, answer, marks, &dataset.metrics) }, failure)
    };
    let (mut marking, mut outcomes, mut first_failure) =
        (std::pin::pin!(stream::iter(marked).map(mark).buffered(MOST_JUDGED_AT_ONCE)), Vec::new(), None);
    while let Some((outcome, failure)) = marking.next().await {
        if let Some((Stop::Rejected, reason)) = failure {
            return Err(EvalError::System(reason));
        }
        first_failure = first_failure.or(failure);
        outcomes.push(outcome);
    }
    notes.extend(
        first_failure.map(|(_, reason)| format!("an item that the judge could not rule on scores 0: {reason}")),
    );
    file.transact(|transaction| outcomes.into_iter().try_for_each(|outcome| outcome.insert(transaction)))?;
    Ok((file, notes))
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
        if replies.insert(row.get(id).to_owned(), (!row.is_null(reply)).then(|| row.get(reply).to_owned())).is_some() {
            return Err(table.error(row.line, format_args!("{:?} has a reply already; keep one", row.get(id))));
        }
    }
    Ok((replies, table.notes))
}
