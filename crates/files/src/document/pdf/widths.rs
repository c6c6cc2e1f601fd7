//! `pdf-extract` 0.12 misreads a range of characters that share a width, which is how browsers store a font's digits.

use pdf_extract::{Document, Object};

/// A font has no more characters than this, so longer ranges are cut.
const MOST_CHARACTERS: i64 = 1 << 16;

/// In all, since each width takes memory that a range in a hostile file does not.
const MOST_WIDTHS: usize = 1 << 20;

/// Rewrites each range in the fonts' tables of widths as the list that it stands for.
pub(super) fn spell_out_ranges(pdf: &mut Document) {
    let mut room = MOST_WIDTHS;
    let mut tables = Vec::new();
    for (&id, object) in &pdf.objects {
        let font = object.as_dict().ok().filter(|dictionary| dictionary.has_type(b"Font"));
        let table = font.and_then(|font| font.get_deref(b"W", pdf).and_then(Object::as_array).ok());
        tables.extend(table.and_then(|table| Some((id, without_ranges(table, &mut room)?))));
    }
    for (id, table) in tables {
        if let Ok(font) = pdf.get_dictionary_mut(id) {
            font.set("W", table);
        }
    }
}

/// An entry is a first character and a list, or a first character, a last one and a width.
fn without_ranges(mut table: &[Object], room: &mut usize) -> Option<Vec<Object>> {
    let mut entries = Vec::new();
    while !table.is_empty() {
        table = match table {
            [Object::Integer(first), Object::Integer(last), width, rest @ ..] => {
                let count = last.saturating_sub(*first).clamp(0, MOST_CHARACTERS - 1) as usize + 1;
                *room = room.checked_sub(count)?;
                entries.extend([Object::Integer(*first), vec![Object::Real(width.as_float().ok()?); count].into()]);
                rest
            }
            [first, list, rest @ ..] => {
                entries.extend([first.clone(), list.clone()]);
                rest
            }
            _ => return None,
        };
    }
    Some(entries)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_includes_its_last_character() {
        let list = |widths: &[f32]| Object::Array(widths.iter().copied().map(Object::Real).collect());
        let table = [3.into(), list(&[300.0]), 19.into(), 21.into(), 636.into()];
        let expected = vec![3.into(), list(&[300.0]), 19.into(), list(&[636.0; 3])];
        assert_eq!(without_ranges(&table, &mut 10), Some(expected));
        assert_eq!(without_ranges(&table, &mut 2), None);
    }
}
