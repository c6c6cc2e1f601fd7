//! `thoughtloom graph ask`.

use std::time::Instant;

use clap::Args;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use thoughtloom::Error;
use thoughtloom::graph::{Graph, GraphAnswer, GraphQuestion, Interpretation, Representation, Solution, Task};

use super::file::{GraphFile, Vertices};
use super::solve;
use crate::flags::set;
use crate::hints::{all_as_flags, as_flags};
use crate::output;
use crate::process::Exit;
use crate::running::{AnswerJson, RunArgs, Summary};

/// Ask about a graph in words: a model reads the question, and the exact solver answers
#[derive(Debug, Args)]
#[command(
    after_help = "A question that is none of the tasks, or adds a condition to one, becomes a program, which is shown with its answer.

Examples:
  thoughtloom graph ask roads.csv \"How far is it from Lyon to Nice?\"
  thoughtloom graph ask roads.csv --task bridge-count --strategy gta"
)]
pub struct Ask {
    #[command(flatten)]
    file: GraphFile,

    /// The question, in words
    #[arg(required_unless_present = "task", conflicts_with = "task", help_heading = None)]
    question: Option<String>,

    /// Instead of a question, one of the tasks that `graph tasks` lists
    #[arg(short, long, help_heading = "Question")]
    task: Option<Task>,

    /// Have this strategy answer, and the solver say whether it was right
    #[arg(short, long, help_heading = "Question")]
    strategy: Option<String>,

    /// How the model is shown the graph, unless the strategy chooses: nl, sl, al, am or all
    #[arg(long = "as", default_value = "nl", value_name = "FORM", help_heading = "Question")]
    representation: Representation,

    #[command(flatten, next_help_heading = "Question")]
    vertices: Vertices,

    #[command(flatten, next_help_heading = "Output")]
    run: RunArgs,
}

/// The fields of `--json` other than the answer.
#[derive(Serialize)]
struct GraphAnswerJson {
    reading: Option<Value>,
    exact: Option<Box<RawValue>>,
    witness: Option<Box<RawValue>>,
    correct: Option<bool>,
    program: Option<String>,
    #[serde(flatten)]
    run: Summary,
}

impl Ask {
    pub fn run(self) -> Result<Exit, Error> {
        let graph = self.file.load(self.run.quiet)?;
        let question = match self.task {
            Some(task) if self.strategy.is_none() => return self.solve(&graph, task),
            Some(task) => GraphQuestion::of_task(&graph, self.vertices.query(task, self.run.calling.timeout)),
            None => self.in_words(&graph)?,
        };
        let loom = self.run.loom()?;
        let strategy = self.strategy.as_ref().map(|spec| loom.strategy(spec)).transpose()?;
        let question = set(question.representation(self.representation), strategy, GraphQuestion::strategy);
        self.run.answer(loom.prepare_graph(question)?, |answered, summary| self.print(&graph, answered, summary))
    }

    fn in_words(&self, graph: &Graph) -> Result<GraphQuestion, Error> {
        if self.vertices.name_any() {
            return Err(Error::input(
                "--source, --target, --via, --avoid and --count go with --task; give that instead of a question",
            ));
        }
        let words = self.question.as_deref().map(str::trim).filter(|words| !words.is_empty());
        let words = words.ok_or_else(|| Error::input("there is no question; give one, or pass --task"))?;
        Ok(set(GraphQuestion::in_words(graph, words), self.vertices.root.as_ref(), GraphQuestion::root))
    }

    fn solve(&self, graph: &Graph, task: Task) -> Result<Exit, Error> {
        let started = Instant::now();
        let solution = graph.solve(&self.vertices.query(task, self.run.calling.timeout))?;
        self.run.without_a_model(GraphAnswer::method_of(&solution), started.elapsed(), |summary| {
            if !self.run.json {
                return solve::print(&solution);
            }
            let rest = GraphAnswerJson::new(graph, Some(&solution.reading()), Some(&solution), None, summary);
            output::json(&AnswerJson { answer: solution.answer_json(), rest })
        })
    }

    fn print(&self, graph: &Graph, answered: &GraphAnswer, mut summary: Summary) -> Result<(), Error> {
        let GraphAnswer { answer, reading, exact, is_correct, .. } = answered;
        // The answer is exact only for the question as it was read, so the reading is always shown.
        if let Some(reading) = reading.as_ref().filter(|_| self.task.is_none()) {
            output::warning("read as:", reading);
        }
        if let Some(reason) = &answered.unchecked {
            output::warning("not checked:", reason);
            summary.notes.push(format!("this is the model's own answer, and is not checked: {}", as_flags(reason)));
        }
        let from_solver = exact.as_ref().filter(|_| answered.is_from_solver);
        if self.run.json {
            summary.strategy.clone_from(&answered.method);
            let mut rest = GraphAnswerJson::new(graph, reading.as_ref(), exact.as_ref(), *is_correct, summary);
            rest.program.clone_from(&answered.program);
            return match from_solver {
                Some(solution) => output::json(&AnswerJson { answer: solution.answer_json(), rest }),
                None => output::json(&AnswerJson { answer: answered.trace.answer(), rest }),
            };
        }
        if let Some(solution) = from_solver {
            return solve::print(solution);
        }
        let Some(answer) = answer else { return Ok(()) };
        if let Some(program) = &answered.program {
            output::warning("by this program:", format_args!("\n{program}"));
        }
        output::result(answer)?;
        match exact.as_ref().zip(*is_correct) {
            Some((_, true)) => output::result("Right: the exact solver agrees."),
            Some((exact, false)) => output::result(format_args!("Wrong: the exact answer is {}.", exact.answer())),
            None => Ok(()),
        }
    }
}

impl GraphAnswerJson {
    /// Also shows the solver's notes, which no text will.
    fn new(
        graph: &Graph,
        reading: Option<&Interpretation>,
        exact: Option<&Solution>,
        correct: Option<bool>,
        mut run: Summary,
    ) -> Self {
        let reading = reading.map(|Interpretation { query, condition }| match query {
            Some(query) => json!({
                "task": query.task.name(), "source": query.source, "target": query.target, "via": query.via,
                "avoid": query.avoid, "count": query.count, "counted": query.is_counted, "condition": condition,
            }),
            None => json!({
                "task": null, "source": null, "target": null, "via": [], "avoid": [], "count": null, "counted": false,
                "condition": null,
            }),
        });
        let solvers_notes = exact.map_or(&[][..], Solution::notes);
        output::notes(solvers_notes);
        run.notes = all_as_flags(graph.notes().iter().chain(solvers_notes).chain(&run.notes));
        Self {
            reading,
            exact: exact.filter(|solution| solution.is_exact()).map(Solution::answer_json),
            program: None,
            witness: exact.and_then(Solution::witness_json),
            correct,
            run,
        }
    }
}
