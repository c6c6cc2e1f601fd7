//! GraphTeam (Li et al., 2024): agents that restate a graph problem, look up help, code, reason if the code fails, and reformat.
//!
//! The paper's first agent retypes the graph, which loses edges. Here programs get the parsed graph.

mod documentation;
mod experience;

use std::fmt;
use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::Deserialize;
use thoughtloom_core::{
    Answer, AnyStrategy, Context, Failure, FileContent, Prompt, Question, Settings, SpecError, Strategy, StrategyInfo,
    Thought, Worked,
};
use thoughtloom_graphs::{Graph, GraphProblem};

pub use self::experience::{Attempt, Experiences};
use crate::entry::Entry;
use crate::graph_problem;
use crate::program::{PROGRAMMER, PROGRAMMER_VERSION, Programmer};
use crate::rounds::{Rounds, work};
use crate::tools::PreparedData;
use crate::vote::{Ballot, Vote};

const EXTRACT: &str = "Do not answer that question. In `problem`, name the graph problem that it poses, in a few words. In \
    `output_format`, copy what it says about the form of the answer, or leave that empty.";

const NAME_METHOD: &str = "Start the program with a comment that says what method it uses.";

const REFORMAT: &str =
    "Put that answer in that form. Change nothing in its value, and if it is in that form already, repeat it.";

const MOST_REFORMATTINGS: u64 = 4;

pub(crate) const ENTRY: Entry = Entry {
    name: "graphteam",
    summary: "agents that restate a graph problem, look up help, write a program, and reason if that fails",
    agents: &["question", PROGRAMMER, "reasoning", "answer"],
    build: |settings| GraphTeam::new(settings).map(AnyStrategy::new),
};

struct GraphTeam {
    has_tools: bool,
    experiences: Option<Experiences>,
    max_repairs: usize,
    temperature: f64,
    name: String,
}

#[derive(Default, Deserialize, JsonSchema)]
struct Extract {
    problem: String,
    output_format: String,
}

impl fmt::Display for Extract {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.problem)
    }
}

impl GraphTeam {
    fn new(settings: &mut Settings<'_>) -> Result<Self, SpecError> {
        let has_tools = settings.switch("tools", true)?;
        let mut experiences = None;
        settings.choice_or_file("experience", &[("none", ())], (), |content| match content {
            FileContent::Text(_) if !has_tools => Err("it is for programs, so leave tools=off out".into()),
            FileContent::Text(json) => Experiences::from_json(json).map(|read| experiences = Some(read)),
            FileContent::Adapter => Err("this is an adapter, so name a file that `train collect` wrote".into()),
        })?;
        let (max_repairs, temperature) = (settings.count("max_repairs", 0..=16, 3)?, settings.temperature(0.2)?);
        Ok(Self { has_tools, experiences, max_repairs, temperature, name: settings.spec().to_string() })
    }

    /// The search agent, which needs no call, and then the coding agent.
    async fn code(
        &self,
        question: &Question,
        problem: &GraphProblem,
        extract: &Extract,
        rounds: &mut Rounds<'_>,
    ) -> Result<Option<Ballot>, Failure> {
        let query = experience::query(&extract.problem, &problem.wording);
        let recalled = self.experiences.as_ref().and_then(|all| all.nearest(&query, &graph_type(&problem.graph)));
        let help = recalled.unwrap_or_else(|| documentation::about(&query));
        let searched = rounds.record(Thought::new("Search").parents([(0, 0)]), &help.as_str().into());

        let data = PreparedData::of(question).showing([help, NAME_METHOD.into()]);
        let programmer = Programmer { max_repairs: self.max_repairs, temperature: self.temperature };
        let thought = Thought::new("Code").parents([searched]);
        rounds.try_one(rounds.next_layer(), thought, |place| programmer.answer(&data, place)).await
    }

    /// Reformats until nothing changes. A reply with another value is not taken.
    async fn reformat(
        &self,
        asked: &Question,
        form: &str,
        mut last: Ballot,
        rounds: &mut Rounds<'_>,
    ) -> Result<Ballot, Failure> {
        for _ in 0..MOST_REFORMATTINGS {
            let prompt = Prompt::new("answer", asked, REFORMAT).temperature(self.temperature);
            let prompt =
                prompt.detail(format!("The answer is: {}\nThe form that is wanted: {form}", last.value.answer));
            if !rounds.can_afford(1, &prompt) {
                break;
            }
            let restate = |cx: Context, prompt| async move { cx.answer(prompt).await.map(|it| Worked::new("", it)) };
            let Some(next) = rounds.step(Thought::new("Reformat").parents([last.place]), prompt, restate).await? else {
                break;
            };
            let keeps_value = Vote::on(asked).support_for(&next.value.answer, std::slice::from_ref(&last)) == 1;
            if !keeps_value || next.value.answer == last.value.answer {
                break;
            }
            last = next;
        }
        Ok(last)
    }
}

impl Strategy for GraphTeam {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn info(&self) -> StrategyInfo {
        let mut info = ENTRY.info().prompt_version(PROGRAMMER_VERSION);
        (info.needs_graph, info.uses_tools) = (true, self.has_tools);
        info.code_hash = self.experiences.as_ref().map(Experiences::hash);
        info
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        let problem = graph_problem::of(question)?;
        let asked = question.restated(&problem.wording);
        let reason = Prompt::new("reasoning", question, "").temperature(self.temperature);
        let mut rounds = Rounds::new(cx);
        let mut extract = Extract::default();
        let mut solved = None;
        if rounds.can_afford(2, &reason) {
            let prompt = Prompt::new("question", &asked, EXTRACT).in_words().temperature(self.temperature);
            let thought = Thought::new("Question").content(graph_type(&problem.graph));
            let read = rounds.try_one(0, thought, async |place: Context| place.json::<Extract>(prompt).await).await?;
            extract = read.map(|read| read.value).unwrap_or_default();
        }
        if self.has_tools && rounds.can_afford(2, &reason) {
            solved = self.code(question, &problem, &extract, &mut rounds).await?;
        }
        if solved.is_none() {
            let named = Some(&extract.problem).filter(|name| !name.is_empty());
            let prompt = named.map(|name| format!("The problem is: {name}")).into_iter().fold(reason, Prompt::detail);
            let thought = Thought::new("Reason").parents(rounds.next_layer().checked_sub(1).map(|layer| (layer, 0)));
            solved = rounds.step(thought, prompt, work).await?;
        }
        let mut last = solved.ok_or_else(|| rounds.failure())?;
        cx.draft(last.value.answer.clone());
        // A schema has given the answer its form already.
        if !extract.output_format.trim().is_empty() && question.schema().is_none() {
            last = self.reformat(&asked, &extract.output_format, last, &mut rounds).await?;
        }
        Ok(rounds.conclude(Thought::new("The team's answer").parents([last.place]), last.value.answer))
    }

    fn calls(&self) -> Option<RangeInclusive<u64>> {
        let coding = if self.has_tools { 1 + self.max_repairs as u64 } else { 0 };
        Some(2..=2 + coding + MOST_REFORMATTINGS)
    }
}

fn graph_type(graph: &Graph) -> String {
    let values = [(graph.weights(), ", with weights"), (graph.capacities(), ", with capacities")];
    let present = values.into_iter().filter(|(attribute, _)| attribute.column().is_some());
    present.fold(if graph.is_directed() { "directed" } else { "undirected" }.into(), |text, (_, words)| text + words)
}
