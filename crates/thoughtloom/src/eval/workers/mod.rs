//! Evaluations on many machines.

mod configurations;
mod options;
mod submitting;
mod worker;

pub use self::options::ClusterOptions;
pub use self::worker::Worker;
