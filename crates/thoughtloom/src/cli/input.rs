//! Reading a question and the files that go with it.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::Args;
use thoughtloom_files::decode;

use crate::files::{Mebibytes, read_bytes, read_text, read_within};
use crate::{Error, Question, Schema};

const TEXT_LIMIT: Mebibytes = Mebibytes(16);
const IMAGE_LIMIT: Mebibytes = Mebibytes(20);
const SCHEMA_LIMIT: Mebibytes = Mebibytes(1);
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

#[derive(Debug, Args)]
pub(super) struct QuestionArgs {
    /// The question; with - or none, it is read from standard input
    question: Option<String>,

    /// A text file or a picture to answer from; may be repeated
    #[arg(short, long, value_name = "FILE")]
    context: Vec<PathBuf>,

    /// Standing instructions, which every call sees
    #[arg(long, value_name = "TEXT")]
    system: Option<String>,

    /// A JSON Schema that the answer must fit
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
}

impl QuestionArgs {
    pub fn read(self) -> Result<Question, Error> {
        let text = match self.question.as_deref() {
            None if std::io::stdin().is_terminal() => String::new(),
            None | Some("-") => standard_input()?,
            Some(text) => text.into(),
        };
        if text.trim().is_empty() {
            return Err(Error::input("there is no question; give one as an argument or on standard input"));
        }
        let mut question = self.system.into_iter().fold(Question::new(text.trim()), Question::system);
        for path in &self.context {
            question = with_context(question, path)?;
        }
        Ok(self.schema.as_deref().map(schema).transpose()?.into_iter().fold(question, Question::answer_schema))
    }
}

fn standard_input() -> Result<String, Error> {
    let text = read_within(std::io::stdin().lock(), TEXT_LIMIT).and_then(|bytes| decode(&bytes));
    text.map_err(|problem| Error::input(format_args!("standard input: {problem}")))
}

fn with_context(question: Question, path: &Path) -> Result<Question, Error> {
    let bytes = read_bytes(path, IMAGE_LIMIT)?;
    // A text may start with `GIF`, but no picture is valid UTF-8.
    let picture = infer::get(&bytes)
        .map(|kind| kind.mime_type())
        .filter(|kind| IMAGE_TYPES.contains(kind) && str::from_utf8(&bytes).is_err());
    if let Some(media_type) = picture {
        return Ok(question.image(media_type, &bytes));
    }
    let text = read_within(bytes.as_slice(), TEXT_LIMIT).and_then(|bytes| decode(&bytes));
    let text = not_empty(path, text.map_err(|problem| Error::in_file(path, problem))?)?;
    // The name alone, so that prompts and the cache do not depend on where the file lies.
    Ok(question.context(path.file_name().unwrap_or_default().to_string_lossy(), text))
}

/// A text file with something in it.
pub(super) fn document(path: &Path) -> Result<String, Error> {
    not_empty(path, read_text(path, TEXT_LIMIT)?)
}

fn not_empty(path: &Path, text: String) -> Result<String, Error> {
    if text.trim().is_empty() { Err(Error::in_file(path, "it is empty; fill it in or leave it out")) } else { Ok(text) }
}

fn schema(path: &Path) -> Result<Schema, Error> {
    const CONSTRAINING: [&str; 10] =
        ["type", "properties", "items", "enum", "const", "$ref", "anyOf", "oneOf", "allOf", "required"];
    let refuse = |problem: &dyn std::fmt::Display| {
        Error::in_file(path, format_args!("{problem}; write a JSON Schema, such as {{\"type\": \"integer\"}}"))
    };
    let json: serde_json::Value =
        serde_json::from_str(&read_text(path, SCHEMA_LIMIT)?).map_err(|error| refuse(&error))?;
    // Any object is a valid schema, so an example answer given by mistake would constrain nothing.
    if !CONSTRAINING.iter().any(|keyword| json.get(keyword).is_some()) {
        return Err(refuse(&"it has no \"type\" or other keyword that shapes an answer"));
    }
    Schema::new(json).map_err(|error| refuse(&error))
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub(super) enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    pub fn symbol(self) -> char {
        ['.', ','][self as usize]
    }
}
