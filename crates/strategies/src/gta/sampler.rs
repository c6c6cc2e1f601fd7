//! The pipeline as it is run to collect training data for the decomposer: one plan, and several decompositions of it.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use futures_util::future::try_join_all;
use serde_json::Value;
use thoughtloom_core::trace::{Call, Node};
use thoughtloom_core::{
    Answer, Context, Failure, Message, Question, Registry, SpecError, Stop, Strategy, StrategyInfo, Trace,
};

use super::pipeline::{DECOMPOSER, Pipeline, StageInputs};
use super::settings::Gta;
use crate::graph_problem;

/// The paper's, at which a decomposer's samples differ.
const SAMPLING_TEMPERATURE: f64 = 1.0;

/// The sampler's name in run files. It takes `samples`, and the settings of `gta`.
pub const DECOMPOSITION_SAMPLER: &str = "gta-rehearsal";

/// Adds the sampler, which is not among the built-in strategies since it is no way to answer a question.
///
/// With one sample, the decomposer is a teacher, and its steps are not executed.
pub fn register_sampler(registry: &mut Registry) -> Result<(), SpecError> {
    registry.register(DECOMPOSITION_SAMPLER, |settings| {
        Ok(DecompositionSampler { samples: settings.count("samples", 1..=64, 1)?, gta: Gta::new(settings)? })
    })
}

#[derive(Debug)]
struct DecompositionSampler {
    samples: usize,
    gta: Gta,
}

impl Strategy for DecompositionSampler {
    fn name(&self) -> String {
        self.gta.name.clone()
    }

    fn info(&self) -> StrategyInfo {
        self.gta.info()
    }

    /// The answer is the first that any of the samples leads to.
    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        let mut pipeline = Pipeline::new(&self.gta, question, graph_problem::of(question)?);
        let StageInputs { decompose, execute, .. } = pipeline.prepare(cx).await?;
        let nothing = || Failure::new(Stop::Unreadable, "no decomposition came to anything");
        if self.samples == 1 {
            return pipeline.decompose(decompose, cx).await?.map(|steps| steps.join("\n").into()).ok_or_else(nothing);
        }
        let sample = async |(branch, share): (usize, Context)| {
            let mut pipeline = pipeline.clone();
            pipeline.branch = branch;
            let steps = pipeline.decompose(decompose.clone().temperature(SAMPLING_TEMPERATURE), &share).await?;
            Ok::<_, Failure>(steps.map(|steps| (pipeline, steps, share)))
        };
        let shares: Vec<_> = (1..=self.samples as u64).rev().map(|left| cx.share(1, left)).enumerate().collect();
        let mut samples: Vec<_> = try_join_all(shares.into_iter().map(sample)).await?.into_iter().flatten().collect();
        let mut seen = HashSet::new();
        samples.retain(|(_, steps, _)| seen.insert(steps.clone()));
        let follow = async |(mut pipeline, steps, share): (Pipeline<'_>, _, Context)| match pipeline
            .execute(steps, execute.clone(), &share)
            .await
        {
            Ok(answer) => Ok(Some(answer)),
            Err(failure) => cx.carry_on_after(failure).map(|()| None),
        };
        try_join_all(samples.into_iter().map(follow)).await?.into_iter().flatten().next().ok_or_else(nothing)
    }

    fn calls(&self) -> Option<RangeInclusive<u64>> {
        let samples = self.samples as u64;
        let steps = self.gta.max_steps as u64;
        let preparing = self.gta.calls()?.end() - steps - 1;
        let executes = u64::from(samples > 1);
        Some(preparing + samples + executes..=preparing + samples * (1 + executes * steps))
    }
}

/// One decomposition in a trace.
#[derive(Debug, Clone)]
pub struct Decomposition {
    /// What the decomposer was first sent.
    pub prompt: Vec<Message>,
    /// Its steps, as a reply that constrained decoding could write.
    pub reply: String,
    /// What executing them came to, if they were executed to the end.
    pub answer: Option<String>,
}

/// The decompositions in a trace of `gta` or of the sampler.
pub fn decompositions(trace: &Trace) -> Vec<Decomposition> {
    let read = |call: &Call| {
        let node = trace.node(&call.node)?;
        let steps: Vec<_> = node.answer.as_ref()?.lines().map(|step| Value::from(step).to_string()).collect();
        let next = |node: &&Node| trace.nodes.iter().find(|next| next.parents.contains(&node.id));
        let end = std::iter::successors(Some(node), next).last().filter(|end| end.is_final);
        let message = |turn: &thoughtloom_core::trace::Turn| Message {
            role: turn.role,
            parts: turn.parts.iter().map(|&part| trace.parts[part].clone()).collect(),
        };
        (!steps.is_empty()).then(|| Decomposition {
            prompt: call.prompt.iter().map(message).collect(),
            reply: format!(r#"{{"steps": [{}]}}"#, steps.join(", ")),
            answer: end.and_then(|end| end.answer.clone()),
        })
    };
    let mut calls: Vec<_> = trace.calls.iter().filter(|call| call.agent == DECOMPOSER && call.attempt == 1).collect();
    calls.sort_by_key(|call| &call.node);
    calls.into_iter().filter_map(read).collect()
}
