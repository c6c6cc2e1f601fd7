//! A run's models, written down so that a worker can start the same ones with its own keys.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroUsize};

use serde::{Deserialize, Serialize};
use thoughtloom_core::ModelInfo;
use thoughtloom_eval::EvalModels;
use thoughtloom_hints::Hint;
use thoughtloom_providers::RateLimit;

use crate::config::Config;
use crate::error::Error;
use crate::eval::models::{ModelPlans, configuration};
use crate::loom::Loom;
use crate::overrides::Overrides;
use crate::plan::Plan;
use crate::progress::Progress;
use crate::tools::ToolPlan;

/// Each plan, as a configuration in TOML.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct ModelConfigurations {
    answering: Vec<String>,
    adapters: BTreeMap<String, String>,
    judge: Option<String>,
    seed: Option<u64>,
    is_cached: bool,
    /// What the models proved to be on the submitter, in the order of [`all_models`].
    identities: Vec<String>,
}

/// Plans a run's models under a worker's own settings.
struct WorkerPlanner<'a> {
    run: &'a ModelConfigurations,
    worker: &'a Overrides,
    concurrency: NonZeroUsize,
    /// The provider and address of the run's first hosted model, which the worker's own address replaces.
    first_server: Option<(String, Option<String>)>,
    /// The models that are called at the worker's address.
    moved: Vec<String>,
}

impl ModelConfigurations {
    /// Starts the models here as well, though it calls none, so that the run file knows them as a local run would.
    pub async fn write(plans: ModelPlans, loom: &Loom) -> Result<(Self, EvalModels), Error> {
        let adapters = plans.adapters.iter().map(|(path, plan)| Ok((path.clone(), configuration(plan)?)));
        let mut written = Self {
            answering: plans.answering.iter().map(configuration).collect::<Result<_, _>>()?,
            adapters: adapters.collect::<Result<_, Error>>()?,
            judge: plans.judge.as_ref().map(configuration).transpose()?,
            seed: plans.answering[0].seed,
            is_cached: plans.answering[0].is_cached,
            identities: Vec::new(),
        };
        let models = plans.start(loom, &RateLimit::default()).await?;
        written.identities = all_models(&models).iter().map(|model| model.identity.clone()).collect();
        Ok((written, models))
    }

    /// Starts them on a worker, and refuses any that would not be the submitter's.
    pub async fn start(
        &self,
        worker: &Loom,
        concurrency: NonZeroUsize,
        rate_limit: &RateLimit,
    ) -> Result<EvalModels, Error> {
        let mut planner = WorkerPlanner {
            run: self,
            worker: &worker.0.overrides,
            concurrency,
            first_server: None,
            moved: Vec::new(),
        };
        let answering = self.answering.iter().map(|toml| planner.plan(toml)).collect::<Result<_, _>>()?;
        let judge = self.judge.as_ref().map(|toml| planner.plan(toml)).transpose()?;
        let adapters = self.adapters.iter().map(|(path, toml)| Ok((path.clone(), planner.plan(toml)?)));
        let plans = ModelPlans { answering, judge, adapters: adapters.collect::<Result<_, Error>>()? };
        let models = plans.start(worker, rate_limit).await?;

        for (ModelInfo { name, identity, .. }, wanted) in all_models(&models).into_iter().zip(&self.identities) {
            if identity == wanted {
                continue;
            }
            if name.starts_with("local/") {
                let problem = "has other weights on the worker than on the submitter; give both the same files";
                return Err(Error::input(format_args!("{name} {problem}")));
            }
            if !planner.moved.contains(name) {
                return Err(Error::input(format_args!(
                    "{name} would be called at another address than the submitter's, which came from a variable or has a \
                     password or query; give the worker {}",
                    Hint::BaseUrl
                )));
            }
            let news = format!("{name} is called at this worker's {}, not at the run's address", Hint::BaseUrl);
            worker.0.listener.tell(Progress::Status(&news));
        }
        Ok(models)
    }
}

impl WorkerPlanner<'_> {
    fn plan(&mut self, toml: &str) -> Result<Plan, Error> {
        let mut config: Config = toml::from_str(toml).map_err(|_| Error::input("the run's models are damaged"))?;
        let server = |model: &crate::config::NamedModel| (model.provider().to_owned(), model.base_url.clone());
        if self.first_server.is_none() {
            let main = config.defaults.model.as_ref().and_then(|main| config.models.get(main));
            self.first_server =
                main.into_iter().chain(config.models.values()).find(|model| !model.is_embedded()).map(server);
        }
        for model in config.models.values_mut() {
            model.threads = self.worker.threads.and_then(NonZeroU32::new);
            if self.worker.base_url.is_some() && self.first_server == Some(server(model)) {
                model.base_url.clone_from(&self.worker.base_url);
                self.moved.push(model.model.clone());
            }
        }
        config.defaults.seed = self.run.seed;
        config.defaults.concurrency = Some(self.concurrency);
        let cache = Some(self.run.is_cached && self.worker.cache != Some(false));
        let tools = ToolPlan { sandbox: self.worker.tools.sandbox.clone(), ..ToolPlan::default() };
        Overrides { cache, tools, home: self.worker.home.clone(), ..Overrides::default() }.plan(&config, |_| true)
    }
}

fn all_models(EvalModels { answering, judge }: &EvalModels) -> Vec<&ModelInfo> {
    let mut all = Vec::new();
    for settings in answering.iter().map(|setup| &setup.settings).chain(judge) {
        all.extend(settings.models.agents.values().filter_map(|agent| agent.model.as_ref()));
        all.push(&settings.models.main);
    }
    all.extend(answering.iter().flat_map(|setup| setup.adapters.values()));
    all.into_iter().map(|model| model.info()).collect()
}
