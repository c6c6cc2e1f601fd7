//! One call, as a strategy writes it.

use std::sync::Arc;

use crate::{Message, Part, Question, Role, Schema, Thinking, ToolDefinition, ToolOutput, ToolRequest};

/// What one agent is asked in one call.
///
/// The text is laid out from stable to volatile, so that prefix caches serve most of it: the [`system`] text, the
/// question, the [`shared`] paragraphs, the [`detail`]s, and last the instruction.
///
/// [`system`]: Self::system
/// [`shared`]: Self::shared
/// [`detail`]: Self::detail
#[derive(Debug, Clone)]
pub struct Prompt {
    pub(crate) agent: String,
    pub(crate) question: Question,
    pub(crate) temperature: Option<f64>,
    pub(crate) schema: Option<Schema>,
    pub(crate) shows_shape: bool,
    pub(crate) thinking: Option<Thinking>,
    pub(crate) wants_confidence: bool,
    /// Those that are offered by the provider's own means.
    pub(crate) tools: Vec<ToolDefinition>,
    system: Option<Arc<str>>,
    /// Paragraphs after the system text, which every question shares.
    leading: Vec<Part>,
    shared: Vec<Part>,
    details: Vec<Part>,
    instruction: Arc<str>,
    /// Paragraphs after the instruction, which say how to reply.
    closing: Vec<Part>,
    /// Requests for tools and their results, in turn.
    tool_turns: Vec<Message>,
    /// The turns after the first reply, if this goes on from one.
    sequel: Vec<Message>,
}

/// A prompt laid out as a conversation.
#[derive(Debug, Clone)]
pub(crate) struct Layout {
    pub messages: Vec<Message>,
    pub cache_points: Vec<usize>,
}

/// The messages that a prompt is sent as, if it shows its reply's shape and its instruction is not overridden.
pub fn conversation(prompt: &Prompt) -> Vec<Message> {
    prompt.lay_out(None).messages
}

impl Prompt {
    /// A call by `agent` about `question`. Users override an agent's model and instruction by this name.
    pub fn new(agent: impl Into<String>, question: &Question, instruction: impl AsRef<str>) -> Self {
        Self {
            agent: agent.into(),
            question: question.clone(),
            temperature: None,
            schema: None,
            shows_shape: false,
            thinking: None,
            wants_confidence: false,
            tools: Vec::new(),
            system: None,
            leading: Vec::new(),
            tool_turns: Vec::new(),
            shared: Vec::new(),
            details: Vec::new(),
            instruction: instruction.as_ref().into(),
            closing: Vec::new(),
            sequel: Vec::new(),
        }
    }

    /// Replaces the instruction.
    #[must_use]
    pub fn instruction(mut self, text: impl AsRef<str>) -> Self {
        self.instruction = text.as_ref().into();
        self
    }

    /// Sets instructions that all of a strategy's calls share.
    #[must_use]
    pub fn system(mut self, text: impl AsRef<str>) -> Self {
        self.system = Some(text.as_ref().into());
        self
    }

    /// Adds a paragraph that other calls repeat, such as the work so far.
    #[must_use]
    pub fn shared(mut self, text: impl AsRef<str>) -> Self {
        self.shared.push(Part::Text(text.as_ref().into()));
        self
    }

    /// Adds a paragraph for this call alone.
    #[must_use]
    pub fn detail(mut self, text: impl AsRef<str>) -> Self {
        self.details.push(Part::Text(text.as_ref().into()));
        self
    }

    /// Sets the sampling temperature. It is sent where the provider takes it; the trace says when it was not.
    #[must_use]
    pub fn temperature(mut self, temperature: f64) -> Self {
        self.temperature = Some(temperature);
        self
    }

    /// Makes [`Context::json`](crate::Context::json) or [`Context::worked_value`](crate::Context::worked_value) ask for
    /// this schema rather than that of its reply type.
    #[must_use]
    pub fn reply_schema(mut self, schema: Schema) -> Self {
        self.schema = Some(schema);
        self
    }

    /// Says that the prompt itself shows the reply's shape, so that no outline of the schema is added to its end.
    #[must_use]
    pub fn showing_shape(mut self) -> Self {
        self.shows_shape = true;
        self
    }

