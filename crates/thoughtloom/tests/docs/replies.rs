//! A real model's replies, and a server that replays them.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use thoughtloom_testkit::{Response, Server};

#[derive(Default)]
pub struct Replies {
    replies: Vec<Reply>,
    /// The traces that they came from.
    seen: HashSet<String>,
}

#[derive(Serialize, Deserialize)]
struct Reply {
    /// A hash of the prompt.
    prompt: String,
    /// An OpenAI-style completion.
    body: Value,
}

impl Replies {
    /// A page that calls no model has no file.
    pub fn read(path: &Path) -> Self {
        let text = std::fs::read_to_string(path).unwrap_or_default();
        Self { replies: text.lines().map(|line| serde_json::from_str(line).unwrap()).collect(), ..Self::default() }
    }

    pub fn write(&self, path: &Path) {
        let lines: String = self.replies.iter().map(|reply| serde_json::to_string(reply).unwrap() + "\n").collect();
        if !lines.is_empty() {
            std::fs::write(path, lines).unwrap();
        }
    }

    /// Adds the calls that were newly made in any trace that it has not seen.
    pub fn collect(&mut self, traces: Vec<Value>) {
        for trace in traces.iter().filter(|trace| self.seen.insert(trace.to_string())) {
            for call in elements(&trace["calls"]).filter(|call| call["replayed"] != true) {
                let parts = elements(&call["prompt"]).flat_map(|message| elements(&message["parts"]));
                let prompt = hash(parts.map(|part| &trace["parts"][part.as_u64().unwrap() as usize]["text"]));
                self.replies.push(Reply { prompt, body: completion(call) });
            }
        }
    }

    /// Gives each reply once, so that equal prompts get theirs in the recorded order.
    pub fn serve(self) -> Server {
        let replies = Mutex::new(self.replies);
        Server::start(move |request| {
            // The embedded model is told of tools in words, as is a server's that refuses them.
            if request.body.get("tools").is_some() {
                return Response::error(400, "", "this model does not support tools");
            }
            let prompt = hash(elements(&request.body["messages"]).map(|message| &message["content"]));
            let mut replies = replies.lock().unwrap();
            match replies.iter().position(|reply| reply.prompt == prompt) {
                Some(found) => Response::json(200, &replies.remove(found).body),
                None => Response::error(402, "", "this prompt has no recorded reply; record the page again"),
            }
        })
    }
}

fn elements(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().unwrap().iter()
}

/// Without spaces, since a trace has paragraphs where a request has whole messages.
fn hash<'a>(texts: impl Iterator<Item = &'a Value>) -> String {
    let words: String = texts.flat_map(|text| text.as_str().unwrap().split_whitespace()).collect();
    blake3::hash(words.as_bytes()).to_hex()[..16].into()
}

fn completion(call: &Value) -> Value {
    let usage = &call["usage"];
    json!({
        "choices": [{
            "message": {"content": call["reply"], "reasoning_content": call["thinking"]},
            "finish_reason": if call["finish"] == "length" { "length" } else { "stop" },
        }],
        "usage": {
            "prompt_tokens": usage["input_tokens"],
            "completion_tokens": usage["output_tokens"],
            "prompt_tokens_details": {"cached_tokens": usage["cached_tokens"]},
            "completion_tokens_details": {"reasoning_tokens": usage["thinking_tokens"]},
        },
    })
}
