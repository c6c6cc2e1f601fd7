//! Showing how far an evaluation has got.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use thoughtloom_core::text::{dollars, thousands};
use thoughtloom_eval::Progress;

use crate::cli::output;

const BETWEEN_REDRAWS: Duration = Duration::from_millis(100);
const BETWEEN_LINES: Duration = Duration::from_secs(10);

/// A bar on a terminal, and a line now and then elsewhere.
pub(super) struct Meter {
    bar: Option<ProgressBar>,
    is_priced: bool,
    started: Instant,
    shown: Option<Instant>,
}

impl Meter {
    pub fn new(is_priced: bool) -> Self {
        let style = ProgressStyle::with_template("{spinner} {wide_bar} {msg}").expect("the template is valid");
        let bar = std::io::stderr().is_terminal().then(|| ProgressBar::no_length().with_style(style));
        bar.iter().for_each(|bar| bar.enable_steady_tick(BETWEEN_REDRAWS));
        Self { bar, is_priced, started: Instant::now(), shown: None }
    }

    pub fn show(&mut self, progress: &Progress) {
        if self
            .shown
            .is_some_and(|shown| shown.elapsed() < if self.bar.is_some() { BETWEEN_REDRAWS } else { BETWEEN_LINES })
        {
            return;
        }
        self.shown = Some(Instant::now());
        let (new, left) = (progress.done - progress.resumed, progress.total - progress.done);
        let parts = [
            Some(format!("{} of {} results", thousands(progress.done as u64), thousands(progress.total as u64))),
            (progress.failed > 0).then(|| format!("{} failed", progress.failed)),
            (new > 0)
                .then(|| format!("{} left", HumanDuration(self.started.elapsed().mul_f64(left as f64 / new as f64)))),
            Some(if self.is_priced {
                format!("{} so far", dollars(progress.cost))
            } else {
                format!("{} new tokens", thousands(progress.spent.total_tokens()))
            }),
        ];
        let message = parts.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let Some(bar) = &self.bar else { return output::status(message) };
        bar.set_length(progress.total as u64);
        bar.set_position(progress.done as u64);
        bar.set_message(message);
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}
