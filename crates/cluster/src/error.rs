use thoughtloom_eval::EvalError;

pub(crate) type Result<T = (), E = ClusterError> = std::result::Result<T, E>;

/// Why work could not be sent, done or fetched. It holds no prompt and no key, so Temporal may see it.
#[derive(Debug, Clone, thiserror::Error)]
pub enum ClusterError {
    /// The user must change something.
    #[error("{0}")]
    Input(String),
    /// Temporal, the store or the machine failed.
    #[error("{0}")]
    System(String),
}

impl From<EvalError> for ClusterError {
    fn from(error: EvalError) -> Self {
        match error {
            EvalError::Input(message) => Self::Input(message),
            EvalError::System(message) => Self::System(message),
        }
    }
}

/// The first cause of an error, which is the only part of a network error that says anything.
pub(crate) fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}
