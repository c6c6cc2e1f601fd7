//! `thoughtloom serve`.

use std::net::{IpAddr, Ipv4Addr};
use std::num::NonZeroU32;
use std::time::Duration;

use clap::Args;
use thoughtloom::text::parse_duration;
use thoughtloom::{Error, Server};

use crate::flags::set;
use crate::model_args::{MODEL_HELP, ModelArgs};
use crate::process::{block_on, interruption};
use crate::{hints, output};

/// Serve every strategy behind an OpenAI-compatible address
#[derive(Debug, Args)]
#[command(
    after_help = "A request's model picks the strategy: agot, auto, agot:max_depth=2, agot/MODEL or a configured name. Any other
name is passed through.

Examples:
  thoughtloom serve
  thoughtloom serve --model ollama/qwen3 --max-calls 60
  THOUGHTLOOM_API_KEY=… thoughtloom serve --host 0.0.0.0 --config best.toml"
)]
pub struct Serve {
    /// A strategy, or a workflow's file, for the main model's name to stand for; NAME.toml is also served as NAME
    #[arg(short, long)]
    strategy: Option<String>,

    /// The address to listen on; any but loopback needs a key
    #[arg(long, env = "THOUGHTLOOM_HOST", default_value = "127.0.0.1", value_parser = address)]
    host: IpAddr,

    /// The port; 0 takes a free one
    #[arg(short, long, env = "THOUGHTLOOM_PORT", default_value_t = 8642, value_name = "N")]
    port: u16,

    /// The key that clients must send; the variable keeps it out of the list of processes
    #[arg(long, env = "THOUGHTLOOM_API_KEY", hide_env_values = true, value_name = "KEY")]
    api_key: Option<String>,

    /// Another name by which loopback is reached, such as host.docker.internal; may be repeated
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,

    /// A site whose pages may call the server, such as http://localhost:3000; may be repeated
    #[arg(long, value_name = "ORIGIN")]
    allow_origin: Vec<String>,

    /// The deepest that a client may nest graphs
    #[arg(long, default_value_t = 2, value_name = "N")]
    max_depth: usize,

    /// The most requests at once, with one more counted for each MiB of a body; others get 429
    #[arg(long, default_value = "1024", value_name = "N")]
    max_requests: NonZeroU32,

    /// The largest body
    #[arg(long, default_value_t = 32, value_name = "MIB", value_parser = clap::value_parser!(u16).range(1..=2048))]
    max_body: u16,

    /// The finished runs to keep in memory for the page; 0 keeps and shows none
    #[arg(long, default_value_t = 100, value_name = "N")]
    keep_runs: usize,

    /// Replay calls from the cache, and store them
    #[arg(long, conflicts_with = "no_cache")]
    cache: bool,

    /// How long a silent stream waits before it sends a comment
    #[arg(long, default_value = "10s", value_name = "TIME", value_parser = parse_duration)]
    keep_alive: Duration,

    /// How long a shutdown waits for the requests in flight
    #[arg(long, default_value = "2m", value_name = "TIME", value_parser = parse_duration)]
    drain: Duration,

    #[arg(short, long, env = "THOUGHTLOOM_MODEL", help = format!("{MODEL_HELP}; may be repeated"), help_heading = "Model")]
    model: Vec<String>,

    #[command(flatten)]
    calling: ModelArgs,
}

fn address(text: &str) -> Result<IpAddr, &'static str> {
    let by_name = || (text == "localhost").then_some(Ipv4Addr::LOCALHOST.into());
    text.trim_matches(['[', ']'])
        .parse()
        .ok()
        .or_else(by_name)
        .ok_or("give an IP address, such as 127.0.0.1 or 0.0.0.0")
}

impl Serve {
    pub fn run(self) -> Result<(), Error> {
        let server = self.server()?;
        // Each request takes a connection in and may take one out, and the usual limit is 1,024 in all.
        let _ = rlimit::increase_nofile_limit(u64::MAX);
        block_on(async {
            let listening = server.bind((self.host, self.port)).await?;
            let address = listening.address();
            let announce = async {
                output::status(format_args!(
                    "Serving at http://{address}/v1, with recent runs at http://{address}/runs"
                ));
                std::future::pending().await
            };
            // The signals are listened for before anyone is told that the server is up.
            let shutdown = async {
                tokio::select! {
                    biased;
                    () = interruption() => output::status("Finishing the requests in flight; another signal cuts them off"),
                    () = announce => {}
                }
            };
            listening.serve_until(shutdown, interruption()).await
        })
    }

    fn server(&self) -> Result<Server, Error> {
        let loom = self.calling.builder(None, false)?.build_lazily()?;
        let mut server = loom
            .server()
            .max_depth(self.max_depth)
            .max_requests(self.max_requests)
            .max_body(usize::from(self.max_body) << 20)
            .keep_runs(self.keep_runs)
            .cache(self.cache)
            .keep_alive(self.keep_alive)
            .drain(self.drain)
            .word_hints(hints::flag);
        server = set(server, self.strategy.as_ref(), Server::strategy);
        server = set(server, self.api_key.as_ref(), Server::api_key);
        server = self.model.iter().fold(server, Server::model);
        server = self.allow_host.iter().fold(server, Server::allow_host);
        Ok(self.allow_origin.iter().fold(server, Server::allow_origin))
    }
}
