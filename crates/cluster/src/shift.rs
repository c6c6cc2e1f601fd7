//! One worker's go at one range. Any number of goes, cut off anywhere, come to the same result.

use std::sync::Mutex;

use thoughtloom_core::lock;
use thoughtloom_eval::{Ending, Harvest, Progress};
use tokio::time::{Instant, sleep, sleep_until};

use crate::depot::{Depot, name};
use crate::error::Result;
use crate::share::Share;
use crate::temporal::{Pending, Pulse, Standing};
use crate::window::{Receipt, Verdict};
use crate::worker::{Post, Worker};
use crate::workflow::Errand;
use crate::{ClusterError, NOTICE, TICK};

pub(crate) struct Shift<'a> {
    worker: &'a Worker,
    errand: &'a Errand,
    range: u32,
    pulse: Mutex<Pulse>,
}

/// Unique, and in order of time, so that a log is read as it was written.
pub(crate) fn token() -> String {
    let seconds = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    format!("{seconds:08x}{:016x}", getrandom::u64().unwrap_or(std::process::id().into()))
}

impl<'a> Shift<'a> {
    pub fn new(worker: &'a Worker, errand: &'a Errand) -> Self {
        let range = errand.ticket.range;
        Self { worker, errand, range, pulse: Pulse { range, ..Pulse::default() }.into() }
    }

    pub fn pulse(&self) -> Pulse {
        lock(&self.pulse).clone()
    }

    /// Temporal gives a range to another worker when one falls silent, though that one may still be spending. So each
    /// writes its token over the last, and stops on finding another's.
    pub async fn work(&self) -> Result<Receipt> {
        let post = self.worker.post(&self.errand.label).await?;
        let (owner, token) = (name("owners", self.range), token());
        let had_owner = post.depot.get::<String>(&owner).await?.is_some();
        post.depot.put(&owner, &token).await?;
        let mut start = Instant::now() + if had_owner { NOTICE } else { Default::default() };
        if let Some(share) = &post.share {
            start = start.max(self.count_workers(share).await?);
        }
        let working = async {
            sleep_until(start).await;
            self.complete(&post, &token).await
        };
        let losing = async {
            loop {
                sleep(TICK).await;
                if post.depot.get::<String>(&owner).await.is_ok_and(|found| found.as_ref() != Some(&token)) {
                    return ClusterError::System("another worker has taken it, or the run is over".into());
                }
            }
        };
        let counting = async {
            while let Some(share) = &post.share {
                sleep(TICK).await;
                // While Temporal is away nobody can join, so the share stands.
                let _ = self.count_workers(share).await;
            }
            std::future::pending().await
        };
        let receipt = tokio::select! {
            receipt = working => receipt?,
            lost = losing => return Err(lost),
            never = counting => never,
        };
        post.depot.delete(&owner).await.map(|()| receipt)
    }

    async fn count_workers(&self, share: &Share) -> Result<Instant> {
        let Standing::Running(pending) = self.worker.temporal.standing(&self.errand.label.shipment).await? else {
            return Err(ClusterError::System("the run is over".into()));
        };
        Ok(share.observe(Pending::workers(&pending) as u32))
    }

    async fn complete(&self, Post { depot, crew, .. }: &Post, token: &str) -> Result<Receipt> {
        let (result, log) = (name("results", self.range), name("logs", self.range));
        if let Some(Harvest { cost, .. }) = depot.get(&result).await? {
            return Ok(Receipt { verdict: Verdict::Finished, cost });
        }
        let (parcel, mut harvest) = (depot.demand(&name("parcels", self.range)).await?, depot.log(self.range).await?);
        let mut pieces = 0;
        let keep = |bytes| {
            pieces += 1;
            self.insist(depot, format!("{log}/{token}-{pieces:08}"), bytes)
        };
        let show = |progress: &Progress| {
            let mut pulse = lock(&self.pulse);
            (pulse.results, pulse.cost) = (progress.done, progress.cost);
        };
        let verdict = match crew.work(parcel, &mut harvest, self.errand.ticket.cap, keep, show).await? {
            Ending::Finished => {
                depot.put(&result, &harvest).await?;
                depot.clear(&log).await.map(|_| Verdict::Finished)?
            }
            Ending::CapReached => Verdict::Dry,
            ending => {
                self.worker.host.report(&format!("stopping the run, as {ending}"));
                depot.put("stop", &ending.to_string()).await.map(|()| Verdict::Stopped)?
            }
        };
        Ok(Receipt { verdict, cost: harvest.cost })
    }

    /// Giving up would lose replies that are paid for. Their calls keep their slots meanwhile, so no more are made.
    async fn insist(&self, depot: &Depot, name: String, bytes: Vec<u8>) {
        loop {
            let trouble = depot.put_sealed(&name, bytes.clone()).await.err().map(|error| error.to_string());
            lock(&self.pulse).trouble.clone_from(&trouble);
            let Some(trouble) = trouble else { return };
            self.worker.host.report(&format!("waiting for {trouble}"));
            sleep(TICK).await;
        }
    }
}
