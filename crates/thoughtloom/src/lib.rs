//! Makes a language model reason harder at inference time, and shows how it got there and what that cost.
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
//! # Features
//!
//! | feature | what it adds | default |
//! |---|---|---|
//! | `local` | the embedded model, on llama.cpp | yes |
//! | `cli` | the `thoughtloom` command | yes |
//! | `eval` | the command's evaluations | yes |
//! | `serve` | the command's server | yes |
//! | `train` | the command's SFT and DPO | no |
//! | `cluster` | the command's workers, on Temporal | no |
//! | `cuda`, `metal` | the embedded model and training on a GPU | no |

mod builder;
mod built_in;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod config;
mod error;
mod files;
mod home;
mod loom;
mod models;
mod plan;
mod trace;
mod trained;

pub use thoughtloom_core::{
    Answer, Budget, Context, Failure, Prompt, Question, Schema, SchemaError, Stop, Strategy, Thinking, Thought, Usage,
    Worked,
};
pub use thoughtloom_hints::Hint;
pub use thoughtloom_strategies::{Agot, Cot, Io};

pub use self::builder::Builder;
pub use self::built_in::BuiltIn;
pub use self::error::{Error, ErrorKind};
pub use self::loom::{Loom, Solved};
pub use self::trace::{Format, Trace};
