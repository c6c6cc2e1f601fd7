//! An evaluation's models: planning and starting them, and writing their settings down.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use thoughtloom_core::RunSettings;
use thoughtloom_eval::{EvalModels, ModelSetup, Winner};
use thoughtloom_providers::{RateLimit, RetryPolicy, public_address};

use crate::cli::model_args::ModelArgs;
use crate::cli::preparing::Preparing;
use crate::config::{self, Config, Defaults, NamedModel};
use crate::models::SharedResources;
use crate::plan::Plan;
use crate::{Budget, Error};

/// The embedded model keeps 16 prompts. With more items than this under way, each pushes the others' out between calls.
const EMBEDDED_CONCURRENCY: NonZeroUsize = NonZeroUsize::new(8).unwrap();

/// How long an evaluation waits out a rate limit that lets nothing through. Limits by the minute lift sooner.
const PATIENCE: Duration = Duration::from_secs(180);

/// A model that answers no question by itself, such as a judge, and so has no agents and no budget.
pub(super) fn plan_aside(model: &str, flags: &ModelArgs, config: &Config) -> Result<Plan, Error> {
    let plan = flags.aside().plan(Some(model.into()), config.clone(), model, &[])?;
    Ok(Plan { budget: Budget::default(), ..plan })
}

/// The plans of all of an evaluation's models.
pub(in crate::cli) struct ModelPlans {
    pub players: Vec<Plan>,
    /// By their paths.
    pub adapters: BTreeMap<String, Plan>,
    pub judge: Option<Plan>,
}

impl ModelPlans {
    /// The most calls in flight, and the most items.
    pub fn concurrency(&self) -> NonZeroUsize {
        let usual = |plan: &Plan| if plan.is_embedded() { EMBEDDED_CONCURRENCY } else { plan.usual_concurrency() };
        let chosen = self.players.iter().find_map(|plan| plan.concurrency);
        chosen.or_else(|| self.players.iter().map(usual).max()).unwrap_or(NonZeroUsize::MIN)
    }

    pub fn is_priced(&self) -> bool {
        let mut models = self.players.iter().chain(&self.judge).flat_map(|plan| plan.models.values());
        models.all(|model| model.info().price.is_some())
    }

    pub async fn start(self, rate_limiter: &RateLimit, is_quiet: bool) -> Result<EvalModels, Error> {
        let (mut players, mut adapters) = (Vec::new(), BTreeMap::new());
        for (path, plan) in self.adapters {
            adapters.insert(path, start(plan, rate_limiter, is_quiet).await?.models.main);
        }
        for plan in self.players {
            let (name, configuration) =
                (plan.main.clone(), toml::to_string(&configuration(&plan)).map_err(Error::system)?);
            let run = start(plan, rate_limiter, is_quiet).await?;
            players.push(Arc::new(ModelSetup { name, configuration, run, adapters: adapters.clone() }));
        }
        let judge = match self.judge {
            Some(plan) => Some(start(plan, rate_limiter, is_quiet).await?),
            None => None,
        };
        Ok(EvalModels { players, judge })
    }
}

pub(super) async fn start(plan: Plan, rate_limiter: &RateLimit, is_quiet: bool) -> Result<RunSettings, Error> {
    let retry = RetryPolicy { patience: Some(PATIENCE), ..RetryPolicy::default() };
    let resources = SharedResources { rate_limiter: rate_limiter.clone(), retry, ..plan.resources()? };
    let preparing = Preparing::new(is_quiet);
    Ok(plan.start_in(&resources, &|step: &str, bytes| preparing.show(step, bytes)).await?.run)
}

/// A configuration, without secrets, under which `ask` would call the models just as this plan does.
pub(in crate::cli) fn configuration(plan: &Plan) -> Config {
    let without_secrets = |(name, settings): (&String, &NamedModel)| {
        (
            name.clone(),
            NamedModel {
                base_url: settings.base_url.as_deref().map(public_address),
                strategy: None,
                agents: BTreeMap::new(),
                ..settings.clone()
            },
        )
    };
    Config {
        version: Some(config::VERSION),
        defaults: Defaults {
            model: Some(plan.main.clone()),
            max_calls: plan.budget.max_calls.and_then(|limit| limit.try_into().ok()),
            max_total_tokens: plan.budget.max_total_tokens.and_then(|limit| limit.try_into().ok()),
            max_cost: plan.budget.max_cost,
            timeout: plan.budget.timeout,
            ..Defaults::default()
        },
        models: plan.settings.iter().map(without_secrets).collect(),
        agents: plan.agents.clone(),
        ..Config::default()
    }
}

/// The winner's configuration, in which its model and strategy are the default and go by `name`.
pub(super) fn named_configuration(winner: &Winner, name: &str) -> Result<String, Error> {
    let mut config: Config = toml::from_str(&winner.configuration)
        .map_err(|_| Error::input("the run file's record of the model is damaged"))?;
    let former = config.defaults.model.replace(name.into()).unwrap_or_default();
    let settings = config.models.remove(&former).unwrap_or_default();
    // Under its own name, the winner's agents reach no other model that the same file is used for.
    let mut agents = std::mem::take(&mut config.agents);
    agents.values_mut().for_each(|agent| _ = agent.model.take_if(|model| *model == former));
    config.models.insert(name.into(), NamedModel { strategy: Some(winner.strategy.clone()), agents, ..settings });
    let verdict = thoughtloom_core::text::excerpt(&winner.verdict, usize::MAX).replace(". ", ".\n# ");
    Ok(format!("# {verdict}\n\n{}", toml::to_string(&config).map_err(Error::system)?))
}

#[cfg(all(test, feature = "local"))]
mod tests {
    use super::*;
    use crate::Builder;

    fn concurrency<const N: usize>(players: [Builder; N]) -> usize {
        let players = players.map(|builder| builder.plan(&Config::default()).unwrap()).into();
        ModelPlans { players, adapters: BTreeMap::new(), judge: None }.concurrency().get()
    }

    #[test]
    fn the_embedded_model_takes_few_items_at_once_unless_told_otherwise() {
        let (embedded, hosted) = (Builder::default, || Builder::default().model("openai/m"));
        assert_eq!(concurrency([embedded()]), 8);
        assert_eq!(concurrency([embedded().concurrency(16)]), 16);
        assert_eq!(concurrency([embedded(), hosted()]), 16);
        assert_eq!(concurrency([hosted().model("ollama/m")]), 4);
    }
}
