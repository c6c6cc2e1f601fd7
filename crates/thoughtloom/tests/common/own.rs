//! A strategy and a scorer such as a user would write.

use thoughtloom::{Answer, Context, Failure, Prompt, Question, Registry, Strategy, StrategyInfo, Thought};

/// Asks several times at once, and takes the last answer that it gets.
pub struct Again {
    pub times: usize,
    pub prompt_version: u32,
}

impl Strategy for Again {
    fn name(&self) -> String {
        "again".into()
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        let samples = vec![(Thought::new("Sample"), Prompt::new("sample", question, "Answer at once.")); self.times];
        let answers = cx.parallel(0, samples, async |cx, prompt| cx.answer(prompt).await).await?;
        answers.into_iter().max_by_key(Result::is_ok).unwrap()
    }

    fn info(&self) -> StrategyInfo {
        StrategyInfo::default().agents(["sample"]).prompt_version(self.prompt_version)
    }
}

pub fn registry() -> Registry {
    Registry::built_in()
        .register("again", |settings| Ok(Again { times: settings.count("times", 1..=5, 2)?, prompt_version: 1 }))
        .unwrap()
}

/// Takes any even number as right. It holds its version.
pub struct Parity(pub u32);

#[cfg(feature = "eval")]
impl thoughtloom::Scorer for Parity {
    fn name(&self) -> String {
        "parity".into()
    }

    fn version(&self) -> u32 {
        self.0
    }

    async fn score(&self, _: &thoughtloom::Item, answer: &Answer, _: &Context) -> Result<thoughtloom::Score, Failure> {
        Ok(thoughtloom::Score::correct_if(answer.to_string().ends_with(['0', '2', '4', '6', '8'])))
    }
}
