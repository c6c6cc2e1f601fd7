//! What the user's reference answers are: numbers, dates, yes or no, or text.

use thoughtloom_core::extract::final_answer;
use thoughtloom_core::pattern;
use unicode_normalization::UnicodeNormalization;

use super::{Scorer, python_list, strings};
use crate::data::LoadOptions;
use crate::data::table::{Row, Table};
use crate::error::Result;
use crate::score::{Date, Key, Number, Rules};

/// What a spreadsheet leaves where a formula failed.
const SPREADSHEET_ERRORS: [&str; 6] = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!"];

pub(super) struct References<'t> {
    table: &'t Table<'t>,
    column: usize,
    scorer: Scorer,
    has_decimal_comma: bool,
    /// Whether `(3)` is -3, as it is among plain numbers.
    has_accounts: bool,
    /// Of dates such as `01/02/2024`; `None` if none of them shows it.
    is_day_first: Option<bool>,
}

/// What a question is told about the form of its answer.
pub(super) fn hint(key: &Key) -> &'static str {
    match key {
        Key::YesNo(_) => "\n\nAnswer yes or no.",
        _ => "",
    }
}

impl<'t> References<'t> {
    /// The whole column settles what a comma in a number means.
    pub fn new(table: &'t Table<'t>, column: usize, options: &LoadOptions) -> Result<Self> {
        let first = |form: &regex::Regex| table.rows.iter().find(|row| form.is_match(row.get(column)));
        let comma =
            first(pattern!(r"^\D{0,2}(?:\d+,(?:\d\d?|\d{4,})|0,\d+|\d{1,3}(?:[. \u{a0}\u{202f}]\d{3})+,\d+)\D{0,2}$"));
        let point = first(pattern!(r"^\D{0,2}[\d,]*\.(?:\d\d?|\d{4,})\D{0,2}$"));
        let scorer = options.scorer.unwrap_or_default();
        let is_numeric = matches!(scorer, Scorer::Auto | Scorer::Number);
        let has_decimal_comma = match (options.columns.decimal, comma, first(pattern!(r"^-?[1-9]\d{0,2},\d{3}$"))) {
            (Some(mark), ..) => mark == ',',
            (None, Some(_), _) => point.is_none() && table.separator.is_some(),
            (None, None, Some(row)) if is_numeric && point.is_none() && table.separator == Some(b';') => {
                let cure = "say which with --decimal comma or --decimal point";
                return Err(table.error(
                    row.line,
                    format_args!("{:?} may have a decimal comma or a thousands separator; {cure}", row.get(column)),
                ));
            }
            _ => false,
        };
        let has_accounts = first(pattern!(r"^[\d.,]+$")).is_some() && first(pattern!(r"^-\d")).is_none();
        let day_first = first(pattern!(r"^(?:1[3-9]|[23]\d)[-/.]\d\d?[-/.]\d{4}$")).map(|_| true);
        let is_day_first =
            day_first.or_else(|| first(pattern!(r"^\d\d?[-/.](?:1[3-9]|[23]\d)[-/.]\d{4}$")).map(|_| false));
        Ok(Self { table, column, scorer, has_decimal_comma, has_accounts, is_day_first })
    }

    /// A row's key, and a reply that is right.
    pub fn of(&self, row: &Row) -> Result<(Key, String)> {
        let cell = row.get(self.column);
        if SPREADSHEET_ERRORS.contains(&cell) {
            return Err(self.table.error(row.line, format_args!("the answer is the error {cell}; mend its formula")));
        }
        // GSM8K ends a worked solution with its result.
        let text = cell.rsplit_once("\n####").map_or(cell, |(_, result)| result.trim());
        let listed = || python_list(cell).filter(|_| self.table.columns()[self.column] == "answers");
        // A reference in LaTeX is read as a reply would be.
        let in_latex =
            || pattern!(r"\\(?:[dt]?frac|boxed|text)\{").is_match(text).then(|| vec![final_answer(text).line().into()]);
        let accepted = strings(row, self.column)
            .or_else(listed)
            .or_else(in_latex)
            .filter(|accepted| !accepted.is_empty())
            .unwrap_or_else(|| vec![text.into()]);
        let first = accepted[0].clone();
        let number = || {
            let plain = self.plain_number(&first).filter(|_| accepted.len() == 1)?;
            Some((Key::Number(Number::parse(&plain)?.into()), plain))
        };
        let verdict = || {
            let at = ["no", "yes", "false", "true"]
                .iter()
                .position(|word| word.eq_ignore_ascii_case(first.trim_end_matches('.')))?;
            Some((Key::YesNo(at % 2 == 1), ["no", "yes"][at % 2].into()))
        };
        let as_text = |rules| (Key::Text(accepted.clone(), rules), first.clone());
        Ok(match self.scorer {
            Scorer::Auto => number()
                .or_else(verdict)
                .or_else(|| self.date(&first).filter(|_| accepted.len() == 1))
                .unwrap_or_else(|| as_text(Rules::Plain)),
            Scorer::Match | Scorer::Laas => as_text(Rules::Plain),
            Scorer::Exact | Scorer::F1 => as_text(Rules::Hotpot),
            Scorer::Number => number().ok_or_else(|| {
                self.table
                    .error(row.line, format_args!("{first:?} is not a number; write one, or choose another --scorer"))
            })?,
        })
    }

    /// Says so if dates stay text because nothing shows their order.
    pub fn note(&self) -> Option<String> {
        let is_unclear = |row: &&Row| pattern!(r"^(?:[01]?\d[-/.]){2}\d{4}$").is_match(row.get(self.column));
        let row = self
            .table
            .rows
            .iter()
            .find(is_unclear)
            .filter(|_| self.is_day_first.is_none() && self.scorer == Scorer::Auto)?;
        Some(format!(
            "line {}: {:?} may have its day or its month first, so it is compared as text; write dates as 2024-12-31",
            row.line,
            row.get(self.column)
        ))
    }

    /// A date that is all of the text. One that could be read two ways stays text.
    fn date(&self, text: &str) -> Option<(Key, String)> {
        let is_date =
            pattern!(r"^(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[ -][A-Za-z]{3,9},?[ -]\d{4}|[A-Za-z]{3,9} \d\d?,? \d{4})$")
                .is_match(text);
        let date = match pattern!(r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4})$").captures(text) {
            Some(parts) => Date::parse(&if self.is_day_first? {
                format!("{}/{}/{}", &parts[2], &parts[1], &parts[3])
            } else {
                text.into()
            }),
            None => Date::parse(text).filter(|_| is_date),
        }?;
        Some((Key::Date(date), date.to_string()))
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
        Number::parse(&text).filter(|_| !pattern!(r"^0\d").is_match(&text))?;
        Some(text.replace(|c: char| c == ',' || c.is_whitespace(), ""))
    }
}
