//! Checking an evaluation and planning its models, before anything is loaded or called.

use std::collections::BTreeMap;

use thoughtloom_core::{Budget, Strategy, StrategyInfo};
use thoughtloom_eval::ScoringRule;
use thoughtloom_hints::Hint;

use super::builder::Evaluation;
use super::models::ModelPlans;
use crate::error::Error;
use crate::loom::unknown_agent;
use crate::overrides::Overrides;
use crate::plan::Plan;
use crate::registry::adapter_model;

impl Evaluation {
    /// Refuses what cannot be run, or would not be a fair comparison.
    pub(super) fn check(&self) -> Result<ModelPlans, Error> {
        if self.strategies.is_empty() || self.repeats == 0 {
            return Err(Error::input("there is nothing to run; give a strategy, and 1 or more repeats"));
        }
        let infos: Vec<_> = self.strategies.iter().map(Strategy::info).collect();
        self.loom.check_configured_agents(&infos)?;
        self.check_graphs(&infos)?;
        if self.models.is_empty() {
            self.loom.note_if_default_is_small();
        }
        let answering = self.model_names().into_iter().map(|name| self.plan_answering(name, &infos));
        let mut plans =
            ModelPlans { answering: answering.collect::<Result<_, _>>()?, adapters: BTreeMap::new(), judge: None };
        if let Some(judge) = &self.judge {
            plans.judge = Some(self.plan_judge(judge)?);
        }
        for plan in plans.answering.iter().chain(&plans.judge) {
            plan.check_cost_limit(self.max_run_cost)?;
        }
        for adapter in infos.iter().flat_map(StrategyInfo::adapters) {
            let overrides = Overrides { model: Some(adapter_model(adapter)), base_url: None, ..self.overrides() };
            plans.adapters.insert(adapter.path.clone(), self.plan_alone(overrides)?);
        }
        Ok(plans)
    }

    /// Gives each dataset the user's scorers, or else the judge if it can use one.
    pub(super) fn assign_scorers(&mut self) -> Result<(), Error> {
        for (position, dataset) in self.datasets.iter().enumerate() {
            if self.datasets[..position].iter().any(|earlier| earlier.name == dataset.name) {
                let name = &dataset.name;
                return Err(Error::input(format_args!(
                    "two of the datasets are called {name}; give each its own run file"
                )));
            }
        }
        for dataset in &mut self.datasets {
            match (self.scorers.first(), &self.judge) {
                (Some(_), _) => dataset.use_scorers(&self.scorers).map_err(Error::input)?,
                (None, _) if dataset.lacks_answers() => {
                    return Err(Error::input(format_args!("{} has no right answers; give it a scorer", dataset.name)));
                }
                (None, Some(_)) => dataset.use_judge(),
                (None, None) if dataset.rule == Some(ScoringRule::Judge) => {
                    let rule = Hint::Rule.set_to("judge");
                    return Err(Error::input(format_args!(
                        "{rule} needs a judge; name its model with {}",
                        Hint::Judge
                    )));
                }
                (None, None) => {}
            }
        }
        if self.judge.is_some() && !self.datasets.iter().any(|dataset| dataset.calls_judge()) {
            let problem = "is for answers in words, and these are checked exactly";
            return Err(Error::input(format_args!("{} {problem}; leave it out", Hint::Judge)));
        }
        Ok(())
    }

    pub(super) fn plan_judge(&self, model: &str) -> Result<Plan, Error> {
        self.plan_alone(self.overrides_for(model))
    }

    /// A workflow is longer than an answer, so the cap on answers is not the proposer's.
    pub(super) fn plan_proposer(&self, model: &str) -> Result<Plan, Error> {
        let mut all = self.model_names();
        all.push(model);
        let overrides = self.overrides().for_one_of(&all, model, &self.loom.0.config);
        let plan = self.plan_alone(Overrides { max_output_tokens: None, ..overrides })?;
        plan.check_cost_limit(self.max_run_cost).map(|()| plan)
    }

    fn check_graphs(&self, infos: &[StrategyInfo]) -> Result<(), Error> {
        let refuse = |what: String| {
            Err(Error::input(format_args!("{what} needs graphs, and these questions have none; leave it out")))
        };
        for (strategy, info) in self.strategies.iter().zip(infos) {
            if self.datasets.iter().all(|dataset| dataset.forms_for(info, &[]).is_empty()) {
                return refuse(strategy.name());
            }
        }
        if !self.representations.is_empty() && !self.datasets.iter().any(|dataset| dataset.has_graphs()) {
            return refuse(Hint::Representation.to_string());
        }
        Ok(())
    }

    fn plan_answering(&self, model: &str, infos: &[StrategyInfo]) -> Result<Plan, Error> {
        let config = &self.loom.0.config;
        let overrides = self.overrides_for(model);
        if let Some(problem) = unknown_agent(&overrides.changed_agents(config), "the evaluation", infos)
            .or_else(|| overrides.tools.unused("the evaluation", infos))
        {
            return Err(Error::input(problem));
        }
        let plan = overrides.plan(config, |agent| infos.iter().any(|info| info.may_have_agent(agent)))?;
        // A change that reaches only some of the strategies would make their comparison unfair. A model to escalate to is
        // part of `auto`'s method, and is paid for in its arm.
        for (strategy, info) in self.strategies.iter().zip(infos) {
            if let Some(agent) = plan
                .agents
                .keys()
                .find(|agent| !info.may_have_agent(agent) && *agent != thoughtloom_strategies::ESCALATE)
            {
                return Err(Error::input(format_args!(
                    "the agent {agent:?} is changed, but {} has no such agent; evaluate it in a command of its own, with the same {}",
                    strategy.name(),
                    Hint::Run
                )));
            }
        }
        Ok(plan)
    }

    /// A model that answers no question by itself. The strategies' budget, agents, thinking and parameters are not its own.
    fn plan_alone(&self, overrides: Overrides) -> Result<Plan, Error> {
        let overrides =
            Overrides { thinking: None, params: Default::default(), budget: Budget::default(), ..overrides };
        let mut config = self.loom.0.config.clone();
        config.defaults.max_cost = None;
        Ok(Plan { budget: Budget::default(), ..overrides.plan(&config, |_| false)? })
    }

    pub(super) fn model_names(&self) -> Vec<&str> {
        if self.models.is_empty() { vec![self.loom.model()] } else { self.models.iter().map(String::as_str).collect() }
    }

    fn overrides_for(&self, model: &str) -> Overrides {
        let mut all = self.model_names();
        all.extend(self.judge.as_deref());
        self.overrides().for_one_of(&all, model, &self.loom.0.config)
    }

    fn overrides(&self) -> Overrides {
        Overrides {
            cache: Some(self.is_cached),
            #[cfg(feature = "cluster")]
            is_for_workers: self.workers.is_some(),
            ..self.loom.0.overrides.clone()
        }
    }
}
