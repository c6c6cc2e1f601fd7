//! The library's hints, as flags.

use thoughtloom::Hint;

/// The message with each of its hints as the flag that acts on it.
pub fn as_flags(message: &str) -> String {
    Hint::reword(message, flag).into()
}

/// The same for each of some messages.
pub fn all_as_flags<'a>(messages: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    messages.into_iter().map(|message| as_flags(message)).collect()
}

pub fn flag(hint: Hint, value: Option<&str>) -> String {
    let name = match (hint, value) {
        (Hint::Directed, Some("false")) => return "--undirected".into(),
        (Hint::Header | Hint::Cache, Some("false")) => return format!("--no-{}", hint.name()),
        (Hint::Directed | Hint::Header, _) => return format!("--{}", hint.name()),
        (Hint::Between, _) => return "--source and --target".into(),
        // The variable keeps the key out of the list of processes.
        (Hint::ApiKey, _) => return "THOUGHTLOOM_API_KEY".into(),
        (Hint::Kind, _) => "dataset".into(),
        (Hint::Representation, _) => "as".into(),
        (Hint::Rule, _) => "scorer".into(),
        (Hint::Run, _) => "out".into(),
        (Hint::Workers, _) => "temporal".into(),
        _ => hint.name().replace('_', "-"),
    };
    match value {
        Some(value) => format!("--{name} {value}"),
        None => format!("--{name}"),
    }
}
