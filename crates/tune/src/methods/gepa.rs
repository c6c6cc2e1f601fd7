//! GEPA (Agrawal et al., 2025): a model reads a few rollouts with their feedback, and rewrites one prompt.

use std::collections::{BTreeSet, HashMap};

use rand::seq::{IndexedRandom, SliceRandom};
use thoughtloom_core::Strategy;
use thoughtloom_strategies::workflow::Workflow;

use super::reflection::{instructions_in, reflection};
use crate::candidate::{Candidate, Scores};
use crate::evaluator::{Evaluator, Halt, Part, Rollout};
use crate::search::Search;

/// Prompts grow, and come to memorise answers.
const LONGEST_PROMPT: usize = 4000;

/// A parent runs on up to this many minibatches, to find this many faults.
const MOST_DRAWS: usize = 3;
const FAULTS_WANTED: usize = 3;

const MOST_MERGES: usize = 5;
const ITEMS_TO_TRY_A_MERGE: usize = 5;

pub(crate) async fn search(search: &mut Search<impl Evaluator>) -> Result<(), Halt> {
    // Whose turn it is among each candidate's prompts.
    let mut turns = HashMap::<usize, usize>::new();
    let mut merged = BTreeSet::new();
    // Items that a parent has had before cost nothing, so the budget would not end a search that finds no fault.
    let mut items_without_fault = 0;
    while items_without_fault < 3 * search.problem.training.len() {
        let leaders = leaders(search);
        let parent = leaders.choose_weighted(&mut search.rng, |(_, items)| *items).expect("every item has a leader").0;
        let (items, rollouts) = draw_minibatch(search, parent).await?;
        let names = prompts_in(search, parent, &rollouts);
        if names.is_empty() || rollouts.iter().all(|rollout| rollout.score >= 1.0) {
            items_without_fault += items.len();
            continue;
        }
        items_without_fault = 0;
        let turn = *turns.entry(parent).and_modify(|turn| *turn += 1).or_default();
        if let Some(child) = mutate(search, parent, &names[turn % names.len()], &items, &rollouts).await? {
            turns.insert(child, turn);
            if search.options.merges && merged.len() < MOST_MERGES {
                merge(search, &mut merged).await?;
            }
        }
    }
    Ok(())
}

/// Training items and a parent's rollouts on them, the worst first.
///
/// It draws on until a few have a fault. Validating a child costs far more than these items, so each child
/// should learn all that it can.
async fn draw_minibatch(
    search: &mut Search<impl Evaluator>,
    parent: usize,
) -> Result<(Vec<usize>, Vec<Rollout>), Halt> {
    let (file, size) = (search.candidates[parent].file.clone(), search.options.minibatch);
    let mut drawn = Vec::<(usize, Rollout)>::new();
    for _ in 0..MOST_DRAWS {
        let mut items = search.next_training_items(size);
        items.retain(|item| drawn.iter().all(|(earlier, _)| earlier != item));
        let rollouts = search.run_on(Part::Training, &file, items.clone()).await?;
        drawn.extend(items.into_iter().zip(rollouts));
        let faults = drawn.iter().filter(|(_, rollout)| rollout.score < 1.0).count();
        let cost_of_a_child = 1 + drawn.len() + search.problem.validation.len();
        if faults >= size.min(FAULTS_WANTED) || search.budget_left < cost_of_a_child + 2 * size {
            break;
        }
    }
    drawn.sort_by(|(_, a), (_, b)| a.score.total_cmp(&b.score));
    Ok(drawn.into_iter().unzip())
}

/// The candidates that are best on some validation item, each with the number of those. None leads only where others do.
fn leaders(search: &Search<impl Evaluator>) -> Vec<(usize, usize)> {
    let ranking = search.ranking();
    let score = |number: usize, item| search.candidates[number].validation.as_ref().map_or(0.0, |it| it.scores[item]);
    let best_on = |item: usize| {
        let best = ranking.iter().map(|&number| score(number, item)).fold(0.0, f64::max);
        ranking.iter().copied().filter(|&number| score(number, item) == best).collect()
    };
    let mut fronts: Vec<BTreeSet<_>> = (0..search.problem.validation.len()).map(best_on).collect();
    for number in ranking.iter().rev() {
        if fronts.iter().all(|front| !front.contains(number) || front.len() > 1) {
            fronts.iter_mut().for_each(|front| _ = front.remove(number));
        }
    }
    let led = |number: usize| (number, fronts.iter().filter(|front| front.contains(&number)).count());
    ranking.iter().copied().map(led).filter(|&(_, items)| items > 0).collect()
}

/// The names of the prompts that these rollouts used, or that would have reached their agents.
fn prompts_in(search: &Search<impl Evaluator>, number: usize, rollouts: &[Rollout]) -> Vec<String> {
    let Ok(workflow) = Workflow::new("", search.candidates[number].file.clone(), &search.registry) else {
        return Vec::new();
    };
    let info = workflow.info();
    let agents = rollouts.iter().flat_map(|rollout| &rollout.exchanges).map(|exchange| exchange.agent.clone());
    agents.filter(|agent| info.may_have_agent(agent)).collect::<BTreeSet<_>>().into_iter().collect()
}

