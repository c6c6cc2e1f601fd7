//! The user's reference answers. The whole column settles what one cell leaves open, such as a decimal comma.

use std::ops::Range;

use chrono::{Days, NaiveDate};
use serde_json::Value;
use thoughtloom_answers::Reference;
use thoughtloom_core::pattern;
use thoughtloom_hints::Hint;
use thoughtloom_runner::Result;
use unicode_normalization::UnicodeNormalization;

use super::cells::{python_list, python_texts, strings};
use crate::data::options::{LoadOptions, ScoringRule};
use crate::score::{AnswerKey, Rules, members_of};
use thoughtloom_files::table::{Row, Table};

/// What a spreadsheet leaves where a formula failed.
const SPREADSHEET_ERRORS: [&str; 6] = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!"];

/// From 1927 to 2119. A smaller number is more likely a year.
const SERIAL_DATES: Range<u64> = 10_000..80_000;

pub(super) struct ReferenceParser<'t> {
    table: &'t Table,
    column: usize,
    question_column: Option<usize>,
    scorer: ScoringRule,
    has_decimal_comma: bool,
    /// Whether `(3)` is -3, as it is among plain numbers.
    has_accounts: bool,
    /// Whether `033` is 33, as it is among plain numbers. A longer one, such as `02134`, is a code.
    has_padding: bool,
    /// Of dates such as `01/02/2024`; `None` if none of them shows it.
    is_day_first: Option<bool>,
}

/// What a question is told if its answer is a yes or a no.
pub(crate) const YES_OR_NO: &str = "\n\nAnswer yes or no.";

impl<'t> ReferenceParser<'t> {
    /// The whole column settles what a comma in a number means.
    pub fn new(table: &'t Table, column: usize, question_column: Option<usize>, options: &LoadOptions) -> Result<Self> {
        let first = |form: &regex::Regex| table.rows.iter().find(|row| form.is_match(row.get(column)));
        let first_number =
            |form: &regex::Regex| table.rows.iter().find(|row| form.is_match(split_unit(row.get(column)).0));
        let comma = first_number(pattern!(
            r"^\D{0,2}(?:\d+,(?:\d\d?|\d{4,})|0,\d+|\d{1,3}(?:[. \u{a0}\u{202f}]\d{3})+,\d+)\D{0,2}$"
        ));
        let point = first_number(pattern!(r"^\D{0,2}[\d,]*\.(?:\d\d?|\d{4,})\D{0,2}$"));
        let scorer = options.rule.unwrap_or_default();
        let is_numeric = matches!(scorer, ScoringRule::Auto | ScoringRule::Number);
        let has_decimal_comma =
            match (options.columns.decimal, comma, first_number(pattern!(r"^-?[1-9]\d{0,2},\d{3}$"))) {
                (Some(mark), ..) => mark == ',',
                (None, Some(_), _) => point.is_none() && table.separator.is_some(),
                (None, None, Some(row)) if is_numeric && point.is_none() && table.separator == Some(b';') => {
                    let cure = format!(
                        "say which with {} or {}",
                        Hint::Decimal.set_to("comma"),
                        Hint::Decimal.set_to("point")
                    );
                    return Err(table
                        .error(
                            row.line,
                            format_args!(
                                "{:?} may have a decimal comma or a thousands separator; {cure}",
                                row.get(column)
                            ),
                        )
                        .into());
                }
                _ => false,
            };
        let has_accounts = first(pattern!(r"^[\d.,]+$")).is_some() && first(pattern!(r"^-\d")).is_none();
        let day_first = first(pattern!(r"^(?:1[3-9]|[23]\d)[-/.]\d\d?[-/.]\d{4}$")).map(|_| true);
        let is_day_first =
            day_first.or_else(|| first(pattern!(r"^\d\d?[-/.](?:1[3-9]|[23]\d)[-/.]\d{4}$")).map(|_| false));
        let has_numbers = first(pattern!(r"^[1-9]\d*$")).is_some() && first(pattern!(r"[2-9]")).is_some();
        let has_padding = scorer == ScoringRule::Number || (has_numbers && first(pattern!(r"\D|^0\d{3}")).is_none());
        Ok(Self { table, column, question_column, scorer, has_decimal_comma, has_accounts, has_padding, is_day_first })
    }

