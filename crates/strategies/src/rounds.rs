//! What the strategies that work in rounds share: calls made at once, within the budget, that outlive a failure.

use std::fmt::Display;

use thoughtloom_core::{Answer, Context, Failure, Prompt, Question, Stop, Strategy, Thought, Worked};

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
        let wanted = jobs.len();
        let results = match self.spendable(jobs.first().map(|(_, prompt)| prompt)) {
            Some(share) => share.parallel(layer, jobs, call).await?,
            None => Vec::new(),
        };
        let places: Vec<_> = results.iter().map(|_| self.allot(layer)).collect();
        let answered = |(at, value): (usize, Option<T>)| Some(AnsweredThought { value: value?, place: places[at] });
        Ok(self.values(results, wanted).into_iter().enumerate().map(answered).collect())
    }

    /// Makes calls at once that belong to no thought.
    pub async fn consult<T, F: Future<Output = Result<T, Failure>>>(
        &mut self,
        prompts: Vec<Prompt>,
        call: impl Fn(Context, Prompt) -> F,
    ) -> Result<Vec<Option<T>>, Failure> {
        let wanted = prompts.len();
        let results = match self.spendable(prompts.first()) {
            Some(share) => share.parallel_calls(prompts, call).await?,
            None => Vec::new(),
        };
        Ok(self.values(results, wanted))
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

    /// Adds a thought that the method can do without, so that its failure does not label the answer. An outage still ends the run.
    pub async fn try_one<T: Display, F: Future<Output = Result<T, Failure>>>(
        &mut self,
        layer: usize,
        thought: Thought,
        call: impl FnOnce(Context) -> F,
    ) -> Result<Option<AnsweredThought<T>>, Failure> {
        let place = self.allot(layer);
        let cx = self.cx.think(place.0, place.1, thought);
        match call(cx.clone()).await {
            Ok(value) => {
                cx.resolve(&Ok(&value));
                Ok(Some(AnsweredThought { place, value }))
            }
            Err(failure) if failure.stop() == Stop::Outage => Err(failure),
            Err(failure) => {
                cx.skip(failure.to_string());
                self.cx.carry_on_after(failure).map(|()| None)
            }
        }
    }

    /// Has another strategy answer a thought, in a layer of its own.
    pub async fn delegate(
        &mut self,
        thought: Thought,
        strategy: &impl Strategy,
        question: &Question,
    ) -> Result<Option<AnsweredThought<Answer>>, Failure> {
        let place = self.allot(self.next_layer());
        match self.cx.delegate(place.0, thought, strategy, question).await {
            Ok(value) => Ok(Some(AnsweredThought { place, value })),
            Err(failure) if failure.stop() == Stop::Outage => Err(failure),
            Err(failure) => {
                self.first_failure.get_or_insert(failure.clone());
                self.cx.carry_on_after(failure).map(|()| None)
            }
        }
    }

    /// Adds a thought that needs no call, in a layer of its own.
    pub fn record(&mut self, thought: Thought, answer: &Answer) -> Place {
        let place = self.allot(self.next_layer());
        self.cx.think(place.0, place.1, thought).resolve(&Ok(answer));
        place
    }

    /// The final thought, which may spend all that is left.
    pub fn last_thought(&mut self, thought: Thought) -> Context {
        let (layer, index) = self.allot(self.next_layer());
        self.cx.think(layer, index, thought.concluding())
    }

    /// Ends with an answer that needs no more calls.
    pub fn conclude(mut self, thought: Thought, answer: Answer) -> Answer {
        self.last_thought(thought).resolve(&Ok(&answer));
        answer
    }

    /// Why there is nothing to answer with.
    pub fn failure(&self) -> Failure {
        self.first_failure.clone().unwrap_or_else(Failure::over_budget)
    }

    fn allot(&mut self, layer: usize) -> Place {
        self.widths.resize(self.widths.len().max(layer + 1), 0);
        self.widths[layer] += 1;
        (layer, self.widths[layer] - 1)
    }

    /// What a round of calls like this one may spend. `None` if only what is kept back is left.
    fn spendable(&self, like: Option<&Prompt>) -> Option<Context> {
        if self.kept_back == 0 {
            return Some(self.cx.clone());
        }
        let share = self.cx.all_but(self.kept_back, like?);
        can_afford(&share, like?, 1).then_some(share)
    }

    /// A value or `None` for each call that was wanted.
    fn values<T>(&mut self, results: Vec<Result<T, Failure>>, wanted: usize) -> Vec<Option<T>> {
        if self.first_failure.is_none() {
            self.first_failure = results.iter().find_map(|result| result.as_ref().err()).cloned();
        }
        let mut values: Vec<_> = results.into_iter().map(Result::ok).collect();
        values.resize_with(wanted, || None);
        values
    }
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
        cx.cut_short(Failure::over_budget());
    }
    is_affordable
}
