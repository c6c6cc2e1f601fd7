//! Saying what an evaluation compares.

use std::num::NonZeroU32;

use thoughtloom_core::{AnyStrategy, Strategy};
use thoughtloom_eval::{AnyScorer, Scorer};
use thoughtloom_graphs::Representation;

use super::dataset::Dataset;
#[cfg(feature = "cluster")]
use super::workers::ClusterOptions;
use crate::loom::Loom;

/// Compares strategies and models on the same items.
///
/// Each pair of a strategy and a model is an arm. Running it again with the same file goes on from where it stopped, and
/// takes more items, strategies and models.
///
/// ```
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), thoughtloom::Error> {
/// use thoughtloom::{Cot, Loom};
///
/// let loom = Loom::builder().model("ollama/qwen3").build_lazily()?;
/// let graphs = loom.dataset_reader().per_setting(1).limit(10).load("gtbench").await?;
/// let evaluation = loom.evaluation(graphs).strategy(Cot::default()).strategy(loom.strategy("gta")?);
/// assert_eq!(evaluation.forecast()?.results, 50);
/// // evaluation.run("run.db").await? makes the calls.
/// # Ok(())
/// # }
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Evaluation {
    pub(super) loom: Loom,
    pub(super) datasets: Vec<thoughtloom_eval::Dataset>,
    pub(super) strategies: Vec<AnyStrategy>,
    pub(super) models: Vec<String>,
    pub(super) representations: Vec<Representation>,
    pub(super) repeats: u32,
    pub(super) judge: Option<String>,
    pub(super) scorers: Vec<AnyScorer>,
    pub(super) is_equal_cost: bool,
    pub(super) retries_failed: bool,
    pub(super) is_cached: bool,
    pub(super) max_run_cost: Option<f64>,
    pub(super) rate_limit: Option<NonZeroU32>,
    #[cfg(feature = "cluster")]
    pub(super) workers: Option<ClusterOptions>,
}

impl Loom {
    /// Starts an evaluation on a dataset, under this loom's settings and its budget for each question.
    pub fn evaluation(&self, dataset: Dataset) -> Evaluation {
        Evaluation {
            loom: self.clone(),
            datasets: vec![dataset.0],
            strategies: Vec::new(),
            models: Vec::new(),
            representations: Vec::new(),
            repeats: 1,
            judge: None,
            scorers: Vec::new(),
            is_equal_cost: false,
            retries_failed: false,
            is_cached: false,
            max_run_cost: None,
            rate_limit: None,
            #[cfg(feature = "cluster")]
            workers: None,
        }
    }
}

impl Evaluation {
    /// Adds another dataset.
    pub fn dataset(mut self, dataset: Dataset) -> Self {
        self.datasets.push(dataset.0);
        self
    }

    /// Adds a strategy, unless there is one of its name already.
    pub fn strategy(mut self, strategy: impl Strategy + 'static) -> Self {
        if self.strategies.iter().all(|known| known.name() != strategy.name()) {
            self.strategies.push(AnyStrategy::new(strategy));
        }
        self
    }

    /// Adds a model to answer with. If none is added, it is the loom's.
    pub fn model(mut self, name: impl Into<String>) -> Self {
        push_new(&mut self.models, name.into());
        self
    }

    /// Adds a way to show graphs. If none is added, it is each that the dataset has.
    pub fn representation(mut self, representation: Representation) -> Self {
        push_new(&mut self.representations, representation);
        self
    }

    /// Has each arm answer each item this many times.
    pub fn repeats(mut self, times: u32) -> Self {
        self.repeats = times;
        self
    }

    /// Has a model say whether an answer in words means the same as the reference. With a scorer, it takes that scorer's calls.
    pub fn judge(mut self, model: impl Into<String>) -> Self {
        self.judge = Some(model.into());
        self
    }

    /// Adds a scorer, in place of the datasets' own rules. The first gives the grade, and each gives a metric.
    ///
    /// Any calls that it makes go to the judge, or else to the first model.
    pub fn scorer(mut self, scorer: impl Scorer + 'static) -> Self {
        self.scorers.push(AnyScorer::new(scorer));
        self
    }

    /// Also runs self-consistency at each strategy's measured spend, and `cot` to measure a sample.
    pub fn equal_cost(mut self, is_on: bool) -> Self {
        self.is_equal_cost = is_on;
        self
    }

    /// Runs again the items that failed. Those that met an outage always are.
    pub fn retry_failed(mut self, is_on: bool) -> Self {
        self.retries_failed = is_on;
        self
    }

    /// Replays calls from the cache. It is off whatever the loom says, so that a new run file measures the model as it is now.
    pub fn cache(mut self, is_on: bool) -> Self {
        self.is_cached = is_on;
        self
    }

    /// Caps the cost of all that the run file holds. Every model needs a price.
    pub fn max_run_cost(mut self, dollars: f64) -> Self {
        self.max_run_cost = Some(dollars);
        self
    }

    /// Limits the calls to hosted models, retries included.
    pub fn rate_limit(mut self, calls_a_minute: NonZeroU32) -> Self {
        self.rate_limit = Some(calls_a_minute);
        self
    }

    /// Has workers make the calls. Each needs the strategies in its registry, and any scorer.
    #[cfg(feature = "cluster")]
    pub fn workers(mut self, workers: ClusterOptions) -> Self {
        self.workers = Some(workers);
        self
    }
}

fn push_new<T: PartialEq>(items: &mut Vec<T>, item: T) {
    if !items.contains(&item) {
        items.push(item);
    }
}
