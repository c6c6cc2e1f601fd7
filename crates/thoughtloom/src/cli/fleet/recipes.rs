//! A run's models, written down so that a worker can start the same ones with its own keys.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};
use thoughtloom_cluster::WorkerHost;
use thoughtloom_core::{ModelInfo, RunSettings};
use thoughtloom_eval::EvalModels;
use thoughtloom_providers::RateLimit;

use super::Worker;
use crate::cli::eval::models::{ModelPlans, configuration};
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
    pub async fn write(model_plans: ModelPlans, is_quiet: bool) -> Result<(Self, EvalModels), Error> {
        let write = |plan: &Plan| toml::to_string(&configuration(plan)).map_err(Error::system);
        let adapters = model_plans.adapters.iter().map(|(path, plan)| Ok((path.clone(), write(plan)?)));
        let mut recipes = Self {
            players: model_plans.players.iter().map(write).collect::<Result<_, _>>()?,
            adapters: adapters.collect::<Result<_, Error>>()?,
            judge: model_plans.judge.as_ref().map(write).transpose()?,
            seed: model_plans.players[0].seed,
            is_cached: model_plans.players[0].is_cached,
            identities: Vec::new(),
        };
        let eval_models = model_plans.start(&RateLimit::default(), is_quiet).await?;
        recipes.identities = models(&eval_models).map(|model| model.identity.clone()).collect();
        Ok((recipes, eval_models))
    }

    /// Starts them on a worker, and refuses any that would not be the submitter's.
    pub async fn follow(
        self,
        worker: &Worker,
        concurrency: NonZeroUsize,
        rate_limiter: &RateLimit,
    ) -> Result<EvalModels, Error> {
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
        let model_plans = ModelPlans { players, judge, adapters: adapters.collect::<Result<_, Error>>()? };

        let eval_models = model_plans.start(rate_limiter, worker.quiet).await?;
        for (ModelInfo { name, identity, .. }, wanted) in models(&eval_models).zip(&self.identities) {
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
        Ok(eval_models)
    }
}

fn models(EvalModels { players, judge }: &EvalModels) -> impl Iterator<Item = &ModelInfo> {
    let runs = players.iter().map(|player| &player.run).chain(judge);
    let called = runs.flat_map(|RunSettings { models, .. }| {
        models.agents.values().flat_map(|agent| &agent.model).chain([&models.main])
    });
    called.chain(players.iter().flat_map(|player| player.adapters.values())).map(|model| model.info())
}
