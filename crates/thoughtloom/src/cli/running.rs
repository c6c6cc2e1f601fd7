//! What every command that answers one question shares: its flags, its progress, its trace and its report.

use std::path::PathBuf;
use std::pin::pin;
use std::time::Duration;

use clap::Args;
use serde::Serialize;
use thoughtloom_core::text::{dollars, plural, thousands};
use thoughtloom_core::{Forecast, Trace};
use thoughtloom_strategies::BuiltIn;

use super::live::Live;
use super::model_args::{MODEL_HELP, ModelArgs};
use super::preparing::Preparing;
use super::{Exit, block_on, history, interruption, output};
use crate::home::Home;
use crate::models::ModelPlan;
use crate::plan::Plan;
use crate::{Budget, Error, Question, Stop, Strategy, Usage, trained};

/// A small model calls nearly everything complex, and 140 calls would keep a newcomer waiting for long.
pub(super) const EMBEDDED_CALL_LIMIT: u64 = 30;

#[derive(Debug, Args)]
pub(super) struct RunArgs {
    /// Save the trace here too
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,

    /// Print one JSON object
    #[arg(long)]
    pub json: bool,

    /// Show the range of calls and cost, and call nothing
    #[arg(long)]
    dry_run: bool,

    /// Show no progress
    #[arg(short, long)]
    pub quiet: bool,

    #[arg(short, long, env = "THOUGHTLOOM_MODEL", help = MODEL_HELP, help_heading = "Model")]
    model: Option<String>,

    #[command(flatten)]
    pub calling: ModelArgs,
}

/// A command whose settings have all been checked.
pub(super) struct Runner {
    home: Home,
    plan: Plan,
    has_default_limit: bool,
    flags: RunArgs,
}

/// A run that has ended.
pub(super) struct Finished {
    pub trace: Trace,
    /// Where the trace is. The answer is printed even if it could not be saved.
    saved: Result<Option<PathBuf>, Error>,
    is_quiet: bool,
}

/// The fields of `--json` other than the answer.
#[derive(Default, Serialize)]
pub(super) struct Summary {
    stop: Option<Stop>,
    reason: Option<String>,
    usage: Usage,
    spent: Usage,
    duration_ms: u64,
    pub strategy: String,
    model: Option<String>,
    pub notes: Vec<String>,
    trace: Option<String>,
}

impl RunArgs {
    /// Checks the settings for a strategy, which is the configured one or `agot` if `spec` is `None`.
    ///
    /// `more_agents` are those that the command itself adds.
    pub fn prepare(self, spec: Option<&str>, more_agents: &[&str]) -> Result<(Runner, BuiltIn), Error> {
        let home = Home::find(None)?;
        let config = self.calling.read_config(&home)?;
        let named = self.model.as_ref().or(config.defaults.model.as_ref()).and_then(|name| config.models.get(name));
        let configured = named.and_then(|named| named.strategy.as_deref()).or(config.defaults.strategy.as_deref());
        let strategy = trained::parse(spec.or(configured).unwrap_or("agot"))?;
        let entry = strategy.entry();
        let mut plan = self.calling.casting(trained::adapters(&strategy)).plan(
            self.model.clone(),
            config,
            entry.name,
            &[entry.agents, more_agents].concat(),
        )?;

        let has_default_limit = plan.is_embedded() && plan.budget.max_calls.is_none();
        if has_default_limit {
            plan.budget = plan.budget.calls(EMBEDDED_CALL_LIMIT);
        }
        Ok((Runner { home, plan, has_default_limit, flags: self }, strategy))
    }

    /// Honours the flags for an answer that `method` found in `time`, with no call.
    pub fn without_a_model(
        &self,
        method: &str,
        time: Duration,
        print: impl FnOnce(Summary) -> Result<(), Error>,
    ) -> Result<Exit, Error> {
        if self.trace.is_some() {
            return Err(Error::input(
                "no model is called, so there is no trace; leave --trace out, or pass --strategy",
            ));
        }
        if self.dry_run {
            let free = Forecast { min_calls: 0, max_calls: 0, min_cost: Some(0.0), max_cost: Some(0.0) };
            show_forecast(method, &free, self.json)?;
        } else {
            let (stop, duration_ms) = (Some(Stop::Answered), time.as_millis() as u64);
            print(Summary { stop, duration_ms, strategy: method.into(), ..Summary::default() })?;
        }
        Ok(Exit::Done)
    }
}

impl Runner {
    /// Answers the question, and has `print` put the result on standard output.
    pub fn run(
        self,
        strategy: &impl Strategy,
        question: &Question,
        print: impl FnOnce(&Finished) -> Result<(), Error>,
    ) -> Result<Exit, Error> {
        if self.flags.dry_run {
            return self.forecast(strategy, question).map(|()| Exit::Done);
        }
        self.flags.trace.as_deref().map(history::check_writable).transpose()?;
        let is_quiet = self.flags.quiet;
        if !is_quiet {
            output::status(self.heading(strategy));
        }
        let Some(trace) = block_on(solve(self.plan, strategy, question, is_quiet))? else {
            return Ok(Exit::Interrupted);
        };
        let finished =
            Finished { saved: history::save(&self.home, &trace, self.flags.trace.as_deref()), trace, is_quiet };
        print(&finished)?;
        finished.report();
        finished.saved?;
        Ok(match (finished.trace.answer, finished.trace.stop) {
            (Some(_), _) => Exit::Done,
            (None, Some(Stop::Interrupted)) => Exit::Interrupted,
            (None, _) => Exit::Failed,
        })
    }

