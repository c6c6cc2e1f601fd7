//! `thoughtloom serve`.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use thoughtloom_core::{AgentModels, RunSettings};
use thoughtloom_providers::{Endpoint, Proxy};
use thoughtloom_serve::{Backend, Catalog, Guard, OtherModels, Server, listen};
use thoughtloom_strategies::STRATEGIES;

use super::model_args::{MODEL_HELP, ModelArgs};
use super::preparing::Preparing;
use super::running::EMBEDDED_CALL_LIMIT;
use super::{block_on, interruption, output};
use crate::config::{Config, parse_duration};
use crate::error::Internal;
use crate::home::Home;
use crate::models::{ModelPlan, SharedResources, default_model};
use crate::plan::Plan;
use crate::{Error, trained};

/// Enough for the paper's 140 calls and for asking again, but not for a client's `samples=1024`.
const HOSTED_CALL_LIMIT: u64 = 200;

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
pub(super) struct Serve {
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
        let guard = Guard::new(self.host, self.api_key.as_deref(), self.allow_host.clone(), self.allow_origin.clone())
            .ok_or_else(|| {
                Error::input(format_args!(
                    "other machines can reach {}, so it needs a key; set THOUGHTLOOM_API_KEY",
                    self.host
                ))
            })?;
        let config = self.calling.read_config(&Home::find(None)?)?;
        // Each request takes a connection in and may take one out, and the usual limit is 1,024 in all.
        let _ = rlimit::increase_nofile_limit(u64::MAX);
        block_on(async {
            let catalog = self.catalog(config).await?;
            let address = SocketAddr::new(self.host, self.port);
            let unavailable =
                |error| Error::system(format_args!("{address} cannot be listened on: {error}; try another --port"));
            let listener = listen(address).map_err(unavailable)?;
            let address = listener.local_addr().map_err(unavailable)?;
            let server = Server {
                catalog,
                guard,
                max_requests: self.max_requests,
                max_body: usize::from(self.max_body) << 20,
                kept_runs: self.keep_runs,
                is_cached: self.cache,
                keep_alive: self.keep_alive,
                drain: self.drain,
            };
            let announce = async {
                output::status(format_args!(
                    "Serving at http://{address}/v1, with recent runs at http://{address}/runs"
                ));
                std::future::pending().await
            };
            // The signals are listened for before anyone is told that the server is up.
            let stop = async {
                tokio::select! {
                    biased;
                    () = interruption() => output::status("Finishing the requests in flight; another signal cuts them off"),
                    () = announce => {}
                }
            };
            server.serve(listener, stop, interruption()).await.map_err(Error::system)
        })
    }

    /// The models that were named, and the configured hosted ones. No other embedded model is downloaded or loaded.
    async fn catalog(&self, config: Config) -> Result<Catalog, Error> {
        if self.model.is_empty() && config.defaults.model.is_none() {
            super::model_args::warn_if_default_is_small();
        }
        let default = [config.defaults.model.clone().unwrap_or(default_model().into())];
        let named: Vec<_> = if self.model.is_empty() { &default[..] } else { &self.model }.iter().collect();
        let start =
            async |name: &String| self.start(&self.calling.for_one_of(&named, name, &config), name, &config).await;
        let (main, endpoint, resources) = start(named[0]).await?;
        let (mut others, mut withheld) = (Vec::new(), Vec::new());
        for name in &named[1..] {
            others.push(start(name).await?.0);
        }
        for (name, settings) in config.models.iter().filter(|(name, _)| !named.contains(name)) {
            let is_embedded = settings.model.starts_with("local/");
            let started =
                if is_embedded { Err(Error::input("name it with --model to load it")) } else { start(name).await };
            match started {
                Ok((backend, ..)) => others.push(backend),
                Err(error) => {
                    output::warning("note:", format_args!("{name} is not served: {error}"));
                    withheld.push(name.clone());
                }
            }
        }
        // What is changed under the main model's own name is no part of any other model.
        let mut shared = main.run.clone();
        let own = config.models.get(&main.name).map(|named| named.agents.clone()).unwrap_or_default();
        shared.models.agents.retain(|agent, _| !own.contains_key(agent));
        let siblings = siblings(endpoint, shared, resources, config);
        Ok(Catalog::new(main, others, withheld, siblings, self.max_depth))
    }

    /// Each model has slots of its own, so that one which is slow or rate-limited holds up no other.
    async fn start(
        &self,
        flags: &ModelArgs,
        name: &str,
        config: &Config,
    ) -> Result<(Backend, Option<Endpoint>, SharedResources), Error> {
        let strategy = config.models.get(name).and_then(|settings| settings.strategy.as_deref());
        let strategy = strategy.map(trained::parse).transpose()?.map(Arc::new);
        let agents: Vec<_> = STRATEGIES.iter().flat_map(|entry| entry.agents).copied().collect();
        let flags = flags.casting(strategy.iter().flat_map(|strategy| trained::adapters(strategy)));
        let plan = flags.plan(Some(name.into()), config.clone(), "the server", &agents)?;
        let endpoint = endpoint(&plan);
        let limit = if endpoint.is_some() { HOSTED_CALL_LIMIT } else { EMBEDDED_CALL_LIMIT };
        let plan =
            Plan { budget: plan.budget.calls(plan.budget.max_calls.unwrap_or(limit)), is_cached: self.cache, ..plan };

        let upstream = endpoint.clone().map(Proxy::new).transpose().map_err(Internal::into_error)?;
        let (resources, preparing) = (plan.resources()?, Preparing::new(false));
        let run = plan.start_in(&resources, &|step: &str, bytes| preparing.show(step, bytes)).await?.run;
        output::status(format_args!("{name}, with a budget of {} for each question", run.budget));
        Ok((Backend { name: name.into(), run, upstream, strategy }, endpoint, resources))
    }
}

fn endpoint(plan: &Plan) -> Option<Endpoint> {
    if let ModelPlan::Hosted(endpoint) = &plan.models[&plan.main] { Some((**endpoint).clone()) } else { None }
}

/// Other models at the main one's address, under its agents and its budget.
fn siblings(endpoint: Option<Endpoint>, main: RunSettings, resources: SharedResources, config: Config) -> OtherModels {
    Box::new(move |model| {
        let sibling = endpoint
            .as_ref()
            .and_then(|endpoint| endpoint.sibling(model, |name| config.prices.get(name).map(|price| price.0)));
        let sibling = sibling.ok_or_else(|| format!("this server's upstream has no model {model:?}"))?;
        if main.budget.max_cost.is_some() && sibling.info().price.is_none() {
            return Err(format!("this server limits what a question costs, and has no price for {model:?}"));
        }
        let model = resources.apart().hosted(sibling).map_err(|error| error.to_string())?;
        Ok(RunSettings { models: AgentModels { main: model, ..main.models.clone() }, ..main.clone() })
    })
}
