//! Multi-agent debate (Du et al., 2023): agents answer alone, then read each other and revise, and the majority wins.

use std::ops::RangeInclusive;

use thoughtloom_core::{Answer, AnyStrategy, Context, Failure, Prompt, Question, Strategy, StrategyInfo, Thought};

use crate::cot;
use crate::entry::{Entry, VARIED_TEMPERATURE};
use crate::rounds::{Rounds, show, work};
use crate::vote::{Ballot, Vote};

const REVISE: &str = "Weigh the other debaters' reasoning against your own, and look for the first mistake in each. Keep \
    your answer or change it, on the evidence alone.";

pub(crate) const ENTRY: Entry = Entry {
    name: "debate",
    summary: "several agents answer, read each other and revise; the majority's answer",
    agents: &["answer", "revise"],
    build: |settings| {
        Ok(AnyStrategy::new(Debate {
            agents: settings.count("agents", 2..=16, 3)?,
            rounds: settings.count("rounds", 1..=16, 2)?,
            temperature: settings.temperature(VARIED_TEMPERATURE)?,
            name: settings.spec().to_string(),
        }))
    },
};

struct Debate {
    agents: usize,
    rounds: usize,
    temperature: f64,
    name: String,
}

impl Debate {
    /// Each debater's next turn. All are shown the same positions in the same order, so that they share a prefix.
    fn turns(&self, question: &Question, positions: &[Ballot]) -> Vec<(Thought, Prompt)> {
        let shown = (1..).zip(positions).map(|(number, said)| show(format_args!("Debater {number}"), &said.value));
        let prompt = shown.fold(Prompt::new("revise", question, REVISE).temperature(self.temperature), Prompt::shared);
        let turn = |number| {
            let thought = Thought::new(format!("Debater {number}")).parents(positions.iter().map(|said| said.place));
            (thought, prompt.clone().detail(format!("You are debater {number}.")))
        };
        (1..=positions.len()).map(turn).collect()
    }
}

impl Strategy for Debate {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn info(&self) -> StrategyInfo {
        ENTRY.info()
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        let mut rounds = Rounds::new(cx);
        let opening =
            |number| (Thought::new(format!("Debater {number}")), cot::prompt("answer", question, self.temperature));
        let opened = rounds.think(0, (1..=self.agents).map(opening).collect(), work).await?;
        let mut positions: Vec<_> = opened.into_iter().flatten().collect();
        let vote = Vote::on(question);
        for _ in 0..self.rounds {
            let Some(leader) = vote.leader(&positions) else { break };
            cx.draft(leader);
            let turns = self.turns(question, &positions);
            if !rounds.can_afford(1, &turns[0].1) {
                break;
            }
            let revised = rounds.think(rounds.next_layer(), turns, work).await?;
            // A debater whose call failed stands by what they said.
            positions = revised.into_iter().zip(positions).map(|(revised, before)| revised.unwrap_or(before)).collect();
        }
        vote.decide(rounds, &positions)
    }

    fn calls(&self) -> Option<RangeInclusive<u64>> {
        let calls = (self.agents * (1 + self.rounds)) as u64;
        Some(calls..=calls)
    }
}
