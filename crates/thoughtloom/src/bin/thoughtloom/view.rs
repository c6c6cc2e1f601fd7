//! `thoughtloom view`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use clap::{Args, ValueEnum};
use thoughtloom::files::{self, is_same_file};
use thoughtloom::{Error, Format, History, Trace};

use crate::output;

/// Draw a trace as a page, a picture or a diagram
#[derive(Debug, Args)]
#[command(
    after_help = "Without -o, the result goes to standard output; on a terminal, a page opens in the browser instead.

Examples:
  thoughtloom view
  thoughtloom view run.json -o run.svg
  thoughtloom view --format dot | dot -Tpng > run.png"
)]
pub struct View {
    /// The trace [default: that of the last run]
    trace: Option<PathBuf>,

    /// Take the trace from a run file: that of the result with this number
    #[cfg(feature = "eval")]
    #[arg(long, value_name = "N", requires = "trace")]
    result: Option<i64>,

    /// What to write [default: by the output's extension, or else html]
    #[arg(short, long)]
    format: Option<Drawing>,

    /// The file to write
    #[arg(short, long, alias = "out", value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Drawing {
    #[value(alias = "htm")]
    Html,
    Svg,
    #[value(alias = "gv")]
    Dot,
    #[value(alias = "mmd")]
    Mermaid,
}

impl View {
    fn load(&self, path: &Path) -> Result<Trace, Error> {
        #[cfg(feature = "eval")]
        if let Some(result) = self.result {
            return Trace::from_run_file(path, result);
        } else if files::is_run_file(path) {
            return Err(Error::in_file(path, "this is a run file; pick a trace with --result N, or use `report`"));
        }
        Trace::load(path)
    }

    pub fn run(self) -> Result<(), Error> {
        let source = self.trace.clone().map_or_else(|| History::open()?.latest(), Ok)?;
        let output = self.output.clone().filter(|path| path != Path::new("-"));
        let drawing = self.format.map_or_else(|| by_extension(output.as_deref()), Ok)?;
        let text = self.load(&source)?.render(match drawing {
            Drawing::Html => Format::Html,
            Drawing::Svg => Format::Svg,
            Drawing::Dot => Format::Dot,
            Drawing::Mermaid => Format::Mermaid,
        });
        match output {
            Some(path) if is_same_file(&path, &source) => {
                Err(Error::in_file(&path, "this is the trace itself; name another file to write"))
            }
            Some(path) => files::write(&path, &text),
            None if drawing == Drawing::Html && std::io::stdout().is_terminal() => {
                let page = History::open()?.folder().join("view.html");
                files::write(&page, &text)?;
                open_in_browser(&page);
                output::result(page.display())
            }
            None => output::exact(&text),
        }
    }
}

fn by_extension(output: Option<&Path>) -> Result<Drawing, Error> {
    let Some((path, extension)) = output.zip(output.and_then(Path::extension)) else { return Ok(Drawing::Html) };
    Drawing::from_str(&extension.to_string_lossy(), true).map_err(|_| {
        Error::in_file(path, "its extension names no format; end it in .html, .svg, .dot or .mmd, or pass --format")
    })
}

/// Where there is no browser, the printed path is enough.
fn open_in_browser(page: &Path) {
    let opener = match std::env::consts::OS {
        "macos" => "open",
        "windows" => "explorer",
        _ => "xdg-open",
    };
    let _ = Command::new(opener).arg(page).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
}
