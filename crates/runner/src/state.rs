//! What the jobs of a run share.

use std::num::NonZeroUsize;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, OnceLock};

use tokio::sync::Semaphore;

use crate::cost_cap::CostCap;
use crate::ending::Ending;
use crate::store::Writer;

/// The limits on one machine's work, which all of its ranges share.
#[derive(Debug)]
pub(crate) struct JobLimits {
    pub concurrency: usize,
    /// A permit for each job under way.
    pub jobs: Semaphore,
    /// A call keeps its permit until its reply is stored, so a kill loses only the calls in flight.
    pub calls: Semaphore,
    /// How many of the latest jobs have met an outage.
    pub outages: AtomicUsize,
}

impl JobLimits {
    pub fn new(concurrency: NonZeroUsize) -> Arc<Self> {
        let concurrency = concurrency.get().min(Semaphore::MAX_PERMITS);
        let permits = || Semaphore::new(concurrency);
        Arc::new(Self { concurrency, jobs: permits(), calls: permits(), outages: 0.into() })
    }
}

/// The state of a run, or of one of its ranges.
#[derive(Debug)]
pub(crate) struct RunState {
    pub writer: Writer,
    pub limits: Arc<JobLimits>,
    pub cost_cap: Option<CostCap>,
    /// The dollars spent so far, in this run and those that it resumes.
    pub cost: Mutex<f64>,
    /// Why no more calls are made.
    pub ending: OnceLock<Ending>,
}

impl RunState {
    /// `cost` has been spent already, and counts towards `cap`.
    pub fn new(writer: Writer, limits: Arc<JobLimits>, cost: f64, cap: Option<f64>) -> Self {
        let cost_cap = cap.map(|cap| CostCap::new(cap - cost));
        Self { writer, limits, cost_cap, cost: cost.into(), ending: OnceLock::new() }
    }
}
