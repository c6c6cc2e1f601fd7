//! `thoughtloom graph ask`.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use clap::Args;
use serde::Serialize;
use serde_json::{Value as Json, json};
use thoughtloom_graphs::{Graph, Loaded, Representation, SearchLimit, Solution, SolveError, Task, Value, solve};
use thoughtloom_strategies::{READER, Reading};

use super::file::{GraphFile, Vertices};
use super::solve::{TIME_LIMIT, print, unsolved};
use super::words::{EXACT, InWords, describe, pose};
use crate::cli::running::{Answered, Finished, RunArgs, Summary};
use crate::cli::{Exit, output};
use crate::{Answer, Error, Question};

/// Ask about a graph in words: a model reads the question, and the exact solver answers
#[derive(Debug, Args)]
#[command(after_help = "A question that is none of the 24 tasks, or adds a condition to one, goes to the gta strategy.

Examples:
  thoughtloom graph ask roads.csv \"How far is it from Lyon to Nice?\"
  thoughtloom graph ask roads.csv --task bridge-count --strategy gta")]
pub(in crate::cli) struct Ask {
    #[command(flatten)]
    file: GraphFile,

    /// The question, in words
    #[arg(required_unless_present = "task", conflicts_with = "task", help_heading = None)]
    question: Option<String>,

    /// Instead of a question, one of the tasks that `graph tasks` lists
    #[arg(short, long, help_heading = "Question")]
    task: Option<Task>,

    /// Have the model reason in language alone, and the solver say whether it was right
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

/// How a question was read, and what the solver made of it.
struct Findings<'a> {
    graph: &'a Graph,
    reading: Option<&'a Reading>,
    exact: Option<&'a Solution>,
    /// On how the file was read.
    notes: &'a [String],
    as_json: bool,
}

/// The fields of `--json` that `ask` lacks.
#[derive(Serialize)]
struct Checked<Exact, Witness> {
    reading: Option<Json>,
    exact: Option<Exact>,
    witness: Option<Witness>,
    correct: Option<bool>,
    #[serde(flatten)]
    run: Summary,
}

impl Ask {
    pub fn run(self) -> Result<Exit, Error> {
        let Loaded { graph, notes, .. } = self.file.load(self.run.quiet)?;
        match self.task {
            Some(task) => self.ask_task(task, &graph.into(), &notes),
            None => self.ask_in_words(graph.into(), &notes),
        }
    }

    fn ask_task(self, task: Task, graph: &Arc<Graph>, notes: &[String]) -> Result<Exit, Error> {
        let query = self.vertices.query(task, graph).map_err(|problem| self.file.error(problem))?;
        let started = Instant::now();
        let exact = solve(graph, &query, &SearchLimit::time(self.run.calling.timeout.unwrap_or(TIME_LIMIT)));
        let reading = Reading {
            task: Some(task),
            pair: query.pair.map(|pair| pair.map(|vertex| graph.name(vertex).into())),
            condition: None,
        };
        let findings =
            Findings { graph, reading: Some(&reading), exact: exact.as_ref().ok(), notes, as_json: self.run.json };
        match (&self.strategy, &exact) {
            (None, Ok(solution)) => {
                self.run.without_a_model(EXACT, started.elapsed(), |summary| findings.print_exact(solution, summary))
            }
            (None, Err(error)) | (_, Err(error @ SolveError::Undefined(_))) => Err(unsolved(&self.file, error.clone())),
            (Some(spec), _) => {
                let question = pose(graph, query.wording(graph), Some(task), self.representation)
                    .map_err(|problem| self.file.error(problem))?;
                let (runner, strategy) = self.run.prepare(Some(spec), &[])?;
                runner.run(&strategy, &question, |finished| {
                    findings.print_reasoned(finished, finished.summary(), exact.as_ref().err())
                })
            }
        }
    }

