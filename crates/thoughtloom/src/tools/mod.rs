//! The tools that a program has named, and starting them.

mod mcp;

use std::sync::Arc;
use std::time::Duration;

use thoughtloom_core::{AnyTool, StrategyInfo, ToolSettings};
use thoughtloom_sandbox::Sandbox;
use tokio::sync::OnceCell;

use crate::error::Error;

/// What a builder was told. Clones share the servers, which start once.
#[derive(Clone, Default)]
pub(crate) struct ToolPlan {
    pub sandbox: Sandbox,
    pub own: Vec<AnyTool>,
    pub mcp_commands: Vec<String>,
    pub timeout: Option<Duration>,
    pub started: Arc<OnceCell<Vec<AnyTool>>>,
}

impl ToolPlan {
    pub fn has_own(&self) -> bool {
        !self.own.is_empty() || !self.mcp_commands.is_empty()
    }

    /// Says so if tools are named that none of the strategies of `owner` would call.
    pub fn unused(&self, owner: &str, strategies: &[StrategyInfo]) -> Option<String> {
        let is_unused = self.has_own() && !strategies.iter().any(|info| info.uses_own_tools);
        is_unused.then(|| format!("{owner} does not call your tools; use react or agot:tools=on"))
    }

    pub async fn start(&self) -> Result<ToolSettings, Error> {
        let mut settings =
            ToolSettings { sandbox: Some(AnyTool::new(self.sandbox.clone())), ..ToolSettings::default() };
        settings.timeout = self.timeout.unwrap_or(settings.timeout);
        settings.own = self.started.get_or_try_init(|| self.start_own(settings.timeout)).await?.clone();
        Ok(settings)
    }

    async fn start_own(&self, timeout: Duration) -> Result<Vec<AnyTool>, Error> {
        let mut tools = self.own.clone();
        for command in &self.mcp_commands {
            tools.extend(mcp::start(command, timeout).await?);
        }
        for (at, tool) in tools.iter().enumerate() {
            let name = &tool.definition().name;
            let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
            if !is_plain || !(1..=64).contains(&name.len()) || name == "none" {
                let cure = "give it up to 64 letters, digits, _ and -, other than none";
                return Err(Error::input(format_args!("{name:?} cannot be a tool's name; {cure}")));
            }
            if tools[..at].iter().any(|earlier| earlier.definition().name == *name) {
                return Err(Error::input(format_args!("two tools are called {name}; leave one out")));
            }
        }
        Ok(tools)
    }
}

/// Without the commands, which may hold keys.
impl std::fmt::Debug for ToolPlan {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ToolPlan").field("own", &self.own).finish_non_exhaustive()
    }
}
