//! Showing the library's progress on standard error.

mod counter;
mod download;

use std::sync::{Mutex, MutexGuard, PoisonError};

use thoughtloom::Progress;
use thoughtloom::text::{dollars, plural, thousands};

pub use self::counter::Counter;
use self::download::DownloadBar;
use crate::output;

/// There is one terminal, so there is one of each bar.
static BARS: Mutex<Bars> = Mutex::new(Bars { download: None, results: None });

struct Bars {
    download: Option<DownloadBar>,
    results: Option<Counter>,
}

fn bars() -> MutexGuard<'static, Bars> {
    BARS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A function that shows progress. Notes are shown even when quiet.
pub fn listener(is_quiet: bool) -> impl Fn(Progress<'_>) + Send + Sync + 'static {
    move |progress| match progress {
        Progress::Note(note) => output::warning("note:", note),
        _ if is_quiet => {}
        Progress::Status(news) => output::status(news),
        Progress::Preparing { step, bytes } => bars().download.get_or_insert_with(DownloadBar::new).show(step, bytes),
        Progress::Prepared => bars().download = None,
        Progress::Evaluating { done, total, failed, cost, spent, workers, .. } => {
            bars().results.get_or_insert_default().show(done, total, "results", || {
                let failed = (failed > 0).then(|| format!("{failed} failed"));
                let spent = match cost {
                    Some(cost) => format!("{} so far", dollars(cost)),
                    None => format!("{} new tokens", thousands(spent.total_tokens())),
                };
                let workers = workers.map(|count| plural(count as u64, "worker"));
                failed.into_iter().chain([spent]).chain(workers).collect::<Vec<_>>().join(", ")
            });
        }
        _ => {}
    }
}

/// Takes any bar off the screen.
pub fn clear() {
    *bars() = Bars { download: None, results: None };
}
