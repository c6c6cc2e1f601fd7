//! Figures and untrusted text as a front end shows them, and limits as people type them.

use std::time::Duration;

pub use thoughtloom_core::text::{dollars, excerpt, plural, printable, printable_json, thousands};

/// Reads a positive amount of money, with or without `$`.
pub fn parse_dollars(text: &str) -> Result<f64, String> {
    let amount = text.trim().trim_start_matches('$').parse().ok();
    amount
        .filter(|amount: &f64| amount.is_finite() && *amount > 0.0)
        .ok_or_else(|| "give dollars above zero, such as 0.05".into())
}

/// Reads a positive time: seconds, or a number with a unit.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let seconds = || Duration::try_from_secs_f64(text.trim().parse().ok()?).ok();
    let time = seconds().or_else(|| humantime::parse_duration(text).ok());
    time.filter(|time| !time.is_zero()).ok_or_else(|| "give a time above zero, such as 90, 90s or 5m".into())
}
