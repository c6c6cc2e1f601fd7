//! An evaluation's models: starting them, and writing their settings down.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use thoughtloom_core::RunSettings;
use thoughtloom_eval::{EvalModels, ModelSetup};
use thoughtloom_providers::{RateLimit, RetryPolicy, public_address};

use crate::config::{self, Config, Defaults, NamedModel};
use crate::error::Error;
use crate::loom::Loom;
use crate::models::SharedResources;
use crate::plan::Plan;

/// The embedded model keeps 16 prompts. With more items than this under way, each pushes the others' out between calls.
const EMBEDDED_CONCURRENCY: NonZeroUsize = NonZeroUsize::new(8).unwrap();

/// How long an evaluation waits out a rate limit that lets nothing through. Limits by the minute lift sooner.
const PATIENCE: Duration = Duration::from_secs(180);

/// The plans of all of an evaluation's models.
pub(super) struct ModelPlans {
    pub answering: Vec<Plan>,
    /// By their paths.
    pub adapters: BTreeMap<String, Plan>,
    pub judge: Option<Plan>,
}

impl ModelPlans {
    /// The most calls in flight, and the most items.
    pub fn concurrency(&self) -> NonZeroUsize {
        let usual = |plan: &Plan| if plan.is_embedded() { EMBEDDED_CONCURRENCY } else { plan.usual_concurrency() };
        let chosen = self.answering.iter().find_map(|plan| plan.concurrency);
        chosen.or_else(|| self.answering.iter().map(usual).max()).unwrap_or(NonZeroUsize::MIN)
    }

    pub fn is_priced(&self) -> bool {
        let mut models = self.answering.iter().chain(&self.judge).flat_map(|plan| plan.models.values());
        models.all(|model| model.info().price.is_some())
    }

    pub async fn start(self, loom: &Loom, rate_limit: &RateLimit) -> Result<EvalModels, Error> {
        let mut adapters = BTreeMap::new();
        for (path, plan) in self.adapters {
            adapters.insert(path, start(plan, loom, rate_limit).await?.models.main);
        }
        let mut models = EvalModels { answering: Vec::new(), judge: None };
        for plan in self.answering {
            let name = plan.main.clone();
            let configuration = configuration(&plan)?;
            let settings = start(plan, loom, rate_limit).await?;
            models.answering.push(Arc::new(ModelSetup { name, settings, adapters: adapters.clone(), configuration }));
        }
        if let Some(plan) = self.judge {
            models.judge = Some(start(plan, loom, rate_limit).await?);
        }
        Ok(models)
    }
}

pub(super) async fn start(plan: Plan, loom: &Loom, rate_limit: &RateLimit) -> Result<RunSettings, Error> {
    let retry = RetryPolicy { patience: Some(PATIENCE), ..RetryPolicy::default() };
    let resources = SharedResources { rate_limit: rate_limit.clone(), retry, ..loom.resources_for(&plan)? };
    plan.start(&resources).await
}

/// A configuration in TOML, without secrets, under which a question would call the models just as this plan does.
pub(super) fn configuration(plan: &Plan) -> Result<String, Error> {
    let without_secrets = |settings: &NamedModel| NamedModel {
        base_url: settings.base_url.as_deref().map(public_address),
        strategy: None,
        agents: BTreeMap::new(),
        ..settings.clone()
    };
    let config = Config {
        version: Some(config::VERSION),
        defaults: Defaults {
            model: Some(plan.main.clone()),
            max_calls: plan.budget.max_calls.and_then(|limit| limit.try_into().ok()),
            max_total_tokens: plan.budget.max_total_tokens.and_then(|limit| limit.try_into().ok()),
            max_tool_calls: plan.budget.max_tool_calls,
            max_cost: plan.budget.max_cost,
            timeout: plan.budget.timeout,
            ..Defaults::default()
        },
        models: plan.settings.iter().map(|(name, settings)| (name.clone(), without_secrets(settings))).collect(),
        agents: plan.agents.clone(),
        ..Config::default()
    };
    toml::to_string(&config).map_err(Error::system)
}

#[cfg(all(test, feature = "local"))]
mod tests {
    use super::*;
    use crate::overrides::Overrides;

    fn concurrency(models: &[Option<&str>], chosen: Option<usize>) -> usize {
        let plan = |model: &Option<&str>| {
            let overrides = Overrides { model: model.map(String::from), concurrency: chosen, ..Overrides::default() };
            overrides.plan(&Config::default(), |_| true).unwrap()
        };
        ModelPlans { answering: models.iter().map(plan).collect(), adapters: BTreeMap::new(), judge: None }
            .concurrency()
            .get()
    }

    #[test]
    fn the_embedded_model_takes_few_items_at_once_unless_told_otherwise() {
        assert_eq!(concurrency(&[None], None), 8);
        assert_eq!(concurrency(&[None], Some(16)), 16);
        assert_eq!(concurrency(&[None, Some("openai/m")], None), 16);
        assert_eq!(concurrency(&[Some("ollama/m")], None), 4);
    }
}
