//! Evaluations, their datasets and their reports, and runs over a table.

mod builder;
mod checking;
mod dataset;
mod forecast;
mod models;
mod reader;
mod report;
mod running;
mod starting;
mod table_run;
mod tuning;
#[cfg(feature = "cluster")]
mod workers;

pub use self::builder::Evaluation;
pub use self::dataset::{Dataset, ItemPrompt};
pub use self::forecast::EvaluationForecast;
pub use self::reader::DatasetReader;
pub use self::report::{Report, Winner};
pub use self::running::EvaluationOutcome;
pub use self::table_run::{TableOutcome, TableRun};
pub use self::tuning::{Tuning, TuningOutcome};
#[cfg(feature = "cluster")]
pub use self::workers::{ClusterOptions, Worker};
