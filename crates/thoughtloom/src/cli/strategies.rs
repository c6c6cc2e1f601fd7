//! `thoughtloom strategies`.

use clap::Args;
use serde_json::json;
use thoughtloom_strategies::{BuiltIn, STRATEGIES, parse};

use super::output;
use crate::error::Internal;
use crate::{Error, Strategy};

/// List the strategies, with their settings and agents
#[derive(Debug, Args)]
#[command(after_help = "Example:
  thoughtloom strategies --json")]
pub(super) struct Strategies {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Strategies {
    pub fn run(self) -> Result<(), Error> {
        let all: Vec<_> =
            STRATEGIES.iter().map(|entry| parse(entry.name)).collect::<Result<_, _>>().map_err(Internal::into_error)?;
        if !self.json {
            return output::result(all.iter().map(describe).collect::<Vec<_>>().join("\n\n"));
        }
        let about = |strategy: &BuiltIn| {
            let (entry, (least, most)) = (strategy.entry(), strategy.calls().map(|calls| calls.into_inner()).unzip());
            json!({
                "name": entry.name, "summary": entry.summary, "min_calls": least, "max_calls": most,
                "settings": strategy.settings(), "agents": entry.agents,
            })
        };
        output::json(&json!({"strategies": all.iter().map(about).collect::<Vec<_>>()}))
    }
}

fn describe(strategy: &BuiltIn) -> String {
    let entry = strategy.entry();
    let calls = match strategy.calls().map(|calls| calls.into_inner()) {
        Some((least, most)) if least < most => format!("{least} to {most}"),
        calls => calls.map_or("unknown".into(), |(_, most)| most.to_string()),
    };
    let settings = strategy
        .settings()
        .iter()
        .map(|setting| format!("\n  {:22}{}", format!("{}={}", setting.name, setting.default), setting.values));
    format!(
        "{}: {}\n  calls: {calls}; agents: {}{}",
        entry.name,
        entry.summary,
        entry.agents.join(", "),
        settings.collect::<String>()
    )
}
