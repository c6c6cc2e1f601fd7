//! Recent traces, held in memory within limits.

mod pages;
mod row;

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use thoughtloom_core::{Trace, TraceHandle, lock};

pub(crate) use self::pages::{list, one};

const MOST_BYTES: usize = 64 << 20;

#[derive(Debug)]
pub(crate) struct Runs {
    capacity: usize,
    held: Mutex<KeptRuns>,
}

#[derive(Debug, Default)]
struct KeptRuns {
    running: HashMap<String, TraceHandle>,
    /// The newest first.
    finished: VecDeque<FinishedRun>,
    bytes: usize,
}

/// As text, a trace has a known size, and is one block rather than thousands that would pin a burst's memory.
#[derive(Debug)]
struct FinishedRun {
    id: String,
    row: String,
    json: Arc<str>,
}

impl Runs {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, held: Mutex::default() }
    }

    pub fn start(&self, id: &str, handle: TraceHandle) {
        if self.capacity > 0 {
            lock(&self.held).running.insert(id.into(), handle);
        }
    }

    pub fn finish(&self, id: &str, trace: &Trace) {
        if self.capacity == 0 {
            return;
        }
        let json = serde_json::to_string(&trace.versioned()).ok().filter(|json| json.len() <= MOST_BYTES);
        let run = json.map(|json| FinishedRun { id: id.into(), row: row::row(id, trace), json: json.into() });
        let mut held = lock(&self.held);
        held.running.remove(id);
        let Some(run) = run else { return };
        held.bytes += run.json.len();
        held.finished.push_front(run);
        while held.finished.len() > self.capacity || held.bytes > MOST_BYTES {
            held.bytes -= held.finished.pop_back().map_or(0, |oldest| oldest.json.len());
        }
    }

    fn get(&self, id: &str) -> Option<Trace> {
        let held = lock(&self.held);
        let running = held.running.get(id).cloned();
        let json = held.finished.iter().find(|run| run.id == id).map(|run| run.json.clone());
        drop(held);
        running.map(|handle| handle.with(Trace::clone)).or_else(|| Trace::from_json(&json?).ok())
    }

    /// A row for each run: the running ones and then the finished ones, each from the newest.
    fn rows(&self) -> String {
        let held = lock(&self.held);
        let running = held.running.clone();
        let finished = held.finished.iter().map(|run| &*run.row).collect::<String>();
        drop(held);
        let dated =
            |(id, handle): (String, TraceHandle)| handle.with(|trace| (trace.started_at.clone(), row::row(&id, trace)));
        let mut running: Vec<_> = running.into_iter().map(dated).collect();
        running.sort();
        running.into_iter().rev().map(|(_, row)| row).chain([finished]).collect()
    }
}
