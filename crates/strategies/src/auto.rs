//! Our own strategy, which takes the cheapest evidence first: a solver, then a draft that a program or a second draft
//! confirms, then a vote, and only if that stays open an escalation.

use std::ops::RangeInclusive;

use thoughtloom_core::{
    Answer, AnyStrategy, AnyTool, ClassifiedDraft, Context, Failure, Prompt, Question, Stop, Strategy, StrategyInfo,
    Thinking, Thought,
};
use thoughtloom_graphs::GraphProblem;

use crate::aggregate::AGGREGATE;
use crate::entry::{DEFAULT_TEMPERATURE, Entry, VARIED_TEMPERATURE};
use crate::program::{PROGRAMMER, Programmer};
use crate::reader::{READER, arguments_for, read_question, reading_prompt};
use crate::rounds::{AnsweredThought, Place, Rounds, show, work};
use crate::tools::{GraphSolver, PreparedData};
use crate::vote::{Ballot, Vote};
use crate::{Agot, cot, graph_problem};

/// The agent that settles an open vote, if it is given a model of its own.
pub const ESCALATE: &str = "escalate";

/// A vote needs no more samples when its leader is this far ahead.
const SETTLING_LEAD: usize = 2;

/// A solver's answer is wrong only if the question was misread. The default model reads about 9 in 10 rightly.
const SOLVER_CONFIDENCE: f64 = 0.9;

const TRIAGE: &str = "If the request is a greeting, small talk or a plain piece of writing such as a title, just reply to it, \
    and ignore what follows. If it has a right answer that must be worked out, do as follows.";

pub(crate) const ENTRY: Entry = Entry {
    name: "auto",
    summary: "a solver if one fits, or two answers that agree, or a vote, and only then something costlier",
    agents: &[READER, "triage", PROGRAMMER, "answer", ESCALATE, "open", "open-nested", "extend", "evaluate"],
    build: |settings| {
        let limits_graph =
            ["max_depth", "max_layers", "max_nodes"].iter().any(|key| settings.spec().get(key).is_some());
        let usual = if limits_graph { Escalation::Graph } else { Escalation::Aggregate };
        Ok(AnyStrategy::new(Auto {
            graph: Agot::lean().limits_from(settings)?,
            samples: settings.count("samples", 2..=64, 3)?,
            has_tools: settings.switch("tools", true)?,
            escalation: settings.choice("escalate", &ESCALATIONS, usual)?,
            temperature: settings.temperature(VARIED_TEMPERATURE)?,
            name: settings.spec().to_string(),
        }))
    },
};

#[derive(Clone, Copy, PartialEq)]
enum Escalation {
    /// One call that is shown the drafts. It costs about a twentieth of what a graph does.
    Aggregate,
    Graph,
    Thinking,
    None,
}

const ESCALATIONS: [(&str, Escalation); 4] = [
    ("aggregate", Escalation::Aggregate),
    ("graph", Escalation::Graph),
    ("thinking", Escalation::Thinking),
    ("none", Escalation::None),
];

struct Auto {
    graph: Agot,
    /// The most answers in its vote, a program's included.
    samples: usize,
    has_tools: bool,
    escalation: Escalation,
    /// That of the drafts.
    temperature: f64,
    name: String,
}

impl Strategy for Auto {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn info(&self) -> StrategyInfo {
        let mut info = ENTRY.info().prompt_version(4);
        info.uses_tools = self.has_tools;
        info
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        let mut rounds = Rounds::new(cx);
        if let Some(problem) = graph_problem::of(question).ok().filter(|_| self.has_tools)
            && let Some(solved) = by_solver(question, problem, &mut rounds).await?
        {
            cx.state_confidence(SOLVER_CONFIDENCE);
            return Ok(rounds.conclude(Thought::new("The solver's answer").parents([solved.place]), solved.value));
        }

        let vote = Vote::on(question);
        let data = self.has_tools.then(|| PreparedData::of(question));
        // No model adds up a long table by reading it, so only programs vote.
        if let Some(data) = data.as_ref().filter(|data| data.has_long_table)
            && let ballots @ [_, ..] = &self.programs(data, &vote, &mut rounds).await?[..]
        {
            cx.state_confidence(confidence(vote.counts(ballots)[0], ballots.len()));
            return vote.decide(rounds, ballots);
        }

