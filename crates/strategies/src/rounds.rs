//! What the strategies that work in rounds share: calls made at once, within the budget, that outlive a failure.

use std::fmt::Display;

use futures_util::future::try_join_all;
use thoughtloom_core::{Answer, Context, Failure, Prompt, Stop, Thought, Worked};

/// A thought's layer and index.
pub(crate) type Place = (usize, usize);

/// A thought that was answered.
#[derive(Debug, Clone)]
pub(crate) struct AnsweredThought<T> {
    pub place: Place,
    pub value: T,
}

/// Runs rounds of calls, and keeps count of the graph that they make.
///
/// A call that fails or cannot be paid for gives `None`; only a fatal failure is an error.
pub(crate) struct Rounds<'a> {
    cx: &'a Context,
    /// Calls that no round may spend.
    kept_back: u64,
    /// The thoughts in each layer.
    widths: Vec<usize>,
    first_failure: Option<Failure>,
}

impl<'a> Rounds<'a> {
    pub fn new(cx: &'a Context) -> Self {
        Self { cx, kept_back: 0, widths: Vec::new(), first_failure: None }
    }

    /// Leaves the last call of the budget for a [`last_thought`](Self::last_thought).
    pub fn keeping_one_back(cx: &'a Context) -> Self {
        Self { kept_back: 1, ..Self::new(cx) }
    }

    /// The layer after all that there are.
    pub fn next_layer(&self) -> usize {
        self.widths.len()
    }

    /// Whether the budget pays for this many calls. If not, the answer is labelled.
    pub fn can_afford(&self, calls: u64, like: &Prompt) -> bool {
        can_afford(self.cx, like, calls + self.kept_back)
    }

    /// Adds thoughts to a layer and answers them all at once.
    pub async fn think<T: Display, F: Future<Output = Result<T, Failure>>>(
        &mut self,
        layer: usize,
        jobs: Vec<(Thought, Prompt)>,
        call: impl Fn(Context, Prompt) -> F,
    ) -> Result<Vec<Option<AnsweredThought<T>>>, Failure> {
        let (thoughts, prompts): (Vec<_>, Vec<_>) = jobs.into_iter().unzip();
        let mut places = Vec::new();
        let place_each = |(share, thought): (Context, Thought)| {
            let place = Self::allot(&mut self.widths, layer);
            places.push(place);
            share.think(place.0, place.1, thought)
        };
        let contexts = fund(self.cx, self.kept_back, &prompts).into_iter().zip(thoughts).map(place_each).collect();
        let answer = |cx: Context, prompt| {
            let calling = call(cx.clone(), prompt);
            async move {
                let result = calling.await;
                cx.resolve(&result);
                result
            }
        };
        let values = self.run(contexts, prompts, answer).await?;
        let done = |(at, value): (usize, Option<T>)| Some(AnsweredThought { value: value?, place: places[at] });
        Ok(values.into_iter().enumerate().map(done).collect())
    }

    /// Makes calls at once that belong to no thought.
    pub async fn consult<T, F: Future<Output = Result<T, Failure>>>(
        &mut self,
        prompts: Vec<Prompt>,
        call: impl Fn(Context, Prompt) -> F,
    ) -> Result<Vec<Option<T>>, Failure> {
        self.run(fund(self.cx, self.kept_back, &prompts), prompts, call).await
    }

    /// One thought, in a layer of its own.
    pub async fn step<T: Display, F: Future<Output = Result<T, Failure>>>(
        &mut self,
        thought: Thought,
        prompt: Prompt,
        call: impl Fn(Context, Prompt) -> F,
    ) -> Result<Option<AnsweredThought<T>>, Failure> {
        Ok(self.think(self.next_layer(), vec![(thought, prompt)], call).await?.pop().flatten())
    }

    /// The final thought, which may spend all that is left.
    pub fn last_thought(&mut self, thought: Thought) -> Context {
        let layer = self.next_layer();
        let (layer, index) = Self::allot(&mut self.widths, layer);
        self.cx.think(layer, index, thought.concluding())
    }

