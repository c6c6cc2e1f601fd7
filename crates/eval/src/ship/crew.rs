//! Running parcels.

use std::collections::{HashMap, HashSet};
use std::num::NonZeroUsize;
use std::sync::Arc;

use super::{Manifest, Parcel, seal};
use crate::error::Result;
use crate::run::{Assignment, Desk, Method, Room, Runner};
use crate::store::{Entry, Job, Writer};
use crate::{Ending, EvalError, Harvest, Progress, Troupe};

/// One machine's models, ready for the parcels of one round. Parcels that run together share its concurrency.
#[derive(Debug)]
pub struct Crew {
    methods: HashMap<i64, Arc<Method>>,
    room: Arc<Room>,
}

impl Crew {
    /// Gives each arm its models.
    pub fn new(manifest: &Manifest, troupe: &Troupe, concurrency: NonZeroUsize) -> Result<Self> {
        Ok(Self { methods: manifest.cast(troupe).map_err(EvalError::Input)?, room: Room::new(concurrency) })
    }

    /// Does what `harvest` lacks of a parcel, until that has cost `cap` in all.
    ///
    /// Each reply and result is given to `keep` as a sealed [`Harvest`], and its job waits until that returns.
    pub async fn work<Kept: Future<Output = ()>>(
        &self,
        parcel: Parcel,
        harvest: &mut Harvest,
        cap: Option<f64>,
        mut keep: impl FnMut(Vec<u8>) -> Kept,
        on_progress: impl FnMut(&Progress),
    ) -> Result<Ending> {
        let (assignments, (writer, mut inbox)) = (self.remaining(parcel, harvest)?, Writer::channel());
        let mut runner = Runner::new(Desk::new(writer, self.room.clone(), harvest.cost, cap), on_progress);
        runner.progress.done = harvest.results();
        let running = async {
            let ending = runner.run(assignments.into_iter()).await;
            runner.finish().await;
            ending
        };
        let keeping = async {
            while let Some((batch, senders)) = inbox.next_batch().await {
                keep(seal(&batch)).await;
                senders.tell(&Ok(()));
                harvest.absorb(batch);
            }
        };
        tokio::join!(running, keeping).0
    }

    fn remaining(&self, Parcel { jobs, items, entries }: Parcel, harvest: &Harvest) -> Result<Vec<Assignment>> {
        let over: HashSet<_> = harvest.outcomes.iter().map(|outcome| outcome.job).collect();
        let mut journal = HashMap::<Job, Vec<Entry>>::new();
        for entry in entries.into_iter().chain(harvest.entries.iter().cloned()) {
            journal.entry(entry.job).or_default().push(entry);
        }
        let assign = |job: Job| {
            let (method, item) = (self.methods.get(&job.arm)?.clone(), items.get(&job.question)?.clone());
            Some(Assignment { job, method, item, entries: journal.remove(&job).unwrap_or_default() })
        };
        let assignments: Option<_> = jobs.into_iter().filter(|job| !over.contains(job)).map(assign).collect();
        assignments.ok_or_else(|| EvalError::Input("the range belongs to another run".into()))
    }
}
