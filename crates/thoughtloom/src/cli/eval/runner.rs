//! What `eval` and `train collect` share: planning a run, making it, and saying how it ended.

use std::num::NonZeroU32;
use std::path::Path;
use std::pin::pin;
use std::sync::Arc;

use clap::Args;
use thoughtloom_core::Forecast;
use thoughtloom_core::text::{dollars, plural, thousands};
use thoughtloom_eval::{Dataset, Ending, Evaluation, Progress, RunFile};
use thoughtloom_graphs::Representation;
use thoughtloom_providers::RateLimit;
use thoughtloom_strategies::BuiltIn;

use super::distinct;
use super::models::{self, ModelPlans};
use crate::cli::fleet::{FleetArgs, Submission};
use crate::cli::gauge::Gauge;
use crate::cli::model_args::{ModelArgs, warn_if_default_is_small};
use crate::cli::running::show_forecast;
use crate::cli::{Exit, block_on, interruption, output};
use crate::config::parse_dollars;
use crate::error::Internal;
use crate::home::Home;
use crate::models::ModelPlan;
use crate::plan::Plan;
use crate::{Error, Strategy, trained};

/// A forecast goes by this many of each dataset's items.
const FORECAST_ITEMS: usize = 100;

#[derive(Debug, Args)]
pub(in crate::cli) struct RunnerArgs {
    /// Run again the items that failed; those that met an outage always are
    #[arg(long)]
    retry_failed: bool,

    /// Replay calls from the cache, and store them; the results may then show the model as it was
    #[arg(long, conflicts_with = "no_cache")]
    cache: bool,

    /// Show the range of calls and cost, and call nothing
    #[arg(long)]
    pub dry_run: bool,

    /// Print one JSON object
    #[arg(long)]
    pub json: bool,

    /// Show no progress
    #[arg(short, long)]
    pub quiet: bool,

    #[command(flatten)]
    pub calling: ModelArgs,

    /// The most dollars for the whole run file; needs a configured price
    #[arg(long, value_name = "DOLLARS", value_parser = parse_dollars, help_heading = "Budget")]
    max_run_cost: Option<f64>,

    /// The most calls a minute to hosted models, retries included
    #[arg(long, value_name = "N", help_heading = "Budget")]
    rate_limit: Option<NonZeroU32>,

    #[command(flatten)]
    fleet: FleetArgs,
}

/// What is to be compared.
pub(in crate::cli) struct Design {
    pub strategies: Vec<Arc<BuiltIn>>,
    /// With none, it is the default model.
    pub models: Vec<String>,
    pub representations: Vec<Representation>,
    pub repeats: u32,
    pub judge: Option<String>,
    pub is_equal_cost: bool,
}

/// What the flags come to, checked but not started.
pub(in crate::cli) struct Planned {
    design: Design,
    pub datasets: Vec<Dataset>,
    pub model_plans: ModelPlans,
}

/// A run that is over for now.
pub(in crate::cli) struct Ran {
    pub file: Arc<RunFile>,
    pub ending: Ending,
    pub progress: Progress,
}

