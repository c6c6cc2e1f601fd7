//! What evaluations and servers need to know about a strategy.

use std::sync::Arc;

/// Facts about a strategy. The default declares no agents, and has version 1 of its prompts.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct StrategyInfo {
    /// One line that says what it does.
    pub summary: String,
    /// The agents that its prompts name. If there are none, a change to any agent is taken to apply.
    pub agents: Vec<String>,
    /// Results under different versions are never mixed.
    pub prompt_version: u32,
    /// Stands for its code, where that can change from one run to the next. A run file refuses a change to it.
    pub code_hash: Option<u32>,
    /// Whether it answers only questions about a graph.
    pub needs_graph: bool,
    /// Whether it writes a graph out anew, so that how the question shows the graph does not matter.
    pub picks_representation: bool,
    /// Whether it may run any tool or program. Reports mark such arms.
    pub uses_tools: bool,
    /// Whether those include the tools that the user names.
    pub uses_own_tools: bool,
    /// All of its settings, if a registry built it.
    pub settings: Vec<Setting>,
    #[doc(hidden)]
    pub files: Vec<NamedFile>,
    /// A hash of what it takes from those files, which a run file holds fixed.
    #[doc(hidden)]
    pub fingerprint: Option<String>,
}

impl Default for StrategyInfo {
    fn default() -> Self {
        Self {
            summary: String::new(),
            agents: Vec::new(),
            prompt_version: 1,
            code_hash: None,
            needs_graph: false,
            picks_representation: false,
            uses_tools: false,
            uses_own_tools: false,
            settings: Vec::new(),
            files: Vec::new(),
            fingerprint: None,
        }
    }
}

impl StrategyInfo {
    /// Sets the line that says what it does.
    #[must_use]
    pub fn summary(self, summary: impl Into<String>) -> Self {
        Self { summary: summary.into(), ..self }
    }

    /// Declares its agents, so that a change to a misspelt one is caught.
    #[must_use]
    pub fn agents(self, agents: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { agents: agents.into_iter().map(Into::into).collect(), ..self }
    }

    /// Sets the version of its prompts. Raise it with any change to what the strategy sends.
    #[must_use]
    pub fn prompt_version(self, prompt_version: u32) -> Self {
        Self { prompt_version, ..self }
    }

    /// Says that it may run tools, the user's own among them.
    #[must_use]
    pub fn with_tools(self) -> Self {
        Self { uses_tools: true, uses_own_tools: true, ..self }
    }

    /// Whether a change to this agent can reach it.
    pub fn may_have_agent(&self, agent: &str) -> bool {
        self.agents.is_empty() || self.agents.iter().any(|own| own == agent)
    }

    /// The setting of this name.
    pub fn setting(&self, name: &str) -> Option<&Setting> {
        self.settings.iter().find(|setting| setting.name == name)
    }

    /// Whoever runs the strategy must give each of these as the model of its agent.
    #[doc(hidden)]
    pub fn adapters(&self) -> impl Iterator<Item = &NamedFile> {
        self.files.iter().filter(|file| matches!(file.content, FileContent::Adapter))
    }
}

/// One of a strategy's settings.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Setting {
    /// Its key.
    pub name: &'static str,
    /// What it is unless it is given.
    pub default: String,
    /// What it may be, in words.
    pub values: String,
    /// What it is.
    #[serde(skip)]
    pub value: String,
}

/// A file that a strategy's spec names.
#[derive(Debug, Clone)]
pub struct NamedFile {
    /// The agent that it stands in for. It is empty for a workflow, which is the whole strategy.
    pub agent: &'static str,
    /// As it was written.
    pub path: String,
    /// What is there.
    pub content: FileContent,
}

/// What is at a path.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub enum FileContent {
    /// Text, which the strategy reads itself.
    Text(Arc<str>),
    /// A LoRA adapter, which is loaded as an agent's model.
    Adapter,
}
