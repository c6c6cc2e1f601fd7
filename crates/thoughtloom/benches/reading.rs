//! How often `graph ask` reads a question rightly, on the embedded model or on the one in `THOUGHTLOOM_MODEL`.

use thoughtloom::{Answer, Context, Failure, Loom, Question, Strategy};
use thoughtloom_strategies::{Reading, read_question};

/// Answers with the reading, as a line of `paraphrases.tsv` without its question.
struct Read;

impl Strategy for Read {
    fn name(&self) -> String {
        "read".into()
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        let Reading { task, pair } = read_question(question, cx).await?;
        let task = task.map_or("other", |task| task.name()).to_owned();
        Ok([task].into_iter().chain(pair.into_iter().flatten()).collect::<Vec<_>>().join("\t").into())
    }
}

#[tokio::main]
async fn main() -> Result<(), thoughtloom::Error> {
    let model = std::env::var("THOUGHTLOOM_MODEL").ok();
    let loom = model.into_iter().fold(Loom::builder(), |loom, model| loom.model(model)).build().await?;
    let cases: Vec<Vec<_>> =
        include_str!("paraphrases.tsv").lines().skip(1).map(|line| line.split('\t').collect()).collect();

    let (mut right_task, mut right) = (0, 0);
    for case in &cases {
        let reading = loom.ask(&Read, case[1]).await;
        let reading = reading.map_or_else(|error| error.to_string(), |solved| solved.answer.to_string());
        // As leniently as a graph looks its vertices up.
        let loose = reading.to_lowercase().replace("\tvertex ", "\t").replace("\tnode ", "\t");
        let is_right = loose == [&case[..1], &case[2..]].concat().join("\t").to_lowercase();
        right_task += usize::from(reading.split('\t').next() == Some(case[0]));
        right += usize::from(is_right);
        if !is_right {
            println!("{:?} was read as {reading:?}, not {}", case[1], case[0]);
        }
    }
    println!("Of {} questions, {right} were read rightly, and {right_task} had the right task.", cases.len());
    Ok(())
}
