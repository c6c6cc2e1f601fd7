//! `thoughtloom train fit`.

use std::path::PathBuf;

use clap::Args;
use thoughtloom::text::plural;
use thoughtloom::unstable::IntoError;
use thoughtloom::unstable::collecting::{RunFile, TrainingSource, check_selector_destination, fit, training_sources};
use thoughtloom::{BuiltIn, Error, Strategy, files};

use crate::output;

/// Fit a selector to one model's results in the four representations, with no training
#[derive(Debug, Args)]
#[command(after_help = "Example:
  thoughtloom eval gtbench --limit 880 --strategy gta:selector=none --model ollama/qwen3 --out run.db
  thoughtloom train fit run.db --out selector.json
  thoughtloom eval gtbench --limit 440 --strategy gta gta:selector=selector.json --model ollama/qwen3 --out test.db")]
pub struct Fit {
    /// From `eval` on GT Bench, or from `train collect selector`
    #[arg(value_name = "RUN.db")]
    run: PathBuf,

    /// The selector to write
    #[arg(short, long, alias = "output", value_name = "FILE.json")]
    out: PathBuf,

    /// Whose results to fit, if the file has several
    #[arg(short, long)]
    strategy: Option<String>,

    /// Whose results to fit, if the file has several
    #[arg(short, long)]
    model: Option<String>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Fit {
    pub fn run(self) -> Result<(), Error> {
        check_selector_destination(&self.out)?;
        let file = RunFile::open(&self.run).map_err(IntoError::into_error)?;
        let source = self.choose(training_sources(&file).map_err(IntoError::into_error)?)?;
        let fit = fit(&file, &source).map_err(IntoError::into_error)?;
        files::write(&self.out, &fit.selector.to_json())?;
        if self.json {
            return output::json(&fit);
        }
        let [gain, low, high] = [fit.gain, fit.interval[0], fit.interval[1]].map(|share| 100.0 * share);
        output::result(format_args!(
            "Fitted to {} on {}, over {}. It departs from the heuristic in {} of {}.\n\
             The heuristic scores {:.1}%. Cross-validated gain: {gain:+.1} points (95% interval {low:+.1} to {high:+.1}){}.\n\
             Use it as gta:selector={}",
            source.strategy,
            source.model,
            plural(fit.instances as u64, "instance"),
            fit.changed,
            plural(fit.settings as u64, "setting"),
            100.0 * fit.heuristic,
            if low > 0.0 { "" } else { ", so no gain is shown" },
            self.out.display()
        ))
    }

    fn choose(&self, all: Vec<TrainingSource>) -> Result<TrainingSource, Error> {
        let strategy =
            self.strategy.as_ref().map(|spec| spec.parse::<BuiltIn>().map_or(spec.clone(), |parsed| parsed.name()));
        let is_wanted = |source: &&TrainingSource| {
            strategy.iter().all(|name| *name == source.strategy) && self.model.iter().all(|name| *name == source.model)
        };
        let names: Vec<_> =
            all.iter().map(|each| format!("--strategy {} --model {}", each.strategy, each.model)).collect();
        let problem = match all.iter().filter(is_wanted).collect::<Vec<_>>()[..] {
            [only] => return Ok(only.clone()),
            _ if all.is_empty() => {
                "no strategy in it ran in all four representations; run `eval gtbench --strategy gta:selector=none`"
                    .into()
            }
            _ => format!("choose whose results to fit: {}", names.join(", or ")),
        };
        Err(Error::in_file(&self.run, problem))
    }
}
