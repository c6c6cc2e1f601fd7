//! The four stages, and their prompts.

use std::fmt::Display;

use schemars::JsonSchema;
use serde::Deserialize;
use thoughtloom_core::{Answer, Context, Failure, Prompt, Question, Thought};
use thoughtloom_graphs::{GraphProblem, Representation};

use super::selector::{self, Choice, Selector};
use super::settings::Gta;
use crate::rounds::{Place, can_afford};
use crate::schemas::{list, object, schema, text};

/// Without a system turn, some chat templates add their own, and an adapter would be trained on another prompt.
const PLANNER: &str = "You prepare graph problems for a solver who works by hand.";

const GENERATE: &str = "You are not shown the graph, so do not answer that question. In two or three sentences and no code, \
    give the quickest sure way to find the answer by hand.";

const DECOMPOSE: &str = "The solver can read the graph but cannot run code. Which steps should they take? Each step is one \
    concrete instruction whose result the next can use, and the last gives the answer. Do not carry them out.";

/// The whole reply is the step's result, so that the next step has all that this one found.
const EXECUTE: &str = "Do just that, on the graph above and without code. Be brief, and end with what you find.";

const EXECUTE_LAST: &str = "Do that without code, and then answer the question itself.";

pub(super) const DECOMPOSER: &str = "decomposer";

const ONLY_STEP: &str = "Answer the question.";

#[derive(Deserialize, JsonSchema)]
struct Steps {
    steps: Vec<String>,
}

#[derive(Clone)]
pub(super) struct Pipeline<'a> {
    settings: &'a Gta,
    question: &'a Question,
    problem: GraphProblem,
    /// The end of the chain of thoughts so far.
    last: Option<Place>,
    /// The index of its next thoughts in their layers. Only the decomposition sampler has more than one chain.
    pub branch: usize,
}

/// What the first two stages give the other two.
pub(super) struct StageInputs {
    pub plan: Option<String>,
    /// The decomposer's prompt.
    pub decompose: Prompt,
    /// The start of the executor's prompts. They hold the graph, so they are what the budget is counted in.
    pub execute: Prompt,
}

impl<'a> Pipeline<'a> {
    pub fn new(settings: &'a Gta, question: &'a Question, problem: GraphProblem) -> Self {
        Self { settings, question, problem, last: None, branch: 0 }
    }

    pub async fn run(mut self, cx: &Context) -> Result<Answer, Failure> {
        let StageInputs { plan, decompose, execute } = self.prepare(cx).await?;
        let mut steps = None;
        if self.settings.has_decomposer && can_afford(cx, &execute, 3) {
            steps = self.decompose(decompose, &cx.all_but(2, &execute)).await?;
        }
        let whole_plan = || vec![plan.map_or_else(|| ONLY_STEP.into(), |plan| format!("Follow this plan. {plan}"))];
        self.execute(steps.unwrap_or_else(whole_plan), execute, cx).await
    }

    pub async fn prepare(&mut self, cx: &Context) -> Result<StageInputs, Failure> {
        let (representation, shown) = self.select(cx).await?;
        let execute = self.prompt("executor", &shown, EXECUTE);
        let briefed = self.briefing(representation);
        let mut plan = None;
        if self.settings.has_generator && can_afford(cx, &execute, 2) {
            let place = self.think(&cx.all_but(1, &execute), Thought::new("Plan"));
            plan = settle(place.text(self.prompt("generator", &briefed, GENERATE).system(PLANNER)).await, &place)?;
        }
        let steps = schema(object(&[("steps", &list(text(), self.settings.max_steps))]));
        let decompose = self.prompt(DECOMPOSER, &briefed, DECOMPOSE).system(PLANNER).reply_schema(steps);
        let decompose = plan.iter().map(|plan| format!("Plan: {plan}")).fold(decompose, Prompt::detail);
        Ok(StageInputs { plan, decompose, execute })
    }

    /// The representation, and the question with the graph written in it.
    async fn select(&mut self, cx: &Context) -> Result<(Representation, Question), Failure> {
        let by_heuristic = selector::heuristic(self.problem.task, self.problem.shape);
        let fitted = || self.settings.table.as_ref()?.get(&(self.problem.task?, self.problem.shape)).copied();
        let (by_rule, rule) = fitted().map_or((by_heuristic, "By the heuristic."), |fitted| (fitted, "As fitted."));
        let typical = self.prompt("executor", self.question, EXECUTE);
        let thought = Thought::new("Choose a representation");
        let wanted = match self.settings.selector {
            Selector::None => return Ok((self.problem.representation, self.question.clone())),
            // It is the first call to go, since the heuristic can stand in.
            Selector::Prompted if can_afford(cx, &typical, self.calls_wanted()) => {
                let place = self.think(&cx.all_but(1, &typical), thought);
                let prompt = selector::prompt(self.question, &self.problem).temperature(self.settings.temperature);
                let choice = place.json(prompt).await.map(Choice::representation);
                settle(choice.clone().map(Representation::name), &place)?;
                choice.unwrap_or(by_heuristic)
            }
            _ => {
                self.think(cx, thought.content(rule)).resolve(&Ok(by_rule.name()));
                by_rule
            }
        };
        Ok(match self.problem.text(wanted) {
            Ok(text) => (wanted, self.question.restated(text)),
            Err(error) => {
                cx.note(format!("the graph stays as {}: {error}", self.problem.representation.name()));
                (self.problem.representation, self.question.clone())
            }
        })
    }

