//! Wording the errors of Temporal and the store. No message holds a prompt or a key, so Temporal may see it.

/// The first cause of an error, which is the only part of a network error that says anything.
pub(crate) fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}
