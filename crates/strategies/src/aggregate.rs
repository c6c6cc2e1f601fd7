//! Recursive self-aggregation (Venkatraman et al., 2025): a population of solutions, each rewritten from a few of the last.
//!
//! The paper has a population of 16, groups of 4 and 10 steps, and returns any one solution. Our defaults cost a tenth of
//! that. We return the last population's majority, and stop early once all agree.

use std::ops::RangeInclusive;

use thoughtloom_core::{
    Answer, AnyStrategy, Context, Failure, Prompt, Question, Strategy, StrategyInfo, Thought, hash_texts,
};

use crate::cot;
use crate::entry::{Entry, VARIED_TEMPERATURE};
use crate::rounds::{Rounds, show, work};
use crate::vote::{Ballot, Vote};

pub(crate) const AGGREGATE: &str = "Any of these solutions may be wrong. Keep what is sound in them, mend what is not, and write one \
    better solution.";

pub(crate) const ENTRY: Entry = Entry {
    name: "aggregate",
    summary: "a population of solutions, each rewritten from a few of the others, step after step",
    agents: &["answer", "aggregate"],
    build: |settings| {
        Ok(AnyStrategy::new(Aggregate {
            population: settings.count("population", 2..=64, 5)?,
            group: settings.count("group", 1..=16, 3)?,
            steps: settings.count("steps", 1..=32, 3)?,
            stops_early: settings.switch("early_stop", true)?,
            temperature: settings.temperature(VARIED_TEMPERATURE)?,
            name: settings.spec().to_string(),
        }))
    },
};

struct Aggregate {
    population: usize,
    group: usize,
    /// The first population counts as one.
    steps: usize,
    stops_early: bool,
    temperature: f64,
    name: String,
}

impl Aggregate {
    /// The call that writes one member of the next population, from a group that is drawn the same way on every run.
    fn rewriting(&self, question: &Question, population: &[Ballot], step: usize, member: usize) -> (Thought, Prompt) {
        let mut group: Vec<_> = population.iter().collect();
        group.sort_by_key(|solution| hash_texts([format!("{step} {member} {:?}", solution.place)]));
        group.truncate(self.group);
        let mut prompt = Prompt::new("aggregate", question, AGGREGATE).temperature(self.temperature);
        for (number, solution) in (1..).zip(&group) {
            prompt = prompt.detail(show(format_args!("Solution {number}"), &solution.value));
        }
        (Thought::new(format!("Solution {}", member + 1)).parents(group.iter().map(|solution| solution.place)), prompt)
    }
}

impl Strategy for Aggregate {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn info(&self) -> StrategyInfo {
        ENTRY.info()
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        let vote = Vote::on(question);
        let mut rounds = Rounds::new(cx);
        let mut population = Vec::new();
        let first = cot::prompt("answer", question, self.temperature);
        for step in 0..self.steps {
            let job = |member| match step {
                0 => (Thought::new(format!("Solution {}", member + 1)), first.clone()),
                _ => self.rewriting(question, &population, step, member),
            };
            let jobs: Vec<_> = (0..self.population).map(job).collect();
            // Half a step would leave a smaller population than the last.
            if step > 0 && !rounds.can_afford(jobs.len() as u64, &jobs[0].1) {
                break;
            }
            let next: Vec<_> = rounds.think(step, jobs, work).await?.into_iter().flatten().collect();
            let Some(leader) = vote.leader(&next) else { break };
            cx.draft(leader);
            population = next;
            if self.stops_early && vote.counts(&population) == [self.population] {
                break;
            }
        }
        vote.decide(rounds, &population)
    }

    fn calls(&self) -> Option<RangeInclusive<u64>> {
        let most = (self.population * self.steps) as u64;
        Some(if self.stops_early { self.population as u64 } else { most }..=most)
    }
}