impl RunnerArgs {
    /// `load` gives the datasets for a seed.
    pub fn plan(
        &self,
        design: Design,
        load: impl FnOnce(Option<u64>) -> Result<Vec<Dataset>, Error>,
    ) -> Result<Planned, Error> {
        let mut config = self.calling.read_config(&Home::find(None)?)?;
        config.defaults.cache = Some(self.cache);
        let strategies = &design.strategies;
        let agents =
            distinct(strategies.iter().flat_map(|strategy| strategy.entry().agents).copied().collect(), |&agent| agent);
        let names = if design.models.is_empty() {
            Vec::from_iter(config.defaults.model.clone())
        } else {
            design.models.clone()
        };
        let all: Vec<_> = names.iter().chain(&design.judge).collect();
        let mut calling = self.calling.clone();
        calling.is_for_workers = self.fleet.is_wanted();
        let flags_for = |model| calling.for_one_of(&all, model, &config);
        let embedded = crate::models::default_model().to_owned();
        if names.is_empty() {
            warn_if_default_is_small();
        }
        let plans: Vec<_> = (names.iter().chain(names.is_empty().then_some(&embedded)))
            .map(|name| flags_for(name).plan(Some(name.clone()), config.clone(), "the evaluation", &agents))
            .collect::<Result<_, _>>()?;
        plans.iter().try_for_each(|plan| check_reach(plan, strategies))?;
        let judge =
            design.judge.as_ref().map(|judge| models::plan_aside(judge, &flags_for(judge), &config)).transpose()?;
        plans.iter().chain(&judge).try_for_each(|plan| plan.check_cost_limit(self.max_run_cost))?;
        let adapters = (strategies.iter().flat_map(|strategy| strategy.adapters()))
            .map(|part| {
                Ok((
                    part.path.clone(),
                    models::plan_aside(&trained::model_name(part), &self.calling.for_adapter(), &config)?,
                ))
            })
            .collect::<Result<_, Error>>()?;

        let datasets = load(plans[0].seed)?;
        let is_idle =
            |strategy: &&Arc<BuiltIn>| datasets.iter().all(|dataset| dataset.forms_for(strategy, &[]).is_empty());
        let wants_graphs = strategies.iter().find(is_idle).map(|strategy| strategy.name());
        match wants_graphs
            .or((!design.representations.is_empty() && !datasets.iter().any(Dataset::has_graphs))
                .then(|| "--as".into()))
        {
            Some(what) => {
                Err(Error::input(format_args!("{what} needs graphs, and these questions have none; leave it out")))
            }
            None => Ok(Planned { design, datasets, model_plans: ModelPlans { players: plans, adapters, judge } }),
        }
    }

    /// `None` if the user gave up before the run began.
    pub fn run(&self, Planned { design, datasets, model_plans }: Planned, path: &Path) -> Result<Option<Ran>, Error> {
        let (concurrency, is_priced) = (model_plans.concurrency(), model_plans.is_priced());
        let evaluation = |eval_models| Evaluation {
            datasets,
            strategies: design.strategies,
            eval_models,
            representations: design.representations,
            repeats: design.repeats,
            concurrency,
            cap: self.max_run_cost,
            retries_failed: self.retry_failed,
            is_equal_cost: design.is_equal_cost,
        };
        let mut meter = Meter { gauge: (!self.quiet).then(Gauge::default), is_priced };
        if self.fleet.is_wanted() {
            let (cap, rate_limit, is_quiet) = (self.max_run_cost, self.rate_limit, self.quiet);
            return self
                .fleet
                .submit(Submission { path, model_plans, evaluation, cap, rate_limit, is_quiet, meter })
                .map(Some);
        }
        let (file, rate_limiter) =
            (Arc::new(RunFile::create(path).map_err(Internal::into_error)?), RateLimit::default());
        self.rate_limit.into_iter().for_each(|rate| rate_limiter.set(rate.get(), 1));
        block_on(async {
            let mut interruption = pin!(interruption());
            let eval_models = tokio::select! {
                biased;
                () = &mut interruption => return Ok(None),
                started = model_plans.start(&rate_limiter, self.quiet) => started?,
            };
            let running =
                evaluation(eval_models).run(file.clone(), move |progress| meter.show(progress, None), interruption);
            let (ending, progress) = running.await.map_err(Internal::into_error)?;
            Ok(Some(Ran { file, ending, progress }))
        })
    }

