//! The answer to a question about a graph, and whether the solver agrees.

use serde_json::Value as Json;
use thoughtloom_core::Answer;
use thoughtloom_graphs::Value;
use thoughtloom_strategies::Interpretation;

use super::file::Graph;
use super::method::Findings;
use super::solving::Solution;
use crate::trace::Trace;

/// What came of a question about a graph.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct GraphAnswer {
    /// The answer in words, if there is one.
    pub answer: Option<String>,
    /// How the question was read. An answer is exact only for this reading, so show it to the user.
    pub reading: Option<Interpretation>,
    /// The solver's answer to the question as it was read.
    pub exact: Option<Solution>,
    /// Whether it was the solver that answered, or failed to, rather than a model.
    pub is_from_solver: bool,
    /// Whether a model's answer is the solver's, if there are both.
    pub is_correct: Option<bool>,
    /// Why a model's answer could not be checked, if it could not.
    pub unchecked: Option<String>,
    /// The program that printed the answer, if one did. Nothing has checked it, so show it to the user.
    pub program: Option<String>,
    /// `exact` if it is from the solver, or `heuristic` if that solver is one, and otherwise the strategy's name.
    pub method: String,
    /// Every thought and call.
    pub trace: Trace,
}

impl GraphAnswer {
    /// The [`method`](Self::method) of an answer from the solver.
    pub const EXACT: &str = "exact";

    /// The [`method`](Self::method) of this solution.
    pub fn method_of(solution: &Solution) -> &'static str {
        if solution.is_exact() { Self::EXACT } else { "heuristic" }
    }

    pub(super) fn new(
        graph: &Graph,
        findings: &Findings,
        reasoner: String,
        always_reasons: bool,
        trace: Trace,
    ) -> Self {
        let solved = findings.exact.get();
        let exact = solved.and_then(|solved| solved.clone().ok());
        let is_from_solver = solved.is_some() && !always_reasons;
        let method = match &exact {
            Some(solution) if is_from_solver => Self::method_of(solution).into(),
            _ if is_from_solver => Self::EXACT.into(),
            _ => reasoner,
        };
        let mut answered = Self {
            answer: exact.as_ref().filter(|_| is_from_solver).map(Solution::answer),
            reading: findings.reading.get().cloned(),
            exact,
            is_from_solver,
            is_correct: None,
            unchecked: None,
            program: program(&trace),
            method,
            trace: trace.clone(),
        };
        let Some(given) = trace.answer().filter(|_| !is_from_solver) else { return answered };
        answered.answer = Some(match given.as_json().as_bool() {
            Some(is_yes) => Value::YesNo(is_yes).text(&graph.inner),
            None => given.to_string(),
        });
        match solved {
            Some(Ok(exact))
                if !exact.is_exact() || matches!(exact.inner.value, Value::Vertices(_) | Value::Numbers(_)) =>
            {
                answered.unchecked =
                    Some(format!("its answer can take several forms; the solver's is {}", exact.answer()));
            }
            Some(Ok(exact)) => answered.is_correct = Some(agrees(given, &exact.inner.value, &graph.inner)),
            Some(Err(error)) => answered.unchecked = Some(error.to_string()),
            None => answered.unchecked = Some("no solver answers the question as it was read".into()),
        }
        answered
    }
}

impl AsRef<Trace> for GraphAnswer {
    fn as_ref(&self) -> &Trace {
        &self.trace
    }
}

/// Whether a model's answer, which is of the task's kind, is the exact one.
fn agrees(answer: &Answer, exact: &Value, graph: &thoughtloom_graphs::Graph) -> bool {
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

/// The last program, unless the model read its output and then answered for itself.
fn program(trace: &Trace) -> Option<String> {
    let last = trace.tool_calls().last()?;
    let printed = last.output.as_deref()?.trim_end().lines().last()?.trim();
    let is_the_answer = trace.strategy().starts_with("program") || trace.answer()?.to_string() == printed;
    last.arguments["code"].as_str().filter(|_| is_the_answer).map(String::from)
}
