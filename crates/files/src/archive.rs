//! The containers that office files come in.

use std::io::Cursor;

use zip::ZipArchive;

use crate::read::Mebibytes;

pub(crate) type Archive<'b> = ZipArchive<Cursor<&'b [u8]>>;

pub(crate) fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

/// The container of `.doc` and `.xls`, and of any office file that has a password.
pub(crate) fn is_compound_file(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\xd0\xcf\x11\xe0")
}

/// Opens a ZIP archive, unless it would unpack to more than the limit.
pub(crate) fn open(bytes: &[u8], limit: Mebibytes) -> Result<Archive<'_>, String> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut unpacked = 0_u64;
    for index in 0..archive.len() {
        unpacked = unpacked.saturating_add(archive.by_index_raw(index).map_err(damaged)?.size());
    }
    if unpacked > limit.0 << 20 { Err(format!("unpacked, {}", limit.exceeded())) } else { Ok(archive) }
}

pub(crate) fn damaged(error: impl std::fmt::Display) -> String {
    format!("it is damaged ({error}); save or copy it again")
}
