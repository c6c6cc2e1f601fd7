//! Checking for room before gigabytes are written.

use std::fs::{self};
use std::path::Path;

use crate::LocalError;

/// Refuses if `folder` cannot grow to `peak` bytes. What an interrupted try left in it counts towards them.
pub(crate) fn check_room(folder: &Path, peak: u64) -> Result<(), LocalError> {
    let needed = peak.saturating_sub(size_of(folder));
    // Some network disks do not say, and may well have room.
    match fs4::available_space(folder) {
        Ok(free) if free < needed => Err(LocalError::Failed(format!(
            "{}: preparing this model needs {} of disk, and {} is free; free some, or set THOUGHTLOOM_HOME to a \
             folder on another disk",
            folder.parent().unwrap_or(folder).display(),
            gigabytes(needed),
            gigabytes(free),
        ))),
        _ => Ok(()),
    }
}

/// The bytes in a file, or in all the files under a folder.
pub(crate) fn size_of(path: &Path) -> u64 {
    match path.read_dir() {
        Ok(entries) => entries.flatten().map(|entry| size_of(&entry.path())).sum(),
        Err(_) => path.metadata().map_or(0, |file| file.len()),
    }
}

fn gigabytes(bytes: u64) -> String {
    format!("{:.1} GB", bytes as f64 / 1e9)
}

/// The names in a folder, in order.
pub(crate) fn file_names(folder: &Path) -> Result<Vec<String>, LocalError> {
    let entries = fs::read_dir(folder).map_err(LocalError::io(folder))?;
    let mut names: Vec<_> = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
    // macOS leaves `._NAME` beside files on foreign disks.
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    Ok(names)
}