/// Has one prompt rewritten. Gives the child's number if it beats its parent on the same items.
async fn mutate(
    search: &mut Search<impl Evaluator>,
    parent: usize,
    name: &str,
    items: &[usize],
    rollouts: &[Rollout],
) -> Result<Option<usize>, Halt> {
    let mut file = search.candidates[parent].file.clone();
    let current = file.prompts.get(name).cloned().unwrap_or_default();
    let cases = items.iter().map(|&item| &search.problem.training[item]).zip(rollouts);
    let request = reflection(name, &current, cases.take(search.options.minibatch).collect());
    let reply = search.propose(&request).await?;
    let prompt = reply.as_deref().map_or("", instructions_in);
    file.prompts.insert(name.into(), prompt.into());
    let child = Candidate::new(file, &[parent], format!("rewrote the prompt {name}"));

    let error = if let Err(error) = &reply {
        error.clone()
    } else if prompt.is_empty() || prompt.len() > LONGEST_PROMPT {
        format!("the prompt is empty, or longer than {LONGEST_PROMPT} bytes")
    } else if let Some(twin) = search.twin_of(&child.file) {
        format!("it is the same as candidate {twin}")
    } else {
        let before = Scores::of(rollouts).mean();
        let after = Scores::of(&search.run_on(Part::Training, &child.file, items.to_vec()).await?).mean();
        if after > before {
            return search.validate(child).await.map(Some);
        }
        format!("it is no better than its parent on {} training items", items.len())
    };
    search.reject(child, error).map(|_| None)
}

/// Joins two leaders that changed different prompts of a common ancestor, if there are two that have not been tried.
async fn merge(search: &mut Search<impl Evaluator>, merged: &mut BTreeSet<[usize; 2]>) -> Result<(), Halt> {
    let leaders: Vec<_> = leaders(search).into_iter().map(|(number, _)| number).collect();
    // The better of each pair comes first.
    let mut pairs: Vec<_> = (0..leaders.len())
        .flat_map(|at| leaders[at + 1..].iter().map(move |&b| (at, b)))
        .map(|(at, b)| [leaders[at], b])
        .collect();
    pairs.shuffle(&mut search.rng);
    let is_new = |child: &Candidate| search.twin_of(&child.file).is_none();
    let child_of = |pair: &[usize; 2]| Some((*pair, merger(&search.candidates, *pair).filter(is_new)?));
    let Some((pair, child)) = pairs.iter().filter(|pair| !merged.contains(*pair)).find_map(child_of) else {
        return Ok(());
    };
    merged.insert(pair);
    let all: Vec<_> = (0..search.problem.validation.len()).collect();
    let items: Vec<_> = all.choose_multiple(&mut search.rng, ITEMS_TO_TRY_A_MERGE).copied().collect();
    let mut means = Vec::new();
    for file in [child.file.clone(), search.candidates[pair[0]].file.clone(), search.candidates[pair[1]].file.clone()] {
        means.push(Scores::of(&search.run_on(Part::Validation, &file, items.clone()).await?).mean());
    }
    if means[0] >= means[1].max(means[2]) {
        search.validate(child).await.map(drop)
    } else {
        search.reject(child, format!("it is worse than a parent on {} validation items", items.len())).map(drop)
    }
}

/// Takes each prompt from whichever of two changed it, or from the better if both did.
fn merger(candidates: &[Candidate], [better, worse]: [usize; 2]) -> Option<Candidate> {
    let [ours, theirs] = [better, worse].map(|number| lineage(candidates, number));
    let least = candidates[better].score().min(candidates[worse].score());
    let ancestor = *ours.intersection(&theirs).filter(|&&number| candidates[number].score() <= least).last()?;
    if ours.contains(&worse) || theirs.contains(&better) {
        return None;
    }
    let mut file = candidates[better].file.clone();
    for (name, prompt) in &candidates[worse].file.prompts {
        if file.prompts.get(name) == candidates[ancestor].file.prompts.get(name) {
            file.prompts.insert(name.clone(), prompt.clone());
        }
    }
    Some(Candidate::new(file, &[better, worse], "merged its parents' prompts"))
}

/// A candidate and all of its ancestors.
fn lineage(candidates: &[Candidate], number: usize) -> BTreeSet<usize> {
    candidates[number].parents.iter().flat_map(|&parent| lineage(candidates, parent)).chain([number]).collect()
}

#[cfg(test)]
mod tests {
    use thoughtloom_strategies::workflow::WorkflowFile;

    use super::*;

    #[test]
    fn a_merger_takes_each_prompt_from_whoever_changed_it() {
        let candidate = |parents: &[usize], [a, b, c]: [&str; 3]| {
            Candidate::new(WorkflowFile::of_script("", &[("a", a), ("b", b), ("c", c)]), parents, "")
        };
        let all = [candidate(&[], ["", "", ""]), candidate(&[0], ["1", "", "1"]), candidate(&[0], ["", "2", "2"])];
        assert_eq!(merger(&all, [1, 2]).unwrap().file, candidate(&[], ["1", "2", "1"]).file);
        assert!(merger(&all, [1, 0]).is_none());
    }
}
