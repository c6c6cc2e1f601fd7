//! Graph of Thoughts (Besta et al., 2024): a fixed plan of operations on a set of thoughts.
//!
//! The paper writes a plan for each task. This is one plan for any question, in which a thought is a whole solution and
//! the model does the scoring.

use std::ops::RangeInclusive;

use thoughtloom_core::{
    Answer, AnyStrategy, Context, Failure, Prompt, Question, Strategy, StrategyInfo, Thought, Worked,
};

use crate::cot;
use crate::entry::{Entry, VARIED_TEMPERATURE};
use crate::rating::{Rating, SCALE, rate};
use crate::rounds::{Place, Rounds, show, work};

const SCORE: &str = "Judge whether this solution answers the question rightly.";

const AGGREGATE: &str = "Merge these solutions into one that is better than each: keep what is sound in them, and settle \
    every point on which they differ.";

const REFINE: &str = "Improve this solution: mend what its review found, and anything else that is wrong or missing.";

pub(crate) const ENTRY: Entry = Entry {
    name: "got",
    summary: "generate solutions, score them, merge the best, and refine the result",
    agents: &["generate", "score", "aggregate", "refine"],
    build: |settings| {
        use Operation::*;
        let mut plan =
            vec![Generate(settings.count("samples", 1..=32, 4)?), Score, KeepBest(settings.count("keep", 1..=32, 2)?)];
        plan.extend([Aggregate(settings.count("merges", 1..=32, 2)?), Score, KeepBest(1)]);
        plan.extend([Refine, Score, KeepBest(1)].repeat(settings.count("refinements", 0..=32, 1)?));
        Ok(AnyStrategy::new(Got {
            plan,
            temperature: settings.temperature(VARIED_TEMPERATURE)?,
            name: settings.spec().to_string(),
        }))
    },
};

#[derive(Debug, Clone, Copy)]
enum Operation {
    /// Adds this many solutions, made from the question alone.
    Generate(usize),
    /// Scores the solutions that have no score.
    Score,
    /// Drops all but this many.
    KeepBest(usize),
    /// Adds this many solutions, each made from all that there are.
    Aggregate(usize),
    /// Adds a better version of the best.
    Refine,
}

struct Got {
    plan: Vec<Operation>,
    temperature: f64,
    name: String,
}

struct Solution {
    /// The latest thought about it, on which any next one builds.
    place: Place,
    worked: Worked,
    rating: Option<Rating>,
}

impl Solution {
    fn show(&self, number: usize) -> String {
        let review = self.rating.as_ref().map(|rating| format!("\nReview ({rating}): {}", rating.reasoning));
        show(format_args!("Solution {number}"), &self.worked) + &review.unwrap_or_default()
    }
}

/// The plan as it runs.
struct Graph<'a> {
    question: &'a Question,
    temperature: f64,
    rounds: Rounds<'a>,
    /// The newest first, so that a merged or refined solution wins a tie.
    solutions: Vec<Solution>,
}

impl Graph<'_> {
    async fn apply(&mut self, operation: Operation) -> Result<(), Failure> {
        match operation {
            Operation::Generate(count) => {
                self.add("Solution", count, cot::prompt("generate", self.question, self.temperature)).await
            }
            Operation::Score => self.score().await,
            Operation::KeepBest(count) => {
                let score = |solution: &Solution| solution.rating.as_ref().map_or(-1.0, |rating| rating.score);
                self.solutions.sort_by(|a, b| score(b).total_cmp(&score(a)));
                self.solutions.truncate(count);
                Ok(())
            }
            Operation::Aggregate(count) => self.add("Merger", count, self.about_all("aggregate", AGGREGATE)).await,
            Operation::Refine => self.add("Refinement", 1, self.about_all("refine", REFINE)).await,
        }
    }

    async fn add(&mut self, title: &str, count: usize, prompt: Prompt) -> Result<(), Failure> {
        // A solution without a score cannot replace one that has one.
        if !self.solutions.is_empty() && !self.rounds.can_afford(2, &prompt) {
            return Ok(());
        }
        let parents = self.solutions.iter().map(|solution| solution.place);
        let jobs = (1..=count)
            .map(|number| (Thought::new(format!("{title} {number}")).parents(parents.clone()), prompt.clone()));
        let added = self.rounds.think(self.rounds.next_layer(), jobs.collect(), work).await?;
        self.solutions.splice(
            ..0,
            added.into_iter().flatten().map(|done| Solution { place: done.place, worked: done.value, rating: None }),
        );
        Ok(())
    }

    async fn score(&mut self) -> Result<(), Failure> {
        let job = |solution: &Solution| {
            let prompt = self.prompt("score", &format!("{SCORE} {SCALE}")).detail(solution.show(1));
            (Thought::new("Score").parents([solution.place]), prompt)
        };
        let jobs: Vec<_> = self.solutions.iter().filter(|solution| solution.rating.is_none()).map(job).collect();
        if !jobs.first().is_some_and(|(_, prompt)| self.rounds.can_afford(1, prompt)) {
            return Ok(());
        }
        let ratings = self.rounds.think(self.rounds.next_layer(), jobs, rate).await?;
        for (solution, rated) in self.solutions.iter_mut().filter(|solution| solution.rating.is_none()).zip(ratings) {
            if let Some(rated) = rated {
                solution.place = rated.place;
                solution.rating = Some(rated.value);
            }
        }
        Ok(())
    }

    fn about_all(&self, agent: &str, instruction: &str) -> Prompt {
        let shown = (1..).zip(&self.solutions).map(|(number, solution)| solution.show(number));
        shown.fold(self.prompt(agent, instruction), Prompt::shared)
    }

    fn prompt(&self, agent: &str, instruction: &str) -> Prompt {
        Prompt::new(agent, self.question, instruction).temperature(self.temperature)
    }
}

impl Strategy for Got {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn info(&self) -> StrategyInfo {
        ENTRY.info()
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        let mut graph =
            Graph { question, temperature: self.temperature, rounds: Rounds::new(cx), solutions: Vec::new() };
        for &operation in &self.plan {
            graph.apply(operation).await?;
            cx.draft(graph.solutions.first().ok_or_else(|| graph.rounds.failure())?.worked.answer.clone());
        }
        let best = graph.solutions.swap_remove(0);
        Ok(graph.rounds.conclude(Thought::new("The best solution").parents([best.place]), best.worked.answer))
    }

    fn calls(&self) -> Option<RangeInclusive<u64>> {
        let solutions = self.plan.iter().map(|operation| match *operation {
            Operation::Generate(count) | Operation::Aggregate(count) => count as u64,
            Operation::Refine => 1,
            Operation::Score | Operation::KeepBest(_) => 0,
        });
        let calls = 2 * solutions.sum::<u64>();
        Some(calls..=calls)
    }
}