    /// A row's key, and a reply that is right.
    pub fn of(&self, row: &Row) -> Result<(AnswerKey, String)> {
        let cell = row.get(self.column);
        if SPREADSHEET_ERRORS.contains(&cell) {
            return Err(self
                .table
                .error(row.line, format_args!("the answer is the error {cell}; mend its formula"))
                .into());
        }
        // GSM8K ends a worked solution with its result.
        let text = cell.rsplit_once("\n####").map_or(cell, |(_, result)| result.trim());
        let accepted = strings(row, self.column).or_else(|| python_list(cell)).or_else(|| python_texts(cell));
        let accepted = accepted.filter(|accepted| !accepted.is_empty());
        if self.scorer == ScoringRule::Set {
            let members = accepted.unwrap_or_else(|| members_of(text));
            let shown = members.join("; ");
            return Ok((AnswerKey::Set(members), shown));
        }
        let mut accepted = accepted.unwrap_or_else(|| vec![text.into()]);
        if let Some(whole) = Reference::joined(self.question(row), &accepted).or_else(|| self.serial_date(row)) {
            accepted = vec![whole];
        }
        let first = accepted[0].clone();
        let as_written = Reference::any_of(accepted.clone());
        Ok(match self.scorer {
            ScoringRule::Auto => self.typed(&accepted),
            ScoringRule::Number => match self.typed(&accepted) {
                (AnswerKey::Value(reference), shown) if reference.is_number() => (AnswerKey::Value(reference), shown),
                _ => {
                    let problem = format!("{first:?} is not a number; write one, or choose another {}", Hint::Rule);
                    return Err(self.table.error(row.line, problem).into());
                }
            },
            ScoringRule::Exact | ScoringRule::F1 if !as_written.is_record() => {
                (AnswerKey::Overlap(accepted, Rules::Hotpot), first)
            }
            _ => (AnswerKey::Value(as_written.as_text()), first),
        })
    }

    /// A row's value for one field of a record.
    pub fn field(&self, row: &Row, is_list: bool) -> Result<Value> {
        let cell = row.get(self.column);
        Ok(match serde_json::from_str(cell) {
            _ if cell.is_empty() => Value::Null,
            Ok(nested @ (Value::Array(_) | Value::Object(_))) => nested,
            _ if is_list => python_list(cell).unwrap_or_else(|| members_of(cell)).into(),
            _ => match self.of(row)? {
                (AnswerKey::YesNo(is_yes), _) => is_yes.into(),
                (_, shown) => shown.into(),
            },
        })
    }

