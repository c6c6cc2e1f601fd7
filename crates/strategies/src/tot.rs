//! Tree of Thoughts (Yao et al., 2023): propose next steps, value each state, and search among the best.
//!
//! The paper has prompts for each task. These are general: a state is the steps so far, and one last call answers from
//! the best state.

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use thoughtloom_core::text::excerpt;
use thoughtloom_core::{
    Answer, AnyStrategy, Context, Failure, Prompt, Question, Schema, Strategy, StrategyInfo, Thought,
};

use crate::entry::{Entry, VARIED_TEMPERATURE};
use crate::rating::{SCALE, rate};
use crate::rounds::{Place, Rounds};
use crate::schemas::{list, object, schema, text};

const PROPOSE: &str = "Propose different candidates for the single next step of the solution. They are alternatives, not a \
    sequence. Each `step` does one piece of work and states its result. Set `final` to true if that result answers the \
    question, and otherwise to false.";

const VALUE: &str = "Judge whether these steps are sound and can lead to the right answer.";

const ANSWER: &str = "Finish the solution from any steps above.";

pub(crate) const ENTRY: Entry = Entry {
    name: "tot",
    summary: "propose next steps, value each, and search the best, breadth-first or depth-first",
    agents: &["propose", "value", "answer"],
    build: |settings| {
        let search = settings.choice(
            "search",
            &[("bfs", Search::BreadthFirst), ("dfs", Search::DepthFirst)],
            Search::BreadthFirst,
        )?;
        let branches = settings.count("branches", 1..=32, 3)?;
        let step = object(&[("step", &text()), ("final", &json!({"type": "boolean"}))]);
        Ok(AnyStrategy::new(Tot {
            search,
            branches,
            proposals: schema(object(&[("steps", &list(step, branches))])),
            max_steps: settings.count("max_steps", 1..=32, 3)?,
            breadth: settings.count("breadth", 1..=32, 2)?,
            threshold: settings.count("threshold", 0..=10, 4)? as f64,
            max_expansions: settings.count("max_expansions", 1..=1000, 8)?,
            temperature: settings.temperature(VARIED_TEMPERATURE)?,
            name: settings.spec().to_string(),
        }))
    },
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Search {
    BreadthFirst,
    DepthFirst,
}

struct Tot {
    search: Search,
    branches: usize,
    proposals: Schema,
    max_steps: usize,
    /// The states that breadth-first search keeps at each step.
    breadth: usize,
    /// Depth-first search prunes a state that scores less.
    threshold: f64,
    /// The most states that depth-first search proposes steps for.
    max_expansions: usize,
    temperature: f64,
    name: String,
}

#[derive(Deserialize, JsonSchema)]
struct Proposals {
    steps: Vec<Proposal>,
}

#[derive(Deserialize, JsonSchema)]
struct Proposal {
    step: String,
    #[serde(default, rename = "final")]
    is_final: bool,
}

async fn propose(cx: Context, prompt: Prompt) -> Result<Proposals, Failure> {
    cx.json(prompt).await
}

/// A partial solution. The default is the empty one.
#[derive(Debug, Clone, Default)]
struct State {
    steps: Vec<String>,
    place: Option<Place>,
    score: f64,
    is_final: bool,
}

fn sort_best_first(states: &mut [State]) {
    states.sort_by(|a, b| b.score.total_cmp(&a.score));
}

struct Tree<'a> {
    settings: &'a Tot,
    question: &'a Question,
    rounds: Rounds<'a>,
}

