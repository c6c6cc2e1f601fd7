//! Writing an Excel workbook. Text is stored as text, so none of it can be a formula.

use std::io::Write;

use chrono::Datelike;
use rust_xlsxwriter::{Format, Workbook, XlsxError};

use super::typed::{Column, FLOAT_DIGITS, TypedValue};

pub(super) const MOST_ROWS: usize = 1_048_575;
/// In UTF-16 code units.
const LONGEST_TEXT: usize = 32_767;
const YEARS: std::ops::RangeInclusive<i32> = 1900..=9999;

/// Gives a note if any text was too long for its cell.
pub(super) fn write(output: impl Write + Send, columns: &[Column]) -> Result<Option<String>, XlsxError> {
    let bold = Format::new().set_bold();
    let [as_date, as_time] = ["yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"].map(|format| Format::new().set_num_format(format));
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet_with_constant_memory()?;
    sheet.set_freeze_panes(1, 0)?;
    for (at, column) in (0..).zip(columns) {
        let longest = column.cells.iter().map(|cell| cell.text().len()).fold(column.name.len(), usize::max);
        sheet.set_column_width(at, longest.clamp(8, 60) as f64 + 2.0)?;
        sheet.write_with_format(0, at, &column.name, &bold)?;
    }

    let mut cut_cells = 0;
    for index in 0..columns.first().map_or(0, |column| column.cells.len()) {
        let row = index as u32 + 1;
        for (at, cell) in (0..).zip(columns.iter().map(|column| &column.cells[index])) {
            match TypedValue::of(cell) {
                None => continue,
                Some(TypedValue::Boolean(value)) => sheet.write(row, at, value),
                Some(TypedValue::Integer(value)) if value.unsigned_abs() < 10_u64.pow(FLOAT_DIGITS) => {
                    sheet.write(row, at, value as f64)
                }
                Some(TypedValue::Float(value)) => sheet.write(row, at, value),
                Some(TypedValue::Date(date)) if YEARS.contains(&date.year()) => {
                    sheet.write_datetime_with_format(row, at, date, &as_date)
                }
                Some(TypedValue::Time(time)) if YEARS.contains(&time.year()) => {
                    sheet.write_datetime_with_format(row, at, time, &as_time)
                }
                Some(_) if let Some((share, format)) = percentage(cell.text()) => {
                    sheet.write_with_format(row, at, share, &format)
                }
                Some(_) => {
                    let shortened = shortened(cell.text());
                    cut_cells += usize::from(shortened.is_some());
                    sheet.write_string(row, at, shortened.as_deref().unwrap_or(cell.text()))
                }
            }?;
        }
    }
    workbook.save_to_writer(output)?;
    let note = format!(
        "Excel's cells are too short for {cut_cells} of the texts, which end in [cut]; any other format holds them whole"
    );
    Ok((cut_cells > 0).then_some(note))
}

/// `12.5%` as a spreadsheet holds it: a number, with a format that shows that very text.
fn percentage(text: &str) -> Option<(f64, Format)> {
    let digits = text.strip_suffix('%').filter(|digits| digits.len() <= FLOAT_DIGITS as usize)?;
    let percent = digits.parse().ok().filter(|percent: &f64| percent.is_finite() && percent.to_string() == digits)?;
    let decimals =
        digits.split_once('.').map_or_else(String::new, |(_, decimals)| format!(".{}", "0".repeat(decimals.len())));
    Some((percent / 100.0, Format::new().set_num_format(format!("0{decimals}%"))))
}

fn shortened(text: &str) -> Option<String> {
    const MARK: &str = " [cut]";
    let is_too_long = text.len() > LONGEST_TEXT && text.encode_utf16().count() > LONGEST_TEXT;
    is_too_long
        .then(|| String::from_utf16_lossy(&Vec::from_iter(text.encode_utf16().take(LONGEST_TEXT - MARK.len()))) + MARK)
}
