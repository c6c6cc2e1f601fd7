//! Choosing and ordering items, and finding what a constant guess would get.

use std::collections::{BTreeSet, HashMap};

use thoughtloom_core::hash_texts;
use thoughtloom_hints::Hint;

use super::LoadOptions;
use crate::Item;

/// Items of one kind: a guess may differ between kinds, and a sample has each in proportion.
fn kind(item: &Item) -> (Option<&'static str>, Option<&'static str>) {
    (item.task, item.shape())
}

/// Marks the items that have the commonest answer of their kind, unless that answer never recurs.
pub(super) fn mark_commonest(items: &mut [Item]) {
    let mut counts = HashMap::<_, HashMap<String, usize>>::new();
    for item in items.iter().filter(|item| item.key.can_be_guessed()) {
        *counts.entry(kind(item)).or_default().entry(item.reference.to_lowercase()).or_default() += 1;
    }
    let commonest = |answers: HashMap<String, usize>| answers.into_iter().map(|(answer, count)| (count, answer)).max();
    let guesses: HashMap<_, _> =
        counts.into_iter().filter_map(|(kind, answers)| Some((kind, commonest(answers)?))).collect();
    for item in items {
        item.is_commonest = guesses
            .get(&kind(item))
            .is_some_and(|(count, guess)| *count > 1 && *guess == item.reference.to_lowercase());
    }
}

/// The chosen items in their seeded order, and the rest. `first` takes that many in the loader's own order.
pub(super) fn choose(
    mut items: Vec<Item>,
    options: &LoadOptions,
    first: Option<usize>,
) -> Result<(Vec<Item>, Vec<Item>), String> {
    let mut rest = items.split_off(first.unwrap_or(usize::MAX).min(items.len()));
    let tasks: BTreeSet<_> = items.iter().filter_map(|item| item.task).collect();
    if let Some(unknown) =
        options.tasks.iter().find(|wanted| !tasks.iter().any(|task| task.eq_ignore_ascii_case(wanted)))
    {
        let known = if tasks.is_empty() { "none".into() } else { Vec::from_iter(tasks).join(", ") };
        return Err(format!("it has no task {unknown:?}; its tasks are {known}"));
    }
    let is_wanted = |item: &Item| {
        options.tasks.iter().any(|wanted| item.task.is_some_and(|task| task.eq_ignore_ascii_case(wanted)))
    };
    rest.extend(items.extract_if(.., |item| !options.tasks.is_empty() && !is_wanted(item)));
    rest.extend(items.extract_if(.., |item| !options.ids.is_empty() && !options.ids.contains(&item.id)));
    if items.is_empty() {
        return Err(format!(
            "none of its questions has an id that {} lists; `thoughtloom items` shows their ids",
            Hint::Only
        ));
    }

    // Each kind is shuffled and then spread evenly over the whole order.
    let hash = |text: &str| hash_texts([&options.seed.to_le_bytes(), text.as_bytes()]);
    items.sort_by_cached_key(|item| hash(&item.id));
    let mut totals = HashMap::<_, u128>::new();
    let mut seen = HashMap::<_, u128>::new();
    for item in &items {
        *totals.entry(kind(item)).or_default() += 1;
    }
    let position = |item: Item| {
        let rank = *seen.entry(kind(&item)).and_modify(|rank| *rank += 1).or_default();
        let offset = u128::from(hash(&[item.task, item.shape()].map(Option::unwrap_or_default).join("/")));
        (((rank << 64) + offset) / totals[&kind(&item)], item)
    };
    let mut placed: Vec<_> = items.into_iter().map(position).collect();
    placed.sort_by_key(|(position, _)| *position);
    Ok((placed.into_iter().map(|(_, item)| item).collect(), rest))
}