impl Tree<'_> {
    async fn breadth_first(&mut self) -> Result<State, Failure> {
        let mut kept = vec![State::default()];
        for _ in 0..self.settings.max_steps {
            let (finished, open): (Vec<_>, Vec<_>) = kept.iter().cloned().partition(|state| state.is_final);
            let children = self.expand(&open).await?;
            if children.is_empty() {
                break;
            }
            kept = [finished, children].concat();
            sort_best_first(&mut kept);
            kept.truncate(self.settings.breadth);
            if kept[0].is_final {
                break;
            }
        }
        Ok(kept.swap_remove(0))
    }

    /// The first whole solution that is not pruned, or else the best state that was seen.
    async fn depth_first(&mut self) -> Result<State, Failure> {
        let mut untried = vec![State::default()];
        let mut best = State::default();
        let mut expansions = 0;
        while let Some(state) = untried.pop() {
            if state.is_final || state.steps.len() == self.settings.max_steps {
                return Ok(state);
            }
            if expansions == self.settings.max_expansions {
                break;
            }
            expansions += 1;
            let children = self.expand(&[state]).await?;
            if let Some(child) = children.first().filter(|child| child.score >= best.score) {
                best = child.clone();
            }
            untried.extend(children.into_iter().filter(|child| child.score >= self.settings.threshold).rev());
        }
        Ok(best)
    }

    /// The valued next states of some states of one depth, the best first.
    async fn expand(&mut self, states: &[State]) -> Result<Vec<State>, Failure> {
        let asking = |state| self.prompt("propose", PROPOSE, state).reply_schema(self.settings.proposals.clone());
        let prompts: Vec<_> = states.iter().map(asking).collect();
        // Proposals are of no use without a call to value one.
        if !self.rounds.can_afford(prompts.len() as u64 + 1, &prompts[0]) {
            return Ok(Vec::new());
        }
        let mut children = Vec::<State>::new();
        let mut jobs = Vec::new();
        for (parent, proposals) in states.iter().zip(self.rounds.consult(prompts, propose).await?) {
            for Proposal { step, is_final } in
                proposals.into_iter().flat_map(|reply| reply.steps).take(self.settings.branches)
            {
                let thought = Thought::new(excerpt(&step, 60)).content(&step).parents(parent.place);
                let child =
                    State { steps: [&parent.steps[..], &[step.trim().into()]].concat(), is_final, ..State::default() };
                if !step.trim().is_empty() && children.iter().all(|other| other.steps != child.steps) {
                    jobs.push((thought, self.prompt("value", &format!("{VALUE} {SCALE}"), &child)));
                    children.push(child);
                }
            }
        }
        let ratings = self.rounds.think(states[0].steps.len(), jobs, rate).await?;
        let valued = children.into_iter().zip(ratings).filter_map(|(child, rated)| {
            rated.map(|rated| State { place: Some(rated.place), score: rated.value.score, ..child })
        });
        let mut valued: Vec<_> = valued.collect();
        sort_best_first(&mut valued);
        Ok(valued)
    }

    fn prompt(&self, agent: &str, instruction: &str, state: &State) -> Prompt {
        let steps = (1..).zip(&state.steps).map(|(number, step)| format!("Step {number}: {step}"));
        steps
            .fold(Prompt::new(agent, self.question, instruction).temperature(self.settings.temperature), Prompt::shared)
    }
}

impl Strategy for Tot {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn info(&self) -> StrategyInfo {
        ENTRY.info()
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        let mut tree = Tree { settings: self, question, rounds: Rounds::keeping_one_back(cx) };
        let best = match self.search {
            Search::BreadthFirst => tree.breadth_first().await?,
            Search::DepthFirst => tree.depth_first().await?,
        };
        let place = tree.rounds.last_thought(Thought::new("Answer from the best steps").parents(best.place));
        let answer = place.reasoned_answer(tree.prompt("answer", ANSWER, &best)).await;
        place.resolve(&answer);
        answer
    }

    fn calls(&self) -> Option<RangeInclusive<u64>> {
        let states_by_depth = (0..self.max_steps as u32).map(|depth| self.branches.saturating_pow(depth));
        let expansions = match self.search {
            Search::BreadthFirst => states_by_depth.map(|states| states.min(self.breadth)).sum(),
            Search::DepthFirst => states_by_depth.fold(0, usize::saturating_add).min(self.max_expansions),
        };
        Some(3..=(expansions * (1 + self.branches)) as u64 + 1)
    }
}
