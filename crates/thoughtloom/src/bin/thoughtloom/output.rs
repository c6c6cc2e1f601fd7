//! Printing: results to standard output, and everything else to standard error.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use console::style;
use thoughtloom::Error;
use thoughtloom::text::{printable, printable_json};

use crate::hints::as_flags;

const MOST_NOTES: usize = 20;

/// Prints a result exactly. A reader that has had enough, as `head` does, is no error.
pub fn exact(text: &str) -> Result<(), Error> {
    let mut output = std::io::stdout().lock();
    match output.write_all(text.as_bytes()).and_then(|()| output.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::system(format_args!("standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Prints a line of results, with nothing in it that a terminal would obey.
pub fn result(text: impl Display) -> Result<(), Error> {
    exact(&(printable(&text.to_string()) + "\n"))
}

/// Prints one JSON value, with every character that a terminal would obey escaped.
pub fn json(value: &impl serde::Serialize) -> Result<(), Error> {
    exact(&(printable_json(&serde_json::to_string(value).map_err(Error::system)?) + "\n"))
}

/// A path as it can be pasted into a shell.
#[cfg(feature = "eval")]
pub fn shell_word(path: &std::path::Path) -> String {
    let path = path.to_string_lossy();
    shlex::try_quote(&path).unwrap_or_default().into()
}

pub fn notes(notes: &[String]) {
    for note in notes.iter().take(MOST_NOTES) {
        warning("note:", note);
    }
    if notes.len() > MOST_NOTES {
        warning("note:", format_args!("and {} more", notes.len() - MOST_NOTES));
    }
}

pub fn status(text: impl Display) {
    line(style(printable(&as_flags(&text.to_string()))).for_stderr().dim());
}

pub fn warning(label: &str, text: impl Display) {
    line(format_args!("{} {}", style(label).for_stderr().yellow().bold(), printable(&as_flags(&text.to_string()))));
}

pub fn error(text: impl Display) {
    line(format_args!("{} {}", style("error:").for_stderr().red().bold(), printable(&as_flags(&text.to_string()))));
}

/// Unlike `eprintln!`, this does not panic when standard error is closed.
pub fn line(text: impl Display) {
    let _ = writeln!(std::io::stderr(), "{text}");
}