    fn ask_in_words(self, graph: Arc<Graph>, notes: &[String]) -> Result<Exit, Error> {
        if self.vertices.source.is_some() {
            return Err(Error::input("--source and --target go with --task; give that instead of a question"));
        }
        let words = self.question.as_deref().map(str::trim).filter(|words| !words.is_empty());
        let question =
            Question::new(words.ok_or_else(|| Error::input("there is no question; give one, or pass --task"))?);
        let (as_json, time_limit) = (self.run.json, self.run.calling.timeout.unwrap_or(TIME_LIMIT));
        let (runner, reasoner) = self.run.prepare(Some(self.strategy.as_deref().unwrap_or("gta")), &[READER])?;
        let strategy = InWords {
            graph,
            representation: self.representation,
            root: self.vertices.root,
            time_limit,
            reasoner,
            always_reasons: self.strategy.is_some(),
            reading: OnceLock::new(),
            exact: OnceLock::new(),
        };
        runner.run(&strategy, &question, |finished| {
            let (reading, exact) = (strategy.reading.get(), strategy.exact.get());
            // The answer is exact only for the question as it was read, so the reading is always shown.
            reading.inspect(|reading| output::warning("read as:", describe(reading)));
            let findings = Findings {
                graph: &strategy.graph,
                reading,
                exact: exact.and_then(|exact| exact.as_ref().ok()),
                notes,
                as_json,
            };
            let mut summary = finished.summary();
            summary.strategy = strategy.method();
            match (exact, strategy.always_reasons) {
                (Some(Ok(solution)), false) => findings.print_exact(solution, summary),
                _ => findings.print_reasoned(finished, summary, exact.and_then(|exact| exact.as_ref().err())),
            }
        })
    }
}

impl Findings<'_> {
    fn print_exact(&self, solution: &Solution, run: Summary) -> Result<(), Error> {
        if self.as_json {
            self.print_json(solution.value.named(self.graph), None, run)
        } else {
            print(self.graph, solution)
        }
    }

    fn print_reasoned(
        &self,
        finished: &Finished,
        mut run: Summary,
        unsolved: Option<&SolveError>,
    ) -> Result<(), Error> {
        let answer = finished.trace.answer.as_ref();
        let correct = answer.zip(self.exact).map(|(answer, exact)| agrees(answer, &exact.value, self.graph));
        if let (Some(_), None) = (answer, correct) {
            let reason =
                unsolved.map_or_else(|| "no solver answers the question as it was read".into(), ToString::to_string);
            output::warning("not checked:", &reason);
            run.notes.push(format!("this is the model's own answer, and is not checked: {reason}"));
        }
        if self.as_json {
            return self.print_json(answer, correct, run);
        }
        let Some(answer) = answer else { return Ok(()) };
        output::result(
            answer
                .as_json()
                .as_bool()
                .map_or_else(|| answer.to_string(), |is_yes| Value::YesNo(is_yes).text(self.graph)),
        )?;
        match self.exact.zip(correct) {
            Some((_, true)) => output::result("Right: the exact solver agrees."),
            Some((exact, false)) => {
                output::result(format_args!("Wrong: the exact answer is {}.", exact.value.text(self.graph)))
            }
            None => Ok(()),
        }
    }

    fn print_json(&self, answer: impl Serialize, correct: Option<bool>, mut run: Summary) -> Result<(), Error> {
        let reading = self.reading.map(|Reading { task, pair, condition }| {
            let [source, target] = [0, 1].map(|end| pair.as_ref().map(|pair| &pair[end]));
            json!({"task": task.map(Task::name), "source": source, "target": target, "condition": condition})
        });
        let exact = self.exact.map(|exact| exact.value.named(self.graph));
        let witness = self.exact.and_then(|exact| Some(exact.witness.as_ref()?.named(self.graph)));
        let solvers_notes = self.exact.map_or(&[][..], |exact| &exact.notes);
        output::notes(solvers_notes);
        run.notes = [self.notes, solvers_notes, &run.notes].concat();
        output::json(&Answered { answer, rest: Checked { reading, exact, witness, correct, run } })
    }
}

/// Whether a model's answer, which is of the task's kind, is the exact one.
fn agrees(answer: &Answer, exact: &Value, graph: &Graph) -> bool {
    let text = exact.text(graph);
    match (exact, answer.as_json()) {
        (Value::YesNo(is_yes), given) => given == is_yes,
        (Value::Vertex(vertex), _) => graph.find(&answer.to_string()) == Ok(*vertex),
        // `12.0` is 12, but only where a float holds every digit.
        (_, Json::Number(given)) => {
            given.to_string() == text || (text.len() <= 16 && given.as_f64() == text.parse().ok())
        }
        _ => false,
    }
}
