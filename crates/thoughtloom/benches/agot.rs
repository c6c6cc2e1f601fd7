//! AGoT's wall time, and how much of its prompts a prefix cache could serve, against a scripted server.

mod common;

use std::time::{Duration, Instant};

use thoughtloom::{Agot, Loom};
use thoughtloom_testkit::{Received, Response, Script, Server};

const LATENCY: Duration = Duration::from_millis(200);
/// Short replies would flatter the share of the context, so each string is as long as a real model's.
const FILLER: &str = ", which the ledger shows once each of the voyages that it lists has been found, read with care, \
    and added to those that came before it";

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    for (complex, script, rounds) in [("every", Script::COMPLEX, 32), ("no", Script::SIMPLE, 11)] {
        let script = Script { suffix: FILLER, ..script };
        let server = Server::start(move |request| Response::following(script, request).after(LATENCY));
        let home = tempfile::tempdir()?;
        let loom =
            Loom::builder().model("openai/m").base_url(server.url()).home(home.path()).cache(true).build().await?;

        let start = Instant::now();
        loom.ask(&Agot::default(), common::question()).await?;
        let time = start.elapsed();
        let calls = server.received();
        let ratio = time.div_duration_f64(LATENCY * rounds);
        println!(
            "With {complex} thought complex: {} calls in {time:.2?}, {ratio:.3} times {rounds} rounds",
            calls.len()
        );

        let schema_first = |call: &Received| call.schema().map(ToString::to_string).unwrap_or_default() + &prompt(call);
        println!("  {:.1}% of the prompts' bytes repeat a finished call's start", repeated(&calls, prompt));
        println!("  {:.1}% where the schema comes first", repeated(&calls, schema_first));
    }
    Ok(())
}

fn prompt(call: &Received) -> String {
    let turns = call.body["messages"].as_array().into_iter().flatten();
    turns.map(|turn| turn["content"].as_str().expect("a turn without pictures is one text")).collect()
}

/// The percentage of all bytes that are a prefix of some call which had been answered when theirs arrived.
fn repeated(calls: &[Received], text_of: impl Fn(&Received) -> String) -> f64 {
    let texts: Vec<_> = calls.iter().map(|call| (call.at, text_of(call))).collect();
    let longest_prefix = |(arrival, text): &(Instant, String)| {
        let finished = texts.iter().filter(|(earlier, _)| *earlier + LATENCY <= *arrival);
        finished.map(|(_, other)| text.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count()).max()
    };
    let repeated: usize = texts.iter().filter_map(longest_prefix).sum();
    let all: usize = texts.iter().map(|(_, text)| text.len()).sum();
    100.0 * repeated as f64 / all as f64
}
