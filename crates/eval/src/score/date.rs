//! Dates, in the spellings that models use.

use std::fmt;

use serde::{Deserialize, Serialize};
use thoughtloom_core::extract::Final;
use thoughtloom_core::pattern;

use super::prose;

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// Year, month, day, hour and minute.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Date([u32; 5]);

impl Date {
    /// The last date in the text. With numbers alone and the year last, the month comes first unless it cannot.
    pub fn parse(text: &str) -> Option<Self> {
        let form = pattern!(
            r"(?ix)\b(?:
                (?<y1>\d{3,4})[-/.](?<m1>\d\d?)[-/.](?<d1>\d\d?)
                | (?<m2>[a-z]{3,9})\.?\s(?<d2>\d\d?)(?:st|nd|rd|th)?,?\s(?<y2>\d{3,4})
                | (?<d3>\d\d?)(?:st|nd|rd|th)?[\s-](?:of\s)?(?<m3>[a-z]{3,9})\.?,?[\s-](?<y3>\d{3,4})
                | (?<m4>\d\d?)[-/.](?<d4>\d\d?)[-/.](?<y4>\d{4})
            )(?:(?:T|,?\s(?:at\s)?)(?<hour>\d\d?):(?<minute>\d\d)(?::\d\d)?\s?(?<half>[ap]m)?)?"
        );
        let found = form.captures_iter(text).last()?;
        let part =
            |letter: char| (1..=4).find_map(|form| found.name(&format!("{letter}{form}"))).map(|part| part.as_str());
        let month = part('m')?.to_lowercase();
        let month =
            month.parse().ok().or_else(|| Some(MONTHS.iter().position(|name| month.starts_with(name))? as u32 + 1))?;
        let day = part('d')?.parse().ok()?;
        let (month, day) = if month > 12 && found.name("m4").is_some() { (day, month) } else { (month, day) };
        let [hour, minute] =
            ["hour", "minute"].map(|name| found.name(name).and_then(|part| part.as_str().parse().ok()).unwrap_or(0));
        let hour = found
            .name("half")
            .map_or(hour, |half| hour % 12 + if half.as_str().starts_with(['p', 'P']) { 12 } else { 0 });
        Some(Self([part('y')?.parse().ok()?, month, day, hour, minute]))
    }

    pub(super) fn find(found: &Final) -> Option<Self> {
        // `Jan. 5` would end a sentence.
        Self::parse(found.line())
            .filter(|_| !prose::declines(found.line()))
            .or_else(|| prose::candidates(found).find_map(Self::parse))
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [year, month, day, hour, minute] = self.0;
        write!(f, "{year:04}-{month:02}-{day:02}")?;
        if hour + minute > 0 { write!(f, " {hour:02}:{minute:02}") } else { Ok(()) }
    }
}
