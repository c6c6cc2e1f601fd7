//! A quiz of sums, and a server that is better at it when it reasons.

use std::process::Command;

use serde_json::Value;
use thoughtloom_testkit::{Received, Response, Script, Server};

use super::{Ran, Sandbox, run};

pub const EVERY_RESULT: &str =
    "SELECT concat_ws(' ', strategy, item, repeat, grade, answer, stop, calls, input_tokens, cost, nodes)
    FROM results ORDER BY 1";

/// A sandbox with `quiz.csv`, in which question N has the answer 2N, and a price of a dollar for 1,000 tokens.
pub fn quiz(questions: u32) -> Sandbox {
    let sandbox = Sandbox::new();
    let rows: String =
        (1..=questions).map(|number| format!("q{number},What is twice {number}?,{}\n", 2 * number)).collect();
    sandbox.write("quiz.csv", format!("id,question,answer\n{rows}"));
    sandbox.write("config.toml", "[prices.\"openai/m\"]\ninput = 1000\noutput = 1000");
    sandbox
}

pub fn number_asked(request: &Received) -> u32 {
    let prompt = request.body["messages"].to_string();
    prompt.split("twice ").nth(1).and_then(|rest| rest.split('?').next()?.parse().ok()).unwrap_or_default()
}

/// Right on one question in four when it answers at once, and on three in four when it reasons.
pub fn do_sums(request: &Received) -> Response {
    let number = number_asked(request);
    let answer = |is_right: bool| (2 * number + u32::from(!is_right)).to_string();
    match request.schema() {
        None if request.asks_for_reasoning() => {
            Response::completion(&format!("Add.\nFinal answer: {}", answer(!number.is_multiple_of(4))))
        }
        None => Response::completion(&answer(number % 4 == 1)),
        Some(_) => Response::following(Script::SIMPLE, request),
    }
}

impl Sandbox {
    /// `eval` on the quiz with the cache off, and with more flags separated by spaces.
    pub fn evaluating(&self, server: &Server, flags: &str) -> Command {
        let line = format!(
            "eval quiz.csv --out run.db --json --no-cache --model openai/m --base-url {} {flags}",
            server.url()
        );
        self.command(&line.split_whitespace().collect::<Vec<_>>())
    }

    pub fn eval(&self, server: &Server, flags: &str) -> Ran {
        run(&mut self.evaluating(server, flags), b"")
    }

    pub fn line(&self, arguments: &str) -> Ran {
        self.run(&arguments.split_whitespace().collect::<Vec<_>>())
    }

    /// The rows of a query on `run.db`, each as text.
    pub fn query(&self, sql: &str) -> Vec<String> {
        let connection = rusqlite::Connection::open(self.path("run.db")).unwrap();
        let mut statement = connection.prepare(sql).unwrap();
        statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    }
}

/// One field of each result.
pub fn each(report: &Value, field: &str) -> Value {
    report["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|result| result.pointer(&format!("/{field}")).unwrap().clone())
        .collect()
}
