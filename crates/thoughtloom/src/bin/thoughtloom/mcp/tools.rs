//! What each tool does.

use std::time::Duration;

use rmcp::model::{CallToolResult, ContentBlock, JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use thoughtloom::graph::{Graph, GraphQuestion, GraphReader, Query, Solution};
use thoughtloom::{AnyStrategy, Error, History, Loom, PreparedQuestion, Question, Schema, Strategy, Trace, files};

use super::arguments::{AskArguments, AskGraphArguments, GraphArguments, SolveGraphArguments, as_arguments};
use super::roots::Roots;
use crate::flags::set;
use crate::running::{AnswerJson, Summary};

/// A client chooses the strategy and its settings, but the user pays.
const HOSTED_CALL_LIMIT: u64 = 200;
/// A witness is cut to this many items, since a model has to read it.
const WITNESS_ITEMS: usize = 200;

#[derive(Debug, Clone)]
pub struct Tools {
    pub loom: Loom,
    pub strategy: AnyStrategy,
    pub roots: Roots,
    pub timeout: Option<Duration>,
}

impl Tools {
    pub fn definitions(&self) -> Vec<Tool> {
        let strategies: Vec<_> = self.loom.registry().names().collect();
        let ask = format!(
            "Has {} answer a hard question by a method of reasoning, and says what that cost. The methods are {}; the default is {}.",
            self.loom.model(),
            strategies.join(", "),
            self.strategy.name()
        );
        let solve_graph = "Answers a task about a graph or network with a solver, and no model. The witness shows \
            the answer to be right, as the route does for a distance.";
        let ask_graph = "Answers a question in words about a graph. A model reads it; a solver answers if one fits, \
            and otherwise a program that the model writes. Check that `reading` is what was meant. Prefer solve_graph.";
        vec![
            definition::<AskArguments>("ask", ask),
            definition::<SolveGraphArguments>("solve_graph", solve_graph.into()),
            definition::<AskGraphArguments>("ask_graph", ask_graph.into()),
        ]
    }

    /// `None` if there is no such tool.
    pub async fn call(&self, tool: &str, arguments: Value) -> Option<Result<CallToolResult, Error>> {
        Some(match tool {
            "ask" => self.ask(arguments).await,
            "solve_graph" => self.solve_graph(arguments).await,
            "ask_graph" => self.ask_graph(arguments).await,
            _ => return None,
        })
    }

    async fn ask(&self, arguments: Value) -> Result<CallToolResult, Error> {
        let AskArguments { question, strategy, files, schema } = parse(arguments)?;
        let strategy = match strategy {
            Some(spec) => self.loom.registry().build_without_files(&spec.parse()?)?,
            None => self.strategy.clone(),
        };
        let schema = schema.map(|schema| Schema::new(schema.into())).transpose().map_err(Error::input)?;
        let question = set(Question::new(not_empty(question)?), schema, Question::answer_schema);
        let paths: Vec<_> = files.iter().flatten().map(|path| self.roots.file(path)).collect::<Result<_, _>>()?;
        let question = blocking(move || paths.iter().try_fold(question, files::add_context)).await?;
        let (trace, summary) = answer(self.loom.prepare(strategy, question)?).await?;
        result(&AnswerJson { answer: trace.answer(), rest: summary })
    }

    async fn solve_graph(&self, arguments: Value) -> Result<CallToolResult, Error> {
        let SolveGraphArguments { graph, task, source, target, via, avoid, count, root } = parse(arguments)?;
        let mut query = set(Query::new(task.parse().map_err(Error::input)?), self.timeout, Query::timeout);
        query = set(set(query, source, Query::source), target, Query::target);
        query = avoid.into_iter().flatten().fold(via.into_iter().flatten().fold(query, Query::via), Query::avoid);
        query = set(set(query, count, Query::count), root, Query::root);

        let graph = self.read_graph(graph).await?;
        let solving = graph.clone();
        let solution = blocking(move || solving.solve(&query)).await?;
        let notes = notes(&graph, Some(&solution));
        let rest = json!({"witness": solution.witness(WITNESS_ITEMS), "exact": solution.is_exact(), "notes": notes});
        result(&AnswerJson { answer: solution.answer_json(), rest })
    }

    async fn ask_graph(&self, arguments: Value) -> Result<CallToolResult, Error> {
        let AskGraphArguments { graph, question } = parse(arguments)?;
        let graph = self.read_graph(graph).await?;
        let prepared = self.loom.prepare_graph(GraphQuestion::in_words(&graph, not_empty(question)?))?;
        let (answered, summary) = answer(prepared).await?;
        let solution = answered.exact.as_ref().filter(|_| answered.is_from_solver);
        let notes = notes(&graph, solution);
        let rest = json!({
            "reading": answered.reading.as_ref().map(ToString::to_string),
            "witness": solution.and_then(|solution| solution.witness(WITNESS_ITEMS)),
            "exact": solution.is_some_and(Solution::is_exact),
            "program": answered.program,
            "notes": notes,
            "run": summary,
        });
        let from_model = || RawValue::from_string(json!(answered.trace.answer()).to_string()).expect("it is JSON");
        result(&AnswerJson { answer: solution.map_or_else(from_model, Solution::answer_json), rest })
    }

    async fn read_graph(&self, arguments: GraphArguments) -> Result<Graph, Error> {
        let GraphArguments { file, text, directed, header, ends, weight, capacity } = arguments;
        let mut reader = set(set(Graph::reader(), directed, GraphReader::directed), header, GraphReader::header);
        reader = set(reader, ends, |reader, [from, to]| reader.ends(from, to));
        reader = set(set(reader, weight, GraphReader::weight), capacity, GraphReader::capacity);
        let file = file.map(|path| self.roots.file(&path)).transpose()?;
        blocking(move || match (file, text) {
            (Some(file), None) => reader.read(file),
            (None, Some(text)) => reader.parse(&text),
            _ => Err(Error::input("give the graph either a file or a text")),
        })
        .await
    }
}

/// Runs a question within a limit on calls, and keeps its trace for `thoughtloom view`.
async fn answer<Output: AsRef<Trace>>(
    prepared: PreparedQuestion<impl Strategy, Output>,
) -> Result<(Output, Summary), Error> {
    let prepared = prepared.with_embedded_call_limit();
    let mut budget = prepared.budget();
    budget.max_calls.get_or_insert(HOSTED_CALL_LIMIT);
    let answered = prepared.with_budget(budget).run().await?;
    let trace = answered.as_ref();
    let saved = History::open().and_then(|history| history.save(trace)).ok();
    if trace.answer().is_none() {
        return Err(Error::system(trace.reason().unwrap_or_default()));
    }
    let summary = Summary::of(trace, saved.as_ref());
    Ok((answered, summary))
}

fn notes(graph: &Graph, solution: Option<&Solution>) -> Vec<String> {
    graph.notes().iter().chain(solution.into_iter().flat_map(Solution::notes)).map(|note| as_arguments(note)).collect()
}

fn definition<Arguments: JsonSchema + 'static>(name: &'static str, description: String) -> Tool {
    let tool = Tool::new(name, description, JsonObject::new()).with_input_schema::<Arguments>();
    tool.annotate(ToolAnnotations::new().read_only(true))
}

fn parse<Arguments: DeserializeOwned>(arguments: Value) -> Result<Arguments, Error> {
    serde_json::from_value(arguments).map_err(|error| Error::input(format_args!("the arguments are wrong: {error}")))
}

fn not_empty(question: String) -> Result<String, Error> {
    if question.trim().is_empty() { Err(Error::input("the question is empty")) } else { Ok(question) }
}

/// As text alone, since a structured result would round a long count.
fn result(value: &impl Serialize) -> Result<CallToolResult, Error> {
    Ok(CallToolResult::success(vec![ContentBlock::text(serde_json::to_string(value).map_err(Error::system)?)]))
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T, Error> + Send + 'static) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.map_err(Error::system)?
}
