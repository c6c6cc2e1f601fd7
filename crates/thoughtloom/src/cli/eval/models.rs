//! An evaluation's models: planning them, and writing their settings down for `report --emit-config`.

use thoughtloom_core::Run;
use thoughtloom_eval::Winner;

use crate::cli::model_args::ModelArgs;
use crate::cli::preparing::Preparing;
use crate::config::{self, Config, Defaults, NamedModel};
use crate::plan::Plan;
use crate::{Budget, Error};

/// A model that answers no question by itself, such as a judge, and so has no agents and no budget.
pub(super) fn plan_aside(model: &str, flags: &ModelArgs, config: &Config) -> Result<Plan, Error> {
    let plan = flags.aside().plan(Some(model.into()), config.clone(), model, &[])?;
    Ok(Plan { budget: Budget::default(), ..plan })
}

pub(super) async fn start(plan: Plan, is_quiet: bool) -> Result<Run, Error> {
    let preparing = Preparing::new(is_quiet);
    Ok(plan.start(&|step: &str, bytes| preparing.show(step, bytes)).await?.run)
}

/// A configuration under which `ask` would call the models just as this plan does.
pub(super) fn configuration(plan: &Plan) -> Result<String, Error> {
    let without_secrets = |(name, settings): (&String, &NamedModel)| {
        (
            name.clone(),
            NamedModel { base_url: settings.base_url.as_deref().map(public_part), strategy: None, ..settings.clone() },
        )
    };
    let config = Config {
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
    };
    toml::to_string(&config).map_err(Error::system)
}

/// The winner's configuration, in which its model and strategy are the default and go by `name`.
pub(super) fn named_configuration(winner: &Winner, name: &str) -> Result<String, Error> {
    let mut config: Config = toml::from_str(&winner.configuration)
        .map_err(|_| Error::input("the run file's record of the model is damaged"))?;
    let former = config.defaults.model.replace(name.into()).unwrap_or_default();
    let settings = config.models.remove(&former).unwrap_or_default();
    config.models.insert(name.into(), NamedModel { strategy: Some(winner.strategy.clone()), ..settings });
    config.agents.values_mut().for_each(|agent| _ = agent.model.take_if(|model| *model == former));
    let verdict = thoughtloom_core::text::excerpt(&winner.verdict, usize::MAX).replace(". ", ".\n# ");
    Ok(format!("# {verdict}\n\n{}", toml::to_string(&config).map_err(Error::system)?))
}

/// An address without its password, or any part of its query but the API's version.
fn public_part(url: &str) -> String {
    let (address, query) = url.split_once('?').unwrap_or((url, ""));
    let address = match (address.split_once("://"), address.rsplit_once('@')) {
        (scheme, Some((_, host))) => {
            format!("{}{host}", scheme.map(|(scheme, _)| format!("{scheme}://")).unwrap_or_default())
        }
        _ => address.into(),
    };
    query
        .split('&')
        .find(|pair| pair.starts_with("api-version="))
        .map_or(address.clone(), |version| format!("{address}?{version}"))
}
