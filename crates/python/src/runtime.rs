//! Running the library's futures from Python, and turning its errors into exceptions.

use std::pin::Pin;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::Duration;

use pyo3::create_exception;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use thoughtloom::{ErrorKind, Failure, Hint, Stop};
use tokio::runtime::Runtime;

use crate::threads::{self, Work};

create_exception!(thoughtloom, Error, PyException, "Something went wrong. The message says what would cure it.");
create_exception!(thoughtloom, InputError, Error, "A setting, a name or a file is wrong.");
create_exception!(thoughtloom, CallFailed, Error, "A strategy's call gave no result.");

const BETWEEN_CHECKS: Duration = Duration::from_millis(50);

static RUNTIME: LazyLock<std::io::Result<Runtime>> = LazyLock::new(Runtime::new);

/// The first exception of a user's function or of an interruption, to be raised when the work has wound down.
#[derive(Debug, Clone, Default)]
pub struct Raised(Arc<Mutex<Option<PyErr>>>);

impl Raised {
    /// Keeps the exception, and gives the failure that ends the run.
    pub fn keep(&self, exception: PyErr) -> Failure {
        let failure = Failure::new(Stop::Rejected, exception.to_string());
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(exception);
        failure
    }

    fn take(&self) -> Option<PyErr> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

pub type Interrupt<'a> = Pin<Box<dyn Future<Output = ()> + Send + 'a>>;

/// Does some work without the interpreter's lock. Its interrupt completes when `check` raises.
///
/// Python handles Ctrl-C whenever the main thread runs any of its code, so that makes `check` raise too.
pub fn block_on<T: Send>(
    check: &Bound<'_, PyAny>,
    raised: &Raised,
    work: impl AsyncFnOnce(Interrupt<'_>) -> Result<T, thoughtloom::Error> + Send,
) -> PyResult<T> {
    let runtime = RUNTIME.as_ref().map_err(|error| Error::new_err(error.to_string()))?;
    let _work = Work::start()?;
    let py = check.py();
    let check = check.as_unbound();
    let interrupt = async {
        loop {
            tokio::time::sleep(BETWEEN_CHECKS).await;
            if let Err(exception) = threads::check().and_then(|()| Python::attach(|py| check.call0(py).map(drop))) {
                raised.keep(exception);
                return;
            }
        }
    };
    let result = py.detach(|| runtime.block_on(work(Box::pin(interrupt))));
    if let Some(exception) = raised.take() {
        return Err(exception);
    }
    // The listener may have raised since the last check.
    check.call0(py)?;
    result.map_err(exception)
}

pub fn exception(error: thoughtloom::Error) -> PyErr {
    let message = as_arguments(&error.to_string());
    if error.kind() == ErrorKind::Input { InputError::new_err(message) } else { Error::new_err(message) }
}

/// The message with each of its hints as a keyword argument.
pub fn as_arguments(message: &str) -> String {
    let argument = |hint: Hint, value: Option<&str>| {
        let name = match hint {
            Hint::Between => return "source=… and target=…".into(),
            Hint::Param => "params",
            Hint::Prompt => "prompts",
            Hint::Rule => "scorers",
            Hint::Run => "run_file",
            _ => hint.name(),
        };
        match value {
            None => format!("{name}=…"),
            Some("true") => format!("{name}=True"),
            Some("false") => format!("{name}=False"),
            Some(value) => format!("{name}={:?}", value.trim_matches('"')),
        }
    };
    Hint::reword(message, argument).into()
}
