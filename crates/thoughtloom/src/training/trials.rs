//! How each instance went in each representation.

use std::collections::BTreeMap;

use thoughtloom_eval::{Dataset, Item};
use thoughtloom_graphs::Representation;
use thoughtloom_runner::{Result, RunFile};

/// Whose results to learn from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TrainingSource {
    /// The strategy's name, with its settings.
    pub strategy: String,
    /// The model's name in the run file.
    pub model: String,
}

/// How one instance went in each of the four representations.
#[derive(Debug, Clone)]
pub(super) struct Trial {
    /// The hash of its content.
    pub instance: String,
    /// Its task and its graph's type, where the dataset names them.
    pub setting: (Option<String>, Option<String>),
    /// The mean over repeats, in the order of [`Representation::EACH`].
    pub scores: [f64; 4],
}

/// The strategies and models with results in all four representations.
pub fn training_sources(file: &RunFile) -> Result<Vec<TrainingSource>> {
    let query = "SELECT strategy, model FROM arms WHERE representation IN ('nl', 'sl', 'al', 'am')
            GROUP BY strategy, model HAVING count(DISTINCT representation) = 4";
    let rows: Vec<(String, String)> = file.rows(query, [])?;
    Ok(rows.into_iter().map(|(strategy, model)| TrainingSource { strategy, model }).collect())
}

/// A result's number, and whether it is right.
pub(super) type Marked = (i64, bool);

/// The items that have results, each with all of them.
pub(super) fn results_by_item<'d>(
    file: &RunFile,
    dataset: &'d Dataset,
    TrainingSource { strategy, model }: &TrainingSource,
) -> Result<Vec<(&'d Item, Vec<Marked>)>> {
    let query = "SELECT item, result, grade = 'correct' FROM results WHERE (dataset, strategy, model) = (?1, ?2, ?3) ORDER BY repeat";
    let mut results = BTreeMap::<String, Vec<_>>::new();
    for (item, result, is_right) in file.rows::<_, Vec<_>>(query, [&dataset.name, strategy, model])? {
        results.entry(item).or_default().push((result, is_right));
    }
    Ok(dataset.items.iter().filter_map(|item| Some((item, results.remove(&item.id)?))).collect())
}

/// In the order of their hashes. An outage says nothing about a representation, so its instance is left out.
pub(super) fn trials(file: &RunFile, TrainingSource { strategy, model }: &TrainingSource) -> Result<Vec<Trial>> {
    let query = "SELECT content, task, graph_type, representation, avg(score) FROM outcomes
            JOIN arms ON arms.id = arm JOIN questions ON questions.id = question
            WHERE strategy = ?1 AND model = ?2 AND stop IS NOT 'outage' GROUP BY content, representation";
    let mut found = BTreeMap::<String, (_, [Option<f64>; 4])>::new();
    for (instance, task, shape, form, score) in file.rows::<(_, _, _, String, _), Vec<_>>(query, [strategy, model])? {
        if let Some(at) = Representation::EACH.iter().position(|each| each.name() == form) {
            found.entry(instance).or_insert(((task, shape), [None; 4])).1[at] = Some(score);
        }
    }
    let whole = |(instance, (setting, [nl, sl, al, am])): (_, (_, [Option<f64>; 4]))| {
        Some(Trial { instance, setting, scores: [nl?, sl?, al?, am?] })
    };
    Ok(found.into_iter().filter_map(whole).collect())
}

/// Each setting's total score in each representation.
pub(super) fn totals<'a>(
    trials: impl Iterator<Item = &'a Trial>,
) -> BTreeMap<&'a (Option<String>, Option<String>), [f64; 4]> {
    let mut totals = BTreeMap::<_, [f64; 4]>::new();
    for trial in trials {
        for (sum, score) in totals.entry(&trial.setting).or_default().iter_mut().zip(trial.scores) {
            *sum += score;
        }
    }
    totals
}
