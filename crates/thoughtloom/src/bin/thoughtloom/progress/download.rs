//! Showing a model's download and conversion.

use std::io::IsTerminal;
use std::time::Duration;

use indicatif::{HumanBytes, ProgressBar, ProgressStyle};

use crate::output;

/// Smaller downloads get one plain line rather than one for each quarter.
const LARGE_DOWNLOAD: u64 = 50 << 20;

/// A progress bar on a terminal, and a few plain lines elsewhere.
pub struct DownloadBar {
    bar: Option<ProgressBar>,
    /// The step and the quarter of it that were shown last.
    shown: (String, u64),
}

impl DownloadBar {
    pub fn new() -> Self {
        Self { bar: std::io::stderr().is_terminal().then(ProgressBar::no_length), shown: Default::default() }
    }

    pub fn show(&mut self, step: &str, bytes: Option<(u64, u64)>) {
        let quarter = bytes
            .filter(|&(_, total)| total > LARGE_DOWNLOAD)
            .map_or(0, |(done, total)| done.saturating_mul(4) / total);
        let previous = std::mem::replace(&mut self.shown, (step.into(), quarter));
        let Some(bar) = &self.bar else {
            if (previous.0.as_str(), previous.1) != (step, quarter) {
                let amount = bytes.map(|(done, total)| format!(": {} of {}", HumanBytes(done), HumanBytes(total)));
                output::status(format_args!("{step}{}", amount.unwrap_or_default()));
            }
            return;
        };
        let (done, total) = bytes.unwrap_or_default();
        bar.set_position(done);
        if previous.0 != step {
            let template =
                if bytes.is_some() { "{msg} {wide_bar} {bytes}/{total_bytes}, {eta} left" } else { "{spinner} {msg}" };
            bar.set_style(ProgressStyle::with_template(template).expect("the templates are valid"));
            bar.set_message(step.to_owned());
            bar.set_length(total);
            bar.reset_eta();
            bar.enable_steady_tick(Duration::from_millis(100));
        }
    }
}

impl Drop for DownloadBar {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}
