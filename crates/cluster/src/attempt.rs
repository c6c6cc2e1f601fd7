//! One worker's go at one range. Any number of goes, cut off anywhere, come to the same result.

use std::sync::Mutex;

use thoughtloom_core::lock;
use thoughtloom_runner::{Ending, Progress, Result, ResultBatch, RunError};
use tokio::time::{Instant, sleep, sleep_until};

use crate::protocol::{ActivityInput, NOTICE, TICK};
use crate::share::RateShare;
use crate::store_client::{StoreClient, name};
use crate::temporal::{Heartbeat, PendingRange};
use crate::window::{Completion, RangeOutcome};
use crate::worker::{LoadedSubmission, Worker};

pub(crate) struct RangeAttempt<'a> {
    worker: &'a Worker,
    activity: &'a ActivityInput,
    range: u32,
    heartbeat: Mutex<Heartbeat>,
}

/// Unique, and in order of time, so that a log is read as it was written.
pub(crate) fn token() -> String {
    let seconds = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    format!("{seconds:08x}{:016x}", getrandom::u64().unwrap_or(std::process::id().into()))
}

impl<'a> RangeAttempt<'a> {
    pub fn new(worker: &'a Worker, activity: &'a ActivityInput) -> Self {
        let range = activity.grant.range;
        Self { worker, activity, range, heartbeat: Heartbeat { range, ..Heartbeat::default() }.into() }
    }

    pub fn heartbeat(&self) -> Heartbeat {
        lock(&self.heartbeat).clone()
    }

    /// Temporal gives a range to another worker when one falls silent, though that one may still be spending. So each
    /// writes its token over the last, and stops on finding another's.
    pub async fn work(&self) -> Result<RangeOutcome> {
        let loaded = self.worker.loaded(&self.activity.address).await?;
        let owner = name("owners", self.range);
        let token = token();
        let had_owner = loaded.store_client.get::<String>(&owner).await?.is_some();
        loaded.store_client.put(&owner, &token).await?;
        let mut start = Instant::now() + if had_owner { NOTICE } else { Default::default() };
        if let Some(share) = &loaded.share {
            start = start.max(self.count_workers(share).await?);
        }
        let working = async {
            sleep_until(start).await;
            self.complete(&loaded, &token).await
        };
        let losing = async {
            loop {
                sleep(TICK).await;
                if loaded.store_client.get::<String>(&owner).await.is_ok_and(|found| found.as_ref() != Some(&token)) {
                    return RunError::System("another worker has taken it, or the run is over".into());
                }
            }
        };
        let counting = async {
            while let Some(share) = &loaded.share {
                sleep(TICK).await;
                // While Temporal is away nobody can join, so the share stands.
                let _ = self.count_workers(share).await;
            }
            std::future::pending().await
        };
        let outcome = tokio::select! {
            outcome = working => outcome?,
            lost = losing => return Err(lost),
            never = counting => never,
        };
        loaded.store_client.delete(&owner).await.map(|()| outcome)
    }

    async fn count_workers(&self, share: &RateShare) -> Result<Instant> {
        let Some(pending) = self.worker.temporal.pending(&self.activity.address.submission).await? else {
            return Err(RunError::System("the run is over".into()));
        };
        Ok(share.observe(PendingRange::workers(&pending) as u32))
    }

    async fn complete(
        &self,
        LoadedSubmission { store_client, range_runner, .. }: &LoadedSubmission,
        token: &str,
    ) -> Result<RangeOutcome> {
        let result = name("results", self.range);
        let log = name("logs", self.range);
        if let Some(ResultBatch { cost, .. }) = store_client.get(&result).await? {
            return Ok(RangeOutcome { completion: Completion::Finished, cost });
        }
        let job_range = store_client.require(&name("parcels", self.range)).await?;
        let mut results = store_client.log(self.range).await?;
        let mut pieces = 0;
        let keep = |bytes| {
            pieces += 1;
            self.put_until_stored(store_client, format!("{log}/{token}-{pieces:08}"), bytes)
        };
        let show = |progress: &Progress| {
            let mut heartbeat = lock(&self.heartbeat);
            heartbeat.results = progress.done;
            heartbeat.cost = progress.cost;
        };
        let completion = match range_runner.run(job_range, &mut results, self.activity.grant.cap, keep, show).await? {
            Ending::Finished => {
                store_client.put(&result, &results).await?;
                store_client.clear(&log).await.map(|_| Completion::Finished)?
            }
            Ending::CapReached => Completion::CapReached,
            ending => {
                self.worker.host.report(&format!("stopping the run, as {ending}"));
                store_client.put("stop", &ending.to_string()).await.map(|()| Completion::Stopped)?
            }
        };
        Ok(RangeOutcome { completion, cost: results.cost })
    }

    /// Giving up would lose replies that are paid for. Their calls keep their slots meanwhile, so no more are made.
    async fn put_until_stored(&self, store_client: &StoreClient, name: String, bytes: Vec<u8>) {
        loop {
            let trouble = store_client.put_sealed(&name, bytes.clone()).await.err().map(|error| error.to_string());
            lock(&self.heartbeat).trouble.clone_from(&trouble);
            let Some(trouble) = trouble else { return };
            self.worker.host.report(&format!("waiting for {trouble}"));
            sleep(TICK).await;
        }
    }
}
