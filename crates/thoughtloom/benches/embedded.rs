//! What schemas cost the embedded model, and what prefix reuse and batching save it. Name `schemas` or `reuse` to run
//! that part alone.

mod common;

use std::error::Error;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use etcetera::BaseStrategy;
use serde_json::json;
use thoughtloom::{Agot, Budget, Schema};
use thoughtloom_core::{Message, Model, ModelError, ModelInfo, Reply, Request, Role, RunSettings, lock};
use thoughtloom_local::{Embedded, Hub, Options, SMALL_MODEL, Source, Store};

/// The command's own default for this model.
const MOST_CALLS: u64 = 30;
/// The saving grows with the graph, whose size differs from one sample to the next.
const REPEATS: u32 = 3;

/// Keeps each request, so that another engine can be given the very same work.
#[derive(Debug)]
struct Recording(Embedded, Mutex<Vec<Request>>);

#[async_trait]
impl Model for Recording {
    fn info(&self) -> &ModelInfo {
        self.0.info()
    }

    async fn complete(&self, request: &Request) -> Result<Reply, ModelError> {
        lock(&self.1).push(request.clone());
        self.0.complete(request).await
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let is_left_out = |other: &str| std::env::args().any(|argument| argument == other);
    if !is_left_out("reuse") {
        schemas().await?;
    }
    if !is_left_out("schemas") {
        reuse().await?;
    }
    Ok(())
}

async fn load(options: Options) -> Result<Embedded, Box<dyn Error>> {
    let usual = etcetera::choose_base_strategy()?.cache_dir().join("thoughtloom");
    let models = std::env::var_os("THOUGHTLOOM_HOME").map_or(usual, PathBuf::from).join("models");
    let source = Source::parse(SMALL_MODEL.trim_start_matches("local/"))?;
    let file = Store::new(models, Hub::from_env()).prepare(&source, &|_| {}).await?;
    Ok(Embedded::load(SMALL_MODEL, &file, None, options).await?)
}

/// Free and constrained replies take turns, so that a busy machine slows both. Compiling the schema is counted.
async fn schemas() -> Result<(), Box<dyn Error>> {
    let model = load(Options::default()).await?;
    let text = json!({"type": "string", "minLength": 1});
    let step = json!({"type": "object", "required": ["title", "detail"], "additionalProperties": false,
        "properties": {"title": text, "detail": text}});
    let schema = Schema::new(json!({"type": "object", "required": ["steps"], "additionalProperties": false,
        "properties": {"steps": {"type": "array", "items": step, "minItems": 8}}}))?;
    let messages = vec![Message::new(Role::User, "Explain in eight steps how to bake bread.")];
    let free = Request { messages, max_output_tokens: 128, ..Request::default() };
    model.complete(&free).await?;

    let mut totals = [(0, Duration::ZERO); 2];
    for sample in 1..=6 {
        for (schema, (tokens, time)) in [None, Some(schema.clone())].into_iter().zip(&mut totals) {
            let start = Instant::now();
            *tokens += written(&model.complete(&Request { schema, sample, ..free.clone() }).await?);
            *time += start.elapsed();
        }
    }
    let [free, held] = totals.map(|(tokens, time)| tokens as f64 / time.as_secs_f64());
    println!("Tokens a second: {free:.1} free, and {held:.1} under a schema, which is {:.0}%", 100.0 * held / free);
    Ok(())
}

async fn reuse() -> Result<(), Box<dyn Error>> {
    let mut tuned = Duration::ZERO;
    let mut naive = Duration::ZERO;
    for repeat in 0..REPEATS {
        let (with, requests) = solve(repeat).await?;
        let without = replay_naively(&requests).await?;
        println!("A ratio of {:.1}", without.div_duration_f64(with));
        (tuned, naive) = (tuned + with, naive + without);
    }
    println!("In all, {tuned:.0?} against {naive:.0?}: a ratio of {:.1}", naive.div_duration_f64(tuned));
    Ok(())
}

/// The engine is new, so that it has not read the context in an earlier run.
async fn solve(repeat: u32) -> Result<(Duration, Vec<Request>), Box<dyn Error>> {
    let model = Arc::new(Recording(load(Options::default()).await?, Mutex::default()));
    let run = RunSettings { budget: Budget::default().calls(MOST_CALLS), repeat, ..RunSettings::new(model.clone()) };
    let start = Instant::now();
    let usage = run.solve(&Agot::default(), &common::question()).await.usage;
    let time = start.elapsed();
    println!("AGoT took {time:.0?}: {usage}");
    Ok((time, std::mem::take(&mut *lock(&model.1))))
}

async fn replay_naively(requests: &[Request]) -> Result<Duration, Box<dyn Error>> {
    let model = load(Options { is_naive: true, ..Options::default() }).await?;
    let start = Instant::now();
    let mut tokens = 0;
    for request in requests {
        tokens += written(&model.complete(request).await?);
    }
    let time = start.elapsed();
    println!("The same calls without reuse or batching took {time:.0?}: {tokens} tokens out");
    Ok(time)
}

fn written(reply: &Reply) -> u64 {
    reply.tokens.map_or(0, |tokens| tokens.output)
}
