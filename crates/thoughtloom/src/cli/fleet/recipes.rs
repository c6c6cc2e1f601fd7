//! A run's models, written down so that a worker can start the same ones with its own keys.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};
use thoughtloom_cluster::Host;
use thoughtloom_core::{ModelInfo, Run};
use thoughtloom_eval::Troupe;
use thoughtloom_providers::Pace;

use super::Worker;
use crate::cli::eval::models::{Lineup, configuration};
use crate::config::{Config, NamedModel};
use crate::plan::Plan;
use crate::{Builder, Error};

/// Each plan is a configuration in TOML.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Recipes {
    players: Vec<String>,
    adapters: BTreeMap<String, String>,
    judge: Option<String>,
    seed: Option<u64>,
    is_cached: bool,
    /// What the models proved to be on the submitter, in the order of [`models`].
    identities: Vec<String>,
}

impl Recipes {
    /// Starts the models here as well, though it calls none, so that the run file knows them as a local run would.
    pub async fn write(lineup: Lineup, is_quiet: bool) -> Result<(Self, Troupe), Error> {
        let write = |plan: &Plan| toml::to_string(&configuration(plan)).map_err(Error::system);
        let adapters = lineup.adapters.iter().map(|(path, plan)| Ok((path.clone(), write(plan)?)));
        let mut recipes = Self {
            players: lineup.players.iter().map(write).collect::<Result<_, _>>()?,
            adapters: adapters.collect::<Result<_, Error>>()?,
            judge: lineup.judge.as_ref().map(write).transpose()?,
            seed: lineup.players[0].seed,
            is_cached: lineup.players[0].is_cached,
            identities: Vec::new(),
        };
        let troupe = lineup.start(&Pace::default(), is_quiet).await?;
        recipes.identities = models(&troupe).map(|model| model.identity.clone()).collect();
        Ok((recipes, troupe))
    }

    /// Starts them on a worker, and refuses any that would not be the submitter's.
    pub async fn follow(self, worker: &Worker, concurrency: NonZeroUsize, pace: &Pace) -> Result<Troupe, Error> {
        let server = |model: &NamedModel| (model.model.split('/').next().map(String::from), model.base_url.clone());
        let (mut first_hosted, mut moved) = (None, Vec::new());
        let mut plan = |recipe: &String| {
            let mut config: Config =
                toml::from_str(recipe).map_err(|_| Error::input("the run's models are damaged"))?;
            let main = config.defaults.model.as_ref().and_then(|main| config.models.get(main));
            let hosted =
                main.into_iter().chain(config.models.values()).find(|model| !model.model.starts_with("local/"));
            first_hosted = first_hosted.take().or(hosted.map(server));
            for model in config.models.values_mut() {
                model.threads = worker.threads;
                if worker.base_url.is_some() && first_hosted == Some(server(model)) {
                    model.base_url.clone_from(&worker.base_url);
                    moved.push(model.model.clone());
                }
            }
            (config.defaults.seed, config.defaults.concurrency) = (self.seed, Some(concurrency));
            Builder::default().cache(self.is_cached && !worker.no_cache).plan(&config)
        };
        let players = self.players.iter().map(&mut plan).collect::<Result<_, _>>()?;
        let judge = self.judge.as_ref().map(&mut plan).transpose()?;
        let adapters = self.adapters.iter().map(|(path, recipe)| Ok((path.clone(), plan(recipe)?)));
        let lineup = Lineup { players, judge, adapters: adapters.collect::<Result<_, Error>>()? };

        let troupe = lineup.start(pace, worker.quiet).await?;
        for (ModelInfo { name, identity, .. }, wanted) in models(&troupe).zip(&self.identities) {
            let problem = match name.starts_with("local/") {
                _ if identity == wanted => continue,
                true => "has other weights on the worker than on the submitter; give both the same files",
                false if moved.contains(name) => {
                    worker.report(&format!("{name} is called at this worker's --base-url, not at the run's address"));
                    continue;
                }
                false => {
                    "would be called at another address than the submitter's, which came from a variable or has a \
                     password or query; give the worker --base-url"
                }
            };
            return Err(Error::input(format_args!("{name} {problem}")));
        }
        Ok(troupe)
    }
}

fn models(Troupe { players, judge }: &Troupe) -> impl Iterator<Item = &ModelInfo> {
    let runs = players.iter().map(|player| &player.run).chain(judge);
    let cast =
        runs.flat_map(|Run { cast, .. }| cast.agents.values().flat_map(|agent| &agent.model).chain([&cast.model]));
    cast.chain(players.iter().flat_map(|player| player.adapters.values())).map(|model| model.info())
}
