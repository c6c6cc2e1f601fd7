//! Threads that run Python's code for native work, and ending them before the interpreter ends.
//!
//! Python kills a thread that is still inside it at exit, which aborts a process if Rust is on that thread's stack.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use pyo3::exceptions::asyncio::CancelledError;
use pyo3::prelude::*;

static IS_EXITING: AtomicBool = AtomicBool::new(false);
static AT_WORK: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// Lives for as long as the function that this thread runs is waited for.
    static WAITER: RefCell<Option<std::sync::Weak<()>>> = const { RefCell::new(None) };
}

/// Holds the exit back.
pub struct Work;

impl Work {
    pub fn start() -> PyResult<Self> {
        AT_WORK.fetch_add(1, SeqCst);
        let work = Self;
        check().map(|()| work)
    }
}

impl Drop for Work {
    fn drop(&mut self) {
        AT_WORK.fetch_sub(1, SeqCst);
    }
}

/// Fails if Python is exiting, or if this thread runs a function whose result is no longer wanted.
pub fn check() -> PyResult<()> {
    let is_abandoned = WAITER.with_borrow(|waiter| waiter.as_ref().is_some_and(|waiter| waiter.strong_count() == 0));
    if is_abandoned || IS_EXITING.load(SeqCst) { Err(cancelled()) } else { Ok(()) }
}

/// It is no `Exception`, so a function that tries again after errors does not catch it.
pub fn cancelled() -> PyErr {
    CancelledError::new_err("the run is over")
}

/// Runs Python's code on a thread that may block, since it can take long.
pub async fn call_python<T: Send + 'static>(
    call: impl FnOnce(Python<'_>) -> PyResult<T> + Send + 'static,
) -> PyResult<T> {
    let waiter = Arc::new(());
    let watch = Arc::downgrade(&waiter);
    let called = tokio::task::spawn_blocking(move || {
        WAITER.set(Some(watch));
        let result = Work::start().and_then(|_work| Python::attach(call));
        WAITER.set(None);
        result
    });
    called.await.unwrap_or_else(|stopped| std::panic::resume_unwind(stopped.into_panic()))
}

/// Cancels all work, and waits for the user's functions to return. The package calls it at exit.
#[pyfunction]
pub fn finish(py: Python<'_>) -> PyResult<()> {
    IS_EXITING.store(true, SeqCst);
    while AT_WORK.load(SeqCst) > 0 {
        py.detach(|| std::thread::sleep(Duration::from_millis(5)));
        py.check_signals()?;
    }
    Ok(())
}
