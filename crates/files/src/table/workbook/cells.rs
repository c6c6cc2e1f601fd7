//! The cells of one sheet, as a spreadsheet shows them.

use std::io::Cursor;

use calamine::{Data, DataRef, Dimensions, ExcelDateTime, Reader, Sheets, Xlsx, XlsxError};
use chrono::NaiveDateTime;

use super::{Workbook, ods};
use crate::archive::damaged;
use crate::panics;
use crate::table::layout::TITLE_ROWS;
use crate::table::{Cell, MOST_CELLS, MOST_COLUMNS, Row, too_many_cells};

/// A row and a column, counted from 0, and what is there.
type PlacedCell = ((u32, u32), Cell);

#[derive(Default)]
pub(super) struct SheetCells {
    /// Those that hold anything. All are equally wide, and start at `first_column`.
    pub rows: Vec<Row>,
    pub first_column: u32,
    pub merged: Vec<Dimensions>,
    /// The rows in which a program wrote a formula without its value.
    pub uncalculated_rows: Vec<usize>,
}

impl SheetCells {
    /// With `is_top_enough`, only the rows where a header may be are sure to be read.
    pub fn read(workbook: &mut Workbook<'_>, name: &str, is_top_enough: bool) -> Result<Self, String> {
        let mut sheet = Self::default();
        let read = || match &mut workbook.sheets {
            Sheets::Xlsx(sheets) if is_top_enough => xlsx_cells(sheets, name, TITLE_ROWS).map_err(damaged),
            Sheets::Xlsx(sheets) => sheet.read_xlsx(sheets, name).map_err(damaged),
            _ => sheet.read_range(workbook, name),
        };
        let cells = panics::catch(read).ok_or_else(|| damaged("its cells cannot be read"))??;
        sheet.arrange(cells).map(|()| sheet)
    }

    fn read_range(&mut self, workbook: &mut Workbook<'_>, name: &str) -> Result<Vec<PlacedCell>, String> {
        let range = workbook.sheets.worksheet_range(name).map_err(damaged)?;
        let layout = match &workbook.sheets {
            Sheets::Ods(_) => ods::Layout::read(workbook.bytes, name)?,
            _ => ods::Layout::default(),
        };
        let (top, left) = range.start().unwrap_or_default();
        let placed = |(row, column, value): (usize, usize, &Data)| {
            let place = (top + row as u32, left + column as u32);
            (place, shown(value.clone(), layout.format_at(place)))
        };
        let cells = range.used_cells().map(placed).collect();
        (self.merged, self.uncalculated_rows) = (layout.merged, layout.uncalculated_rows);
        Ok(cells)
    }

    fn read_xlsx(&mut self, workbook: &mut Xlsx<Cursor<&[u8]>>, name: &str) -> Result<Vec<PlacedCell>, XlsxError> {
        self.merged = workbook.merge_cells_by_sheet_name(name)?;
        let mut reader = workbook.worksheet_cells_reader(name)?;
        while let Some(cell) = reader.next_cell_with_formula()? {
            if cell.formula.is_some() && cell.value == DataRef::Empty {
                self.uncalculated_rows.push(cell.pos.0 as usize + 1);
            }
        }
        drop(reader);
        xlsx_cells(workbook, name, usize::MAX)
    }

    fn arrange(&mut self, mut cells: Vec<PlacedCell>) -> Result<(), String> {
        cells.retain(|(_, cell)| !cell.text().trim().is_empty());
        cells.sort_by_key(|&(place, _)| place);
        let columns = || cells.iter().map(|&((_, column), _)| column);
        self.first_column = columns().min().unwrap_or(0);
        let width = (columns().max().unwrap_or(0) - self.first_column) as usize + 1;
        for ((row, column), cell) in cells {
            let line = row as usize + 1;
            if self.rows.last().is_none_or(|last| last.line != line) {
                if width > MOST_COLUMNS || self.rows.len() * width > MOST_CELLS {
                    return Err(too_many_cells());
                }
                self.rows.push(Row { line, cells: vec![Cell::Null; width] });
            }
            self.rows.last_mut().expect("it has a row").cells[(column - self.first_column) as usize] = cell;
        }
        Ok(())
    }
}

