//! A column of numbers as people write them. What a comma means is settled by the whole column, never by one cell.

use std::borrow::Cow;

use thoughtloom_hints::Hint;
use unicode_normalization::UnicodeNormalization;

use super::error::quote;
use crate::decimal::parse_plain;
use crate::{Column, Decimal, Graph};

/// With at most this many digits in a value, a sum over the most edges fits in 128 bits with room to spare.
const MAX_DIGITS: u32 = 29;

#[derive(Debug, Clone)]
enum Cell {
    Missing,
    Whole(i64),
    /// Text that needs the rest of the column to be understood, and its line.
    Other(Box<(String, usize)>),
}

#[derive(Debug, Default)]
pub(super) struct Values(Vec<Cell>);

/// Whether a cell looks like a number in any of the spellings that a column may have.
pub(super) fn is_number(text: &str) -> bool {
    text.parse::<i64>().is_ok() || split_unit(text).is_some() || is_too_large(text)
}

/// Whether it is a number in the plain form, but with more digits or a larger exponent than can be held.
fn is_too_large(text: &str) -> bool {
    text.ends_with(|c: char| c.is_ascii_digit()) && text.parse::<f64>().is_ok() && parse_plain(text).is_none()
}

/// One spelling for `1.50`, `1,5` and `15e-1`, to compare cells by. Any other text stays as it is.
pub(super) fn spelt_plainly(text: &str) -> Cow<'_, str> {
    let respell = || {
        let (digits, scale) = parse_plain(&split_unit(text)?.0.replace(',', "."))?;
        let digits = digits.checked_mul(10_i128.checked_pow(scale.min(0).unsigned_abs())?)?;
        Some(Decimal::new(digits, scale.max(0).unsigned_abs()).to_string())
    };
    let is_plain = text.bytes().all(|byte| byte.is_ascii_digit());
    (!is_plain).then(respell).flatten().map_or(text.into(), Cow::from)
}

/// The digits and marks of a number, and the currency sign or unit that is left.
fn split_unit(text: &str) -> Option<(String, String)> {
    let text: String = text
        .nfkc()
        .filter(|c| !c.is_whitespace() && !matches!(c, '\'' | '’'))
        .map(|c| if matches!(c, '−' | '–') { '-' } else { c })
        .collect();
    if parse_plain(&text.replace(',', ".")).is_some() {
        return Some((text, String::new()));
    }
    let is_currency = |c: char| "$€£¥₹".contains(c);
    let unsigned = text.trim_start_matches(['-', '+']);
    let rest = unsigned.trim_start_matches(is_currency);
    let number = rest.trim_end_matches(|c: char| c.is_alphabetic() || is_currency(c) || "%/".contains(c));
    let is_numeric = number.contains(|c: char| c.is_ascii_digit())
        && number.trim_start_matches('-').chars().all(|c| c.is_ascii_digit() || ",.".contains(c));
    let sign = &text[..text.len() - unsigned.len()];
    is_numeric.then(|| {
        (format!("{sign}{number}"), format!("{}{}", &unsigned[..unsigned.len() - rest.len()], &rest[number.len()..]))
    })
}

/// A number's digits and scale if `mark` is the decimal mark and the other mark groups digits by threes.
fn parse_with(number: &str, mark: char) -> Option<(i128, i32)> {
    let grouping = if mark == '.' { ',' } else { '.' };
    let (whole, fraction) = number.split_once(mark).map_or((number, None), |(whole, fraction)| (whole, Some(fraction)));
    if let Some((head, groups)) = whole.trim_start_matches(['-', '+']).split_once(grouping) {
        let is_grouped = (1..=3).contains(&head.len())
            && !head.starts_with('0')
            && groups.split(grouping).all(|group| group.len() == 3);
        is_grouped.then_some(())?;
    }
    parse_plain(&(whole.replace(grouping, "") + &fraction.map(|fraction| format!(".{fraction}")).unwrap_or_default()))
}

