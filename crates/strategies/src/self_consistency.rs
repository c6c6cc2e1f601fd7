//! Self-consistency (Wang et al., 2022): independent chains of thought, and the answer that most of them reach.
//!
//! Stopping early and weighing votes by confidence are later additions.

use std::ops::RangeInclusive;

use thoughtloom_core::{Answer, AnyStrategy, Context, Failure, Question, SpecError, Strategy, StrategyInfo, Thought};

use crate::cot;
use crate::entry::{Entry, VARIED_TEMPERATURE};
use crate::rounds::{Rounds, work};
use crate::stopping::StoppingRule;
use crate::vote::Vote;

/// The most samples that may be asked for.
pub const MOST_SAMPLES: usize = 1024;

pub(crate) const ENTRY: Entry = Entry {
    name: "self-consistency",
    summary: "independent chains of thought, and the majority's answer",
    agents: &["answer"],
    build: |settings| {
        let samples = settings.count("samples", 1..=MOST_SAMPLES, 5)?;
        let rule = settings.choice("early_stop", &RULES, StoppingRule::Unbeatable)?;
        let threshold = settings.number("threshold", 0.5..=1.0, BETA_THRESHOLD)?;
        if threshold != BETA_THRESHOLD && !matches!(rule, StoppingRule::Beta(_)) {
            return Err(SpecError::new("self-consistency's threshold is that of early_stop=beta; set that too"));
        }
        Ok(AnyStrategy::new(SelfConsistency {
            samples,
            rule: if let StoppingRule::Beta(_) = rule { StoppingRule::Beta(threshold) } else { rule },
            is_weighted: settings.choice("weights", &[("equal", false), ("confidence", true)], false)?,
            temperature: settings.temperature(VARIED_TEMPERATURE)?,
            name: settings.spec().to_string(),
        }))
    },
};

const BETA_THRESHOLD: f64 = 0.95;

const RULES: [(&str, StoppingRule); 6] = [
    ("on", StoppingRule::Unbeatable),
    ("off", StoppingRule::Never),
    ("beta", StoppingRule::Beta(BETA_THRESHOLD)),
    ("true", StoppingRule::Unbeatable),
    ("false", StoppingRule::Never),
    ("none", StoppingRule::Never),
];

struct SelfConsistency {
    samples: usize,
    rule: StoppingRule,
    is_weighted: bool,
    temperature: f64,
    name: String,
}

impl Strategy for SelfConsistency {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn info(&self) -> StrategyInfo {
        ENTRY.info()
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        let mut prompt = cot::prompt("answer", question, self.temperature);
        if self.is_weighted {
            prompt = prompt.with_confidence();
        }
        let vote = Vote::on(question);
        let mut rounds = Rounds::new(cx);
        let mut ballots = Vec::new();
        let mut drawn = 0;
        while let wave @ 1.. = self.rule.wave(&vote.counts(&ballots), self.samples - drawn) {
            let sample = |number| (Thought::new(format!("Sample {number}")), prompt.clone());
            let answered = rounds.think(0, (drawn + 1..=drawn + wave).map(sample).collect(), work).await?;
            if answered.iter().all(Option::is_none) {
                break;
            }
            ballots.extend(answered.into_iter().flatten());
            drawn += wave;
            if let Some(leader) = vote.leader(&ballots) {
                cx.draft(leader);
            }
        }
        vote.decide(rounds, &ballots)
    }

    fn calls(&self) -> Option<RangeInclusive<u64>> {
        Some(self.rule.wave(&[], self.samples) as u64..=self.samples as u64)
    }
}
