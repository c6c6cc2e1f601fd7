//! A real Temporal server, a real S3 server, and workers, each on loopback and each killed when it is dropped.

use std::fs::File;
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use super::{Sandbox, eventually};

pub const WORKER_KEY: &str = "sk-only-workers-have-this";

/// A process whose output goes to a file, so that it can be read meanwhile and never blocks.
pub struct Daemon {
    pub process: Child,
    log: PathBuf,
    _home: Sandbox,
}

impl Daemon {
    pub fn start(command: &mut Command, home: Sandbox) -> Self {
        let log = home.path("log");
        let file = File::create(&log).unwrap();
        let process = command.stdin(Stdio::null()).stdout(file.try_clone().unwrap()).stderr(file).spawn();
        Self { process: process.expect("`scripts/test --all` installs what this needs"), log, _home: home }
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    #[track_caller]
    pub fn wait_for(&self, words: &str) {
        eventually(|| self.log().contains(words));
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
        if std::thread::panicking() {
            eprintln!("{}", self.log().lines().take(40).collect::<Vec<_>>().join("\n"));
        }
    }
}

fn free_ports<const N: usize>() -> [u16; N] {
    [(); N].map(|()| TcpListener::bind("127.0.0.1:0").unwrap()).map(|listener| listener.local_addr().unwrap().port())
}

fn program(variable: &str, name: &str, line: &str) -> Command {
    let mut command = Command::new(std::env::var(variable).unwrap_or(name.into()));
    command.args(line.split_whitespace());
    command
}

pub struct Temporal {
    pub address: String,
    server: Option<Daemon>,
    data: Sandbox,
}

impl Temporal {
    pub fn start() -> Self {
        let mut temporal =
            Self { address: format!("127.0.0.1:{}", free_ports::<1>()[0]), server: None, data: Sandbox::new() };
        temporal.restart();
        temporal
    }

    /// Kills the server, and starts another on its database.
    pub fn restart(&mut self) {
        self.server = None;
        let line = format!(
            "server start-dev --headless --ip {} --db-filename temporal.db \
             --dynamic-config-value frontend.enableServerVersionCheck=false",
            self.address.replace(':', " --port ")
        );
        let mut command = program("TEMPORAL_CLI", "temporal", &line);
        command.current_dir(self.data.path("")).env("TEMPORAL_VERSION_CHECK_DISABLED", "1");
        self.server.insert(Daemon::start(&mut command, Sandbox::new())).wait_for("Server:");
    }

    /// Runs Temporal's own command against it.
    pub fn cli(&self, line: &str) -> String {
        let output = program("TEMPORAL_CLI", "temporal", line).args(["--address", &self.address]).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// Whether these words are anywhere in its database.
    pub fn has_stored(&self, words: &str) -> bool {
        let mut files = std::fs::read_dir(self.data.path("")).unwrap().map(|entry| entry.unwrap().path());
        files.any(|file| String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).contains(words))
    }

    /// A worker in a home of its own, with no sight of the submitter's files.
    pub fn worker(&self, flags: &[&str], variables: &[(&str, String)]) -> Daemon {
        let home = Sandbox::new();
        let mut command = home.command(&[&["worker", "--temporal", &self.address], flags].concat());
        let worker = Daemon::start(command.env("OPENAI_API_KEY", WORKER_KEY).envs(variables.iter().cloned()), home);
        worker.wait_for("Listening");
        worker
    }

    /// The flags that send a run here, through the folder `store`.
    pub fn flags(&self) -> String {
        format!("--temporal {} --store store", self.address)
    }
}

/// SeaweedFS with a bucket called `runs`, and the variables that reach it.
pub fn s3() -> (Daemon, Vec<(&'static str, String)>) {
    let (home, ports) = (Sandbox::new(), free_ports::<8>());
    let identity =
        r#"{"name": "test", "credentials": [{"accessKey": "id", "secretKey": "secret"}], "actions": ["Admin"]}"#;
    home.write("s3.json", format!(r#"{{"identities": [{identity}]}}"#));
    let parts = ["s3", "filer", "master", "volume"].into_iter().zip(ports.chunks(2));
    let flags: String =
        parts.map(|(part, two)| format!(" -{part}.port={} -{part}.port.grpc={}", two[0], two[1])).collect();
    let line = format!(
        "server -ip=127.0.0.1 -dir=. -s3 -s3.config=s3.json -s3.port.iceberg=0 -master.telemetry=false \
         -master.volumeSizeLimitMB=64 -volume.max=32 -volume.minFreeSpacePercent=0 {flags}"
    );
    let server = Daemon::start(program("SEAWEEDFS", "weed", &line).current_dir(home.path("")), home);
    let client = reqwest::blocking::Client::builder().no_proxy().build().unwrap();
    let (endpoint, filer) = (format!("http://127.0.0.1:{}", ports[0]), format!("http://127.0.0.1:{}", ports[2]));
    eventually(|| client.get(&endpoint).send().is_ok());
    assert!(client.post(format!("{filer}/buckets/runs/")).send().unwrap().status().is_success());
    let credentials = [("AWS_ACCESS_KEY_ID", "id".into()), ("AWS_SECRET_ACCESS_KEY", "secret".into())];
    (server, credentials.into_iter().chain([("AWS_ENDPOINT", endpoint)]).collect())
}