impl Values {
    pub fn set(&mut self, edge: usize, text: &str, line: usize) {
        let cell = match text.trim() {
            "" => return,
            text => text.parse().map_or_else(|_| Cell::Other((text.into(), line).into()), Cell::Whole),
        };
        self.0.resize(edge, Cell::Missing);
        self.0.push(cell);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn others(&self) -> impl Iterator<Item = &(String, usize)> {
        self.0.iter().filter_map(|cell| if let Cell::Other(other) = cell { Some(&**other) } else { None })
    }

    pub fn is_mostly_numbers(&self) -> bool {
        let filled = self.0.iter().filter(|cell| !matches!(cell, Cell::Missing)).count();
        2 * self.others().filter(|(text, _)| !is_number(text)).count() < filled
    }

    /// The numbers and perhaps a note on how they were read, or what stops them from being read for sure.
    pub fn resolve(&self, graph: &Graph, decimal: Option<char>) -> Result<(Column, Option<String>), String> {
        if let Some(edge) = (0..graph.edges.len()).find(|&edge| matches!(self.0.get(edge), None | Some(Cell::Missing)))
        {
            return Err(format!("the edge {} has no value; give it one", graph.describe(graph.edges[edge])));
        }
        // Nearly every file is in the plain form that programs write.
        let plain = self
            .others()
            .map(|(text, _)| parse_plain(text))
            .collect::<Option<Vec<_>>>()
            .filter(|_| decimal != Some(','));
        let (others, note) = plain.map_or_else(|| self.parse_written_by_people(decimal), |plain| Ok((plain, None)))?;

        let scale = others.iter().map(|&(_, scale)| scale).fold(0, i32::max);
        let mut others = others.into_iter();
        let scaled = |cell: &Cell| {
            let (digits, own_scale) =
                if let Cell::Whole(whole) = cell { ((*whole).into(), 0) } else { others.next()? };
            let units = if own_scale == scale {
                digits
            } else {
                digits.checked_mul(10_i128.checked_pow(scale.abs_diff(own_scale))?)?
            };
            (units.unsigned_abs() < 10_u128.pow(MAX_DIGITS)).then_some(units)
        };
        let units = self.0.iter().map(scaled).collect::<Option<_>>();
        let units = units.ok_or_else(|| format!("its values span more than {MAX_DIGITS} digits; round them"))?;
        Ok((Column { units, scale: scale.unsigned_abs() }, note))
    }

    #[allow(clippy::type_complexity, reason = "a pair of digits and scale, and a note")]
    fn parse_written_by_people(&self, decimal: Option<char>) -> Result<(Vec<(i128, i32)>, Option<String>), String> {
        let complain =
            |(text, line): &(String, usize), problem: &str| format!("line {line}: {} {problem}", quote(text));
        if let Some(other) = self.others().find(|(text, _)| is_too_large(text)) {
            return Err(complain(other, &format!("spans more than {MAX_DIGITS} digits; round it")));
        }
        let split =
            |other: &(String, usize)| split_unit(&other.0).ok_or_else(|| complain(other, "is not a number; write one"));
        let (numbers, units): (Vec<_>, Vec<_>) = self.others().map(split).collect::<Result<_, _>>()?;
        let unit = units.iter().find(|unit| !unit.is_empty()).cloned().unwrap_or_default();
        // A letter may be a multiplier, as in 5k, so it can be dropped only if every value has it.
        let must_be_everywhere = unit.contains(|c: char| c.is_alphabetic() || c == '%');
        let differs = |own: &String| *own != unit && (must_be_everywhere || !own.is_empty());
        let odd_one = self.others().zip(&units).find(|(_, own)| differs(own)).map(|(other, _)| other);
        if let Some(other) =
            odd_one.or(self.others().next().filter(|_| must_be_everywhere && units.len() < self.0.len()))
        {
            return Err(complain(other, "is not in the same unit as the other values; write plain numbers"));
        }

        let with = |mark| {
            let parse = |(number, other): (&String, _)| {
                parse_with(number, mark)
                    .ok_or_else(|| complain(other, "does not fit the other values' decimal mark; write all alike"))
            };
            numbers.iter().zip(self.others()).map(parse).collect::<Result<Vec<_>, _>>()
        };
        let with_comma =
            numbers.iter().zip(self.others()).find(|(number, _)| number.contains(',')).map(|(_, other)| other);
        let parsed = match (decimal, with('.'), with_comma) {
            (Some(mark), ..) => with(mark)?,
            (None, Ok(_), Some(other)) if with(',').is_ok() => {
                return Err(complain(
                    other,
                    &format!(
                        "may have a decimal comma or a thousands separator; say which with {} or {}",
                        Hint::Decimal.set_to("comma"),
                        Hint::Decimal.set_to("point")
                    ),
                ));
            }
            (None, Ok(parsed), _) => parsed,
            (None, Err(problem), _) => with(',').map_err(|_| problem)?,
        };
        Ok((parsed, (!unit.is_empty()).then(|| format!("values are read without their unit, {}", quote(&unit)))))
    }
}
