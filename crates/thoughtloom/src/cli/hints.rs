//! The library's hints, as flags.

use crate::Hint;

/// The message with each of its hints as the flag that acts on it.
pub fn as_flags(message: &str) -> String {
    Hint::reword(message, flag).into()
}

fn flag(hint: Hint, value: Option<&str>) -> String {
    let name = match (hint, value) {
        (Hint::Directed, Some("false")) => return "--undirected".into(),
        (_, Some("false")) if matches!(hint, Hint::Header | Hint::Cache) => return format!("--no-{}", hint.name()),
        (Hint::Directed | Hint::Header, _) => return format!("--{}", hint.name()),
        (Hint::Between, _) => return "--source and --target".into(),
        (Hint::Kind, _) => "dataset",
        (Hint::Representation, _) => "as",
        (Hint::Rule, _) => "scorer",
        (Hint::Run, _) => "out",
        (Hint::Workers, _) => "temporal",
        _ => hint.name(),
    };
    let flag = format!("--{}", name.replace('_', "-"));
    value.map_or(flag.clone(), |value| format!("{flag} {value}"))
}
