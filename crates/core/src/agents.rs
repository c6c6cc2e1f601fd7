//! The model, the instruction and the thinking of each agent.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{Model, Prompt, Thinking};

/// A user's changes to one agent of a strategy.
#[derive(Debug, Clone, Default)]
pub struct Agent {
    /// Replaces the run's model.
    pub model: Option<Arc<dyn Model>>,
    /// Replaces the strategy's instruction.
    pub instruction: Option<Arc<str>>,
    /// Replaces the run's setting.
    pub thinking: Option<Thinking>,
}

/// The model, instruction and thinking of each agent.
#[derive(Debug, Clone)]
pub struct AgentModels {
    /// The model of every agent that has none of its own.
    pub main: Arc<dyn Model>,
    /// How much agents think that have no setting of their own. `None` leaves it to the model.
    pub thinking: Option<Thinking>,
    /// Changes, by the agent's name.
    pub agents: BTreeMap<String, Agent>,
}

impl AgentModels {
    /// One model for every agent.
    pub fn new(model: Arc<dyn Model>) -> Self {
        Self { main: model, thinking: None, agents: BTreeMap::new() }
    }

    /// The same, with a layer around every model.
    #[must_use]
    pub fn wrapped(&self, wrap: impl Fn(Arc<dyn Model>) -> Arc<dyn Model>) -> Self {
        let agent = |(name, agent): (&String, &Agent)| {
            (name.clone(), Agent { model: agent.model.clone().map(&wrap), ..agent.clone() })
        };
        Self { main: wrap(self.main.clone()), thinking: self.thinking, agents: self.agents.iter().map(agent).collect() }
    }

    pub(crate) fn model_of(&self, agent: &str) -> &dyn Model {
        &**self.agents.get(agent).and_then(|agent| agent.model.as_ref()).unwrap_or(&self.main)
    }

    /// How much an agent thinks, if that was set.
    pub fn thinking_of(&self, agent: &str) -> Option<Thinking> {
        self.agents.get(agent).and_then(|agent| agent.thinking).or(self.thinking)
    }

    /// A prompt's own wish to think beats the run's setting, but not that of its agent.
    pub(crate) fn thinking_for(&self, prompt: &Prompt) -> Option<Thinking> {
        self.agents.get(&prompt.agent).and_then(|agent| agent.thinking).or(prompt.thinking).or(self.thinking)
    }

    pub(crate) fn instruction_of(&self, agent: &str) -> Option<&Arc<str>> {
        self.agents.get(agent)?.instruction.as_ref()
    }
}