        let asking = Prompt::new("triage", question, TRIAGE).temperature(self.temperature);
        let layer = rounds.next_layer();
        let first = rounds.step(Thought::new("Draft 1"), asking, triage).await?.ok_or_else(|| rounds.failure())?;
        let is_complex = first.value.is_complex;
        let mut ballots = vec![AnsweredThought { place: first.place, value: first.value.draft }];
        cx.draft(ballots[0].value.answer.clone());
        let least_lead = self.lead_that_stands(cx);
        if is_complex {
            let data = data.filter(|data| !data.has_long_table && has_something_to_compute(data));
            self.sample(question, data, layer, least_lead, &mut ballots, &mut rounds).await?;
        }

        let like = cot::prompt(ESCALATE, question, DEFAULT_TEMPERATURE);
        if !is_complex || lead(&vote.counts(&ballots)) >= least_lead || !rounds.can_afford(1, &like) {
            cx.state_confidence(confidence(vote.counts(&ballots)[0], ballots.len()));
            return vote.decide(rounds, &ballots);
        }
        let parents: Vec<Place> = ballots.iter().map(|ballot| ballot.place).collect();
        let place = rounds.last_thought(Thought::new("Settle the disagreement").parents(parents));
        let answer = match (self.escalate(question, &ballots, like, &place).await, vote.leader(&ballots)) {
            (Err(failure), Some(leader)) if !failure.is_fatal() => {
                place.cut_short(Failure::new(failure.stop(), format!("the drafts' majority stands: {failure}")));
                Ok(leader)
            }
            (answer, _) => answer,
        };
        place.resolve(&answer);
        let answer = answer?;
        cx.state_confidence(confidence(1 + vote.support_for(&answer, &ballots), 1 + ballots.len()));
        Ok(answer)
    }

    fn calls(&self) -> Option<RangeInclusive<u64>> {
        let escalating = if self.escalation == Escalation::Graph { *self.graph.calls()?.end() } else { 1 };
        // With tools, it may also read the question, in two calls, and repair its program.
        Some(1..=escalating.saturating_add(self.samples as u64 + 3 * u64::from(self.has_tools)))
    }
}

impl Auto {
    /// A vote with a smaller lead is escalated. Aggregation is no wiser than a majority, so it only breaks a tie.
    fn lead_that_stands(&self, cx: &Context) -> usize {
        match self.escalation {
            _ if cx.has_own_model(ESCALATE) => SETTLING_LEAD,
            Escalation::Graph | Escalation::Thinking => SETTLING_LEAD,
            Escalation::Aggregate => 1,
            Escalation::None => 0,
        }
    }

    /// The answers of programs, until their vote is settled or one fails.
    async fn programs(
        &self,
        data: &PreparedData,
        vote: &Vote,
        rounds: &mut Rounds<'_>,
    ) -> Result<Vec<Ballot>, Failure> {
        let layer = rounds.next_layer();
        let like = data.prompt(PROGRAMMER, "");
        let mut ballots = Vec::new();
        while ballots.len() < self.samples
            && lead(&vote.counts(&ballots)) < SETTLING_LEAD
            && rounds.can_afford(1, &like)
        {
            let temperature = if ballots.is_empty() { 0.0 } else { self.temperature };
            let Some(ballot) = by_program(data, temperature, layer, rounds).await? else { break };
            ballots.push(ballot);
        }
        Ok(ballots)
    }

