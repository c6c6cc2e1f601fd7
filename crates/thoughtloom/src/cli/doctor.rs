//! `thoughtloom doctor`.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use clap::Args;
use serde::Serialize;
use serde_json::json;
use thoughtloom_core::{Message, Request, Role};
use thoughtloom_providers::{Cache, key_variables};

use super::model_args::{MODEL_HELP, ModelArgs};
use super::preparing::Preparing;
use super::{Exit, block_on, output};
use crate::config::Config;
use crate::error::Internal;
use crate::home::Home;
use crate::models::{self, default_model};
use crate::plan::Plan;
use crate::{Error, trained};

const FEATURES: [(&str, bool); 7] = [
    ("local", cfg!(feature = "local")),
    ("eval", cfg!(feature = "eval")),
    ("serve", cfg!(feature = "serve")),
    ("train", cfg!(feature = "train")),
    ("cluster", cfg!(feature = "cluster")),
    ("cuda", cfg!(feature = "cuda")),
    ("metal", cfg!(feature = "metal")),
];

/// The least that every provider takes. A reply that it cuts short still shows that the call works.
const TRIAL_TOKENS: u32 = 16;
const PATIENCE: Duration = Duration::from_secs(120);

/// Check the installation, the configuration, the models and the keys
#[derive(Debug, Args)]
#[command(after_help = "Without --call, nothing is sent or downloaded. The exit code is 1 if a check fails.

Examples:
  thoughtloom doctor
  thoughtloom doctor --model anthropic/NAME --call")]
pub(super) struct Doctor {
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
        Self { name: name.into(), ok: finding.is_ok(), detail: finding.unwrap_or_else(|error| error.to_string()) }
    }
}

impl Doctor {
    pub fn run(self) -> Result<Exit, Error> {
        let home = Home::find(None)?;
        let mut checks = vec![Check::new("build", Ok(build()))];
        checks.extend(models::processor().map(|finding| Check::new("processor", finding)));
        checks.push(Check::new("traces", writable(&home.traces)));
        checks.push(Check::new("call cache", call_cache(&home.cache_file)));
        checks.push(Check::new("keys", Ok(keys())));
        let config = self.calling.read_config(&home);
        let finding = config.clone().and_then(|config| self.configuration(&config, &home));
        checks.push(Check::new("configuration", finding));
        if let Ok(config) = &config {
            checks.extend(block_on(async { Ok(self.models(config).await) })?);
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

    fn configuration(&self, config: &Config, home: &Home) -> Result<String, Error> {
        let Some(file) = self.calling.config_file(home) else {
            return Ok(format!("none; it would be {}", home.config_file.display()));
        };
        for spec in config.models.values().map(|named| &named.strategy).chain([&config.defaults.strategy]).flatten() {
            trained::parse(spec).map_err(|error| Error::in_file(file, error))?;
        }
        Ok(file.display().to_string())
    }

    /// Checks the model that was asked for, or else each one that the configuration could put to work.
    async fn models(&self, config: &Config) -> Vec<Check> {
        let main = self.model.as_deref().or(config.defaults.model.as_deref()).unwrap_or(default_model());
        let of_agents = config.agents.values().filter_map(|agent| agent.model.as_deref());
        let named = config.models.keys().map(String::as_str).filter(|_| self.model.is_none());
        let others: BTreeSet<_> = of_agents.chain(named).filter(|&name| name != main).collect();

        let mut checks = Vec::new();
        for name in [main].into_iter().chain(others) {
            let finding = async { self.model(self.plan(main, name, config)?, name).await }.await;
            checks.push(Check::new(format!("model {name}"), finding));
        }
        checks
    }

    /// A model is planned as an agent of the main one would be, unless it has settings of its own.
    fn plan(&self, main: &str, name: &str, config: &Config) -> Result<Plan, Error> {
        const AGENT: &str = "doctor";
        let mut flags = self.calling.clone();
        if name != main && config.models.contains_key(name) {
            flags.base_url = None;
            return flags.plan(Some(name.into()), config.clone(), AGENT, &[]);
        }
        flags.casting([(AGENT, name.into())].into_iter()).plan(Some(main.into()), config.clone(), AGENT, &[AGENT])
    }

    async fn model(&self, plan: Plan, name: &str) -> Result<String, Error> {
        let plan = Plan { is_cached: false, ..plan };
        let state = plan.models[name].state()?;
        if !self.call {
            return Ok(format!("{state}; --call tries it"));
        }
        let progress = Preparing::new(self.json);
        let show = |step: &str, bytes| progress.show(step, bytes);
        let model = plan.models[name].clone().start(&plan.resources()?, &show).await?;
        drop(progress);

        let messages = vec![Message::new(Role::User, "Reply with one word.")];
        let request = Request { messages, max_output_tokens: TRIAL_TOKENS, ..Request::default() };
        let (start, patience) = (Instant::now(), plan.budget.timeout.unwrap_or(PATIENCE));
        let too_slow = |_| Error::system(format_args!("no reply in {patience:?}; --timeout waits longer"));
        tokio::time::timeout(patience, model.complete(&request)).await.map_err(too_slow)?.map_err(Error::system)?;
        Ok(format!("replied in {:.1} s", start.elapsed().as_secs_f64()))
    }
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
            "{}; set THOUGHTLOOM_HOME to another folder",
            Error::unwritable(existing, &error)
        ))),
    }
}

fn call_cache(file: &Path) -> Result<String, Error> {
    if file.exists() {
        Cache::open(file).and_then(|cache| cache.summary()).map_err(Internal::into_error)?;
    }
    writable(file.parent().unwrap_or(file)).map(|_| file.display().to_string())
}

fn keys() -> String {
    let is_set = |name: &&str| std::env::var(name).is_ok_and(|key| !key.trim().is_empty());
    let set: Vec<_> = key_variables().filter(is_set).collect();
    if set.is_empty() { "no provider's variable is set".into() } else { format!("set: {}", set.join(", ")) }
}
