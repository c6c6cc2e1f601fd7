//! Dates, in the spellings that models use.

use std::fmt;
use std::sync::LazyLock;

use chrono::{NaiveDate, NaiveDateTime, NaiveTime};
use regex::{Captures, Regex};

/// Each month in English, French, German, Spanish, Portuguese, Italian, Dutch and Russian.
const MONTHS: [&str; 12] = [
    "january|jan|janvier|janv|januar|enero|janeiro|gennaio|januari|января",
    "february|feb|février|févr|februar|febrero|fevereiro|febbraio|februari|февраля",
    "march|mar|mars|märz|marzo|março|maart|марта",
    "april|apr|avril|abril|aprile|апреля",
    "may|mai|mayo|maio|maggio|mei|мая",
    "june|jun|juin|juni|junio|junho|giugno|июня",
    "july|jul|juillet|juil|juli|julio|julho|luglio|июля",
    "august|aug|août|agosto|augustus|августа",
    "september|sep|sept|septembre|septiembre|setembro|settembre|сентября",
    "october|oct|octobre|oktober|octubre|outubro|ottobre|октября",
    "november|nov|novembre|noviembre|novembro|ноября",
    "december|dec|décembre|déc|dezember|diciembre|dezembro|dicembre|декабря",
];

/// A date with no time is at midnight.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Date(NaiveDateTime);

impl Date {
    /// Finds dates in a text. Each spelling numbers its groups, since names may not repeat.
    pub fn pattern() -> &'static Regex {
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
            let spellings = r"(?ix)(?-u:\b)(?:
                (?<y1>[0-9]{3,4})[-/.年](?<m1>[0-9]{1,2})[-/.月](?<d1>[0-9]{1,2})日?
                | (?<m2>MONTH)\.?\s(?<d2>[0-9]{1,2})(?:st|nd|rd|th)?,?\s(?<y2>[0-9]{3,4})
                | (?<d3>[0-9]{1,2})(?:st|nd|rd|th|er|\.)?[\s-](?:of\s|de\s)?
                  (?<m3>MONTH)\.?,?[\s-](?:de\s)?(?<y3>[0-9]{3,4})
                | (?<m4>[0-9]{1,2})(?<separator>[-/.])(?<d4>[0-9]{1,2})[-/.](?<y4>[0-9]{4})
            )(?:(?:T|,?\s(?:at\s)?)(?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})(?::[0-9]{2})?(?:\s?(?<half>[ap]m))?)?";
            Regex::new(&spellings.replace("MONTH", &MONTHS.join("|"))).expect("the pattern is valid")
        });
        &PATTERN
    }

    /// A date that is all of the text. Where no order is given, `3/4/2024` is in March and `3.4.2024` in April.
    pub fn parse(text: &str, is_day_first: Option<bool>) -> Option<Self> {
        let found = Self::pattern().captures(text).filter(|found| found[0].len() == text.len())?;
        let part = |letter: char| (1..=4).find_map(|spelling| found.name(&format!("{letter}{spelling}")));
        let [year, month, day] = [part('y')?, part('m')?, part('d')?].map(|part| part.as_str());
        let month = month.parse().ok().or_else(|| month_named(&month.to_lowercase()))?;
        let day = day.parse().ok()?;
        let date = |month, day| NaiveDate::from_ymd_opt(year.parse().ok()?, month, day);
        let date = match found.name("separator").map(|separator| is_day_first.unwrap_or(separator.as_str() == ".")) {
            Some(true) => date(day, month).or_else(|| date(month, day)),
            Some(false) => date(month, day).or_else(|| date(day, month)),
            None => date(month, day),
        };
        Some(Self(date?.and_time(time(&found)?)))
    }
}

fn month_named(name: &str) -> Option<u32> {
    (1..).zip(MONTHS).find_map(|(number, names)| names.split('|').any(|known| known == name).then_some(number))
}

fn time(found: &Captures<'_>) -> Option<NaiveTime> {
    let part = |name| found.name(name).and_then(|part| part.as_str().parse().ok()).unwrap_or(0);
    let hour = match found.name("half") {
        Some(half) if half.as_str().eq_ignore_ascii_case("pm") => part("hour") % 12 + 12,
        Some(_) => part("hour") % 12,
        None => part("hour"),
    };
    NaiveTime::from_hms_opt(hour, part("minute"), 0)
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.time() {
            NaiveTime::MIN => self.0.date().fmt(f),
            time => write!(f, "{} {}", self.0.date(), &time.to_string()[..5]),
        }
    }
}