    /// Adds ballots until the vote is settled, has all its samples, or cannot reach `least_lead`. The first is a program's,
    /// if there is `data` for one.
    async fn sample(
        &self,
        question: &Question,
        data: Option<PreparedData>,
        layer: usize,
        least_lead: usize,
        ballots: &mut Vec<Ballot>,
        rounds: &mut Rounds<'_>,
    ) -> Result<(), Failure> {
        let vote = Vote::on(question);
        let asking = cot::prompt("answer", question, self.temperature);
        let mut drawn = 1;
        if let Some(data) = data.filter(|_| rounds.can_afford(1, &asking)) {
            ballots.extend(by_program(&data, 0.0, layer, rounds).await?);
            drawn += 1;
        }
        loop {
            let (lead, left) = (lead(&vote.counts(ballots)), self.samples - drawn);
            let wave = SETTLING_LEAD.saturating_sub(lead).min(left);
            if wave == 0 || lead + left < least_lead || !rounds.can_afford(1, &asking) {
                return Ok(());
            }
            let drafts =
                (drawn + 1..=drawn + wave).map(|number| (Thought::new(format!("Draft {number}")), asking.clone()));
            ballots.extend(rounds.think(layer, drafts.collect(), work).await?.into_iter().flatten());
            drawn += wave;
        }
    }

    async fn escalate(
        &self,
        question: &Question,
        drafts: &[Ballot],
        prompt: Prompt,
        cx: &Context,
    ) -> Result<Answer, Failure> {
        if cx.has_own_model(ESCALATE) {
            return cx.reasoned_answer(prompt).await;
        }
        if self.escalation == Escalation::Thinking {
            return cx.reasoned_answer(prompt.thinking(Thinking::On)).await;
        }
        let shown: Vec<_> =
            (1..).zip(drafts).map(|(number, draft)| show(format_args!("Draft {number}"), &draft.value)).collect();
        if self.escalation == Escalation::Aggregate {
            return cx.reasoned_answer(shown.into_iter().fold(prompt.instruction(AGGREGATE), Prompt::detail)).await;
        }
        let informed =
            question.clone().context("drafts of the answer, which disagree and may all be wrong", shown.join("\n\n"));
        self.graph.solve(&informed, cx).await
    }
}

async fn triage(cx: Context, prompt: Prompt) -> Result<ClassifiedDraft, Failure> {
    ClassifiedDraft::ask(&cx, prompt).await.inspect(|first| cx.judge_complex(first.is_complex))
}

/// Has the question read, and solved if it is one of the tasks. Only its words are read, never a dataset's name for its task.
async fn by_solver(
    question: &Question,
    problem: GraphProblem,
    rounds: &mut Rounds<'_>,
) -> Result<Option<AnsweredThought<Answer>>, Failure> {
    let like = reading_prompt(&problem.wording, &problem.graph);
    if !rounds.can_afford(2, &like) {
        return Ok(None);
    }
    let solver = AnyTool::new(GraphSolver(problem.graph.clone()));
    let solve = async |place: Context| {
        let reading = read_question(&problem.wording, &problem.graph, &place).await?;
        place.describe(format!("Read as {reading}"));
        let query = reading.solvable().ok_or_else(|| Failure::new(Stop::Refused, "no solver fits"))?;
        let output = place.use_tool(&solver, arguments_for(query), question).await?;
        let output = output.map_err(|error| Failure::new(Stop::Refused, error))?;
        let restating = Prompt::new("answer", &question.restated(&problem.wording), "");
        place.answer_from(output.lines().next().unwrap_or_default(), &restating).await
    };
    rounds.try_one(0, Thought::new("Find a solver"), solve).await
}

async fn by_program(
    data: &PreparedData,
    temperature: f64,
    layer: usize,
    rounds: &mut Rounds<'_>,
) -> Result<Option<Ballot>, Failure> {
    let programmer = Programmer { max_repairs: 1, temperature };
    rounds.try_one(layer, Thought::new("Program"), |place| programmer.answer(data, place)).await
}

/// A program is of no use for a question that has neither numbers nor data.
fn has_something_to_compute(data: &PreparedData) -> bool {
    data.hides_data() || data.question.text().contains(char::is_numeric)
}

/// How far the first of these counts is ahead of the second.
fn lead(counts: &[usize]) -> usize {
    counts.first().unwrap_or(&0) - counts.get(1).unwrap_or(&0)
}

/// The chance that one more sample would agree, by Laplace's rule of succession.
fn confidence(agreeing: usize, answers: usize) -> f64 {
    (agreeing + 1) as f64 / (answers + 2) as f64
}
