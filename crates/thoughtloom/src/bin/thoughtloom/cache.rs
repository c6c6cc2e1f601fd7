//! `thoughtloom cache`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde_json::json;
use thoughtloom::Error;
use thoughtloom::text::{excerpt, plural, thousands};
use thoughtloom::unstable::{Cache, Home, IntoError, model_behind};

use crate::model_args::configured;
use crate::output;

/// Inspect or clear the call cache
#[derive(Debug, Args)]
pub struct CacheCommand {
    #[command(subcommand)]
    action: Option<Action>,

    /// Print one JSON object
    #[arg(long, global = true)]
    json: bool,

    /// The TOML configuration, which may name models
    #[arg(long, global = true, env = "THOUGHTLOOM_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Debug, Subcommand)]
enum Action {
    /// Show where the cache is and what it holds (the default)
    #[command(alias = "stats")]
    #[command(after_help = "Example:
  thoughtloom cache info --json")]
    Info,
    /// Show the newest replies
    #[command(after_help = "Example:
  thoughtloom cache list --limit 5")]
    List {
        /// Only this model's: PROVIDER/NAME, or a configured name
        #[arg(short, long)]
        model: Option<String>,
        /// How many
        #[arg(long, default_value_t = 20, value_name = "N")]
        limit: u32,
    },
    /// Delete replies, and prompts that the embedded model has kept; downloaded models and traces stay
    #[command(after_help = "Example:
  thoughtloom cache clear --model ollama/qwen3")]
    Clear {
        /// Only this model's: PROVIDER/NAME, or a configured name
        #[arg(short, long)]
        model: Option<String>,
    },
}

impl CacheCommand {
    pub fn run(self) -> Result<(), Error> {
        let path = Home::find(None)?.cache_file;
        let cache = Cache::open(&path).map_err(IntoError::into_error)?;
        let stored_name =
            |name: String| configured(self.config.as_ref()).build_lazily().map(|loom| model_behind(&loom, &name));
        let (object, lines) = match self.action.unwrap_or(Action::Info) {
            Action::Info => {
                let models = cache.summary().map_err(IntoError::into_error)?;
                let calls = models.iter().map(|model| model.calls).sum();
                let mut lines = vec![format!("{}: {}", path.display(), plural(calls, "call"))];
                lines.extend(models.iter().map(|model| {
                    let input = thousands(model.input_tokens);
                    let output = thousands(model.output_tokens);
                    format!("  {}: {}, {input} tokens in, {output} out", model.model, plural(model.calls, "call"))
                }));
                (json!({"path": path.to_string_lossy(), "calls": calls, "models": models}), lines)
            }
            Action::List { model, limit } => {
                let model = model.map(stored_name).transpose()?;
                let entries = cache.newest(model.as_deref(), limit).map_err(IntoError::into_error)?;
                let lines = entries
                    .iter()
                    .map(|entry| format!("{}  {}  {}", entry.created_at, entry.model, excerpt(&entry.reply, 100)));
                (json!({"entries": entries}), lines.collect())
            }
            Action::Clear { model } => {
                let model = model.map(stored_name).transpose()?;
                let deleted = cache.clear(model.as_deref()).map_err(IntoError::into_error)?;
                forget_prefixes(model.as_deref())?;
                (json!({"deleted": deleted}), vec![format!("Deleted {}", plural(deleted as u64, "call"))])
            }
        };
        if self.json { output::json(&object) } else { lines.iter().try_for_each(output::result) }
    }
}

/// Prefixes are kept by their weights and not by a name, so clearing any embedded model's replies clears them all.
fn forget_prefixes(model: Option<&str>) -> Result<(), Error> {
    let folder = Home::find(None)?.prefixes;
    if folder.exists() && model.is_none_or(|model| model.starts_with("local/")) {
        std::fs::remove_dir_all(&folder)
            .map_err(|error| Error::system(format_args!("{}: {error}", folder.display())))?;
    }
    Ok(())
}
