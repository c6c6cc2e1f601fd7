//! Reading the files that go with a question, and writing a file whole or not at all.
//!
//! Text may be in any usual encoding, and may be 16 MiB long.

use std::io::{Read, Write};
use std::path::Path;

use thoughtloom_core::{Question, Schema};
use thoughtloom_files::document::{self, TEXT_LIMIT};
pub use thoughtloom_files::is_same_file;
use thoughtloom_files::{Mebibytes, decode, read_bytes, read_within, write_with};

use crate::error::Error;

const DOCUMENT_LIMIT: Mebibytes = Mebibytes(256);
const IMAGE_LIMIT: Mebibytes = Mebibytes(20);
const SCHEMA_LIMIT: Mebibytes = Mebibytes(1);
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/// Reads a text file. An empty one is refused.
pub fn read_text(path: impl AsRef<Path>) -> Result<String, Error> {
    let path = path.as_ref();
    not_empty(path, read_text_within(path, TEXT_LIMIT)?)
}

/// Reads text from a stream, which errors call `name`.
pub fn read_stream(stream: impl Read, name: &str) -> Result<String, Error> {
    let text = read_within(stream, TEXT_LIMIT).and_then(|bytes| decode(&bytes));
    text.map_err(|problem| Error::input(format_args!("{name}: {problem}")))
}

/// What was left out of a question's documents. It travels attached to the question, and ends among the trace's notes.
#[derive(Debug, Clone, Default)]
pub(crate) struct DocumentNotes(pub Vec<String>);

/// Adds a file for the question to be answered from: text, PDF, `.docx`, HTML or a picture.
pub fn add_context(mut question: Question, path: impl AsRef<Path>) -> Result<Question, Error> {
    let path = path.as_ref();
    let bytes = read_bytes(path, DOCUMENT_LIMIT).map_err(Error::input)?;
    // A text may start with `GIF`, but no picture is valid UTF-8.
    let picture = infer::get(&bytes)
        .map(|kind| kind.mime_type())
        .filter(|kind| IMAGE_TYPES.contains(kind) && str::from_utf8(&bytes).is_err());
    if let Some(media_type) = picture {
        let bytes = read_within(bytes.as_slice(), IMAGE_LIMIT).map_err(|problem| Error::in_file(path, problem))?;
        return Ok(question.image(media_type, &bytes));
    }
    let document = document::extract(path, &bytes).map_err(Error::input)?;
    // The name alone, so that prompts and the cache do not depend on where the file lies.
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if !document.scanned_pages.is_empty() {
        let pages: Vec<_> = document.scanned_pages.iter().map(u32::to_string).collect();
        let mut notes = question.attachment::<DocumentNotes>().cloned().unwrap_or_default();
        notes.0.push(format!(
            "{name}: these pages have little or no text, and their pictures were not read: {}",
            pages.join(", ")
        ));
        question = question.attach(notes);
    }
    Ok(question.context(name, not_empty(path, document.text)?))
}

/// Reads a JSON Schema for an answer.
pub fn read_schema(path: impl AsRef<Path>) -> Result<Schema, Error> {
    const CONSTRAINING: [&str; 10] =
        ["type", "properties", "items", "enum", "const", "$ref", "anyOf", "oneOf", "allOf", "required"];
    let path = path.as_ref();
    let refuse = |problem: &dyn std::fmt::Display| {
        Error::in_file(path, format_args!("{problem}; write a JSON Schema, such as {{\"type\": \"integer\"}}"))
    };
    let json: serde_json::Value =
        serde_json::from_str(&read_text_within(path, SCHEMA_LIMIT)?).map_err(|error| refuse(&error))?;
    // Any object is a valid schema, so an example answer given by mistake would constrain nothing.
    if !CONSTRAINING.iter().any(|keyword| json.get(keyword).is_some()) {
        return Err(refuse(&"it has no \"type\" or other keyword that shapes an answer"));
    }
    Schema::new(json).map_err(|error| refuse(&error))
}

/// Whether a file is a database, as a run file is.
pub fn is_run_file(path: impl AsRef<Path>) -> bool {
    let mut start = [0; 16];
    // Reading from a pipe would use it up.
    path.as_ref().is_file()
        && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *b"SQLite format 3\0"
}

/// Replaces a file in one step, so that a crash or a full disk never leaves half of it.
pub fn write(path: impl AsRef<Path>, contents: &str) -> Result<(), Error> {
    let path = path.as_ref();
    write_with(path, |mut file| file.write_all(contents.as_bytes())).map_err(|error| Error::unwritable(path, &error))
}

pub(crate) fn read_text_within(path: &Path, limit: Mebibytes) -> Result<String, Error> {
    thoughtloom_files::read_text(path, limit).map_err(Error::input)
}

/// Refuses to replace a file of another kind than `what`: it may be the command's own input.
pub(crate) fn check_replaceable(path: &Path, what: &str, is_one: impl FnOnce() -> bool) -> Result<(), Error> {
    if path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0) && !is_one() {
        return Err(Error::in_file(
            path,
            format_args!("this is something other than {what}; name another file to write"),
        ));
    }
    Ok(())
}

fn not_empty(path: &Path, text: String) -> Result<String, Error> {
    if text.trim().is_empty() { Err(Error::in_file(path, "it is empty; fill it in or leave it out")) } else { Ok(text) }
}
