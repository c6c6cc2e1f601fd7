//! Self-Refine (Madaan et al., 2023): an answer, feedback on it and a revision, until the feedback finds nothing.

use std::fmt;
use std::ops::RangeInclusive;

use thoughtloom_core::{Answer, AnyStrategy, Context, Failure, Prompt, Question, Strategy, StrategyInfo, Thought};

use crate::cot;
use crate::entry::{DEFAULT_TEMPERATURE, Entry};
use crate::rounds::{Rounds, show, work};

const FEEDBACK: &str = "Review the latest attempt: check its facts, its steps and its form, and say exactly what to change, \
    if anything. Your answer is to this question alone: is the attempt right as it stands?";

const REFINE: &str = "Write a new attempt that acts on the feedback and repeats no earlier mistake.";

pub(crate) const ENTRY: Entry = Entry {
    name: "self-refine",
    summary: "an answer, feedback and a revision, until the feedback finds nothing",
    agents: &["answer", "feedback", "refine"],
    build: |settings| {
        Ok(AnyStrategy::new(SelfRefine {
            max_rounds: settings.count("max_rounds", 1..=32, 3)?,
            temperature: settings.temperature(DEFAULT_TEMPERATURE)?,
            name: settings.spec().to_string(),
        }))
    },
};

struct SelfRefine {
    max_rounds: usize,
    temperature: f64,
    name: String,
}

struct Feedback {
    feedback: String,
    is_final: bool,
}

impl fmt::Display for Feedback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.is_final { "Nothing to change. " } else { "" }, self.feedback)
    }
}

async fn review(cx: Context, prompt: Prompt) -> Result<Feedback, Failure> {
    cx.worked_value(prompt).await.map(|(feedback, is_final)| Feedback { feedback, is_final })
}

impl Strategy for SelfRefine {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn info(&self) -> StrategyInfo {
        ENTRY.info()
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        let prompt = |agent, instruction, history: &[String]| {
            history.iter().fold(Prompt::new(agent, question, instruction).temperature(self.temperature), Prompt::shared)
        };
        let mut rounds = Rounds::new(cx);
        let first =
            rounds.step(Thought::new("Attempt 1"), cot::prompt("answer", question, self.temperature), work).await?;
        let mut attempt = first.ok_or_else(|| rounds.failure())?;
        let mut history = Vec::new();
        let mut last_word = attempt.place;
        for round in 1..=self.max_rounds {
            cx.draft(attempt.value.answer.clone());
            history.push(show(format_args!("Attempt {round}"), &attempt.value));
            // Feedback is of no use without a call to act on it.
            let asking = prompt("feedback", FEEDBACK, &history);
            if !rounds.can_afford(2, &asking) {
                break;
            }
            let thought = Thought::new(format!("Feedback {round}")).parents([attempt.place]);
            let Some(feedback) = rounds.step(thought, asking, review).await? else { break };
            if feedback.value.is_final {
                last_word = feedback.place;
                break;
            }
            history.push(format!("Feedback on attempt {round}:\n{}", feedback.value));
            let thought = Thought::new(format!("Attempt {}", round + 1)).parents([feedback.place]);
            let Some(revised) = rounds.step(thought, prompt("refine", REFINE, &history), work).await? else { break };
            last_word = revised.place;
            attempt = revised;
        }
        Ok(rounds.conclude(Thought::new("The last attempt").parents([last_word]), attempt.value.answer))
    }

    fn calls(&self) -> Option<RangeInclusive<u64>> {
        Some(2..=1 + 2 * self.max_rounds as u64)
    }
}