    fn question<'r>(&self, row: &'r Row) -> &'r str {
        self.question_column.map_or("", |column| row.get(column))
    }

    /// The date that a spreadsheet saved as its count of days, where the question asks for one.
    fn serial_date(&self, row: &Row) -> Option<String> {
        let asks_for_date =
            pattern!(r"(?i)\b(?:what|which)(?: is| was| will be)?(?: the)?(?: \p{L}+)? date\b|\Awhen\b");
        let days = row.get(self.column).parse().ok().filter(|days| SERIAL_DATES.contains(days))?;
        let date = NaiveDate::from_ymd_opt(1899, 12, 30)? + Days::new(days);
        asks_for_date.is_match(self.question(row)).then(|| date.to_string())
    }

    fn typed(&self, accepted: &[String]) -> (AnswerKey, String) {
        let first = &accepted[0];
        let verdict = ["no", "yes", "false", "true"]
            .iter()
            .position(|word| word.eq_ignore_ascii_case(first.trim_end_matches('.')));
        if let Some(at) = verdict {
            return (AnswerKey::YesNo(at % 2 == 1), ["no", "yes"][at % 2].into());
        }
        let unpadded =
            |text: String| if self.has_padding { pattern!(r"^0+(\d)").replace(&text, "$1").into() } else { text };
        let spelt = |text: &String| {
            let (number, unit) = if self.has_decimal_comma { split_unit(text) } else { (&**text, "") };
            self.plain_number(number).map_or_else(|| text.clone(), |number| number + unit)
        };
        let reference =
            Reference::any_of(accepted.iter().map(spelt).map(unpadded).collect()).day_first(self.is_day_first);
        if self.is_day_first.is_none() && is_unclear_date(first) {
            return (AnswerKey::Value(reference.as_text()), first.clone());
        }
        let shown = match accepted {
            [only] => reference.date().unwrap_or_else(|| spelt(only)),
            _ => first.clone(),
        };
        (AnswerKey::Value(reference), shown)
    }

    /// Says so if a number is read as a date.
    pub fn note_on_serial_dates(&self) -> Option<String> {
        let (row, date) = self.table.rows.iter().find_map(|row| Some((row, self.serial_date(row)?)))?;
        Some(format!("line {}: {} is read as a spreadsheet's date, {date}", row.line, row.get(self.column)))
    }

    /// Says so if dates stay text because nothing shows their order.
    pub fn note_on_order(&self) -> Option<String> {
        let is_unclear = |row: &&Row| is_unclear_date(row.get(self.column));
        let row = self
            .table
            .rows
            .iter()
            .find(is_unclear)
            .filter(|_| self.is_day_first.is_none() && self.scorer == ScoringRule::Auto)?;
        Some(format!(
            "line {}: {:?} may have its day or its month first, so it is compared as text; write dates as 2024-12-31",
            row.line,
            row.get(self.column)
        ))
    }

    /// The text with a decimal point and no grouping. A leading zero marks a code, such as `007`, and not a number.
    fn plain_number(&self, text: &str) -> Option<String> {
        let text: String =
            text.chars().map(|c| if matches!(c, '！'..='～') { c.nfkc().next().unwrap_or(c) } else { c }).collect();
        let text = pattern!(r"(\d)['’](\d{3})").replace_all(&text, "$1$2").replace('−', "-");
        let text = pattern!(r"^(-?)\((\d+/\d+)\)$").replace(&text, "$1$2").into_owned();
        let negative = pattern!(r"^\(([\d.,]+)\)$|^([\d.,]+)-$");
        let text = if self.has_accounts { negative.replace(&text, "-$1$2").into() } else { text };
        let text = if self.has_decimal_comma {
            pattern!(r"\.(\d{3})\b").replace_all(&text, "$1").replace(',', ".")
        } else {
            text
        };
        let number = pattern!(
            r"^[-+]?[$€£¥]?-?(?:(?:[1-9]\d{0,2}(?:[,\s]\d{3})+|[1-9]\d*|0)(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d{1,3})?(?:/[1-9]\d*)?\s?[%$€£¥]?$"
        );
        number.is_match(&text).then(|| text.replace(|c: char| c == ',' || c.is_whitespace(), ""))
    }
}

/// Splits `2,5 km` after its number. Any other text has no unit.
fn split_unit(text: &str) -> (&str, &str) {
    let number = pattern!(r"^([-−]?\d(?:[\d.,\s]*\d)?)\s?[\p{L}°][\p{L}/²³]*$").captures(text);
    text.split_at(number.map_or(text.len(), |found| found[1].len()))
}

/// Whether it is a date whose day and month could be either way round.
fn is_unclear_date(text: &str) -> bool {
    pattern!(r"^(?:(?:0?\d|1[0-2])[-/.]){2}\d{4}$").is_match(text)
}
