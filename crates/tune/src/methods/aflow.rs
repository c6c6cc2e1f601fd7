//! AFlow (Zhang et al., 2024): one small change at a time, to a workflow that is drawn from among the best.

use std::collections::HashMap;

use rand::seq::IndexedRandom;
use similar::{ChangeTag, TextDiff};
use thoughtloom_strategies::workflow::WorkflowFile;

use crate::designer::{Brief, GUIDE, REPLY, block, feedback, shortened, shown};
use crate::evaluator::{Evaluator, Halt, Part};
use crate::search::Search;

const ROUNDS: usize = 20;
/// It stops after this many rounds that leave the best three as they were.
const PATIENCE: usize = 5;
const BEST: usize = 3;

/// The share of a parent's chance that does not depend on its score.
const UNIFORM_SHARE: f64 = 0.3;
/// For each point of score.
const SHARPNESS: f64 = 0.2;

const MOST_CHANGED_LINES: usize = 5;

const CHANGE: &str = "Make one change that would get more questions right, or cost less: add, remove or reorder an operator, \
    or reword a prompt. Change at most five lines. Say in one sentence what you change.";

pub(crate) async fn search(search: &mut Search<impl Evaluator>) -> Result<(), Halt> {
    // What has been tried on each parent, and whether it helped.
    let mut edits = HashMap::<usize, Vec<String>>::new();
    let (mut best, mut idle_rounds) = (f64::NEG_INFINITY, 0);
    for _ in 0..ROUNDS {
        let parent = draw_parent(search);
        let before = shown(&search.candidates[parent].file);
        let tried = edits.entry(parent).or_default();
        let mut request = format!("This workflow scores {}:\n\n{}", search.standing(parent), block(&before));
        request += &failures(search, parent).await?;
        if !tried.is_empty() {
            request +=
                &format!("\n\nThese changes to it have been tried, so do not repeat them:\n{}", tried.join("\n"));
        }
        let reply = search.propose(&format!("{GUIDE}\n\n{request}\n\n{CHANGE} {REPLY}")).await?;
        let check = |file: &WorkflowFile| check_size(&before, &shown(file));
        let brief = Brief { request, parent: Some(parent), check: &check, least_score: 0.0 };
        if let Some(child) = search.score_design(reply, &brief).await? {
            let effect = if search.merit(child) > search.merit(parent) { "helped" } else { "did not help" };
            tried.push(format!("- {} (It {effect}.)", describe_edit(&before, &shown(&search.candidates[child].file))));
        }

        let top: Vec<_> = search.ranking().into_iter().take(BEST).map(|number| search.merit(number)).collect();
        let mean = top.iter().sum::<f64>() / top.len() as f64;
        idle_rounds = if mean == std::mem::replace(&mut best, mean) { idle_rounds + 1 } else { 0 };
        if idle_rounds == PATIENCE {
            break;
        }
    }
    Ok(())
}

fn draw_parent(search: &mut Search<impl Evaluator>) -> usize {
    let ranking = search.ranking();
    let highest = search.merit(ranking[0]);
    let pool = ranking.into_iter().filter(|&number| number != 0).take(BEST).chain([0]);
    let pool: Vec<_> =
        pool.map(|number| (number, (SHARPNESS * 100.0 * (search.merit(number) - highest)).exp())).collect();
    let total: f64 = pool.iter().map(|(_, odds)| odds).sum();
    let chance = |(_, odds): &(_, f64)| UNIFORM_SHARE / pool.len() as f64 + (1.0 - UNIFORM_SHARE) * odds / total;
    pool.choose_weighted(&mut search.rng, chance).expect("the root is in the pool").0
}

/// Some that a workflow gets wrong. The authors take them from the validation items, which shows the designer their answers.
async fn failures(search: &mut Search<impl Evaluator>, number: usize) -> Result<String, Halt> {
    let wanted = search.options.minibatch;
    let items = search.next_training_items(3 * wanted);
    let rollouts = search.run_on(Part::Training, &search.candidates[number].file.clone(), items.clone()).await?;
    let failed = items.into_iter().zip(rollouts).filter(|(_, rollout)| rollout.score < 1.0).take(wanted);
    let cases = failed.map(|(item, rollout)| {
        let example = &search.problem.training[item];
        let (question, answer) = (shortened(&example.question, 1200), rollout.answer.as_deref().unwrap_or("nothing"));
        format!(
            "\n\nIt was asked: {question}\nIt answered: {}\nFeedback: {}",
            shortened(answer, 400),
            feedback(&rollout, example)
        )
    });
    Ok(cases.collect())
}

/// The lines that a change adds or removes, without blank ones and headings.
fn changed_lines<'t>(before: &'t str, after: &'t str, tag: ChangeTag) -> Vec<&'t str> {
    let lines = |text: &'t str| text.lines().map(str::trim).filter(|line| line.contains(' ')).collect::<Vec<_>>();
    let (before, after) = (lines(before), lines(after));
    let diff = TextDiff::from_slices(&before, &after);
    diff.iter_all_changes().filter(|change| change.tag() == tag).map(|change| change.value()).collect()
}

fn check_size(before: &str, after: &str) -> Result<(), String> {
    match changed_lines(before, after, ChangeTag::Insert).len() {
        ..=MOST_CHANGED_LINES => Ok(()),
        lines => Err(format!("it changes {lines} lines; change at most {MOST_CHANGED_LINES}")),
    }
}

/// The edit itself, since a model's account of it is often untrue, and that of a repair tells only of the repair.
fn describe_edit(before: &str, after: &str) -> String {
    let [added, removed] =
        [ChangeTag::Insert, ChangeTag::Delete].map(|tag| changed_lines(before, after, tag).join("; "));
    shortened(&if added.is_empty() { format!("Removed: {removed}") } else { format!("Wrote: {added}") }, 400)
}
