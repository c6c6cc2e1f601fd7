//! Showing how far long work has got.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use thoughtloom::text::thousands;

use crate::output;

const BETWEEN_REDRAWS: Duration = Duration::from_millis(100);
const BETWEEN_LINES: Duration = Duration::from_secs(10);

/// A bar on a terminal, and a line now and then elsewhere. Nothing appears until it is first shown.
#[derive(Default)]
pub struct Counter {
    bar: Option<ProgressBar>,
    /// When it was first shown, and what was done by then, perhaps in an earlier run.
    start: Option<(Instant, usize)>,
    shown: Option<Instant>,
}

impl Counter {
    /// Shows a count of `noun`, the time left, and what `more` says.
    pub fn show(&mut self, done: usize, total: usize, noun: &str, more: impl FnOnce() -> String) {
        let pause = if self.bar.is_some() { BETWEEN_REDRAWS } else { BETWEEN_LINES };
        if self.shown.is_some_and(|shown| shown.elapsed() < pause) {
            return;
        }
        self.shown = Some(Instant::now());
        let (started, before) = *self.start.get_or_insert((Instant::now(), done));
        let time_left = || started.elapsed().mul_f64((total - done) as f64 / (done - before) as f64);
        let parts = [
            Some(format!("{} of {} {noun}", thousands(done as u64), thousands(total as u64))),
            (done > before).then(|| format!("{} left", HumanDuration(time_left()))),
            Some(more()).filter(|more| !more.is_empty()),
        ];
        let message = parts.into_iter().flatten().collect::<Vec<_>>().join(", ");
        if !std::io::stderr().is_terminal() {
            return output::status(message);
        }
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{spinner} {wide_bar} {msg}").expect("the template is valid");
            let bar = ProgressBar::no_length().with_style(style);
            bar.enable_steady_tick(BETWEEN_REDRAWS);
            bar
        });
        bar.set_length(total as u64);
        bar.set_position(done as u64);
        bar.set_message(message);
    }
}

impl Drop for Counter {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}