/// The cells of the first `most_rows` rows that hold anything.
fn xlsx_cells(workbook: &mut Xlsx<Cursor<&[u8]>>, name: &str, most_rows: usize) -> Result<Vec<PlacedCell>, XlsxError> {
    let mut reader = workbook.worksheet_cells_reader(name)?;
    let mut cells: Vec<PlacedCell> = Vec::new();
    let mut rows = 0;
    while let Some((cell, style)) = reader.next_cell_with_style_id()?
        && rows <= most_rows
    {
        if *cell.get_value() != DataRef::Empty {
            let format = reader.styles().get(style).and_then(|style| style.number_format.as_ref());
            let format = format.map_or("", |format| &format.format_code);
            rows += usize::from(cells.last().is_none_or(|((row, _), _)| *row != cell.get_position().0));
            cells.push((cell.get_position(), shown(cell.get_value().clone().into(), format)));
        }
    }
    Ok(cells)
}

fn shown(value: Data, format: &str) -> Cell {
    match value {
        Data::Empty => Cell::Null,
        Data::String(text) => Cell::Text(text.replace("\r\n", "\n").into()),
        Data::Bool(is_true) => Cell::Json(is_true.to_string().into()),
        Data::Int(integer) => number(integer as f64, format),
        Data::Float(float) => number(float, format),
        Data::DateTime(time) => date_or_time(time),
        Data::DateTimeIso(text) => text.parse::<NaiveDateTime>().map_or(Cell::Date(text.into()), Cell::date),
        Data::DurationIso(text) => Cell::Text(clock_time(&text).into()),
        Data::Error(error) => Cell::of_text(error),
    }
}

/// A format counts where it changes the meaning: for a percentage, and for a code with leading zeros.
fn number(value: f64, format: &str) -> Cell {
    // A percent sign that is quoted or escaped is only a suffix.
    let is_percentage = format.split('"').step_by(2).any(|unquoted| unquoted.replace("\\%", "").contains('%'));
    let code = format.replace('\\', "");
    let is_code = code.starts_with("00") && code.chars().all(|c| matches!(c, '0' | '-' | ' '));
    if is_percentage {
        Cell::of_text(format_args!("{}%", rounded(100.0 * value)))
    } else if is_code && value >= 0.0 && value.fract() == 0.0 {
        Cell::of_text(padded(value, &code))
    } else if value.is_finite() {
        Cell::Json(rounded(value).to_string().into())
    } else {
        Cell::of_text(value)
    }
}

/// 12345678 under `000-00-0000` is `012-34-5678`.
fn padded(value: f64, code: &str) -> String {
    let mut digits = value.to_string();
    let filled: Vec<_> = code.chars().rev().map(|c| if c == '0' { digits.pop().unwrap_or('0') } else { c }).collect();
    digits.extend(filled.into_iter().rev());
    digits
}

/// To the 15 digits that spreadsheets show, so that 0.1 + 0.2 is 0.3. A whole number keeps every digit.
fn rounded(value: f64) -> f64 {
    if value.fract() == 0.0 { value } else { format!("{value:.14e}").parse().unwrap_or(value) }
}

fn date_or_time(time: ExcelDateTime) -> Cell {
    let days = time.as_f64();
    // A time of day alone is a fraction of day 0.
    if time.is_datetime() && days >= 1.0 {
        return time.as_datetime().map_or_else(|| number(days, ""), Cell::date);
    }
    Cell::duration(i128::from((days * 86_400.0).round() as i64) * 1_000_000_000)
}

/// `PT09H30M00S`, as OpenDocument stores a time, becomes `09:30:00`.
fn clock_time(duration: &str) -> String {
    match duration.strip_prefix("PT").and_then(|rest| rest.strip_suffix('S')) {
        Some(parts) if parts.contains('H') && parts.contains('M') => parts.replace(['H', 'M'], ":"),
        _ => duration.into(),
    }
}
