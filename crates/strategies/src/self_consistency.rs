//! Self-consistency (Wang et al., 2022): independent chains of thought, and the answer that most of them reach.
//!
//! Stopping early is our addition. Samples go out in waves, each the smallest that could settle the vote, so no call is
//! cancelled and the result does not depend on which returns first.

use std::ops::RangeInclusive;

use thoughtloom_core::{Answer, AnyStrategy, Context, Failure, Question, Strategy, StrategyInfo, Thought};

use crate::cot;
use crate::entry::{Entry, VARIED_TEMPERATURE};
use crate::rounds::{Rounds, work};
use crate::vote::Vote;

/// The most samples that may be asked for.
pub const MOST_SAMPLES: usize = 1024;

pub(crate) const ENTRY: Entry = Entry {
    name: "self-consistency",
    summary: "independent chains of thought, and the majority's answer",
    agents: &["answer"],
    build: |settings| {
        Ok(AnyStrategy::new(SelfConsistency {
            samples: settings.count("samples", 1..=MOST_SAMPLES, 5)?,
            stops_early: settings.switch("early_stop", true)?,
            temperature: settings.temperature(VARIED_TEMPERATURE)?,
            name: settings.spec().to_string(),
        }))
    },
};

struct SelfConsistency {
    samples: usize,
    stops_early: bool,
    temperature: f64,
    name: String,
}

impl SelfConsistency {
    /// How many of the samples that are `left` to draw next, given the votes for each answer so far.
    fn wave(&self, counts: &[usize], left: usize) -> usize {
        let [lead, runner_up] = [0, 1].map(|rank| counts.get(rank).copied().unwrap_or(0));
        match (runner_up + left).checked_sub(lead) {
            _ if !self.stops_early => left,
            Some(gap) => (gap / 2 + 1).min(left),
            None => 0,
        }
    }
}

impl Strategy for SelfConsistency {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn info(&self) -> StrategyInfo {
        ENTRY.info()
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        let prompt = cot::prompt("answer", question, self.temperature);
        let vote = Vote::on(question);
        let mut rounds = Rounds::new(cx);
        let mut ballots = Vec::new();
        let mut drawn = 0;
        while let wave @ 1.. = self.wave(&vote.counts(&ballots), self.samples - drawn) {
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
        Some(self.wave(&[], self.samples) as u64..=self.samples as u64)
    }
}
