//! `thoughtloom strategies`.

use clap::Args;
use serde_json::{Value, json};
use thoughtloom::{AnyStrategy, Error, Registry, Strategy};

use crate::output;

/// List the strategies, with their settings and agents
#[derive(Debug, Args)]
#[command(after_help = "Example:
  thoughtloom strategies --json")]
pub struct Strategies {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Strategies {
    pub fn run(self) -> Result<(), Error> {
        let all = Registry::built_in().defaults()?;
        if self.json {
            return output::json(&json!({"strategies": all.iter().map(as_json).collect::<Value>()}));
        }
        output::result(all.iter().map(describe).collect::<Vec<_>>().join("\n\n"))
    }
}

fn as_json(strategy: &AnyStrategy) -> Value {
    let info = strategy.info();
    let (least, most) = strategy.calls().map(|calls| calls.into_inner()).unzip();
    json!({
        "name": strategy.name(), "summary": info.summary, "min_calls": least, "max_calls": most,
        "settings": info.settings, "agents": info.agents,
    })
}

fn describe(strategy: &AnyStrategy) -> String {
    let info = strategy.info();
    let calls = match strategy.calls().map(|calls| calls.into_inner()) {
        Some((least, most)) if least < most => format!("{least} to {most}"),
        calls => calls.map_or("unknown".into(), |(_, most)| most.to_string()),
    };
    let mut text =
        format!("{}: {}\n  calls: {calls}; agents: {}", strategy.name(), info.summary, info.agents.join(", "));
    for setting in &info.settings {
        text += &format!("\n  {:22}{}", format!("{}={}", setting.name, setting.default), setting.values);
    }
    text
}
