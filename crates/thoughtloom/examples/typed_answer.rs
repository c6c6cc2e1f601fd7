//! Asks the embedded model a question, and gets the answer as a Rust type.

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Count {
    legs: u32,
}

#[tokio::main]
async fn main() -> Result<(), thoughtloom::Error> {
    let loom = thoughtloom::Loom::builder().budget(thoughtloom::Budget::default().calls(14)).build().await?;
    let solved = loom.ask_as::<Count>(&thoughtloom::Agot::default(), "How many legs have two spiders?").await?;
    println!("{} legs ({})", solved.answer.legs, solved.usage);
    Ok(())
}
