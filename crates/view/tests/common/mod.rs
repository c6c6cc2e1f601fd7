//! Traces to draw.

use std::time::Duration;

use thoughtloom_core::{Question, RunSettings, Trace};
use thoughtloom_strategies::Agot;
use thoughtloom_testkit::{Script, Scripted, block_on_paused};

pub const MARKUP: &str = r#" </script><img src=x onerror="window.hacked=1"> "]; `a` \ &lt; {{x}} %%"#;

pub fn trace(script: Script, strategy: &Agot) -> Trace {
    let model = Scripted::following(script).taking(|request| Duration::from_millis(400 + request.sample % 900));
    let question = Question::new(format!("Which way is shortest?{}", script.suffix));
    block_on_paused(RunSettings::new(model.shared()).solve(strategy, &question))
}
