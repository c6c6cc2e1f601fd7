//! Calls made at once, and strategies within strategies.

use std::fmt::Display;
use std::sync::Arc;

use futures_util::future::try_join_all;

use super::{Context, Thought};
use crate::{Answer, Failure, Prompt, Question, Stop, Strategy, lock};

impl Context {
    /// Adds thoughts to a layer, after any that it has, and answers them all at once on equal shares of the budget.
    ///
    /// There is a result for each thought that the budget pays for; the last ones are left out if it does not pay for
    /// all. Only a [fatal](Failure::is_fatal) failure is an error. Where less was done than asked, the answer is labelled.
    pub async fn parallel<T: Display, F: Future<Output = Result<T, Failure>>>(
        &self,
        layer: usize,
        thoughts: impl IntoIterator<Item = (Thought, Prompt)>,
        call: impl Fn(Context, Prompt) -> F,
    ) -> Result<Vec<Result<T, Failure>>, Failure> {
        let (thoughts, prompts): (Vec<_>, Vec<_>) = thoughts.into_iter().unzip();
        let mut calls = Vec::new();
        let indices = self.next_index(layer)..;
        for (((share, prompt), thought), index) in self.shares_for(prompts).into_iter().zip(thoughts).zip(indices) {
            let place = share.think(layer, index, thought);
            let calling = call(place.clone(), prompt);
            calls.push(async move {
                let result = calling.await;
                place.resolve(&result);
                result
            });
        }
        self.join(calls).await
    }

    /// Like [`parallel`](Self::parallel), for calls that belong to no thought, such as ratings.
    pub async fn parallel_calls<T, F: Future<Output = Result<T, Failure>>>(
        &self,
        prompts: impl IntoIterator<Item = Prompt>,
        call: impl Fn(Context, Prompt) -> F,
    ) -> Result<Vec<Result<T, Failure>>, Failure> {
        let shares = self.shares_for(prompts.into_iter().collect());
        let calls = shares.into_iter().map(|(share, prompt)| call(share, prompt)).collect();
        self.join(calls).await
    }

    /// Adds a thought to a layer, after any that it has, and has another strategy answer it in a graph of its own.
    ///
    /// That strategy's [drafts](Self::draft) are its own: if the budget ends, the last is this thought's answer.
    pub async fn delegate(
        &self,
        layer: usize,
        thought: Thought,
        strategy: &impl Strategy,
        question: &Question,
    ) -> Result<Answer, Failure> {
        let place = Self { draft: Arc::default(), ..self.think(layer, self.next_index(layer), thought) };
        let mut result = strategy.solve(question, &place).await;
        if let Err(failure) = &result
            && failure.stop() == Stop::Budget
            && let Some(draft) = lock(&place.draft).take()
        {
            self.cut_short(failure.clone());
            result = Ok(draft);
        }
        place.resolve(&result);
        result
    }

    /// Gives a fatal failure back. Any other can be worked around, and labels the answer if a limit caused it.
    pub fn carry_on_after(&self, failure: Failure) -> Result<(), Failure> {
        if failure.is_fatal() {
            return Err(failure);
        }
        if matches!(failure.stop(), Stop::Budget | Stop::ContextFull) {
            self.cut_short(failure);
        }
        Ok(())
    }

    pub(super) fn next_index(&self, layer: usize) -> usize {
        let state = self.state();
        let in_layer = state.recorder.trace.graph(&self.node).filter(|node| node.id.layer() == layer);
        in_layer.last().map_or(0, |node| node.id.index() + 1)
    }

    /// Equal shares of the budget, for as many of the prompts as it pays for. All are taken before any is spent.
    fn shares_for(&self, prompts: Vec<Prompt>) -> Vec<(Self, Prompt)> {
        let Some(like) = prompts.first() else { return Vec::new() };
        // A call can make do with less room than is planned for it, so the last of the budget is always tried.
        let paid = self.affordable_calls(like).clamp(1, prompts.len() as u64);
        if paid < prompts.len() as u64 {
            self.cut_short(Failure::over_budget());
        }
        (1..=paid).rev().map(|left| self.share(1, left)).zip(prompts).collect()
    }

    async fn join<T>(
        &self,
        calls: Vec<impl Future<Output = Result<T, Failure>>>,
    ) -> Result<Vec<Result<T, Failure>>, Failure> {
        let mut checked = Vec::new();
        for calling in calls {
            checked.push(async move {
                let result = calling.await;
                if let Err(failure) = &result {
                    self.carry_on_after(failure.clone())?;
                }
                Ok::<_, Failure>(result)
            });
        }
        let results = try_join_all(checked).await?;
        if let Some(Err(failure)) = results.first()
            && results.iter().all(Result::is_err)
        {
            self.cut_short(Failure::new(failure.stop(), format!("a round of calls failed: {failure}")));
        }
        Ok(results)
    }
}
