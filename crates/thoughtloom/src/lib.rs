//! Makes a language model reason harder at inference time, shows how it got there, and measures what that was worth.
//!
//! A [`Loom`] holds a model and a [`Budget`]. It answers a [`Question`] with a [`Strategy`] such as [`Agot`], and
//! gives the answer with its [`Trace`].
//!
//! ```no_run
#![doc = include_str!("../examples/typed_answer.rs")]
//! ```
//!
//! Dropping the future of a question cancels its calls. Everything runs on Tokio, with its timer and I/O enabled.
//!
//! | to | start at |
//! |---|---|
//! | ask, with a forecast first or with progress | [`Loom::ask`], [`Loom::prepare`] |
//! | write a strategy, and give it a name | [`Strategy`], [`Registry`] |
//! | give a model tools | [`Tool`], [`Builder::tool`], [`Builder::mcp`] |
//! | ask about a graph | [`Loom::ask_graph`], [`graph`] |
#![cfg_attr(feature = "eval", doc = "| answer every row of a table | [`Loom::table_run`] |")]
#![cfg_attr(feature = "eval", doc = "| compare strategies | [`Loom::evaluation`], [`Scorer`], [`Report`] |")]
#![cfg_attr(feature = "eval", doc = "| search for better prompts or workflows | [`Evaluation::tuning`] |")]
#![cfg_attr(feature = "serve", doc = "| serve them | [`Loom::server`] |")]
//!
//! # Features
//!
//! | feature | what it adds | default |
//! |---|---|---|
//! | `local` | the embedded model, on llama.cpp | yes |
//! | `cli` | the `thoughtloom` command | yes |
//! | `eval` | evaluations and reports | yes |
//! | `serve` | the server | yes |
//! | `train` | the command's SFT and DPO | no |
//! | `cluster` | workers, on Temporal | no |
//! | `cuda`, `metal` | the embedded model and training on a GPU | no |

mod asking;
mod builder;
mod config;
mod error;
#[cfg(feature = "eval")]
mod eval;
mod event;
pub mod files;
pub mod graph;
mod history;
mod home;
mod loom;
mod models;
mod overrides;
mod plan;
mod progress;
mod registry;
#[cfg(feature = "serve")]
mod server;
pub mod text;
mod tools;
mod trace;
mod trace_file;
#[cfg(feature = "eval")]
mod training;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod unstable;

pub use thoughtloom_core::trace::{Node, NodeId, State, ToolCall};
pub use thoughtloom_core::{
    Answer, AnyStrategy, AnyTool, Budget, Context, Failure, Forecast, Prompt, Question, Schema, SchemaError, Setting,
    Settings, SpecError, Stop, Strategy, StrategyInfo, StrategySpec, Thinking, Thought, Tool, ToolDefinition,
    ToolError, ToolOutput, Usage, Worked,
};
#[cfg(feature = "eval")]
pub use thoughtloom_eval::{BuiltInScorer, DatasetKind, Item, RowCounts, Score, Scorer, ScoringRule};
pub use thoughtloom_hints::Hint;
#[cfg(feature = "eval")]
pub use thoughtloom_runner::{Ending, Grade};
pub use thoughtloom_strategies::{Agot, Cot, Io};
#[cfg(feature = "eval")]
pub use thoughtloom_tune::{Contender, Gain, SearchMethod, Verdict};

pub use self::asking::{PreparedQuestion, Solved};
pub use self::builder::Builder;
pub use self::error::{Error, ErrorKind};
#[cfg(feature = "cluster")]
pub use self::eval::{ClusterOptions, Worker};
#[cfg(feature = "eval")]
pub use self::eval::{
    Dataset, DatasetReader, Evaluation, EvaluationForecast, EvaluationOutcome, ItemPrompt, Report, TableOutcome,
    TableRun, Tuning, TuningOutcome, Winner,
};
pub use self::event::{Event, PartialTrace};
pub use self::graph::Graph;
pub use self::history::History;
pub use self::loom::Loom;
pub use self::progress::Progress;
pub use self::registry::{BuiltIn, Registry};
#[cfg(feature = "serve")]
pub use self::server::{BoundServer, Server};
pub use self::trace::{Format, Trace};
