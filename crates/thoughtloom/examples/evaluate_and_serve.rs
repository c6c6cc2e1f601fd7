//! Compares a strategy of your own with `cot`, by a scorer of your own, and then serves both.

use std::net::SocketAddr;

use thoughtloom::{
    Answer, Context, Cot, Dataset, Failure, Io, Item, Loom, Prompt, Question, Registry, Score, Scorer, Strategy,
    Thought,
};

/// Answers at once, and then checks that answer.
struct Checked {
    temperature: f64,
}

impl Strategy for Checked {
    fn name(&self) -> String {
        "checked".into()
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        let first = cx.delegate(0, Thought::new("First answer"), &Io::default(), question).await?;
        // If the budget ends before the check does, this answer stands.
        cx.draft(first.clone());

        let prompt = Prompt::new("check", question, "Check the proposed answer, and correct it if it is wrong.")
            .shared(format!("Proposed answer: {first}"))
            .temperature(self.temperature);
        let check = cx.think(1, 0, Thought::new("Check").parents([(0, 0)]).concluding());
        let answer = check.reasoned_answer(prompt).await;
        check.resolve(&answer);
        answer
    }
}

/// Takes the last number of an answer, and allows it to be 1% out.
struct WithinOnePercent;

impl Scorer for WithinOnePercent {
    fn name(&self) -> String {
        "within_1%".into()
    }

    async fn score(&self, item: &Item, answer: &Answer, _cx: &Context) -> Result<Score, Failure> {
        let (Some(given), Some(wanted)) = (last_number(&answer.to_string()), last_number(&item.reference)) else {
            return Ok(Score::unparsed());
        };
        Ok(Score::correct_if((given - wanted).abs() <= wanted.abs() / 100.0).extracted(given))
    }
}

fn last_number(text: &str) -> Option<f64> {
    let text = text.replace(',', "");
    let mut numbers = text.rsplit(|c: char| !matches!(c, '0'..='9' | '.' | '-'));
    numbers.find_map(|number| number.trim_end_matches('.').parse().ok())
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let usage = "usage: evaluate_and_serve QUESTIONS.csv HOST:PORT";
    let questions = std::env::args().nth(1).ok_or(usage)?;
    let address: SocketAddr = std::env::args().nth(2).ok_or(usage)?.parse()?;

    let registry =
        Registry::built_in().register("checked", |settings| Ok(Checked { temperature: settings.temperature(0.3)? }))?;
    let loom = Loom::builder().user_defaults().registry(registry).build().await?;

    let evaluate = async |dataset: Dataset| {
        let evaluation = loom.evaluation(dataset).strategy(Cot::default()).strategy(loom.strategy("checked")?);
        evaluation.scorer(WithinOnePercent).run("checked.db").await
    };
    let trial = evaluate(loom.dataset_reader().limit(1).read(&questions)?).await?;
    println!("One question took {} calls.", trial.spent.calls);

    // The run file holds that question's results, so only the others are asked.
    let whole = evaluate(Dataset::read(&questions)?).await?;
    println!("The others took {} calls.\n\n{}\n", whole.spent.calls, whole.report);
    whole.report.save("checked.html")?;

    let listening = loom.server().bind(address).await?;
    println!("Serving at http://{}/v1", listening.address());
    Ok(listening.serve(std::future::pending()).await?)
}
