//! Tables in the workbooks of Excel and LibreOffice.

mod cells;
mod ods;

use std::io::Cursor;
use std::path::Path;

use calamine::{Dimensions, Reader, SheetType, SheetVisible, Sheets};
use thoughtloom_hints::Hint;

use self::cells::SheetCells;
use super::layout::{TITLE_ROWS, names};
use super::{Cell, LIMIT, Source, Table, WantedColumns};
use crate::archive::{self, is_zip};
use crate::read::FileError;

struct Workbook<'b> {
    sheets: Sheets<Cursor<&'b [u8]>>,
    bytes: &'b [u8],
}

impl Table {
    /// Reads the sheet that is named, or else the first visible one that has a header.
    pub(super) fn from_workbook(
        path: &Path,
        bytes: &[u8],
        sheet: Option<&str>,
        wanted: &impl WantedColumns,
    ) -> Result<Self, FileError> {
        let in_file = |problem: String| FileError::new(path, problem);
        let mut workbook = open(bytes).map_err(in_file)?;
        let mut chosen = Self { path: path.into(), ..Self::default() };
        for name in sheets_to_try(&workbook, sheet).map_err(in_file)? {
            let has_chosen = matches!(chosen.source, Source::Sheet(_));
            let cells = SheetCells::read(&mut workbook, &name, has_chosen);
            let cells = cells.map_err(|problem| in_file(format!("sheet {name:?}: {problem}")));
            if has_chosen {
                if cells.is_ok_and(|cells| header_in(&cells, wanted).is_some()) {
                    let cure = Hint::Sheet.set_to(&name);
                    chosen.notes.push(format!("sheet {name:?} has such columns too, and is not read; {cure} reads it"));
                }
                continue;
            }
            let cells = cells?;
            match header_in(&cells, wanted) {
                Some(header) => {
                    chosen.source = Source::Sheet(name);
                    chosen.take_sheet(cells, header, wanted)?;
                }
                None if chosen.columns.len() < 2 => chosen.take_likeliest_names(cells.rows.iter().take(TITLE_ROWS)),
                None => {}
            }
        }
        Ok(chosen)
    }

    fn take_sheet(
        &mut self,
        mut cells: SheetCells,
        header: usize,
        wanted: &impl WantedColumns,
    ) -> Result<(), FileError> {
        let header = cells.rows.drain(..=header).next_back().expect("the header is one of the rows");
        if let Some(&line) = cells.uncalculated_rows.iter().find(|&&line| line > header.line) {
            let problem = "a formula has never been calculated; open the workbook in a spreadsheet, and save it";
            return Err(self.error(line, problem));
        }
        self.take_names_from(&header);
        for row in cells.rows {
            if !self.is_layout(&row) {
                self.rows.push(row);
            }
        }
        for merged in cells.merged {
            self.fill_down(merged, cells.first_column);
        }
        self.drop_remarks(wanted);
        Ok(())
    }

    /// A cell that is merged over several rows stands for each of them, but is stored only in the first.
    fn fill_down(&mut self, Dimensions { start, end }: Dimensions, first_column: u32) {
        let Ok(first) = self.rows.binary_search_by_key(&(start.0 as usize + 1), |row| row.line) else { return };
        let Some(column) = start.1.checked_sub(first_column).map(|column| column as usize) else { return };
        let value = self.rows[first].cell(column).clone();
        let under = self.rows[first + 1..].iter_mut().take_while(|row| row.line <= end.0 as usize + 1);
        for cell in under.map_while(|row| row.cells.get_mut(column)).take_while(|cell| **cell == Cell::Null) {
            cell.clone_from(&value);
        }
    }
}

fn open(bytes: &[u8]) -> Result<Workbook<'_>, String> {
    if is_zip(bytes) {
        archive::open(bytes, LIMIT)?;
    }
    let opened = crate::panics::catch(|| calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).ok()).flatten();
    let workbook = opened.map(|sheets| Workbook { sheets, bytes });
    workbook.ok_or_else(|| "this is no workbook, or is damaged, or has a password; save it as .xlsx without one".into())
}

fn sheets_to_try(workbook: &Workbook<'_>, wanted: Option<&str>) -> Result<Vec<String>, String> {
    let sheets = workbook.sheets.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let Some(wanted) = wanted else {
        let visible = sheets.filter(|sheet| sheet.visible == SheetVisible::Visible);
        return Ok(visible.map(|sheet| sheet.name.clone()).collect());
    };
    let names: Vec<_> = sheets.map(|sheet| sheet.name.as_str()).collect();
    match names.iter().find(|name| name.trim().to_lowercase() == wanted.trim().to_lowercase()) {
        Some(&name) => Ok(vec![name.into()]),
        None => Err(format!("it has no sheet {wanted:?}; its sheets are {}", names.join(", "))),
    }
}

fn header_in(cells: &SheetCells, wanted: &impl WantedColumns) -> Option<usize> {
    cells.rows.iter().take(TITLE_ROWS).position(|row| wanted.are_in(&names(row)))
}
