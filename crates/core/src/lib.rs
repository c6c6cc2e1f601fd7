//! What every part of Thoughtloom agrees on: [`Model`], [`Strategy`], [`Context`], [`Budget`] and [`Trace`].
//!
//! This crate does no I/O. It is internal: depend on `thoughtloom`, which promises a stable interface.

mod account;
mod agents;
mod answer;
mod budget;
mod context;
mod forecast;
mod hash;
mod message;
mod model;
mod prompt;
mod prose;
mod question;
mod reading;
mod run;
mod run_settings;
mod schema;
mod stop;
mod strategy;
pub mod text;
mod thinking;
mod tool;
pub mod trace;
mod usage;

pub use agents::{Agent, AgentModels};
pub use answer::{Answer, ClassifiedDraft, Worked};
pub use budget::Budget;
pub use context::{Action, Context, Thought};
pub use forecast::Forecast;
pub use hash::{hash_texts, short_hash};
pub use message::{Image, Message, Part, Role};
pub use model::{ErrorDetails, Finish, Listener, Model, ModelError, ModelInfo, Reply, Request};
pub use prompt::{Prompt, conversation};
pub use question::{Document, Question, question_of};
pub use run::TraceHandle;
pub use run_settings::RunSettings;
pub use schema::{Schema, SchemaError};
pub use stop::{Failure, Stop};
pub use strategy::{
    AnyStrategy, FileContent, NamedFile, OpenFile, Registry, Setting, Settings, SpecError, Strategy, StrategyInfo,
    StrategySpec,
};
pub use thinking::Thinking;
pub use thoughtloom_answers::pattern;
pub use tool::{
    AnyTool, ProgramData, Tool, ToolDefinition, ToolError, ToolJournal, ToolOutput, ToolRequest, ToolSettings,
};
pub use trace::{Event, Trace};
pub use usage::{Price, Tokens, Usage};

/// Locks a mutex even if a holder panicked: ours guard plain data, and a trace is worth saving after a panic.
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
