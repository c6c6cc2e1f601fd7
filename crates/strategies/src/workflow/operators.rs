//! The host's side of the operators. Each sees the question, and adds its thoughts to the trace.

use std::fmt;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};
use thoughtloom_core::{Answer, Context, Failure, Prompt, Question, Stop, Thought, Worked, hash_texts};

use super::Workflow;
use super::outline::prompt_named;
use super::script::{Request, Shown, fault};
use crate::embedding::Embedding;
use crate::entry::{DEFAULT_TEMPERATURE, VARIED_TEMPERATURE};
use crate::program::{PROGRAMMER, Programmer};
use crate::rounds::{AnsweredThought, Place, Rounds, show, work};
use crate::schemas::schema;
use crate::tools::PreparedData;
use crate::vote::{Ballot, Vote};

/// The name of the agent that picks a candidate.
pub(super) const CHOOSER: &str = "choose";

const CHOOSE: &str = "Compare the candidates. Your answer is the number of the one that is most likely to be right.";
const VERDICT: &str = "Your answer is to this question alone: is the attempt right as it stands?";

const MOST_AT_ONCE: usize = 64;

/// What an operator gave a script. Its index is its id.
enum Step {
    Candidate(Ballot),
    Critique(AnsweredThought<Critique>),
    Failed,
}

struct Critique {
    feedback: String,
    is_ok: bool,
}

impl fmt::Display for Critique {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.is_ok { "It is right. " } else { "" }, self.feedback)
    }
}

pub(super) struct Host<'a> {
    workflow: &'a Workflow,
    question: &'a Question,
    cx: &'a Context,
    rounds: Rounds<'a>,
    steps: Vec<Step>,
}

impl<'a> Host<'a> {
    pub fn new(workflow: &'a Workflow, question: &'a Question, cx: &'a Context) -> Self {
        Self { workflow, question, cx, rounds: Rounds::new(cx), steps: Vec::new() }
    }

    /// What the operator returns, or `None` if the budget is spent.
    pub async fn perform(&mut self, request: Request) -> Result<Option<Value>, Failure> {
        let is_free = matches!(request, Request::Vote { .. } | Request::Route);
        if !is_free && !self.steps.is_empty() && !self.rounds.can_afford(1, &Prompt::new("", self.question, "")) {
            return Ok(None);
        }
        let result = match request {
            Request::Generate { prompt, context, n } => self.generate(&prompt, &context, n).await?,
            Request::Vote { candidates } => self.vote(&candidates)?,
            Request::Choose { candidates } => self.choose(&candidates).await?,
            Request::Review { prompt, candidate } => self.review(&prompt, candidate).await?,
            Request::Revise { prompt, candidate, mut critique } => {
                critique.insert(0, Shown::Step(candidate));
                self.generate(&prompt, &critique, 1).await?[0].take()
            }
            Request::Program { context } => self.program(&context).await?,
            Request::Strategy { spec } => self.strategy(&spec).await?,
            Request::Route => self.route()?,
            Request::Finish { .. } => Value::Null,
        };
        // A script that went on without the model would pass an outage off as its own answer.
        match self.rounds.failure() {
            outage if outage.stop() == Stop::Outage => Err(outage),
            _ => Ok(Some(result)),
        }
    }

    /// Ends with the script's answer or, if it has none, with the latest candidate's.
    pub fn finish(self, candidate: Option<usize>, answer: Value) -> Result<Answer, Failure> {
        if !answer.is_null() {
            let parent = candidate.and_then(|id| self.place_of(id));
            return Ok(self.rounds.conclude(Thought::new("Result").parents(parent), answer.into()));
        }
        let failure = self.rounds.failure();
        let Some(latest) = (0..self.steps.len()).rev().find_map(|id| self.candidate(id)).cloned() else {
            return Err(failure);
        };
        self.cx.cut_short(failure);
        Ok(self.rounds.conclude(Thought::new("The latest answer").parents([latest.place]), latest.value.answer))
    }

