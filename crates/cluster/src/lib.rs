//! Evaluations on many machines. Temporal hands out ranges of items and retries them; a store holds all the data.
//!
//! This crate is internal: depend on `thoughtloom`, which promises a stable interface.

mod activity;
mod attempt;
mod error;
mod protocol;
mod serving;
mod share;
mod store_client;
mod submit;
mod temporal;
mod window;
mod worker;
mod workflow;
mod workflow_client;

pub use serving::serve;
pub use store_client::Store;
pub use submit::{Event, SubmissionOptions, Submitter};
pub use temporal::Temporal;
pub use worker::WorkerHost;
