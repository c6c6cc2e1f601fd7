//! `thoughtloom train sft` and `train dpo`.

use std::num::NonZeroUsize;
use std::ops::{ControlFlow, RangeInclusive};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use clap::Args;
use thoughtloom::text::plural;
use thoughtloom::unstable::collecting::trained_instances;
use thoughtloom::unstable::tuning::{
    Adapter, DEFAULT_BASE, Metrics, Objective, OriginalModel, Progress, Settings, Source, Summary, Training,
    TrainingData, fresh_adapter, original_weights, read_text,
};
use thoughtloom::unstable::{IntoError, Mebibytes};
use thoughtloom::{Ending, Error};

use crate::output;
use crate::process::{Exit, block_on, interruption};
use crate::progress::{self, Counter};

const DEFAULT_RANK: u16 = 16;

#[derive(Debug, Args)]
#[command(after_help = "The same command resumes from its checkpoint.

Example:
  thoughtloom train sft data/selector-sft.jsonl --out selector-sft")]
pub struct Sft {
    /// The highest learning rate
    #[arg(long, alias = "lr", default_value_t = Settings::default().learning_rate, value_name = "RATE", value_parser = within(1e-12..=1.0))]
    learning_rate: f64,

    #[command(flatten)]
    tune: Tune,
}

#[derive(Debug, Args)]
#[command(after_help = "The same command resumes from its checkpoint.

Example:
  thoughtloom train dpo data/selector-dpo.jsonl --model selector-sft --out selector-dpo")]
pub struct Dpo {
    /// The highest learning rate
    #[arg(long, alias = "lr", default_value_t = 5e-5, value_name = "RATE", value_parser = within(1e-12..=1.0))]
    learning_rate: f64,

    /// The higher, the less the policy strays from the one that it starts as
    #[arg(long, default_value_t = 0.1, value_parser = within(1e-6..=100.0))]
    beta: f64,

    #[command(flatten)]
    tune: Tune,
}

#[derive(Debug, Args)]
struct Tune {
    /// JSON Lines in one of TRL's conversational formats
    #[arg(value_name = "DATA.jsonl")]
    data: PathBuf,

    /// The folder for the adapter, its checkpoint and its plot
    #[arg(short, long, alias = "output", value_name = "FOLDER")]
    out: PathBuf,

    /// What to start from: a Llama's hub repository or folder, or an adapter's folder
    #[arg(short, long, default_value = DEFAULT_BASE)]
    model: String,

    /// Passes over the data
    #[arg(long, default_value_t = 2, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    epochs: u16,

    /// The examples in each step
    #[arg(long, default_value = "8", value_name = "N")]
    accumulation: NonZeroUsize,

    /// The share of the steps in which the rate rises; it then falls along a cosine
    #[arg(long, default_value_t = Settings::default().warmup, value_name = "SHARE", value_parser = within(0.0..=1.0))]
    warmup: f64,

    /// A longer gradient is shortened to this
    #[arg(long, default_value_t = Settings::default().max_grad_norm, value_name = "NORM", value_parser = within(1e-6..=1e9))]
    max_grad_norm: f64,

    /// AdamW's decay
    #[arg(long, default_value_t = Settings::default().weight_decay, value_name = "RATE", value_parser = within(0.0..=1.0))]
    weight_decay: f64,

    /// The share of the instances that is held out
    #[arg(long, default_value_t = Settings::default().validation, value_name = "SHARE", value_parser = within(0.0..=0.9))]
    validation: f64,

    /// A new adapter's rank [default: 16]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=512))]
    rank: Option<u16>,

    /// A new adapter counts alpha/rank times [default: twice the rank]
    #[arg(long, value_parser = within(1e-3..=1e4))]
    alpha: Option<f64>,

    /// Longer examples are left out
    #[arg(long, default_value_t = 1024, value_name = "TOKENS", value_parser = clap::value_parser!(u16).range(2..=8192))]
    max_length: u16,

    /// Seeds the adapter, the split and the order
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    /// Show no progress
    #[arg(short, long)]
    quiet: bool,
}

fn within(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("give a number from {:?} to {:?}", range.start(), range.end()))
    }
}

impl Sft {
    pub fn run(self) -> Result<Exit, Error> {
        self.tune.run(Objective::Sft, self.learning_rate)
    }
}

impl Dpo {
    pub fn run(self) -> Result<Exit, Error> {
        self.tune.run(Objective::Dpo { beta: self.beta }, self.learning_rate)
    }
}

