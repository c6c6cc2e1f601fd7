//! The folders whose files a client may name.

use std::path::PathBuf;

use thoughtloom::Error;

#[derive(Debug, Clone)]
pub struct Roots(Vec<PathBuf>);

impl Roots {
    pub fn new(folders: &[PathBuf]) -> Result<Self, Error> {
        let resolved = |folder: &PathBuf| {
            let found = folder.canonicalize().ok().filter(|found| found.is_dir());
            found.ok_or_else(|| Error::in_file(folder, "there is no such folder; check --root"))
        };
        folders.iter().map(resolved).collect::<Result<_, _>>().map(Self)
    }

    /// The file, if it lies under a root once links are followed. A relative path is tried under each in turn.
    ///
    /// The refusal is the same whether or not a file exists, so that a client learns nothing of other folders.
    pub fn file(&self, path: &str) -> Result<PathBuf, Error> {
        let is_allowed = |file: &PathBuf| file.is_file() && self.0.iter().any(|root| file.starts_with(root));
        let found = self.0.iter().filter_map(|root| root.join(path).canonicalize().ok()).find(is_allowed);
        found.ok_or_else(|| Error::input(format_args!("{path:?} is no file that may be read. {}", self.describe())))
    }

    pub fn describe(&self) -> String {
        let folders: Vec<_> = self.0.iter().map(|root| root.to_string_lossy()).collect();
        match &folders[..] {
            [] => "This server was started without --root, so it reads no files: pass their text instead.".into(),
            folders => format!("Files are read only under {}.", folders.join(" and ")),
        }
    }
}
