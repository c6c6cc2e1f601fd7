//! Dividing a dataset by seed, with related items kept together.

use std::collections::{BTreeMap, HashMap};

use petgraph::unionfind::UnionFind;
use thoughtloom_core::hash_texts;
use thoughtloom_eval::{Dataset, GraphForm, Item};
use thoughtloom_hints::Hint;

use crate::evaluator::{Example, Part};

/// The positions of the items in each [`Part`]. Each is in a seeded order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Split {
    parts: [Vec<usize>; 3],
    /// Each item's group.
    groups: Vec<usize>,
}

/// All that a search knows of its data. Of the validation and test items, that is only how they are grouped.
#[derive(Debug, Clone)]
pub struct Problem {
    /// The training items.
    pub training: Vec<Example>,
    /// The group of each validation item.
    pub validation: Vec<usize>,
    /// The group of each test item.
    pub test: Vec<usize>,
}

impl Split {
    /// Splits a dataset in these proportions. Items are related by their dataset, by asking the same, or by a column.
    pub fn of(
        dataset: &Dataset,
        form: GraphForm,
        column: Option<&str>,
        shares: [u32; 3],
        seed: u64,
    ) -> Result<Self, String> {
        let keys = |item: &Item| {
            let question = question_of(dataset, item, form)?;
            let documents = question.documents().iter().map(|document| document.text().to_owned());
            let text = question.text().to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
            let mut keys = vec![hash_texts(documents.chain([text])), item.cluster()];
            if let Some(name) = column {
                let cell = cell_of(item, name)?;
                keys.extend((!cell.is_empty()).then(|| hash_texts(["cell", &cell])));
            }
            Ok(keys)
        };
        let split = Self::by_keys(&dataset.items.iter().map(keys).collect::<Result<Vec<_>, String>>()?, shares, seed);
        match [Part::Training, Part::Validation, Part::Test].into_iter().find(|&part| split.of_part(part).len() < 2) {
            Some(part) => Err(format!(
                "{} has too few unrelated items to leave two for {part}; add more, or change {}",
                dataset.name,
                Hint::Split
            )),
            None => Ok(split),
        }
    }

    /// Items that share a key, directly or through others, are a group. The split does not depend on the items' order.
    fn by_keys(keys: &[Vec<u64>], shares: [u32; 3], seed: u64) -> Self {
        let mut related = UnionFind::new(keys.len());
        let mut first_with = HashMap::new();
        for (item, own) in keys.iter().enumerate() {
            for key in own {
                related.union(item, *first_with.entry(key).or_insert(item));
            }
        }
        let groups = related.into_labeling();
        let rank = |item: &usize| hash_texts(keys[*item].iter().chain([&seed]).map(|key| key.to_le_bytes()));
        let mut items: Vec<_> = (0..keys.len()).collect();
        items.sort_by_cached_key(rank);
        let mut members = BTreeMap::<_, Vec<_>>::new();
        for item in items {
            members.entry(groups[item]).or_default().push(item);
        }
        let mut members: Vec<_> = members.into_values().collect();
        members.sort_by_cached_key(|group| rank(&group[0]));

        let mut parts = <[Vec<usize>; 3]>::default();
        for group in members {
            let fullness = |part: &usize| (parts[*part].len() + 1) as f64 / f64::from(shares[*part]);
            let emptiest = (0..3).min_by(|a, b| fullness(a).total_cmp(&fullness(b))).unwrap_or_default();
            parts[emptiest].extend(group);
        }
        Self { parts, groups }
    }

    /// The positions of a part's items.
    pub fn of_part(&self, part: Part) -> &[usize] {
        &self.parts[part as usize]
    }

    /// What a search is told.
    pub fn problem(&self, dataset: &Dataset, form: GraphForm) -> Result<Problem, String> {
        let example = |&at: &usize| {
            let item = &dataset.items[at];
            Ok(Example { question: question_of(dataset, item, form)?.text(), reference: item.reference.clone() })
        };
        let groups = |part| self.of_part(part).iter().map(|&at| self.groups[at]).collect();
        Ok(Problem {
            training: self.of_part(Part::Training).iter().map(example).collect::<Result<_, String>>()?,
            validation: groups(Part::Validation),
            test: groups(Part::Test),
        })
    }
}

fn question_of(dataset: &Dataset, item: &Item, form: GraphForm) -> Result<thoughtloom_core::Question, String> {
    dataset.questions(item, form).next().expect("a dataset has a prompt")
}

fn cell_of(item: &Item, column: &str) -> Result<String, String> {
    let row = item.row();
    let Some((_, cell)) = row.iter().find(|(name, _)| name.trim().eq_ignore_ascii_case(column.trim())) else {
        let names: Vec<_> = row.keys().map(String::as_str).collect();
        return Err(format!("there is no column {column:?}; give {} one of: {}", Hint::GroupBy, names.join(", ")));
    };
    let text = if cell.is_null() { String::new() } else { cell.as_str().map_or_else(|| cell.to_string(), Into::into) };
    Ok(text.trim().to_lowercase())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn unrelated_items_are_split_in_the_very_proportions_and_by_the_seed() {
        let keys: Vec<_> = (0..200).map(|key| vec![key]).collect();
        let split = Split::by_keys(&keys, [60, 40, 100], 1);
        assert_eq!(split.parts.each_ref().map(Vec::len), [60, 40, 100]);
        assert_ne!(split, Split::by_keys(&keys, [60, 40, 100], 2));
    }

    proptest! {
        #![proptest_config(thoughtloom_testkit::seeded(64))]

        #[test]
        fn items_that_share_a_key_share_a_part_in_any_order(pairs in prop::collection::vec((0..60_u64, 100..160_u64), 1..40)) {
            let mut keys: Vec<_> = pairs.iter().map(|&(a, b)| vec![a, b]).collect();
            let parts = |keys: &[Vec<u64>]| {
                Split::by_keys(keys, [1, 1, 2], 7).parts.map(|part| part.iter().flat_map(|&at| keys[at].clone()).collect::<Vec<_>>())
            };
            let [training, validation, test] = parts(&keys);
            prop_assert_eq!(training.len() + validation.len() + test.len(), 2 * keys.len());
            prop_assert!(test.iter().all(|key| !training.contains(key) && !validation.contains(key)));
            keys.reverse();
            prop_assert_eq!(parts(&keys), [training, validation, test]);
        }
    }
}
