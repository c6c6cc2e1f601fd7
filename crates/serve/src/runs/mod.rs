//! Recent traces, held in memory within limits.

mod pages;

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use thoughtloom_core::{Part, Peek, Trace, lock};

pub(crate) use self::pages::{list, one};

/// Finished traces are dropped once their texts and pictures pass this many bytes.
const MOST_BYTES: usize = 64 << 20;

#[derive(Debug)]
pub(crate) struct Runs {
    capacity: usize,
    held: Mutex<Held>,
}

#[derive(Debug, Default)]
struct Held {
    running: HashMap<String, Peek>,
    /// The newest first, each with its id and its size.
    finished: VecDeque<(String, Arc<Trace>, usize)>,
    bytes: usize,
}

impl Runs {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, held: Mutex::default() }
    }

    pub fn start(&self, id: &str, peek: Peek) {
        if self.capacity > 0 {
            lock(&self.held).running.insert(id.into(), peek);
        }
    }

    pub fn finish(&self, id: &str, trace: Trace) {
        let (size, mut held) = (size(&trace), lock(&self.held));
        held.running.remove(id);
        held.finished.push_front((id.into(), trace.into(), size));
        held.bytes += size;
        while held.finished.len() > self.capacity || held.bytes > MOST_BYTES {
            held.bytes -= held.finished.pop_back().map_or(0, |(.., size)| size);
        }
    }

    fn get(&self, id: &str) -> Option<Arc<Trace>> {
        let held = lock(&self.held);
        let finished = || held.finished.iter().find(|(other, ..)| other == id).map(|(_, trace, _)| trace.clone());
        held.running.get(id).map(|peek| peek.with(|trace| Arc::new(trace.clone()))).or_else(finished)
    }

    /// Something about each run: the running ones, and then the finished ones from the newest.
    fn each<T>(&self, about: impl Fn(&str, &Trace) -> T) -> Vec<T> {
        let (mut running, finished): (Vec<_>, Vec<_>) = {
            let held = lock(&self.held);
            (held.running.clone().into_iter().collect(), held.finished.iter().cloned().collect())
        };
        running.sort_by_cached_key(|(id, peek)| {
            std::cmp::Reverse((peek.with(|trace| trace.started_at.clone()), id.clone()))
        });
        let running = running.iter().map(|(id, peek)| peek.with(|trace| about(id, trace)));
        running.chain(finished.iter().map(|(id, trace, _)| about(id, trace))).collect()
    }
}

fn size(trace: &Trace) -> usize {
    let parts = trace.parts.iter().map(|part| match part {
        Part::Text(text) => text.len(),
        Part::Image(image) => image.url().len(),
    });
    let replies = trace.calls.iter().flat_map(|call| [&call.reply, &call.thinking]).flatten().map(String::len);
    let thoughts = trace.nodes.iter().map(|node| node.content.len() + node.answer.as_ref().map_or(0, String::len));
    trace.question.len() + parts.chain(replies).chain(thoughts).sum::<usize>()
}
