//! Datasets, from their official formats: a module for each.

mod bbh;
mod custom;
mod dataset;
mod detect;
mod download;
mod file;
mod gpqa;
mod gracore;
mod gsm8k;
mod gtbench;
mod hybridqa;
mod loaded;
mod multihop;
mod nlgraph;
mod options;
mod puzzles;
mod sample;

pub(crate) use self::bbh::key as bbh_key;
pub(crate) use self::custom::YES_OR_NO;
pub use self::dataset::Dataset;
pub use self::download::{Mirrors, download, is_downloadable};
pub use self::options::{Columns, DatasetKind, LoadOptions, ScoringRule};