    async fn generate(&mut self, name: &str, context: &[Shown], count: usize) -> Result<Value, Failure> {
        if !(1..=MOST_AT_ONCE).contains(&count) {
            return Err(fault(format_args!("n must be from 1 to {MOST_AT_ONCE}, not {count}")));
        }
        let temperature = if count == 1 { DEFAULT_TEMPERATURE } else { VARIED_TEMPERATURE };
        let prompt = self.prompt(name, context)?.temperature(temperature);
        let jobs = vec![(self.thought(name, context), prompt); count];
        let answered = self.rounds.think(self.rounds.next_layer(), jobs, work).await?;
        Ok(answered.into_iter().map(|ballot| self.add(ballot)).collect())
    }

    /// Failures count in the share, and never win.
    fn vote(&mut self, ids: &[usize]) -> Result<Value, Failure> {
        let ballots = self.candidates(ids)?;
        let vote = Vote::on(self.question);
        let mut support = 0;
        let winner = vote.leader(&ballots).map(|answer| {
            support = vote.support_for(&answer, &ballots);
            let first = ballots.iter().find(|ballot| ballot.value.answer == answer).unwrap_or(&ballots[0]);
            let thought = Thought::new("Vote").content(format!("{support} of {} answers agree.", ids.len()));
            let place = self.rounds.record(thought.parents(ballots.iter().map(|ballot| ballot.place)), &answer);
            Ballot { place, value: Worked::new(&first.value.reasoning, answer) }
        });
        let mut result = self.add(winner);
        result["share"] = json!(support as f64 / ids.len() as f64);
        Ok(result)
    }

    /// Candidates that agree need no call, and a vote stands in for a call that fails.
    async fn choose(&mut self, ids: &[usize]) -> Result<Value, Failure> {
        let ballots = self.candidates(ids)?;
        if Vote::on(self.question).counts(&ballots).len() < 2 {
            return self.vote(ids);
        }
        let shown = (1..).zip(&ballots).map(|(number, each)| show(format_args!("Candidate {number}"), &each.value));
        let numbers = schema(json!({"type": "integer", "minimum": 1, "maximum": ballots.len()}));
        let prompt = shown.fold(Prompt::new(CHOOSER, self.question, CHOOSE), Prompt::detail);
        let prompt = prompt.temperature(DEFAULT_TEMPERATURE).reply_schema(numbers);
        let thought = Thought::new("Choose").parents(ballots.iter().map(|ballot| ballot.place));
        let ballots = &ballots;
        let pick = |cx: Context, prompt| async move {
            cx.worked_value(prompt).await.map(|(_, number): (_, usize)| ballots[number - 1].value.clone())
        };
        match self.rounds.step(thought, prompt, pick).await? {
            None => self.vote(ids),
            chosen => Ok(self.add(chosen)),
        }
    }

    async fn review(&mut self, name: &str, candidate: usize) -> Result<Value, Failure> {
        let context = [Shown::Step(candidate)];
        let instruction = format!("{}\n{VERDICT}", prompt_named(&self.workflow.file, name).map_err(fault)?);
        let prompt = self.prompt(name, &context)?.instruction(instruction).temperature(DEFAULT_TEMPERATURE);
        let judge = |cx: Context, prompt| async move {
            cx.worked_value(prompt).await.map(|(feedback, is_ok)| Critique { feedback, is_ok })
        };
        let critique = match self.candidate(candidate) {
            Some(_) => self.rounds.step(self.thought(name, &context), prompt, judge).await?,
            None => None,
        };
        let (is_ok, feedback) = critique.as_ref().map_or((false, ""), |it| (it.value.is_ok, &it.value.feedback));
        let result = json!({"id": self.steps.len(), "ok": is_ok, "feedback": feedback});
        self.steps.push(critique.map_or(Step::Failed, Step::Critique));
        Ok(result)
    }

