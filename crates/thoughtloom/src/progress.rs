//! News of long work, for a front end to show.

use std::sync::Arc;

use thoughtloom_core::Usage;

/// News of long work. A [builder](crate::Builder::on_progress) takes a function that hears it.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// A model is being downloaded or converted.
    Preparing {
        /// What is being done.
        step: &'a str,
        /// The bytes so far and in all, where they are counted.
        bytes: Option<(u64, u64)>,
    },
    /// That is over.
    Prepared,
    /// An evaluation has got this far.
    #[non_exhaustive]
    Evaluating {
        /// The results that there are, with those of earlier runs.
        done: usize,
        /// The results that are wanted.
        total: usize,
        /// The new ones that failed.
        failed: usize,
        /// Dollars for all that the run file holds, if every model has a price.
        cost: Option<f64>,
        /// The calls that were newly answered.
        spent: Usage,
        /// How many workers are at work, if it was sent to workers.
        workers: Option<usize>,
    },
    /// Something was done as expected.
    Status(&'a str),
    /// Something that the user should know, and might want to change.
    Note(&'a str),
}

#[derive(Clone)]
pub(crate) struct Listener(Arc<dyn Fn(Progress<'_>) + Send + Sync>);

impl Listener {
    pub fn new(listen: impl Fn(Progress<'_>) + Send + Sync + 'static) -> Self {
        Self(Arc::new(listen))
    }

    pub fn tell(&self, progress: Progress<'_>) {
        (self.0)(progress);
    }
}

impl Default for Listener {
    fn default() -> Self {
        Self::new(|_| {})
    }
}

impl std::fmt::Debug for Listener {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Listener")
    }
}
