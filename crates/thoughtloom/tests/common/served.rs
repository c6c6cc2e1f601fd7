//! `thoughtloom serve` on a free port.

use std::io::{BufRead, BufReader};
use std::process::Child;

use serde_json::Value;

use super::Sandbox;

pub struct Served {
    pub url: String,
    process: Child,
}

impl Sandbox {
    pub fn serve(&self, flags: &[&str]) -> Served {
        let mut process = self.command(&[&["serve", "--port", "0"], flags].concat()).spawn().unwrap();
        let mut lines = BufReader::new(process.stderr.as_mut().unwrap()).lines().map(Result::unwrap);
        let url = lines.find_map(|line| Some(line.strip_prefix("Serving at ")?.split_once("/v1")?.0.to_owned()));
        Served { url: url.unwrap_or_default(), process }
    }
}

impl Served {
    pub fn chat(&self, body: &Value) -> Value {
        let client = reqwest::blocking::Client::builder().no_proxy().timeout(None).build().unwrap();
        client.post(format!("{}/v1/chat/completions", self.url)).json(body).send().unwrap().json().unwrap()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
