//! `thoughtloom eval`.

use std::collections::HashSet;
use std::path::PathBuf;
use std::pin::pin;
use std::sync::Arc;

use clap::Args;
use serde_json::json;
use thoughtloom_core::Forecast;
use thoughtloom_core::text::{dollars, plural};
use thoughtloom_eval::{Dataset, Ending, Evaluation, Player, Progress, Report, RunFile};
use thoughtloom_graphs::Representation;
use thoughtloom_strategies::{BuiltIn, parse};

use super::data::{DATA_HELP, DataArgs};
use super::meter::Meter;
use super::models;
use crate::cli::model_args::{MODEL_HELP, ModelArgs};
use crate::cli::running::show_forecast;
use crate::cli::{Exit, block_on, interruption, output};
use crate::config::parse_dollars;
use crate::error::Internal;
use crate::home::Home;
use crate::models::ModelPlan;
use crate::plan::Plan;
use crate::{Error, Strategy};

/// A forecast goes by this many of each dataset's items.
const FORECAST_ITEMS: usize = 100;

/// Find which strategy wins on a dataset, and at what cost
#[derive(Debug, Args)]
#[command(after_help = "The same command resumes a run, and takes more items, strategies and models.

Examples:
  thoughtloom eval questions.csv --strategy cot --strategy agot --equal-cost --out run.db
  thoughtloom eval game24 --hardest 20 --strategy io,tot,agot --model ollama/qwen3 --out run.db
  thoughtloom eval gtbench --limit 440 --strategy cot,gta --as nl,am --out graphs.db")]
pub(in crate::cli) struct Eval {
    #[arg(required = true, value_name = "DATA", help = DATA_HELP)]
    sources: Vec<PathBuf>,

    /// Those that `strategies` lists, perhaps with settings; may be repeated
    #[arg(short, long, required = true, num_args = 1..)]
    strategy: Vec<String>,

    /// The run file, which holds the settings, results and traces
    #[arg(short, long, value_name = "RUN.db", required_unless_present = "dry_run")]
    out: Option<PathBuf>,

    /// Show graphs in these representations, separated by commas: nl, sl, al, am or all [default: the dataset's own]
    #[arg(long = "as", alias = "representation", value_delimiter = ',', value_name = "FORM")]
    representations: Vec<Representation>,

    /// Answer each item this many times
    #[arg(long, default_value_t = 1, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    repeats: u32,

    /// Also run self-consistency at each strategy's measured spend, and cot to measure a sample
    #[arg(long)]
    equal_cost: bool,

    /// The model that says whether an answer in words means the same as the reference
    #[arg(long, value_name = "MODEL")]
    judge: Option<String>,

    /// Run again the items that failed or met an outage
    #[arg(long)]
    retry_failed: bool,

    /// Show the range of calls and cost, and call nothing
    #[arg(long)]
    dry_run: bool,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    /// Show no progress
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    data: DataArgs,

    #[arg(short, long, env = "THOUGHTLOOM_MODEL", help = format!("{MODEL_HELP}; may be repeated"), help_heading = "Model")]
    model: Vec<String>,

    #[command(flatten)]
    calling: ModelArgs,

    /// The most dollars for the whole run file; needs a configured price
    #[arg(long, value_name = "DOLLARS", value_parser = parse_dollars, help_heading = "Budget")]
    max_run_cost: Option<f64>,
}

/// What the flags come to, checked but not started.
struct Planned {
    datasets: Vec<Dataset>,
    strategies: Vec<Arc<BuiltIn>>,
    plans: Vec<Plan>,
    judge: Option<Plan>,
}

impl Eval {
    pub fn run(mut self) -> Result<Exit, Error> {
        (self.model, self.representations) =
            (distinct(self.model, Clone::clone), distinct(self.representations, |&each| each));
        let planned = self.plan()?;
        let Some(path) = self.out.as_ref().filter(|_| !self.dry_run) else {
            return self.forecast(&planned).map(|()| Exit::Done);
        };
        let file = Arc::new(RunFile::create(path).map_err(Internal::into_error)?);
        let Some((ending, progress)) = block_on(self.evaluate(planned, file.clone()))? else {
            return Ok(Exit::Interrupted);
        };

        let files = [&*file];
        let report = Report::new(&files).map_err(Internal::into_error)?;
        if self.json {
            let mut summary = report.json();
            (summary["finished"], summary["spent"]) = (json!(ending == Ending::Finished), json!(progress.spent));
            output::json(&summary)?;
        } else {
            output::result(report.text().trim_end())?;
        }
        if !self.quiet {
            output::status(format_args!("Newly spent: {}", progress.spent));
            output::status(format_args!(
                "For the plot and the traces: thoughtloom report {} -o report.html",
                path.display()
            ));
        }
        if let Some(reason) = file.first_failure().map_err(Internal::into_error)? {
            output::warning(
                "note:",
                format_args!("some items failed, and --retry-failed runs them again. The first: {reason}"),
            );
        }
        if let Some(over) =
            self.max_run_cost.map(|cap| progress.cost - cap).filter(|&over| over > 1e-9 && progress.spent.calls > 0)
        {
            output::warning(
                "note:",
                format_args!("the cap was passed by {}: the model counted more than was set aside", dollars(over)),
            );
        }
        match &ending {
            Ending::Finished => {}
            Ending::Stopped(_) => output::error(&ending),
            _ => output::warning("stopped:", &ending),
        }
        Ok(match ending {
            Ending::Interrupted => Exit::Interrupted,
            Ending::Stopped(_) => Exit::Failed,
            _ if report.is_all_failures() => Exit::Failed,
            _ => Exit::Done,
        })
    }

