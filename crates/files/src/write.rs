//! Writing a file whole or not at all.

use std::fs::File;
use std::io;
use std::path::Path;

/// Replaces a file in one step, so that a crash or a full disk never leaves half of it.
pub fn write_with<T, E: From<io::Error>>(path: &Path, write: impl FnOnce(&File) -> Result<T, E>) -> Result<T, E> {
    // Renaming onto a link, a pipe or a device would replace it instead of writing to it.
    if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        return write(&File::create(path)?);
    }
    let folder = folder_of(path);
    std::fs::create_dir_all(folder)?;
    // Made like any file, so that it gets the user's usual permissions.
    let draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
    if let Ok(replaced) = path.metadata() {
        draft.as_file().set_permissions(replaced.permissions())?;
    }
    let result = write(draft.as_file())?;
    draft.persist(path).map_err(|failure| failure.error)?;
    Ok(result)
}

/// The folder that a file is in.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether both paths lead to one file that exists.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}
