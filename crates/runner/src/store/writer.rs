//! Writing from many tasks. Whatever arrives during one commit shares the next, so the disk does not set the pace.

use std::sync::Arc;

use tokio::sync::{mpsc, oneshot};

use super::file::RunFile;
use super::results::ResultBatch;
use crate::error::{Result, RunError};
use crate::job::Record;

type PendingWrite = (Record, oneshot::Sender<Result>);

/// Where records are sent. Dropping one that has a thread waits until all that was sent is written.
#[derive(Debug)]
pub(crate) struct Writer {
    queue: Option<mpsc::UnboundedSender<PendingWrite>>,
    thread: Option<std::thread::JoinHandle<()>>,
}

/// Those who wait for a batch to be written.
pub(crate) struct Waiters(Vec<oneshot::Sender<Result>>);

/// The other end of a [`Writer`].
pub(crate) struct WriteQueue(mpsc::UnboundedReceiver<PendingWrite>);

impl Writer {
    pub fn channel() -> (Self, WriteQueue) {
        let (queue, arrivals) = mpsc::unbounded_channel();
        (Self { queue: Some(queue), thread: None }, WriteQueue(arrivals))
    }

    /// One that writes to a run file, on a thread of its own.
    pub fn start(file: Arc<RunFile>) -> Self {
        let (mut writer, mut queue) = Self::channel();
        writer.thread = Some(std::thread::spawn(move || {
            while let Some(first) = queue.0.blocking_recv() {
                let (batch, waiters) = queue.gather(first);
                waiters.tell(&file.transact(|transaction| batch.insert(transaction)));
            }
        }));
        writer
    }

    /// Returns once the record would outlive a kill. It is written even if the caller is cancelled.
    pub async fn write(&self, record: Record) -> Result {
        self.send(record).await.unwrap_or_else(|_| Err(RunError::System("the run file's writer stopped".into())))
    }

    /// The same, for a caller that need not wait.
    pub fn send(&self, record: Record) -> oneshot::Receiver<Result> {
        let (sender, written) = oneshot::channel();
        if let Some(queue) = &self.queue {
            let _ = queue.send((record, sender));
        }
        written
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.queue = None;
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

impl WriteQueue {
    /// All that has arrived, once anything has. `None` when the writer is gone.
    pub async fn next_batch(&mut self) -> Option<(ResultBatch, Waiters)> {
        let first = self.0.recv().await?;
        Some(self.gather(first))
    }

    fn gather(&mut self, first: PendingWrite) -> (ResultBatch, Waiters) {
        let mut batch = ResultBatch::default();
        let mut waiters = Vec::new();
        for (record, waiter) in [first].into_iter().chain(std::iter::from_fn(|| self.0.try_recv().ok())) {
            batch.push(record);
            waiters.push(waiter);
        }
        (batch, Waiters(waiters))
    }
}

impl Waiters {
    pub fn tell(self, written: &Result) {
        for waiter in self.0 {
            let _ = waiter.send(written.clone());
        }
    }
}
