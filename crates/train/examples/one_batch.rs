//! Our side of `benchmarks/against_trl.py`: `one_batch MODEL ADAPTER DATA.jsonl OUT [REFERENCE]`.
//!
//! It takes the file as one batch, for DPO if there is a reference and otherwise for SFT. It writes the gradient to `OUT`
//! in an adapter's layout, and prints the loss, and the first example's logits in the trainer and the embedded model.

use std::error::Error;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use thoughtloom_core::{Message, Request};
use thoughtloom_local::{Adapter, Embedded, Hub, Options, OriginalModel, Source, Store};
use thoughtloom_train::{Llama, Objective, TrainingData, save_adapter};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(Into::into).collect();
    let [folder, adapter, file, out, reference @ ..] = &arguments[..] else { return Err("too few arguments".into()) };
    let objective = if reference.is_empty() { Objective::Sft } else { Objective::Dpo { beta: 0.1 } };
    let original = OriginalModel::open(folder)?;
    let adapter = Adapter::read(adapter)?;
    let text = std::fs::read_to_string(file)?;
    let data = TrainingData::read(file, &text, objective, &original, 1024)?;
    let mut model = Llama::load(&original)?;
    let examples = Vec::from_iter(&data.examples);
    let mut references = Vec::new();
    if let [reference] = reference {
        model.set(&Adapter::read(reference)?)?;
        references = Objective::references(&model, &examples)?;
    }
    model.set(&adapter)?;
    let (measure, gradient) = objective.gradient(&model, &examples, &references)?;
    std::fs::create_dir_all(out)?;
    save_adapter(&Adapter { updates: gradient, ..adapter.clone() }, out)?;

    let mut result = json!({"loss": measure.loss});
    if reference.is_empty() {
        result["trainer"] = json!(model.logits(examples[0])?);
        let first = serde_json::from_str(text.lines().next().unwrap_or_default())?;
        for variant in ["F16", "Q8_0"] {
            result[variant] =
                json!(embedded_logits(&format!("{}:{variant}", folder.display()), &adapter, &first, out).await?);
        }
    }
    println!("{result}");
    Ok(())
}

async fn embedded_logits(
    base: &str,
    adapter: &Adapter,
    line: &Value,
    store: &Path,
) -> Result<Vec<Vec<f32>>, Box<dyn Error>> {
    let file = Store::new(store, Hub::from_env()).prepare(&Source::parse(base)?, &|_| {}).await?;
    let model = Embedded::load(base, &file, Some(adapter.clone()), Options::default()).await?;
    let turns = line["prompt"].as_array().into_iter().flatten();
    let message = |turn: &Value| {
        serde_json::from_value(turn["role"].clone())
            .map(|role| Message::new(role, turn["content"].as_str().unwrap_or_default()))
    };
    let request = Request { messages: turns.map(message).collect::<Result<_, _>>()?, ..Request::default() };
    let expectations =
        model.expectations(&request, line["completion"][0]["content"].as_str().unwrap_or_default()).await?;
    Ok(expectations.into_iter().map(|expectation| expectation.logits).collect())
}
