//! A new user's home folder, with the manual's example files, in which commands are run.

use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::Value;
use thoughtloom::{Format, Trace};
use thoughtloom_core::pattern;
use thoughtloom_testkit::Server;

use crate::common::Sandbox;
use crate::common::servers::{Daemon, Temporal};
use crate::replies::Replies;

const DEFAULT_MODEL: &str = "local/HuggingFaceTB/SmolLM3-3B";
const REPLAYED_MODEL: &str = "openai/replayed";
const SERVER_ADDRESS: &str = "127.0.0.1:8642";
const TEMPORAL_ADDRESS: &str = "127.0.0.1:7233";

pub struct Shell {
    home: Sandbox,
    /// Where any call to an `openai/` model goes.
    upstream: Server,
    is_replaying: bool,
    /// A free port, in place of the one that the manual shows.
    address: String,
    temporal: Option<Temporal>,
    background: Vec<Daemon>,
}

impl Shell {
    pub fn on_the_default_model() -> Self {
        let shell = Self::new(Replies::default(), false);
        let models = Path::new(env!("CARGO_TARGET_TMPDIR")).join("models");
        std::fs::create_dir_all(&models).unwrap();
        std::fs::create_dir_all(shell.home.path(".cache/thoughtloom")).unwrap();
        std::os::unix::fs::symlink(models, shell.home.path(".cache/thoughtloom/models")).unwrap();
        shell
    }

    pub fn replaying(replies: Replies) -> Self {
        let shell = Self::new(replies, true);
        std::fs::create_dir_all(shell.home.path(".config/thoughtloom")).unwrap();
        let config =
            format!("defaults.model = {REPLAYED_MODEL:?}\nprices.{REPLAYED_MODEL:?} = {{ input = 0, output = 0 }}");
        shell.home.write(".config/thoughtloom/config.toml", config);
        shell
    }

    fn new(replies: Replies, is_replaying: bool) -> Self {
        let home = Sandbox::new();
        for file in files_in(&crate::project().join("docs/examples")) {
            std::fs::copy(&file, home.path("").join(file.file_name().unwrap())).unwrap();
        }
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        Self { home, upstream: replies.serve(), is_replaying, address, temporal: None, background: Vec::new() }
    }

    /// Gives what a command prints. One that ends in `&` is left running once it says that it is ready.
    pub fn run(&mut self, line: &str) -> String {
        let mut line =
            line.replace(SERVER_ADDRESS, &self.address).replace("cargo run --quiet --release --example ", "");
        if line.contains(TEMPORAL_ADDRESS) {
            line = line.replace(TEMPORAL_ADDRESS, &self.temporal.get_or_insert_with(Temporal::start).address);
        }
        let output = match line.strip_suffix(" &") {
            Some(line) => {
                let mut daemon = Daemon::start(&mut self.command(&format!("exec {line}")), Sandbox::new());
                let is_ready = |log: &str| pattern!(r"(Serving at|Listening).*\n").is_match(log);
                while !is_ready(&daemon.log()) && daemon.process.try_wait().unwrap().is_none() {
                    std::thread::sleep(Duration::from_millis(20));
                }
                let log = daemon.log();
                self.background.push(daemon);
                log
            }
            None => String::from_utf8(self.command(&format!("exec 2>&1; {line}")).output().unwrap().stdout).unwrap(),
        };
        self.as_a_user_sees(&output)
    }

    pub fn stop_background(&mut self) {
        self.background.clear();
    }

    /// Every trace so far: of questions, in run files, and in the server.
    pub fn traces(&self) -> Vec<Value> {
        let mut traces = Vec::new();
        let saved = files_in(&self.home.path("")).into_iter().filter(|file| file.ends_with("trace.json"));
        for file in files_in(&self.home.path(".local/share/thoughtloom/traces")).into_iter().chain(saved) {
            traces.push(std::fs::read_to_string(file).unwrap());
        }
        for file in files_in(&self.home.path("")).iter().filter(|file| file.extension() == Some("db".as_ref())) {
            traces.extend(
                (1..)
                    .map_while(|result| Trace::from_run_file(file, result).ok())
                    .map(|trace| trace.render(Format::Json)),
            );
        }
        let client = reqwest::blocking::Client::builder().no_proxy().build().unwrap();
        let get = |path: &str| client.get(format!("http://{}{path}", self.address)).send()?.text();
        for run in pattern!(r#"href="(runs/[\w-]+)""#).captures_iter(&get("/runs").unwrap_or_default()) {
            traces.push(get(&format!("/{}.json", &run[1])).unwrap());
        }
        traces.iter().map(|trace| serde_json::from_str(trace).unwrap()).collect()
    }

    fn command(&self, line: &str) -> Command {
        let binaries = Path::new(env!("CARGO_BIN_EXE_thoughtloom")).parent().unwrap().display();
        let mut command = Command::new("bash");
        command.args(["-c", line]).current_dir(self.home.path("")).env_clear().env("HOME", self.home.path(""));
        command.env("PATH", format!("{binaries}:{binaries}/examples:{}", std::env::var("PATH").unwrap()));
        command.env("THOUGHTLOOM_PORT", self.address.rsplit(':').next().unwrap());
        command.env("OPENAI_BASE_URL", self.upstream.url());
        // The embedded model's default budget, which shapes a graph of thoughts.
        if self.is_replaying && pattern!(r" (ask|serve)\b").is_match(line) && !line.contains("--model") {
            command.env("THOUGHTLOOM_MAX_CALLS", "30");
        }
        command
    }

    /// With the manual's names for the folder, the ports and the model, and without the lines that stand for a progress bar.
    fn as_a_user_sees(&self, output: &str) -> String {
        let mut output = output.replace(self.home.path("").to_str().unwrap(), "~/");
        output = output.replace(&self.address, SERVER_ADDRESS).replace(REPLAYED_MODEL, DEFAULT_MODEL);
        if let Some(temporal) = &self.temporal {
            output = output.replace(&temporal.address, TEMPORAL_ADDRESS);
        }
        let lines = output.lines().filter(|line| !pattern!(r"\A[\d,]+ of [\d,]+ results").is_match(line));
        lines.map(|line| format!("{}\n", line.trim_end())).collect()
    }
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect();
    files.sort();
    files
}