impl Tune {
    fn run(&self, objective: Objective, learning_rate: f64) -> Result<Exit, Error> {
        let text = read_text(&self.data, Mebibytes(256)).map_err(Error::input)?;
        let (base, start) = self.start(objective)?;
        let folder = block_on(original_weights(&base, progress::listener(self.quiet)))?;
        let model = OriginalModel::open(&folder).map_err(IntoError::into_error)?;
        let mut data = TrainingData::read(&self.data, &text, objective, &model, self.max_length.into())
            .map_err(IntoError::into_error)?;
        if let Some(first) = data.too_long.first() {
            let count = plural(data.too_long.len() as u64, "example");
            output::warning(
                "note:",
                format_args!("left out as too long: {count}, the first on line {first}; see --max-length"),
            );
        }
        if let Some(adapter) = &start {
            data.instances.extend(trained_instances(&adapter.folder)?);
        }
        let rank = self.rank.unwrap_or(DEFAULT_RANK);
        let alpha = self.alpha.unwrap_or(2.0 * f64::from(rank));
        let adapter =
            start.unwrap_or_else(|| fresh_adapter(base.lasting_name(), &model.config, rank.into(), alpha, self.seed));
        let settings = Settings {
            epochs: self.epochs.into(),
            learning_rate,
            warmup: self.warmup,
            accumulation: self.accumulation.get(),
            max_grad_norm: self.max_grad_norm,
            weight_decay: self.weight_decay,
            validation: self.validation,
            seed: self.seed,
        };
        match self.watch(Training { model: &model, adapter, data, objective, settings })? {
            Some(summary) => self.show(&summary).map(|()| Exit::Done),
            None => {
                output::warning("stopped:", Ending::Interrupted);
                Ok(Exit::Interrupted)
            }
        }
    }

    /// The base model, and the adapter to go on from.
    fn start(&self, objective: Objective) -> Result<(Source, Option<Adapter>), Error> {
        let name =
            self.model.strip_prefix("local/").filter(|_| !Path::new(&self.model).exists()).unwrap_or(&self.model);
        let (base, adapter) = Source::parse(name).and_then(Source::split_off_adapter).map_err(IntoError::into_error)?;
        if adapter.is_some() && (self.rank.is_some() || self.alpha.is_some()) {
            return Err(Error::input("an adapter keeps its own rank and alpha; leave --rank and --alpha out"));
        }
        if adapter.is_none() && objective != Objective::Sft {
            output::warning("note:", "DPO usually starts from the adapter that SFT made; name its folder with --model");
        }
        Ok((base, adapter))
    }

    /// Trains until it is done, or until a signal lets the step under way be the last.
    fn watch(&self, training: Training<'_>) -> Result<Option<Summary>, Error> {
        static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);
        let signals = tokio::runtime::Runtime::new().map_err(Error::system)?;
        signals.spawn(async {
            interruption().await;
            IS_INTERRUPTED.store(true, Ordering::Relaxed);
            output::status("Saving a checkpoint after this step; another signal ends it now");
            interruption().await;
            std::process::exit(Exit::Interrupted as i32);
        });
        let mut counter = Counter::default();
        let mut was_stepping = false;
        let mut validated = String::new();
        let watch = |progress| {
            let (done, total, noun, more) = match progress {
                Progress::Referencing { done, total } => (done, total, "pairs scored by the reference", String::new()),
                Progress::Stepped { point, total } => {
                    if !std::mem::replace(&mut was_stepping, true) {
                        counter = Counter::default();
                    }
                    validated = point
                        .validation
                        .map_or(validated.clone(), |measure| format!("held out: {}", describe(measure)));
                    let loss = point.training.map(|measure| format!("loss {:.3}; ", measure.loss));
                    (point.step, total, "steps", (loss.unwrap_or_default() + &validated).trim_end_matches("; ").into())
                }
            };
            if !self.quiet {
                counter.show(done, total, noun, || more);
            }
            if IS_INTERRUPTED.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        training.run(&self.out, watch).map_err(IntoError::into_error)
    }

    fn show(&self, summary: &Summary) -> Result<(), Error> {
        if self.json {
            return output::json(summary);
        }
        let steps = plural(summary.steps as u64, "step");
        let examples = plural(summary.examples as u64, "example");
        output::result(format_args!("{}: {steps} on {examples}, plotted in loss.svg", self.out.display()))?;
        let Some((before, after)) = summary.before.zip(summary.after) else { return Ok(()) };
        output::result(format_args!(
            "On {} held out, before: {}\nAfter: {}",
            summary.held_out,
            describe(before),
            describe(after)
        ))
    }
}

fn describe(Metrics { loss, margin, accuracy }: Metrics) -> String {
    let preference = margin
        .zip(accuracy)
        .map(|(margin, share)| format!(", margin {margin:.3}, {:.0}% in the right order", 100.0 * share));
    format!("loss {loss:.3}{}", preference.unwrap_or_default())
}
