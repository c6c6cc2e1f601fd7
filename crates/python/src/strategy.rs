//! Python functions as strategies.
//!
//! The function runs on a thread of its own, and sends each step back to the strategy's future. So when that future is
//! dropped, the function's next step raises, and no call outlives its run.

use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use thoughtloom::{Answer, AnyStrategy, Failure, Loom, Prompt, Question, Strategy, StrategyInfo, Thought};
use tokio::sync::{mpsc, oneshot};

use crate::functions::{Function, from_python};
use crate::runtime::{CallFailed, Raised, as_arguments, exception};
use crate::threads::{call_python, cancelled};

/// A built-in strategy's spec, or a function.
#[derive(Debug, FromPyObject)]
pub enum StrategyArgument {
    Spec(String),
    Function(Function),
}

impl StrategyArgument {
    pub fn build(self, loom: &Loom, raised: &Raised) -> PyResult<AnyStrategy> {
        match self {
            Self::Spec(spec) => loom.strategy(&spec).map_err(exception),
            Self::Function(function) => {
                Ok(AnyStrategy::new(FunctionStrategy { function, loom: loom.clone(), raised: raised.clone() }))
            }
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Step {
    Text(StepPrompt),
    Answers {
        #[serde(flatten)]
        prompt: StepPrompt,
        count: usize,
    },
    Delegate {
        strategy: String,
        question: Option<String>,
    },
}

#[derive(Debug, Deserialize)]
struct StepPrompt {
    agent: String,
    instruction: String,
    temperature: Option<f64>,
}

type StepRequest = (Step, oneshot::Sender<Result<Value, Failure>>);

#[pyclass(frozen, module = "thoughtloom._native")]
#[derive(Debug)]
pub struct Context(mpsc::UnboundedSender<StepRequest>);

#[pymethods]
impl Context {
    fn step(&self, py: Python<'_>, step: &Bound<'_, PyAny>) -> PyResult<String> {
        let (sender, receiver) = oneshot::channel();
        // If the run is over, the sender is dropped with the request.
        let _ = self.0.send((from_python(step)?, sender));
        match py.detach(|| receiver.blocking_recv()) {
            Ok(Ok(value)) => Ok(value.to_string()),
            Ok(Err(failure)) => Err(CallFailed::new_err(as_arguments(&failure.to_string()))),
            Err(_) => Err(cancelled()),
        }
    }
}

struct FunctionStrategy {
    function: Function,
    loom: Loom,
    raised: Raised,
}

impl Strategy for FunctionStrategy {
    fn name(&self) -> String {
        self.function.name.clone()
    }

    fn info(&self) -> StrategyInfo {
        let mut info = StrategyInfo::default();
        info.code_hash = Some(self.function.version);
        info
    }

    async fn solve(&self, question: &Question, cx: &thoughtloom::Context) -> Result<Answer, Failure> {
        let (sender, mut steps) = mpsc::unbounded_channel();
        let (call, words) = (self.function.call.clone(), question.text());
        let mut running = std::pin::pin!(call_python(move |py| {
            from_python::<Value>(&call.bind(py).call1((words, Context(sender)))?)
        }));
        let mut last_failure = None;
        let mut layer = 0;
        let returned = loop {
            let (step, reply) = tokio::select! {
                returned = &mut running => break returned,
                Some(request) = steps.recv() => request,
            };
            let result = self.take(step, layer, question, cx).await;
            if let Err(failure) = &result {
                cx.carry_on_after(failure.clone())?;
                last_failure = Some(failure.clone());
            }
            let _ = reply.send(result);
            layer += 1;
        };
        returned.map(Answer::from).map_err(|exception| match last_failure {
            Some(failure) if Python::attach(|py| exception.is_instance_of::<CallFailed>(py)) => failure,
            _ => self.raised.keep(exception),
        })
    }
}

impl FunctionStrategy {
    /// Each step is a layer of the trace.
    async fn take(
        &self,
        step: Step,
        layer: usize,
        question: &Question,
        cx: &thoughtloom::Context,
    ) -> Result<Value, Failure> {
        let earlier = layer.checked_sub(1).map(|layer| (layer, 0));
        let thought = |title: &str| Thought::new(thoughtloom::text::excerpt(title, 60)).parents(earlier);
        match step {
            Step::Text(step) => {
                let place = cx.think(layer, 0, thought(step.title()));
                let text = place.text(step.prompt(question).in_words()).await;
                place.resolve(&text);
                text.map(Value::from)
            }
            Step::Answers { prompt: step, count } => {
                let samples = std::iter::repeat_n((thought(step.title()), step.prompt(question)), count);
                let results = cx.parallel(layer, samples, |cx, prompt| async move { cx.reasoned_answer(prompt).await });
                let results = results.await?;
                let answers: Vec<_> = results.iter().flatten().map(|answer| answer.as_json().clone()).collect();
                match results.into_iter().find_map(Result::err) {
                    Some(failure) if answers.is_empty() => Err(failure),
                    _ => Ok(answers.into()),
                }
            }
            Step::Delegate { strategy: spec, question: words } => {
                let built = self.loom.strategy(&spec).map_err(|error| self.raised.keep(exception(error)))?;
                let question = words.map_or_else(|| question.clone(), |words| question.restated(words));
                let answer = cx.delegate(layer, thought(&spec), &built, &question).await?;
                Ok(answer.as_json().clone())
            }
        }
    }
}

impl StepPrompt {
    fn title(&self) -> &str {
        if self.instruction.is_empty() { &self.agent } else { &self.instruction }
    }

    fn prompt(&self, question: &Question) -> Prompt {
        crate::set(Prompt::new(&self.agent, question, &self.instruction), self.temperature, Prompt::temperature)
    }
}
