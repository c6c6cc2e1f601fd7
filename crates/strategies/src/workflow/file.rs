//! A workflow's file, in TOML.

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroU64;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use thoughtloom_core::text::{check_version, excerpt};

use super::controller::Controller;

const VERSION: u64 = 1;
const LONGEST: usize = 1 << 20;

/// A workflow as it is written. Its names have not been checked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WorkflowFile {
    version: u64,
    /// The most calls for a question, those of nested strategies included.
    pub max_calls: Option<NonZeroU64>,
    /// The spec of a strategy that is the whole workflow.
    pub strategy: Option<String>,
    /// Python that calls operators, and sets `result`.
    pub script: Option<String>,
    /// By name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub prompts: BTreeMap<String, String>,
    /// What `route()` draws from.
    pub controller: Option<Controller>,
}

impl Default for WorkflowFile {
    fn default() -> Self {
        let prompts = BTreeMap::new();
        Self { version: VERSION, max_calls: None, strategy: None, script: None, prompts, controller: None }
    }
}

impl WorkflowFile {
    /// One that only runs a strategy.
    pub fn of_strategy(spec: impl Into<String>) -> Self {
        Self { strategy: Some(spec.into()), ..Self::default() }
    }

    /// One with a script, and prompts by name.
    pub fn of_script(script: &str, prompts: &[(&str, &str)]) -> Self {
        let prompts = prompts.iter().map(|&(name, text)| (name.into(), text.into())).collect();
        let script = Some(format!("{}\n", script.trim()));
        Self { max_calls: Some(super::USUAL_MAX_CALLS), script, prompts, ..Self::default() }
    }

    /// The same workflow, with a script in place of any `strategy`.
    #[must_use]
    pub fn scripted(mut self) -> Self {
        if let Some(spec) = self.strategy.take() {
            self.script = Some(format!("result = strategy({spec:?})\n"));
        }
        self
    }
}

impl FromStr for WorkflowFile {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.len() > LONGEST {
            return Err("a workflow may have 1 MiB; check the file".into());
        }
        // So that a file means the same, and sends the same prompts, however its lines end.
        let text = text.replace("\r\n", "\n");
        let explain = |error: toml::de::Error| {
            let line =
                error.span().map_or(0, |span| text[..text.floor_char_boundary(span.start)].matches('\n').count());
            let shown = excerpt(text.lines().nth(line).unwrap_or_default(), 80);
            format!("line {}: {shown}: {}", line + 1, error.message().trim())
        };
        // A later version may have keys that this one lacks, so it is read first.
        let version = text.parse::<toml::Table>().map_err(explain)?.get("version").and_then(toml::Value::as_integer);
        check_version(version.and_then(|version| version.try_into().ok()), VERSION)?;
        let mut file: Self = toml::from_str(&text).map_err(explain)?;
        for prompt in file.prompts.values_mut() {
            *prompt = prompt.trim().into();
        }
        Ok(file)
    }
}

impl fmt::Display for WorkflowFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&toml::to_string(self).expect("it holds only text and numbers"))
    }
}
