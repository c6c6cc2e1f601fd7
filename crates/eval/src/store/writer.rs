//! Writing from many tasks. Whatever arrives during one commit shares the next, so the disk does not set the pace.

use std::sync::{Arc, mpsc};

use tokio::sync::oneshot;

use super::{Entry, Outcome, RunFile};
use crate::EvalError;
use crate::error::Result;

#[derive(Debug)]
pub(crate) enum Record {
    Entry(Box<Entry>),
    Outcome(Box<Outcome>),
}

/// A thread that owns the writing. Dropping it waits until all that was sent is written.
#[derive(Debug)]
pub(crate) struct Writer {
    queue: Option<mpsc::Sender<(Record, oneshot::Sender<Result>)>>,
    thread: Option<std::thread::JoinHandle<()>>,
}

impl Writer {
    pub fn start(file: Arc<RunFile>) -> Self {
        let (queue, arrivals) = mpsc::channel::<(Record, oneshot::Sender<Result>)>();
        let thread = std::thread::spawn(move || {
            while let Ok(first) = arrivals.recv() {
                let (records, waiting): (Vec<_>, Vec<_>) = [first].into_iter().chain(arrivals.try_iter()).unzip();
                let written = file.transact(|transaction| {
                    records.into_iter().try_for_each(|record| match record {
                        Record::Entry(entry) => entry.insert(transaction),
                        Record::Outcome(outcome) => outcome.insert(transaction),
                    })
                });
                waiting.into_iter().for_each(|sender| _ = sender.send(written.clone()));
            }
        });
        Self { queue: Some(queue), thread: Some(thread) }
    }

    /// Returns once the record would outlive a kill. It is written even if the caller is cancelled.
    pub async fn write(&self, record: Record) -> Result {
        let (sender, written) = oneshot::channel();
        self.queue.iter().zip([(record, sender)]).for_each(|(queue, message)| _ = queue.send(message));
        written.await.unwrap_or_else(|_| Err(EvalError::System("the run file's writer stopped".into())))
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.queue = None;
        self.thread.take().map(std::thread::JoinHandle::join);
    }
}
