//! The run file: one SQLite database of a run's settings, results and traces.

mod file;
mod migrate;
mod outcome;
mod register;
mod replays;
mod results;
mod setting;
mod submission;
mod writer;

pub use self::file::RunFile;
pub use self::outcome::MET_OUTAGE;
pub use self::register::{ArmName, DatasetRecord, PromptVersions, QuestionRecord, RegisteredDataset, Registrar};
pub use self::replays::CacheHitStats;
pub use self::results::ResultBatch;
pub use self::setting::{Scope, Setting};
pub(crate) use self::writer::Writer;
