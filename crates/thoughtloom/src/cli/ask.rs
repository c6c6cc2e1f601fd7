//! `thoughtloom ask`.

use std::path::{Path, PathBuf};
use std::pin::pin;

use clap::Args;
use serde_json::json;
use thoughtloom_core::text::{dollars, plural};
use thoughtloom_core::{AnyStrategy, Forecast, Trace};

use super::input::QuestionArgs;
use super::live::Live;
use super::model_args::ModelArgs;
use super::preparing::Preparing;
use super::{Exit, block_on, history, interruption, output};
use crate::error::Internal;
use crate::home::Home;
use crate::models::ModelPlan;
use crate::plan::Plan;
use crate::{Budget, Error, Question, Stop, Strategy};

/// A small model calls nearly everything complex, and 140 calls would keep a newcomer waiting for long.
const EMBEDDED_CALL_LIMIT: u64 = 30;

/// Answer a question, and show the graph of thoughts as it grows
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  thoughtloom ask \"Which is larger, 2^10 or 10^3?\"
  thoughtloom ask \"What is owed?\" --context invoice.txt --schema amount.json --model ollama/qwen3
  thoughtloom ask - --strategy agot:max_depth=2 --max-calls 60 --json < question.txt")]
pub(super) struct Ask {
    #[command(flatten)]
    question: QuestionArgs,

    /// agot, cot or io, perhaps with settings, as in agot:max_depth=2 [default: agot]
    #[arg(short, long, env = "THOUGHTLOOM_STRATEGY")]
    strategy: Option<String>,

    /// Save the trace here too
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    /// Show the range of calls and cost, and call nothing
    #[arg(long)]
    dry_run: bool,

    /// Show no progress
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    model: ModelArgs,
}

impl Ask {
    pub fn run(self) -> Result<Exit, Error> {
        let home = Home::find(None)?;
        let config = self.model.read_config(&home)?;
        let spec = self.strategy.or_else(|| config.defaults.strategy.clone()).unwrap_or_else(|| "agot".into());
        let strategy = thoughtloom_strategies::parse(&spec).map_err(Internal::into_error)?;
        let mut plan = self.model.plan(config, thoughtloom_strategies::find(&spec).map_err(Internal::into_error)?)?;
        let question = self.question.read()?;

        let is_embedded = plan.models.values().all(|model| matches!(model, ModelPlan::Local(_)));
        let has_default_limit = is_embedded && plan.budget.max_calls.is_none();
        if has_default_limit {
            plan.budget = plan.budget.calls(EMBEDDED_CALL_LIMIT);
        }
        let heading = heading(&strategy, &plan, has_default_limit);
        if self.dry_run {
            return forecast(&strategy, &plan, &question, &heading, self.json).map(|()| Exit::Done);
        }
        if let Some(path) = &self.trace {
            history::check_writable(path)?;
        }
        if !self.quiet {
            output::status(heading);
        }
        let Some(trace) = block_on(solve(plan, &strategy, &question, self.quiet))? else {
            return Ok(Exit::Interrupted);
        };

        // The answer is printed even if its trace cannot be saved.
        let saved = history::save(&home, &trace, self.trace.as_deref());
        let path = saved.as_deref().ok();
        match (&trace.answer, self.json) {
            (_, true) => output::json(&summary(&trace, path))?,
            (Some(answer), false) if question.schema().is_some() => output::json(answer.as_json())?,
            (Some(answer), false) => output::result(answer)?,
            (None, false) => {}
        }
        report(&trace, path, self.quiet);
        saved?;
        Ok(match (trace.answer, trace.stop) {
            (Some(_), _) => Exit::Done,
            (None, Some(Stop::Interrupted)) => Exit::Interrupted,
            (None, _) => Exit::Failed,
        })
    }
}

/// The trace, or `None` if the user gave up before the run began.
async fn solve(
    plan: Plan,
    strategy: &AnyStrategy,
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

fn heading(strategy: &AnyStrategy, plan: &Plan, has_default_limit: bool) -> String {
    let mut heading = format!("{} on {}", strategy.name(), plan.models[&plan.main].info().name);
    if plan.budget != Budget::default() {
        heading += &format!(", with a budget of {}", plan.budget);
    }
    if has_default_limit {
        heading += " (the embedded model's default; see --max-calls)";
    }
    heading
}

fn forecast(
    strategy: &AnyStrategy,
    plan: &Plan,
    question: &Question,
    heading: &str,
    as_json: bool,
) -> Result<(), Error> {
    let calls =
        strategy.calls().ok_or_else(|| Error::input(format_args!("{} cannot foresee its calls", strategy.name())))?;
    let models: Vec<_> = plan.models.values().map(ModelPlan::info).collect();
    let forecast = Forecast::new(&calls, question, &models, &plan.budget);
    if as_json {
        return output::json(&json!(forecast));
    }
    let range = |least: String, most: String| if least == most { least } else { format!("{least} to {most}") };
    let cost = match forecast.min_cost.zip(forecast.max_cost) {
        Some((least, most)) => range(dollars(least), dollars(most)),
        None => "unknown; add the model's price to the configuration".into(),
    };
    let calls = range(forecast.min_calls.to_string(), forecast.max_calls.to_string());
    output::result(format_args!("{heading}\nCalls: {calls}\nCost: {cost}"))
}

fn summary(trace: &Trace, path: Option<&Path>) -> serde_json::Value {
    json!({
        "answer": trace.answer,
        "stop": trace.stop,
        "reason": trace.reason,
        "usage": trace.usage,
        "spent": trace.spent,
        "duration_ms": trace.duration_ms,
        "strategy": trace.strategy,
        "model": trace.model,
        "notes": trace.notes,
        "trace": path.map(Path::to_string_lossy),
    })
}

/// What follows the answer, on standard error. A label or an error is shown even when quiet.
fn report(trace: &Trace, path: Option<&Path>, is_quiet: bool) {
    let replayed = trace.usage.calls - trace.spent.calls;
    match (&trace.answer, trace.stop, &trace.reason) {
        (Some(_), Some(stop), Some(reason)) => output::warning(&format!("best answer so far ({stop}):"), reason),
        (None, Some(Stop::Truncated | Stop::Unreadable | Stop::Refused), Some(reason)) if replayed > 0 => {
            output::error(format_args!("{reason} (replayed; pass --no-cache or another --seed to ask anew)"));
        }
        (None, _, Some(reason)) => output::error(reason),
        _ => {}
    }
    if is_quiet {
        return;
    }
    trace.notes.iter().for_each(|note| output::warning("note:", note));
    output::status(format_args!("{}, {:.1} s", trace.usage, trace.duration_ms as f64 / 1000.0));
    match (replayed, trace.spent.calls) {
        (0, _) => {}
        (_, 0) => output::status("Replayed from the cache, with no new calls; the figures are those of the first run."),
        _ => output::status(format_args!(
            "Replayed {} from the cache. Newly spent: {}",
            plural(replayed, "call"),
            trace.spent
        )),
    }
    if let Some(path) = path {
        output::status(format_args!("Trace: {} (open it with `thoughtloom view`)", path.display()));
    }
}