    fn plan(&self) -> Result<Planned, Error> {
        let config = self.calling.read_config(&Home::find(None)?)?;
        let strategies = self.strategy.iter().flat_map(|listed| specs(listed)).map(|spec| parse(&spec).map(Arc::new));
        let strategies =
            distinct(strategies.collect::<Result<_, _>>().map_err(Internal::into_error)?, |strategy| strategy.name());
        let agents =
            distinct(strategies.iter().flat_map(|strategy| strategy.entry().agents).copied().collect(), |&agent| agent);
        let names =
            if self.model.is_empty() { Vec::from_iter(config.defaults.model.clone()) } else { self.model.clone() };
        let all: Vec<_> = names.iter().chain(&self.judge).collect();
        let flags_for = |model| self.calling.for_one_of(&all, model, &config);
        let embedded = crate::models::DEFAULT_MODEL.to_owned();
        let plans: Vec<_> = (names.iter().chain(names.is_empty().then_some(&embedded)))
            .map(|name| flags_for(name).plan(Some(name.clone()), config.clone(), "the evaluation", &agents))
            .collect::<Result<_, _>>()?;
        let judge =
            self.judge.as_ref().map(|judge| models::plan_judge(judge, &flags_for(judge), &config)).transpose()?;
        plans.iter().chain(&judge).try_for_each(|plan| plan.check_cost_limit(self.max_run_cost))?;

        let datasets = self.data.load(&self.sources, plans[0].seed, judge.is_some())?;
        let is_idle =
            |strategy: &&Arc<BuiltIn>| datasets.iter().all(|dataset| dataset.forms_for(strategy, &[]).is_empty());
        let wants_graphs = strategies.iter().find(is_idle).map(|strategy| strategy.name());
        match wants_graphs
            .or((!self.representations.is_empty() && !datasets.iter().any(Dataset::has_graphs)).then(|| "--as".into()))
        {
            Some(what) => {
                Err(Error::input(format_args!("{what} needs graphs, and these questions have none; leave it out")))
            }
            None => Ok(Planned { datasets, strategies, plans, judge }),
        }
    }

    /// `None` if the user gave up before the run began.
    async fn evaluate(&self, planned: Planned, file: Arc<RunFile>) -> Result<Option<(Ending, Progress)>, Error> {
        let Planned { datasets, strategies, plans, judge } = planned;
        let concurrency = plans[0].concurrency;
        let is_priced =
            plans.iter().chain(&judge).flat_map(|plan| plan.models.values()).all(|model| model.info().price.is_some());
        let start_all = async {
            let mut players = Vec::new();
            for plan in plans {
                let (name, configuration) = (plan.main.clone(), models::configuration(&plan)?);
                players.push(Arc::new(Player { name, configuration, run: models::start(plan, self.quiet).await? }));
            }
            let judge = match judge {
                Some(plan) => Some(models::start(plan, self.quiet).await?),
                None => None,
            };
            Ok::<_, Error>((players, judge))
        };
        let mut interruption = pin!(interruption());
        let (players, judge) = tokio::select! {
            biased;
            () = &mut interruption => return Ok(None),
            started = start_all => started?,
        };
        let evaluation = Evaluation {
            datasets,
            strategies,
            players,
            representations: self.representations.clone(),
            repeats: self.repeats,
            judge,
            concurrency,
            cap: self.max_run_cost,
            retries_failed: self.retry_failed,
            is_equal_cost: self.equal_cost,
        };
        let mut meter = (!self.quiet).then(|| Meter::new(is_priced));
        let show = move |progress: &Progress| meter.iter_mut().for_each(|meter| meter.show(progress));
        evaluation.run(file, show, interruption).await.map(Some).map_err(Internal::into_error)
    }

    fn forecast(&self, Planned { datasets, strategies, plans, .. }: &Planned) -> Result<(), Error> {
        let (mut results, mut totals) = (0, [Some(0.0); 4]);
        for (dataset, strategy) in
            datasets.iter().flat_map(|dataset| strategies.iter().map(move |strategy| (dataset, strategy)))
        {
            let (calls, sample) =
                (strategy.calls().unwrap_or(0..=0), &dataset.items[..dataset.items.len().min(FORECAST_ITEMS)]);
            for (form, plan) in dataset
                .forms_for(strategy, &self.representations)
                .into_iter()
                .flat_map(|form| plans.iter().map(move |plan| (form, plan)))
            {
                let (models, count): (Vec<_>, _) = (
                    plan.models.values().map(ModelPlan::info).collect(),
                    dataset.items.len() as u64 * u64::from(self.repeats),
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

/// Splits `io,agot:max_depth=2,max_nodes=2,cot` into its three strategies.
fn specs(listed: &str) -> Vec<String> {
    let pieces: Vec<_> = listed.split(',').filter(|piece| !piece.trim().is_empty() || listed.len() <= 1).collect();
    pieces.chunk_by(|_, next| next.contains('=') && !next.contains(':')).map(|spec| spec.join(",")).collect()
}

fn distinct<T, Key: std::hash::Hash + Eq>(mut items: Vec<T>, key: impl Fn(&T) -> Key) -> Vec<T> {
    let mut seen = HashSet::new();
    items.retain(|item| seen.insert(key(item)));
    items
}
