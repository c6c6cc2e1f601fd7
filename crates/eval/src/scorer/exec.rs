//! The user's own program as a scorer. It starts once, and answers each line of JSON with another.

use std::process::Stdio;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use thoughtloom_core::text::excerpt;
use thoughtloom_core::{Answer, Failure, Stop};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::Mutex;

use crate::item::Item;
use crate::score::Score;

const LONGEST_LINE: u64 = 1 << 20;
const TIMEOUT: Duration = Duration::from_secs(300);

pub(super) struct Exec {
    /// Errors name only the program, since its arguments may hold keys.
    program: String,
    arguments: Vec<String>,
    state: Mutex<State>,
}

#[derive(Default)]
enum State {
    #[default]
    Idle,
    Running(Box<Process>),
    Failed(Failure),
}

/// Dropping it closes the program's input, so that it ends by itself.
struct Process {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

#[derive(Deserialize)]
struct Ruling {
    score: Value,
    feedback: Option<String>,
}

impl Exec {
    pub fn new(command: &str) -> Result<Self, String> {
        let mut words = shlex::split(command).unwrap_or_default().into_iter();
        let program = words.next().ok_or("the scorer's command has an unclosed quote")?;
        if program.contains('=') {
            return Err("the scorer's command is not run by a shell; put `env` before its variables".into());
        }
        Ok(Self { program, arguments: words.collect(), state: Mutex::default() })
    }

    /// Any fault of the program is fatal, so that it is never taken for a wrong answer.
    pub async fn score(&self, item: &Item, answer: &Answer) -> Result<Score, Failure> {
        let request = item.case_for_scorer(answer);
        let mut state = self.state.lock().await;
        // It is taken out meanwhile, so that a cancelled exchange never leaves its line for the next one.
        let process = match std::mem::take(&mut *state) {
            State::Idle => self.start(),
            State::Running(process) => Ok(process),
            State::Failed(failure) => {
                *state = State::Failed(failure.clone());
                return Err(failure);
            }
        };
        let exchange = async {
            let mut process = process?;
            let ruled = tokio::time::timeout(TIMEOUT, process.exchange(&request)).await;
            let ruled = ruled.unwrap_or(Err("it gave no line in 5 minutes; flush its output after each".into()));
            if ruled.is_err() {
                let _ = process.child.start_kill();
            }
            Ok::<_, String>((ruled?, process))
        };
        match exchange.await {
            Ok((score, process)) => {
                *state = State::Running(process);
                Ok(score)
            }
            Err(problem) => {
                let message = format!("the scorer {} failed on item {:?}: {problem}", self.program, item.id);
                let failure = Failure::new(Stop::Rejected, message);
                *state = State::Failed(failure.clone());
                Err(failure)
            }
        }
    }

    fn start(&self) -> Result<Box<Process>, String> {
        let mut command = Command::new(&self.program);
        // Into a pipe, Python would hold its lines back until it ends.
        command.args(&self.arguments).env("PYTHONUNBUFFERED", "1").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().map_err(|error| format!("it did not start: {error}; check its command"))?;
        let input = child.stdin.take().expect("it is piped");
        let output = BufReader::new(child.stdout.take().expect("it is piped"));
        Ok(Process { child, input, output }.into())
    }
}

impl Process {
    async fn exchange(&mut self, request: &Value) -> Result<Score, String> {
        let request = format!("{request}\n");
        let mut line = Vec::new();
        let mut output = (&mut self.output).take(LONGEST_LINE);
        // Both at once, or a program that writes before it has read everything would block us both.
        let (_, read) = tokio::join!(self.input.write_all(request.as_bytes()), output.read_until(b'\n', &mut line));
        if !matches!(read, Ok(1..)) {
            return Err("it ended without a score; mend it, and the same command goes on from here".into());
        }
        read_ruling(&line).ok_or_else(|| {
            let line = excerpt(&String::from_utf8_lossy(&line), 200);
            format!(r#"it wrote `{line}`; write one line such as {{"score": 0.5}}, with a score from 0 to 1"#)
        })
    }
}

fn read_ruling(line: &[u8]) -> Option<Score> {
    let Ruling { score, feedback } = serde_json::from_slice(line).ok()?;
    let credit = score.as_f64().or(score.as_bool().map(f64::from)).filter(|credit| (0.0..=1.0).contains(credit))?;
    let mut score = Score::credit(credit);
    score.feedback = feedback;
    Some(score)
}

impl std::fmt::Debug for Exec {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Exec").field("program", &self.program).finish_non_exhaustive()
    }
}
