//! The process: its runtime, its signals and how it ends.

use thoughtloom::Error;

/// How the process ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    BadInput = 2,
    #[cfg(feature = "eval")]
    Regression = 3,
    Interrupted = 130,
}

/// Runs async work. Blocking work that outlives it, such as an interrupted conversion, is not waited for long.
pub fn block_on<T>(work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    let runtime = tokio::runtime::Runtime::new().map_err(Error::system)?;
    let result = runtime.block_on(work);
    crate::progress::clear();
    runtime.shutdown_timeout(std::time::Duration::from_secs(1));
    result
}

/// Completes on Ctrl-C or, on Unix, a request to terminate or a closed terminal.
pub async fn interruption() {
    #[cfg(unix)]
    {
        use std::io::IsTerminal;
        use std::task::Poll;

        use tokio::signal::unix::{SignalKind, signal};
        let kinds = [SignalKind::interrupt(), SignalKind::terminate()];
        // Listening for a hang-up would undo `nohup`, which also takes the terminal away.
        let kinds = kinds.into_iter().chain(std::io::stderr().is_terminal().then(SignalKind::hangup));
        if let Ok(mut signals) = kinds.map(signal).collect::<Result<Vec<_>, _>>() {
            let mut any = |cx: &mut std::task::Context<'_>| {
                signals.iter_mut().map(|signal| signal.poll_recv(cx)).find(Poll::is_ready)
            };

            std::future::poll_fn(|cx| any(cx).unwrap_or(Poll::Pending)).await;
            return;
        }
    }
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}

/// Makes llama.cpp's threads sleep soon when they wait for each other. If this fails, the command only runs slower.
///
/// By default they spin for milliseconds. Beside a busy process, that spends a thread's turn on waiting for one that is
/// not running. GNU OpenMP reads its settings before `main`, so only a new start can change them.
#[cfg(all(feature = "local", target_os = "linux"))]
pub fn restart_with_short_spins() {
    use std::env;
    use std::os::unix::process::CommandExt;

    let is_chosen = ["GOMP_SPINCOUNT", "OMP_WAIT_POLICY"].into_iter().any(|name| env::var_os(name).is_some());
    let mut arguments = env::args_os();
    if let (false, Ok(program), Some(name)) = (is_chosen, env::current_exe(), arguments.next()) {
        let _ = std::process::Command::new(program).arg0(name).args(arguments).env("GOMP_SPINCOUNT", "400").exec();
    }
}
