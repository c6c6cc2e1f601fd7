//! `thoughtloom doctor`.

use std::path::Path;

use clap::Args;
use serde::Serialize;
use serde_json::json;
use thoughtloom::unstable::{
    Cache, Home, IntoError, check_configuration, check_model, key_variables, models_in_use, processor,
};
use thoughtloom::{Error, Loom};

use crate::hints::as_flags;
use crate::model_args::{MODEL_HELP, ModelArgs};
use crate::output;
use crate::process::{Exit, block_on};

const FEATURES: [(&str, bool); 7] = [
    ("local", cfg!(feature = "local")),
    ("eval", cfg!(feature = "eval")),
    ("serve", cfg!(feature = "serve")),
    ("train", cfg!(feature = "train")),
    ("cluster", cfg!(feature = "cluster")),
    ("cuda", cfg!(feature = "cuda")),
    ("metal", cfg!(feature = "metal")),
];

/// Check the installation, the configuration, the models and the keys
#[derive(Debug, Args)]
#[command(after_help = "Without --call, nothing is sent or downloaded. The exit code is 1 if a check fails.

Examples:
  thoughtloom doctor
  thoughtloom doctor --model anthropic/NAME --call")]
pub struct Doctor {
    /// Also make one call of 16 tokens to each model; an embedded one is downloaded if need be
    #[arg(long)]
    call: bool,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[arg(short, long, env = "THOUGHTLOOM_MODEL", help = MODEL_HELP, help_heading = "Model")]
    model: Option<String>,

    #[command(flatten)]
    calling: ModelArgs,
}

#[derive(Debug, Serialize)]
struct Check {
    name: String,
    ok: bool,
    detail: String,
}

impl Check {
    fn new(name: impl Into<String>, finding: Result<String, Error>) -> Self {
        Self {
            name: name.into(),
            ok: finding.is_ok(),
            detail: finding.unwrap_or_else(|error| as_flags(&error.to_string())),
        }
    }
}

impl Doctor {
    pub fn run(self) -> Result<Exit, Error> {
        let home = Home::find(None)?;
        let mut checks = vec![Check::new("build", Ok(build()))];
        checks.extend(processor().map(|finding| Check::new("processor", finding)));
        checks.push(Check::new("traces", writable(&home.traces)));
        checks.push(Check::new("call cache", call_cache(&home.cache_file)));
        checks.push(Check::new("keys", Ok(keys())));
        let loom = self.calling.builder(self.model.as_deref(), self.json).and_then(|builder| builder.build_lazily());
        checks.push(Check::new("configuration", loom.clone().and_then(|loom| configuration(&loom, &home))));
        if let Ok(loom) = &loom {
            checks.extend(block_on(async { Ok(self.models(loom).await) })?);
        }
        let ok = checks.iter().all(|check| check.ok);
        if self.json {
            output::json(&json!({"ok": ok, "checks": checks}))?;
        } else {
            for Check { name, ok, detail } in &checks {
                output::result(format_args!("{:7}{name}: {detail}", if *ok { "ok" } else { "FAILED" }))?;
            }
        }
        Ok(if ok { Exit::Done } else { Exit::Failed })
    }

    async fn models(&self, loom: &Loom) -> Vec<Check> {
        let advice = if self.call { "" } else { "; --call tries it" };
        let mut checks = Vec::new();
        for name in models_in_use(loom) {
            let finding = check_model(loom, name, self.call).await;
            checks.push(Check::new(format!("model {name}"), finding.map(|state| state + advice)));
        }
        checks
    }
}

fn configuration(loom: &Loom, home: &Home) -> Result<String, Error> {
    Ok(match check_configuration(loom)? {
        Some(file) => file.display().to_string(),
        None => format!("none; it would be {}", home.config_file.display()),
    })
}

fn build() -> String {
    let features: Vec<_> = FEATURES.iter().filter_map(|&(name, is_on)| is_on.then_some(name)).collect();
    let features = if features.is_empty() { "none".into() } else { features.join(", ") };
    format!("version {}; features: {features}", env!("CARGO_PKG_VERSION"))
}

/// Tries the nearest folder that exists, so that a check leaves nothing behind.
fn writable(folder: &Path) -> Result<String, Error> {
    let existing = folder.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("."));
    match tempfile::tempfile_in(existing) {
        Ok(_) => Ok(folder.display().to_string()),
        Err(error) => Err(Error::system(format_args!(
            "{} could not be written: {error}; set THOUGHTLOOM_HOME to another folder",
            existing.display()
        ))),
    }
}

fn call_cache(file: &Path) -> Result<String, Error> {
    if file.exists() {
        Cache::open(file).and_then(|cache| cache.summary()).map_err(IntoError::into_error)?;
    }
    writable(file.parent().unwrap_or(file)).map(|_| file.display().to_string())
}

fn keys() -> String {
    let is_set = |name: &&str| std::env::var(name).is_ok_and(|key| !key.trim().is_empty());
    let set: Vec<_> = key_variables().filter(is_set).collect();
    if set.is_empty() { "no provider's variable is set".into() } else { format!("set: {}", set.join(", ")) }
}
