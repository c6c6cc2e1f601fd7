//! Evaluations on many machines.

mod configurations;
mod options;
mod submitting;
mod worker;

pub use self::options::Workers;
pub use self::worker::Worker;