    fn calls_wanted(&self) -> u64 {
        thoughtloom_core::Strategy::calls(self.settings).map_or(0, |calls| *calls.end())
    }

    pub async fn decompose(&mut self, prompt: Prompt, cx: &Context) -> Result<Option<Vec<String>>, Failure> {
        let place = self.think(cx, Thought::new("Split into steps"));
        let reply = place.json::<Steps>(prompt).await.map(|reply| tidy(&reply.steps, self.settings.max_steps));
        settle(reply.clone().map(|steps| steps.join("\n")), &place)?;
        Ok(reply.ok().filter(|steps| !steps.is_empty()))
    }

    /// Does the steps in order. One that fails or cannot be paid for is left to the next.
    pub async fn execute(&mut self, steps: Vec<String>, mut prompt: Prompt, cx: &Context) -> Result<Answer, Failure> {
        let (last, earlier) = steps.split_last().expect("there is always a step");
        let mut undone = String::new();
        for (number, step) in (1..).zip(earlier) {
            undone += step;
            if can_afford(cx, &prompt, 2) {
                let place =
                    self.think(&cx.all_but(1, &prompt), Thought::new(format!("Step {number}")).content(&undone));
                if let Some(result) = settle(
                    place.text(prompt.clone().detail(format!("Your next task is this. {undone}"))).await,
                    &place,
                )? {
                    prompt = prompt.shared(format!(
                        "<notes>\nTask {number}, done: {}\n{result}\n</notes>",
                        std::mem::take(&mut undone)
                    ));
                    continue;
                }
            }
            undone += " Then: ";
        }
        undone += last;
        let place = self.think(cx, Thought::new(format!("Step {}", steps.len())).content(&undone).concluding());
        let answer = place
            .reasoned_answer(prompt.detail(format!("Your next task is this. {undone}")).instruction(EXECUTE_LAST))
            .await;
        place.resolve(&answer);
        answer
    }

    /// The question with a summary in place of the graph. It is quoted, or small models answer it with a guess.
    fn briefing(&self, representation: Representation) -> Question {
        let GraphProblem { graph, wording, shape, .. } = &self.problem;
        let kind = if graph.is_directed() { "directed" } else { "undirected" };
        let values = [("weights", graph.weights()), ("capacities", graph.capacities())];
        let values: String = values
            .iter()
            .filter(|(_, values)| values.column().is_some())
            .map(|(name, _)| format!(" Its edges have {name}."))
            .collect();
        let form = format!(" It will be shown as {}.", representation.summary());
        let counts = format!("{} vertices and {} edges", graph.order(), graph.edges().len());
        let summary = format!("The graph is {kind}, with {counts} ({}).{values}{form}", shape.name());
        self.question.restated(format!("{summary}\n\nThe solver will be asked: \"{wording}\""))
    }

    fn prompt(&self, agent: &str, question: &Question, instruction: &str) -> Prompt {
        Prompt::new(agent, question, instruction).temperature(self.settings.temperature)
    }

    fn think(&mut self, cx: &Context, thought: Thought) -> Context {
        let layer = self.last.map_or(0, |(layer, _)| layer + 1);
        cx.think(layer, self.branch, thought.parents(self.last.replace((layer, self.branch))))
    }
}

/// Records a stage's result. A stage that fails is done without, unless nothing more can be called.
fn settle<T: Display>(result: Result<T, Failure>, place: &Context) -> Result<Option<T>, Failure> {
    place.resolve(&result);
    match result {
        Err(failure) if failure.is_fatal() => Err(failure),
        result => Ok(result.map_err(|failure| place.cut_short(failure)).ok()),
    }
}

/// Puts each step on one line, and joins any beyond the limit to the last one allowed, since that one answers.
fn tidy(steps: &[String], limit: usize) -> Vec<String> {
    let lines = steps.iter().map(|step| step.split_whitespace().collect::<Vec<_>>().join(" "));
    let mut steps: Vec<_> = lines.filter(|step| !step.is_empty()).collect();
    if steps.len() > limit {
        let rest = steps.split_off(limit - 1);
        steps.push(rest.join(" Then: "));
    }
    steps
}
