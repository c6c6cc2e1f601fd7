//! Starting a child for a program, and waiting for it.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::LazyLock;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};
use tokio::sync::Semaphore;

use crate::protocol::{GREETING, Limits, Outcome, Program, Request, VARIABLE};

/// A program for each core at once. More would only use up each other's time limits, and the machine's memory.
static CORES: LazyLock<Semaphore> =
    LazyLock::new(|| Semaphore::new(std::thread::available_parallelism().map_or(1, NonZeroUsize::get)));

/// Runs programs, each in a process of its own.
#[derive(Debug, Clone, Default)]
pub struct Sandbox {
    /// An executable that holds this crate. The default is the running one.
    pub executable: Option<PathBuf>,
    /// What each program may use.
    pub limits: Limits,
}

/// Why a program gave no output.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum SandboxError {
    /// The program failed, or met a limit. The message is for its author.
    #[error("{0}")]
    Program(String),
    /// No program can be run.
    #[error("the sandbox cannot be started: {0}")]
    Unavailable(String),
}

impl Sandbox {
    /// Gives what a program prints. Dropping the future kills it.
    pub async fn run(&self, program: Program) -> Result<String, SandboxError> {
        let _core = CORES.acquire().await;
        let unavailable = |error: std::io::Error| SandboxError::Unavailable(error.to_string());
        let child = self.start().map_err(unavailable)?;
        let request = Request { program, limits: self.limits };
        match tokio::time::timeout(self.limits.time, converse(child, &request)).await {
            Ok(outcome) => outcome.map_err(unavailable)?.map_err(SandboxError::Program),
            Err(_) => Err(SandboxError::Program(format!(
                "TimeoutError: the program was still running after {} seconds",
                self.limits.time.as_secs_f64()
            ))),
        }
    }

    fn start(&self) -> std::io::Result<Child> {
        let executable = match &self.executable {
            Some(path) => path.clone(),
            // This path still works after the file has been replaced, as by an upgrade under a running server.
            None if cfg!(target_os = "linux") => "/proc/self/exe".into(),
            None => std::env::current_exe()?,
        };
        let mut command = Command::new(executable);
        // Any other executable refuses the argument.
        command.arg("--thoughtloom-sandbox").env_clear().env(VARIABLE, "1");
        for name in ["LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT"] {
            command.envs(std::env::var_os(name).map(|value| (name, value)));
        }
        // Ctrl-C is the parent's to handle; in the child it would look like a crash.
        #[cfg(unix)]
        command.process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true).spawn()
    }
}

async fn converse(mut child: Child, request: &Request) -> std::io::Result<Outcome> {
    let mut input = child.stdin.take().expect("it is piped");
    let mut greeting = [0; GREETING.len()];
    let greeted = child.stdout.as_mut().expect("it is piped").read_exact(&mut greeting).await;
    if greeted.is_err() || greeting != GREETING.as_bytes() {
        return Err(std::io::Error::other("its executable is not this release of Thoughtloom"));
    }
    // A child that dies while it reads is dealt with below.
    let _ = input.write_all(&serde_json::to_vec(request)?).await;
    drop(input);

    let ended = child.wait_with_output().await?;
    Ok(serde_json::from_slice(&ended.stdout).unwrap_or_else(|_| {
        if String::from_utf8_lossy(&ended.stderr).contains("memory allocation") {
            return Err(request.limits.out_of_memory());
        }
        Err("the program crashed the interpreter, perhaps by nesting too deeply".into())
    }))
}