    fn heading(&self, strategy: &impl Strategy) -> String {
        let plan = &self.plan;
        let mut heading = format!("{} on {}", strategy.name(), plan.models[&plan.main].info().name);
        if plan.budget != Budget::default() {
            heading += &format!(", with a budget of {}", plan.budget);
        }
        if self.has_default_limit {
            heading += " (the embedded model's default; see --max-calls)";
        }
        heading
    }

    fn forecast(&self, strategy: &impl Strategy, question: &Question) -> Result<(), Error> {
        let calls = strategy
            .calls()
            .ok_or_else(|| Error::input(format_args!("{} cannot foresee its calls", strategy.name())))?;
        let models: Vec<_> = self.plan.models.values().map(ModelPlan::info).collect();
        let forecast = Forecast::new(&calls, question, &models, &self.plan.budget);
        show_forecast(&self.heading(strategy), &forecast, self.flags.json)
    }
}

pub(super) fn show_forecast(heading: &str, forecast: &Forecast, as_json: bool) -> Result<(), Error> {
    if as_json {
        return output::json(forecast);
    }
    let range = |least: String, most: String| if least == most { least } else { format!("{least} to {most}") };
    let cost = match forecast.min_cost.zip(forecast.max_cost) {
        Some((least, most)) => range(dollars(least), dollars(most)),
        None => "unknown; add the model's price to the configuration".into(),
    };
    let calls = range(thousands(forecast.min_calls), thousands(forecast.max_calls));
    output::result(format_args!("{heading}\nCalls: {calls}\nCost: {cost}"))
}

/// The trace, or `None` if the user gave up before the run began.
async fn solve(
    plan: Plan,
    strategy: &impl Strategy,
    question: &Question,
    is_quiet: bool,
) -> Result<Option<Trace>, Error> {
    let mut interruption = pin!(interruption());
    let preparing = Preparing::new(is_quiet);
    let show = |step: &str, bytes| preparing.show(step, bytes);
    let mut run = tokio::select! {
        biased;
        () = &mut interruption => return Ok(None),
        loom = plan.start(&show) => loom?.run,
    };
    drop(preparing);

    let live = (!is_quiet).then(Live::start);
    run.observer = live.as_ref().map(Live::observer);
    let trace = run.solve_until(strategy, question, interruption).await;
    live.inspect(|live| live.finish(&trace));
    Ok(Some(trace))
}

impl Finished {
    pub fn summary(&self) -> Summary {
        let trace = &self.trace;
        Summary {
            stop: trace.stop,
            reason: trace.reason.clone(),
            usage: trace.usage,
            spent: trace.spent,
            duration_ms: trace.duration_ms,
            strategy: trace.strategy.clone(),
            model: Some(trace.model.clone()),
            notes: trace.notes.clone(),
            trace: self.saved.as_ref().ok().and_then(Option::as_ref).map(|path| path.to_string_lossy().into()),
        }
    }

    /// What follows the answer, on standard error. A label or an error is shown even when quiet.
    fn report(&self) {
        let trace = &self.trace;
        let replayed = trace.usage.calls - trace.spent.calls;
        match (&trace.answer, trace.stop, &trace.reason) {
            (Some(_), Some(stop), Some(reason)) => output::warning(&format!("best answer so far ({stop}):"), reason),
            (None, Some(Stop::Truncated | Stop::Unreadable | Stop::Refused), Some(reason)) if replayed > 0 => {
                output::error(format_args!("{reason} (replayed; pass --no-cache or another --seed to ask anew)"));
            }
            (None, _, Some(reason)) => output::error(reason),
            _ => {}
        }
        if self.is_quiet {
            return;
        }
        output::notes(&trace.notes);
        output::status(format_args!("{}, {:.1} s", trace.usage, trace.duration_ms as f64 / 1000.0));
        match (replayed, trace.spent.calls) {
            (0, _) => {}
            (_, 0) => {
                output::status("Replayed from the cache, with no new calls; the figures are those of the first run.")
            }
            _ => output::status(format_args!(
                "Replayed {} from the cache. Newly spent: {}",
                plural(replayed, "call"),
                trace.spent
            )),
        }
        if let Ok(Some(path)) = &self.saved {
            output::status(format_args!("Trace: {} (open it with `thoughtloom view`)", path.display()));
        }
    }
}

/// An answer and then other fields, as one JSON object. Going through a JSON value would round a long number.
#[derive(Serialize)]
pub(super) struct Answered<A, Rest> {
    pub answer: A,
    #[serde(flatten)]
    pub rest: Rest,
}
