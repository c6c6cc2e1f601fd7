//! What every command that answers one question shares: its flags, its progress, its trace and its report.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use serde::Serialize;
use thoughtloom::text::{dollars, plural, thousands};
use thoughtloom::{Budget, Error, Forecast, History, Loom, PreparedQuestion, Stop, Strategy, Trace, Usage};

use crate::hints::{all_as_flags, as_flags};
use crate::live::LiveTraceView;
use crate::model_args::{MODEL_HELP, ModelArgs};
use crate::output;
use crate::process::{Exit, block_on, interruption};

#[derive(Debug, Args)]
pub struct RunArgs {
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

/// The fields of `--json` other than the answer.
#[derive(Default, Serialize)]
pub struct Summary {
    confidence: Option<f64>,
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

/// An answer and then other fields, as one JSON object. Going through a JSON value would round a long number.
#[derive(Serialize)]
pub struct AnswerJson<A, Rest> {
    pub answer: A,
    #[serde(flatten)]
    pub rest: Rest,
}

impl RunArgs {
    pub fn loom(&self) -> Result<Loom, Error> {
        self.calling.builder(self.model.as_deref(), self.quiet)?.build_lazily()
    }

    /// Answers the question, and has `print` put the result on standard output.
    pub fn answer<Output: AsRef<Trace>>(
        &self,
        mut prepared: PreparedQuestion<impl Strategy, Output>,
        print: impl FnOnce(&Output, Summary) -> Result<(), Error>,
    ) -> Result<Exit, Error> {
        prepared.check_agents()?;
        let has_default_limit = prepared.is_embedded() && prepared.budget().max_calls.is_none();
        prepared = prepared.with_embedded_call_limit();
        let heading = heading(&prepared, has_default_limit);
        if self.dry_run {
            return show_forecast(&heading, &prepared.forecast()?, self.json).map(|()| Exit::Done);
        }
        let history = History::open()?;
        if let Some(path) = &self.trace {
            Trace::check_destination(path)?;
        }
        let live = Arc::new(LiveTraceView::default());
        if !self.quiet {
            output::status(heading);
            let live = live.clone();
            prepared = prepared.on_event(move |event, trace| live.show(event, trace));
        }

        let answered = block_on(prepared.run_until(interruption()))?;
        let trace = answered.as_ref();
        live.finish(trace);
        // The answer is printed even if its trace could not be saved.
        let saved = self.save(trace, &history);
        let path = saved.clone().ok().flatten();
        print(&answered, Summary::of(trace, path.as_ref()))?;
        report_ending(trace);
        if !self.quiet {
            report_usage(trace, path.as_ref());
        }
        saved?;
        Ok(match (trace.answer(), trace.stop()) {
            (Some(_), _) => Exit::Done,
            (None, Stop::Interrupted) => Exit::Interrupted,
            (None, _) => Exit::Failed,
        })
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
            show_forecast(method, &Forecast::FREE, self.json)?;
        } else {
            let duration_ms = time.as_millis() as u64;
            print(Summary { stop: Some(Stop::Answered), duration_ms, strategy: method.into(), ..Summary::default() })?;
        }
        Ok(Exit::Done)
    }

    /// Gives the path to tell the user. Only their own file must be written: an answer stands without the history.
    fn save(&self, trace: &Trace, history: &History) -> Result<Option<PathBuf>, Error> {
        let in_history = history.save(trace).inspect_err(|error| output::warning("note:", error));
        match &self.trace {
            Some(path) => trace.save(path).map(|()| Some(path.clone())),
            None => Ok(in_history.ok()),
        }
    }
}

impl Summary {
    pub fn of(trace: &Trace, saved: Option<&PathBuf>) -> Self {
        Self {
            confidence: trace.confidence(),
            stop: Some(trace.stop()),
            reason: trace.reason().map(as_flags),
            usage: trace.usage(),
            spent: trace.spent(),
            duration_ms: trace.duration().as_millis() as u64,
            strategy: trace.strategy().into(),
            model: Some(trace.model().into()),
            notes: all_as_flags(trace.notes()),
            trace: saved.map(|path| path.to_string_lossy().into()),
        }
    }
}

fn heading<Output>(prepared: &PreparedQuestion<impl Strategy, Output>, has_default_limit: bool) -> String {
    let mut heading = format!("{} on {}", prepared.strategy().name(), prepared.model());
    if prepared.budget() != Budget::default() {
        heading += &format!(", with a budget of {}", prepared.budget());
    }
    if has_default_limit {
        heading += " (the embedded model's default; see --max-calls)";
    }
    heading
}

pub fn show_forecast(heading: &str, forecast: &Forecast, as_json: bool) -> Result<(), Error> {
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

/// Labels an answer that is less than the method asks, or says why there is none.
fn report_ending(trace: &Trace) {
    let Some(reason) = trace.reason() else { return };
    let was_replayed = trace.usage().calls > trace.spent().calls;
    match (trace.answer(), trace.stop()) {
        (Some(_), stop) => output::warning(&format!("best answer so far ({stop}):"), reason),
        (None, Stop::Truncated | Stop::Unreadable | Stop::Refused) if was_replayed => {
            output::error(format_args!("{reason} (replayed; pass --no-cache or another --seed to ask anew)"));
        }
        (None, _) => output::error(reason),
    }
}

fn report_usage(trace: &Trace, saved: Option<&PathBuf>) {
    output::notes(trace.notes());
    if let Some(confidence) = trace.confidence() {
        output::status(format_args!("Confidence: {confidence:.2}"));
    }
    output::status(format_args!("{}, {:.1} s", trace.usage(), trace.duration().as_secs_f64()));
    let spent = trace.spent();
    match (trace.usage().calls - spent.calls, spent.calls) {
        (0, _) => {}
        (_, 0) => output::status("Replayed from the cache, with no new calls; the figures are those of the first run."),
        (replayed, _) => {
            output::status(format_args!("Replayed {} from the cache. Newly spent: {spent}", plural(replayed, "call")))
        }
    }
    if let Some(path) = saved {
        output::status(format_args!("Trace: {} (open it with `thoughtloom view`)", path.display()));
    }
}