    /// Ends with an answer that needs no more calls.
    pub fn conclude(mut self, thought: Thought, answer: Answer) -> Answer {
        self.last_thought(thought).resolve(&Ok(&answer));
        answer
    }

    /// Why there is nothing to answer with.
    pub fn failure(&self) -> Failure {
        self.first_failure.clone().unwrap_or_else(over_budget)
    }

    fn allot(widths: &mut Vec<usize>, layer: usize) -> Place {
        widths.resize(widths.len().max(layer + 1), 0);
        widths[layer] += 1;
        (layer, widths[layer] - 1)
    }

    async fn run<T, F: Future<Output = Result<T, Failure>>>(
        &mut self,
        contexts: Vec<Context>,
        prompts: Vec<Prompt>,
        call: impl Fn(Context, Prompt) -> F,
    ) -> Result<Vec<Option<T>>, Failure> {
        let (wanted, cx) = (prompts.len(), self.cx);
        let mut calls = Vec::new();
        for (share, prompt) in contexts.into_iter().zip(prompts) {
            let calling = call(share, prompt);
            calls.push(async move {
                let result = calling.await;
                result.as_ref().err().map(|failure| carry_on(failure.clone(), cx)).transpose()?;
                Ok::<_, Failure>(result)
            });
        }
        let results = try_join_all(calls).await?;
        let failure = results.iter().find_map(|result| result.as_ref().err());
        if let Some(failure) = failure.filter(|_| results.iter().all(Result::is_err)) {
            cx.cut_short(Failure::new(failure.stop(), format!("a round of calls failed: {failure}")));
        }
        self.first_failure = self.first_failure.take().or(failure.cloned());
        Ok(results.into_iter().map(Result::ok).chain(std::iter::repeat_with(|| None)).take(wanted).collect())
    }
}

/// Equal shares of the budget, for as many of the prompts as it pays for. All are taken before any is spent.
fn fund(cx: &Context, kept_back: u64, prompts: &[Prompt]) -> Vec<Context> {
    let Some(like) = prompts.first() else { return Vec::new() };
    let pool = if kept_back > 0 { cx.all_but(kept_back, like) } else { cx.clone() };
    // A call can make do with less room than is planned for it, so the last of the budget is always tried.
    let paid = pool.affordable_calls(like).max(u64::from(kept_back == 0)).min(prompts.len() as u64);
    if paid < prompts.len() as u64 {
        cx.cut_short(over_budget());
    }
    (1..=paid).rev().map(|left| pool.share(1, left)).collect()
}

/// Asks for reasoning and an answer.
pub(crate) async fn work(cx: Context, prompt: Prompt) -> Result<Worked, Failure> {
    cx.worked_answer(prompt).await
}

/// A worked answer as another call is shown it.
pub(crate) fn show(heading: impl Display, worked: &Worked) -> String {
    format!("{heading}:\n{}\nAnswer: {}", worked.reasoning, worked.answer)
}

/// Whether the budget pays for this many calls. If not, the answer is labelled.
pub(crate) fn can_afford(cx: &Context, like: &Prompt, calls: u64) -> bool {
    let is_affordable = cx.affordable_calls(like) >= calls;
    if !is_affordable {
        cx.cut_short(over_budget());
    }
    is_affordable
}

/// Gives a fatal failure back. Any other can be outlived, and labels the answer if a limit caused it.
pub(crate) fn carry_on(failure: Failure, cx: &Context) -> Result<(), Failure> {
    match failure.stop() {
        _ if failure.is_fatal() => return Err(failure),
        Stop::Budget | Stop::ContextFull => cx.cut_short(failure),
        _ => {}
    }
    Ok(())
}

fn over_budget() -> Failure {
    Failure::new(Stop::Budget, "the budget did not pay for all of the method's calls")
}