    /// Asks the model to think first, unless the user has set this agent's thinking.
    #[must_use]
    pub fn thinking(mut self, thinking: Thinking) -> Self {
        self.thinking = Some(thinking);
        self
    }

    /// Asks for the reply's [confidence](crate::Worked::confidence).
    #[must_use]
    pub fn with_confidence(mut self) -> Self {
        self.wants_confidence = true;
        self
    }

    /// Drops the question's schema, for a step whose result is not the final answer.
    #[must_use]
    pub fn in_words(mut self) -> Self {
        self.question = self.question.without_schema();
        self
    }

    /// The conversation that goes on after tools have been run.
    #[doc(hidden)]
    #[must_use]
    pub fn after_tools(mut self, thought: &str, results: Vec<(ToolRequest, ToolOutput)>) -> Self {
        let mut asking = Message { role: Role::Assistant, parts: Vec::new() };
        if !thought.is_empty() {
            asking.parts.push(Part::Text(thought.into()));
        }
        let mut answering = Message { role: Role::User, parts: Vec::new() };
        for (request, output) in results {
            let request = Arc::new(request);
            asking.parts.push(Part::ToolRequest(request.clone()));
            answering.parts.push(Part::ToolResult(request, output));
        }
        self.tool_turns.extend([asking, answering]);
        self
    }

    pub(crate) fn offering(mut self, tools: &[ToolDefinition]) -> Self {
        self.tools = tools.to_vec();
        self
    }

    /// Adds a paragraph to the system turn.
    pub(crate) fn leading(mut self, text: impl Into<Arc<str>>) -> Self {
        self.leading.push(Part::Text(text.into()));
        self
    }

    /// Adds a paragraph to the very end. With a provider's own tools it ends the first turn, which later calls then repeat.
    pub(crate) fn closing(mut self, text: impl Into<Arc<str>>) -> Self {
        let last_result = self.tool_turns.last_mut().filter(|_| self.tools.is_empty());
        let ending = self.sequel.last_mut().or(last_result).map_or(&mut self.closing, |turn| &mut turn.parts);
        ending.push(Part::Text(text.into()));
        self
    }

    /// The conversation that goes on from a reply to this prompt with another request.
    pub(crate) fn follow_up(&self, reply: &str, request: &str) -> Self {
        let mut prompt = self.clone();
        prompt.tools.clear();
        prompt.sequel.extend([Message::new(Role::Assistant, reply), Message::new(Role::User, request)]);
        prompt
    }

    pub(crate) fn is_follow_up(&self) -> bool {
        !self.sequel.is_empty()
    }

    /// Lays the prompt out, with `instruction` in place of its own if given.
    pub(crate) fn lay_out(&self, instruction: Option<&Arc<str>>) -> Layout {
        let (users_system, turns): (Vec<_>, Vec<_>) =
            self.question.earlier().iter().cloned().partition(|message| message.role == Role::System);
        // Many chat templates take one system message, and only at the start.
        let mut system: Vec<Part> = self.system.iter().cloned().map(Part::Text).collect();
        system.extend_from_slice(&self.leading);
        system.extend(users_system.into_iter().flat_map(|message| message.parts));

        let mut last = self.question.last_turn();
        let mut cache_points = vec![last.parts.len() - 1];
        last.parts.extend_from_slice(&self.shared);
        cache_points.push(last.parts.len() - 1);
        cache_points.dedup();
        last.parts.extend_from_slice(&self.details);
        let instruction = instruction.unwrap_or(&self.instruction);
        if !instruction.is_empty() {
            last.parts.push(Part::Text(instruction.clone()));
        }
        last.parts.extend_from_slice(&self.closing);
        if self.is_follow_up() || !self.tool_turns.is_empty() {
            cache_points.clear();
        }

        let system = (!system.is_empty()).then_some(Message { role: Role::System, parts: system });
        // Providers refuse turns about tools in a request that offers none.
        let tool_turns =
            self.tool_turns.iter().map(|turn| if self.tools.is_empty() { turn.in_words() } else { turn.clone() });
        let messages =
            system.into_iter().chain(turns).chain([last]).chain(tool_turns).chain(self.sequel.iter().cloned());
        Layout { messages: messages.collect(), cache_points }
    }
}
