//! A strategy of your own: hear several experts at once, and then weigh what they say.
//!
//! It runs on the embedded model, or on the one named as its argument.

use futures_util::future::join_all;
use thoughtloom::{Answer, Context, Failure, Loom, Prompt, Question, Strategy, Thought};

struct Panel(&'static [&'static str]);

impl Strategy for Panel {
    fn name(&self) -> String {
        "panel".into()
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        let mut chair = Prompt::new("chair", question, "Weigh these views, and answer the question.");
        let hearing = cx.all_but(1, &chair);
        let views = join_all(self.0.iter().enumerate().map(|(index, expert)| {
            let seats_left = (self.0.len() - index) as u64;
            let seat = hearing.share(1, seats_left).think(0, index, Thought::new(*expert));
            async move {
                let view =
                    seat.text(Prompt::new("expert", question, format!("Answer in a sentence, as {expert}."))).await;
                seat.resolve(&view);
                view
            }
        }))
        .await;
        drop(hearing);

        for (expert, view) in self.0.iter().zip(views) {
            match view {
                Ok(view) => chair = chair.shared(format!("The view of {expert}: {view}")),
                Err(failure) if failure.is_fatal() => return Err(failure),
                Err(failure) => cx.cut_short(failure),
            }
        }
        let verdict =
            cx.think(1, 0, Thought::new("Verdict").parents((0..self.0.len()).map(|index| (0, index))).concluding());
        let answer = verdict.reasoned_answer(chair).await;
        verdict.resolve(&answer);
        answer
    }
}

#[tokio::main]
async fn main() -> Result<(), thoughtloom::Error> {
    let loom =
        std::env::args().nth(1).into_iter().fold(Loom::builder(), |loom, model| loom.model(model)).build().await?;
    let solved = loom.ask(&Panel(&["a physicist", "a painter"]), "Why is the sky blue?").await?;
    println!("{}\n({})", solved.answer, solved.usage);
    Ok(())
}
