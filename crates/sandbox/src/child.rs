//! The child's side.
//!
//! Any executable that links this crate can be a sandbox: when it is started with the variable set, it does that job
//! before its `main` would run, and exits. So a user's program needs no second executable and no call of its own.

use std::io::Write;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use crate::interpreter;
use crate::protocol::{GREETING, Limits, Outcome, Request, VARIABLE};

/// Parsing and comparing recurse on a program's nesting.
const STACK_BYTES: usize = 64 << 20;
const BETWEEN_CHECKS: Duration = Duration::from_millis(10);

// SAFETY: unless the variable is set, it only reads that. Otherwise the process is the sandbox's alone, and uses only
// allocation, threads and the standard streams, which need nothing that `main` sets up.
#[allow(unsafe_code, reason = "it must run before `main`")]
#[ctor::ctor(unsafe)]
fn serve_if_asked() {
    if std::env::var_os(VARIABLE).is_some() {
        std::process::exit(i32::from(serve().is_err()));
    }
}

fn serve() -> std::io::Result<()> {
    let mut output = std::io::stdout();
    output.write_all(GREETING.as_bytes())?;
    output.flush()?;
    let request: Request = serde_json::from_reader(std::io::stdin().lock())?;
    #[cfg(unix)]
    restrict(&request.limits);
    serde_json::to_writer(&mut output, &supervise(request)?)?;
    output.flush()
}

/// Runs the interpreter on a thread, and watches its memory. The time is watched too, in case the parent has died.
fn supervise(Request { program, limits }: Request) -> std::io::Result<Outcome> {
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || sender.send(interpreter::run(&program, &limits)))?;
    let started = Instant::now();
    while started.elapsed() < 2 * limits.time {
        match receiver.recv_timeout(BETWEEN_CHECKS) {
            Ok(outcome) => return Ok(outcome),
            Err(RecvTimeoutError::Disconnected) => break,
            Err(RecvTimeoutError::Timeout) => {}
        }
        if memory_stats::memory_stats().is_some_and(|used| used.physical_mem > limits.memory) {
            return Ok(Err(limits.out_of_memory()));
        }
    }
    Err(std::io::Error::other("the interpreter gave no outcome"))
}

/// Has the system refuse what the interpreter should never try, and any one allocation that would outrun the watch.
#[cfg(unix)]
fn restrict(limits: &Limits) {
    use rlimit::Resource;

    let memory = (2 * limits.memory + STACK_BYTES) as u64;
    for (resource, most) in [(Resource::DATA, memory), (Resource::FSIZE, 0), (Resource::CORE, 0)] {
        // It fails only where the limit is lower already, or is not supported.
        let _ = resource.set(most, most);
    }
}