    async fn program(&mut self, context: &[Shown]) -> Result<Value, Failure> {
        let data = PreparedData::of(self.question).showing(self.paragraphs(context));
        let write = |place, _| Programmer { max_repairs: 3, temperature: 0.0 }.answer(&data, place);
        let ballot = self.rounds.step(self.thought("Program", context), data.prompt(PROGRAMMER, ""), write).await?;
        Ok(self.add(ballot))
    }

    async fn strategy(&mut self, spec: &str) -> Result<Value, Failure> {
        let strategy = self.workflow.strategies.get(spec).ok_or_else(|| fault("`strategy` takes a spec in quotes"))?;
        let answered = self.rounds.delegate(Thought::new(spec), strategy, self.question).await?;
        Ok(self.add(answered.map(|it| Ballot { place: it.place, value: Worked::new("", it.value) })))
    }

    /// A question always gets the same route, so that a warm cache changes no result.
    fn route(&self) -> Result<Value, Failure> {
        let controller = self.workflow.file.controller.as_ref().ok_or_else(|| fault("there is no [controller]"))?;
        let text = self.question.text();
        let route = controller.draw(&Embedding::of(&text), &mut ChaCha8Rng::seed_from_u64(hash_texts([&text])));
        Ok(json!(route.operators()))
    }

    /// Keeps a candidate, and gives it as a script sees it.
    fn add(&mut self, ballot: Option<Ballot>) -> Value {
        let id = self.steps.len();
        let Some(ballot) = ballot else {
            self.steps.push(Step::Failed);
            return json!({"id": id, "text": "", "answer": null});
        };
        let result = json!({"id": id, "text": ballot.value.reasoning, "answer": ballot.value.answer});
        self.cx.draft(ballot.value.answer.clone());
        self.steps.push(Step::Candidate(ballot));
        result
    }

    fn candidate(&self, id: usize) -> Option<&Ballot> {
        if let Step::Candidate(ballot) = self.steps.get(id)? { Some(ballot) } else { None }
    }

    /// Those that did not fail.
    fn candidates(&self, ids: &[usize]) -> Result<Vec<Ballot>, Failure> {
        if ids.is_empty() || ids.iter().any(|&id| matches!(self.steps.get(id), None | Some(Step::Critique(_)))) {
            return Err(fault("`vote` and `choose` take a list of one or more candidates"));
        }
        Ok(ids.iter().filter_map(|&id| self.candidate(id)).cloned().collect())
    }

    fn place_of(&self, id: usize) -> Option<Place> {
        match self.steps.get(id)? {
            Step::Candidate(ballot) => Some(ballot.place),
            Step::Critique(critique) => Some(critique.place),
            Step::Failed => None,
        }
    }

    fn thought(&self, title: &str, context: &[Shown]) -> Thought {
        let place = |shown: &Shown| if let Shown::Step(id) = shown { self.place_of(*id) } else { None };
        Thought::new(title).parents(context.iter().filter_map(place))
    }

    fn prompt(&self, name: &str, context: &[Shown]) -> Result<Prompt, Failure> {
        let instruction = prompt_named(&self.workflow.file, name).map_err(fault)?;
        Ok(self.paragraphs(context).into_iter().fold(Prompt::new(name, self.question, instruction), Prompt::shared))
    }

    fn paragraphs(&self, context: &[Shown]) -> Vec<String> {
        let paragraph = |shown: &Shown| match shown {
            Shown::Text(text) => Some(text.clone()).filter(|text| !text.is_empty()),
            Shown::Step(id) => match self.steps.get(*id)? {
                Step::Candidate(ballot) => Some(show("An attempt", &ballot.value)),
                Step::Critique(critique) => Some(format!("Feedback:\n{}", critique.value)),
                Step::Failed => None,
            },
        };
        context.iter().filter_map(paragraph).collect()
    }
}
