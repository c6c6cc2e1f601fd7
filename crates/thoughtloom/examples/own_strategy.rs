//! A strategy of your own: ask several experts at once, and then weigh what they say.
//!
//! It runs on the embedded model, or on the one named as its argument.

use thoughtloom::{Answer, Context, Failure, Loom, Prompt, Question, Strategy, Thought};

struct Panel {
    experts: &'static [&'static str],
}

impl Strategy for Panel {
    fn name(&self) -> String {
        "panel".into()
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        let mut conclusion = Prompt::new("conclude", question, "Weigh these views, and answer the question.");
        let experts = self.experts.iter().map(|expert| {
            (Thought::new(*expert), Prompt::new("expert", question, format!("Answer in a sentence, as {expert}.")))
        });
        // One call of the budget is kept back for the conclusion.
        let views = cx.all_but(1, &conclusion).parallel(0, experts, async |cx, prompt| cx.text(prompt).await).await?;

        let mut parents = Vec::new();
        for (index, view) in views.iter().enumerate() {
            if let Ok(view) = view {
                conclusion = conclusion.shared(format!("The view of {}: {view}", self.experts[index]));
                parents.push((0, index));
            }
        }
        let thought = cx.think(1, 0, Thought::new("Conclusion").parents(parents).concluding());
        let answer = thought.reasoned_answer(conclusion).await;
        thought.resolve(&answer);
        answer
    }
}

#[tokio::main]
async fn main() -> Result<(), thoughtloom::Error> {
    let mut builder = Loom::builder();
    if let Some(model) = std::env::args().nth(1) {
        builder = builder.model(model);
    }
    let loom = builder.build().await?;
    let solved = loom.ask(&Panel { experts: &["a physicist", "a painter"] }, "Why is the sky blue?").await?;
    println!("{}\n({})", solved.answer, solved.usage);
    Ok(())
}
