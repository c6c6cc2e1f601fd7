//! GraphTeam's experiences, from its results on training items.

use std::collections::BTreeSet;

use thoughtloom_eval::Dataset;
use thoughtloom_runner::{Result, RunFile};
use thoughtloom_strategies::{Attempt, Experiences};

use super::trials::{TrainingSource, results_by_item};

/// The programs that were right, by kind of problem.
pub fn experiences(file: &RunFile, dataset: &Dataset, source: &TrainingSource) -> Result<Experiences> {
    let (mut attempts, mut instances) = (Vec::new(), BTreeSet::new());
    for (item, results) in results_by_item(file, dataset, source)? {
        let (result, is_right) = results[0];
        attempts.extend(Attempt::from_trace(&file.trace(result)?, item.question(), item.task, is_right));
        instances.insert(item.content());
    }
    Ok(Experiences::collect(&attempts, instances))
}
