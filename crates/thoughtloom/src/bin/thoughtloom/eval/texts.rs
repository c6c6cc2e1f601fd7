//! Flags whose value is a text, or `@FILE` for a file's.

use std::path::Path;

use thoughtloom::text::excerpt;
use thoughtloom::{BuiltInScorer, Error, files};

/// A text, with a name that tells it from others in a report.
#[derive(Debug, Clone)]
pub struct NamedText {
    pub name: String,
    pub text: String,
}

impl NamedText {
    /// A file's text goes by the file's name, and any other by its start.
    pub fn read(value: &str) -> Result<Self, Error> {
        Ok(match value.strip_prefix('@').map(Path::new) {
            Some(path) => Self {
                name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
                text: files::read_text(path)?.trim().into(),
            },
            None => Self { name: format!("“{}”", excerpt(value, 40)), text: value.into() },
        })
    }

    /// Those whose starts are the same are numbered.
    pub fn read_all(values: &[String]) -> Result<Vec<Self>, Error> {
        let mut texts = values.iter().map(|value| Self::read(value)).collect::<Result<Vec<_>, _>>()?;
        for at in (1..texts.len()).rev() {
            let earlier = texts[..at].iter().filter(|other| other.name == texts[at].name).count();
            if earlier > 0 {
                texts[at].name += &format!(" {}", earlier + 1);
            }
        }
        Ok(texts)
    }
}

/// The scorer that a spec names. A rubric may be in a file.
pub fn scorer(spec: &str) -> Result<BuiltInScorer, Error> {
    let spec = match spec
        .split_once(":@")
        .filter(|(kind, _)| kind.rsplit('=').next() == Some("rubric") && !kind.contains(':'))
    {
        Some((kind, path)) => format!("{kind}:{}", files::read_text(path)?),
        None => spec.into(),
    };
    spec.parse().map_err(|problem| Error::input(format_args!("--scorer: {problem}")))
}
