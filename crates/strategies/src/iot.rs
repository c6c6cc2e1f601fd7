//! Iteration of Thought (Radha et al., 2024): a guide writes each next prompt from the history, and another agent answers.
//!
//! The autonomous form, `aiot`, stops when the guide judges the answer final. The guided one, `giot`, runs a fixed count.

use std::fmt;
use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::Deserialize;
use thoughtloom_core::{
    Answer, AnyStrategy, Context, Failure, Prompt, Question, Settings, SpecError, Strategy, StrategyInfo, Thought,
    Worked,
};

use crate::cot;
use crate::entry::{DEFAULT_TEMPERATURE, Entry};
use crate::rounds::{AnsweredThought, Rounds, show, work};

const GUIDE: &str = "You guide a solver, and do not answer the question yourself. In `prompt`, write the one instruction \
    that would now help most: where to begin or, after a reply, which gap to fill, which step to check or which other \
    angle to try.";

const MAY_STOP: &str = "Set `final` to true only if the solver's latest answer is complete and sound.";

const ANSWER: &str = "Follow the guide's latest prompt, and give your best answer to the user's question.";

const LAST_ROUND: &str = "This is the last round, so settle on a final answer.";

pub(crate) const AUTONOMOUS: Entry = Entry {
    name: "aiot",
    summary: "a guide prompts a solver again and again, until it judges the answer final",
    agents: &["guide", "answer"],
    build: |settings| Iot::build(settings.count("max_rounds", 1..=32, 5)?, true, settings),
};

pub(crate) const GUIDED: Entry = Entry {
    name: "giot",
    summary: "a guide prompts a solver for a fixed number of rounds",
    agents: &["guide", "answer"],
    build: |settings| Iot::build(settings.count("rounds", 1..=32, 3)?, false, settings),
};

struct Iot {
    rounds: usize,
    may_stop: bool,
    temperature: f64,
    name: String,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Guidance {
    prompt: String,
    #[serde(default, rename = "final")]
    #[schemars(skip)]
    is_final: bool,
}

impl fmt::Display for Guidance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_final { "The answer is final." } else { &self.prompt })
    }
}

// The reply of a guide that may stop.
#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Judgement {
    #[serde(rename = "final")]
    is_final: bool,
    prompt: String,
}

async fn guide(cx: Context, prompt: Prompt, may_stop: bool) -> Result<Guidance, Failure> {
    if may_stop {
        cx.json(prompt.detail(MAY_STOP)).await.map(|Judgement { is_final, prompt }| Guidance { prompt, is_final })
    } else {
        cx.json(prompt).await.map(|guidance| Guidance { is_final: false, ..guidance })
    }
}

impl Iot {
    fn build(rounds: usize, may_stop: bool, settings: &mut Settings<'_>) -> Result<AnyStrategy, SpecError> {
        let temperature = settings.temperature(DEFAULT_TEMPERATURE)?;
        Ok(AnyStrategy::new(Self { rounds, may_stop, temperature, name: settings.spec().to_string() }))
    }
}

impl Strategy for Iot {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn info(&self) -> StrategyInfo {
        if self.may_stop { AUTONOMOUS } else { GUIDED }.info()
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        let prompt = |agent, instruction, history: &[String]| {
            history.iter().fold(Prompt::new(agent, question, instruction).temperature(self.temperature), Prompt::shared)
        };
        let mut rounds = Rounds::new(cx);
        let mut history = Vec::new();
        let mut latest: Option<AnsweredThought<Worked>> = None;
        let mut last_word = None;
        for round in 1..=self.rounds {
            let asking = prompt("guide", GUIDE, &history);
            if !rounds.can_afford(2, &asking) {
                break;
            }
            let thought = Thought::new(format!("Prompt {round}")).parents(last_word);
            let may_stop = self.may_stop && round > 1;
            let Some(guidance) = rounds.step(thought, asking, |cx, prompt| guide(cx, prompt, may_stop)).await? else {
                break;
            };
            if guidance.value.is_final {
                last_word = Some(guidance.place);
                break;
            }
            history.push(format!("The guide's prompt {round}: {}", guidance.value));
            let asking = (round == self.rounds)
                .then_some(LAST_ROUND)
                .into_iter()
                .fold(prompt("answer", ANSWER, &history), Prompt::detail);
            let thought = Thought::new(format!("Reply {round}")).parents([guidance.place]);
            let Some(reply) = rounds.step(thought, asking, work).await? else { break };
            cx.draft(reply.value.answer.clone());
            history.push(show(format_args!("The solver's reply {round}"), &reply.value));
            last_word = Some(reply.place);
            latest = Some(reply);
        }
        if let Some(reply) = latest {
            return Ok(rounds.conclude(Thought::new("The last reply").parents(last_word), reply.value.answer));
        }
        let place = rounds.last_thought(Thought::new("Answer unguided"));
        let answer = place.reasoned_answer(cot::prompt("answer", question, self.temperature)).await;
        place.resolve(&answer);
        answer
    }

    fn calls(&self) -> Option<RangeInclusive<u64>> {
        let most = 2 * self.rounds as u64;
        Some(if self.may_stop { most.min(3) } else { most }..=most)
    }
}