    /// Says what was spent and what went wrong.
    pub fn conclude(&self, Ran { file, ending, progress }: &Ran) -> Result<Exit, Error> {
        if !self.quiet {
            output::status(format_args!("Newly spent: {}", progress.spent));
        }
        let is_incomplete = file.outages().map_err(Internal::into_error)? > 0;
        if let Some(reason) = file.first_failure().map_err(Internal::into_error)? {
            let cure = match is_incomplete {
                true => "the run is incomplete, and the same command runs the items that met an outage again",
                false => "some items failed, and --retry-failed runs them again",
            };
            output::warning("note:", format_args!("{cure}. The first: {reason}"));
        }
        if let Some(over) =
            self.max_run_cost.map(|cap| progress.cost - cap).filter(|&over| over > 1e-9 && progress.spent.calls > 0)
        {
            output::warning(
                "note:",
                format_args!("the cap was passed by {}: the model counted more than was set aside", dollars(over)),
            );
        }
        match ending {
            Ending::Finished => {}
            Ending::Stopped(_) => output::error(ending),
            Ending::Detached => output::warning("detached:", ending),
            _ => output::warning("stopped:", ending),
        }
        Ok(match ending {
            Ending::Interrupted => Exit::Interrupted,
            Ending::Detached if !self.fleet.detach => Exit::Interrupted,
            Ending::Stopped(_) => Exit::Failed,
            Ending::Finished if is_incomplete => Exit::Failed,
            _ => Exit::Done,
        })
    }

    pub fn forecast(&self, Planned { design, datasets, model_plans }: &Planned) -> Result<(), Error> {
        let Design { strategies, representations, repeats, .. } = design;
        let (mut results, mut totals) = (0, [Some(0.0); 4]);
        for (dataset, strategy) in
            datasets.iter().flat_map(|dataset| strategies.iter().map(move |strategy| (dataset, strategy)))
        {
            let (calls, sample) =
                (strategy.calls().unwrap_or(0..=0), &dataset.items[..dataset.items.len().min(FORECAST_ITEMS)]);
            for (form, plan) in dataset
                .forms_for(strategy, representations)
                .into_iter()
                .flat_map(|form| model_plans.players.iter().map(move |plan| (form, plan)))
            {
                let (models, count): (Vec<_>, _) = (
                    plan.models.values().map(ModelPlan::info).collect(),
                    dataset.items.len() as u64 * u64::from(*repeats),
                );
                results += count;
                for item in sample {
                    let one = Forecast::new(&calls, &item.question(form).map_err(Error::input)?, &models, &plan.budget);
                    let figures = [Some(one.min_calls as f64), Some(one.max_calls as f64), one.min_cost, one.max_cost];
                    totals =
                        std::array::from_fn(|at| Some(totals[at]? + figures[at]? * count as f64 / sample.len() as f64));
                }
            }
        }
        let [min_calls, max_calls] = [totals[0], totals[1]].map(|calls| calls.unwrap_or_default().round() as u64);
        let heading =
            format!("{}, not counting a judge, --equal-cost or what is already stored", plural(results, "result"));
        show_forecast(&heading, &Forecast { min_calls, max_calls, min_cost: totals[2], max_cost: totals[3] }, self.json)
    }
}

/// Refuses a change to an agent that only some of the strategies have, since their comparison would not be fair.
fn check_reach(plan: &Plan, strategies: &[Arc<BuiltIn>]) -> Result<(), Error> {
    for agent in plan.agents.keys() {
        if let Some(strategy) = strategies.iter().find(|strategy| !strategy.entry().agents.contains(&agent.as_str())) {
            return Err(Error::input(format_args!(
                "the agent {agent:?} is changed, but {} has no such agent; evaluate it in a command of its own, with the same --out",
                strategy.name()
            )));
        }
    }
    Ok(())
}

/// Shows a run's progress, unless it is to be quiet.
pub(in crate::cli) struct Meter {
    gauge: Option<Gauge>,
    is_priced: bool,
}

impl Meter {
    pub fn show(&mut self, progress: &Progress, workers: Option<usize>) {
        let Some(gauge) = &mut self.gauge else { return };
        gauge.show(progress.done, progress.total, "results", || {
            let failed = (progress.failed > 0).then(|| format!("{} failed", progress.failed));
            let spent = match self.is_priced {
                true => format!("{} so far", dollars(progress.cost)),
                false => format!("{} new tokens", thousands(progress.spent.total_tokens())),
            };
            let workers = workers.map(|count| plural(count as u64, "worker"));
            failed.into_iter().chain([spent]).chain(workers).collect::<Vec<_>>().join(", ")
        });
    }
}
