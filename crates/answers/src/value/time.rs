//! Times of day, on either clock.

use regex::Regex;

use crate::pattern;

const HALF_DAY: u32 = 12 * 60;

#[derive(Debug, Clone, Copy)]
pub(crate) struct TimeOfDay {
    /// Since midnight.
    minutes: u32,
    has_half: bool,
    /// `3:00` may be in the afternoon, and `03:00` may not.
    is_ambiguous: bool,
}

impl TimeOfDay {
    /// Finds times in a text.
    pub fn pattern() -> &'static Regex {
        pattern!(
            r"(?i)(?-u:\b)(?:(?<hour>[0-9]{1,2})(?:[:.](?<minute>[0-9]{2}))? ?(?<half>[ap])\.?m(?-u:\b)|(?<clock>[0-9]{1,2}):(?<past>[0-9]{2})(?-u:\b))"
        )
    }

    /// A time that is all of the text.
    pub fn parse(text: &str) -> Option<Self> {
        text.starts_with(|first: char| first.is_ascii_digit()).then_some(())?;
        let found = Self::pattern().captures(text).filter(|found| found[0].len() == text.len())?;
        let written = found.name("hour").or(found.name("clock"))?.as_str();
        let hour: u32 = written.parse().ok()?;
        let minute =
            found.name("minute").or(found.name("past")).map_or(Ok(0), |minute| minute.as_str().parse()).ok()?;
        let half = found.name("half").map(|half| half.as_str());
        let is_on_twelve_hours = (1..=12).contains(&hour);
        let hour = match half {
            Some(_) if !is_on_twelve_hours => return None,
            Some("p" | "P") => hour % 12 + 12,
            Some(_) => hour % 12,
            None => hour,
        };
        let is_ambiguous = half.is_none() && is_on_twelve_hours && !written.starts_with('0');
        (hour < 24 && minute < 60).then_some(Self {
            minutes: 60 * hour + minute,
            has_half: half.is_some(),
            is_ambiguous,
        })
    }

    /// Without `am` or `pm` on either, they may be ratios or scores.
    pub fn is_comparable(self, other: Self) -> bool {
        self.has_half || other.has_half
    }

    /// The half of the day may be left out, as a unit may.
    pub fn matches(self, other: Self) -> bool {
        if self.is_ambiguous || other.is_ambiguous {
            return self.minutes % HALF_DAY == other.minutes % HALF_DAY;
        }
        self.minutes == other.minutes
    }
}
