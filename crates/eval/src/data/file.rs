//! Reading a dataset's files within a limit.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::de::DeserializeOwned;
use thoughtloom_files::{Mebibytes, read_text};
use thoughtloom_hints::Hint;
use thoughtloom_runner::{Result, RunError};

const LIMIT: Mebibytes = Mebibytes(1024);
/// A folder is searched this deep, which reaches GraCoRe's files from the top of its repository.
const DEPTH: usize = 4;

fn open(path: &Path) -> Result<File> {
    File::open(path).map_err(|error| RunError::in_file(path, format_args!("{error}; check the path")))
}

pub(crate) fn text(path: &Path) -> Result<String> {
    Ok(read_text(path, LIMIT)?)
}

/// The text as a stream, for a file that is too large to hold or of which only the start is wanted.
pub(super) fn stream(path: &Path) -> Result<impl BufRead + use<>> {
    Ok(BufReader::with_capacity(
        1 << 16,
        DecodeReaderBytesBuilder::new().strip_bom(true).utf8_passthru(true).build(open(path)?),
    ))
}

pub(super) fn json<T: DeserializeOwned>(path: &Path, what: &str) -> Result<T> {
    serde_json::from_str(&text(path)?).map_err(|error| not_of_kind(path, what, &error))
}

/// The records of an array or of JSON Lines.
pub(super) fn records<T: DeserializeOwned>(path: &Path, what: &str) -> Result<Vec<T>> {
    let text = text(path)?;
    let records = if text.trim_start().starts_with('[') {
        serde_json::from_str(&text)
    } else {
        serde_json::Deserializer::from_str(&text).into_iter().collect()
    };
    records.map_err(|error| not_of_kind(path, what, &error))
}

pub(super) fn not_of_kind(path: &Path, what: &str, error: &serde_json::Error) -> RunError {
    RunError::in_file(
        path,
        format_args!("{error}; it is damaged or is not {what} with its answers (see {})", Hint::Kind),
    )
}

/// The file itself, or the files in and under a folder, in order of name.
pub(super) fn all_under(path: &Path) -> Vec<PathBuf> {
    let children = |folder: PathBuf| match folder.read_dir() {
        Ok(entries) => entries
            .flatten()
            .filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
            .map(|entry| entry.path())
            .collect(),
        Err(_) => vec![folder],
    };
    let mut found = (0..DEPTH).fold(vec![path.to_owned()], |paths, _| paths.into_iter().flat_map(children).collect());
    found.retain(|path| !path.is_dir());
    found.sort();
    found
}

pub(super) fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// The name under which this system keeps a file. Windows forbids some signs that are in the names of HybridQA's tables.
pub(super) fn local_name(file: &str) -> String {
    let forbidden: &[char] = if cfg!(windows) { &[':', '*', '?', '"', '<', '>', '|'] } else { &[] };
    forbidden.iter().fold(file.into(), |name: String, &sign| name.replace(sign, &format!("%{:02X}", sign as u32)))
}
