//! A model whose replies a test decides.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use thoughtloom_core::{Model, ModelError, ModelInfo, Price, Reply, Request, Tokens, lock};

use crate::Script;

type Rule<T> = Box<dyn Fn(&Request) -> T + Send + Sync>;

/// A [`Model`] that replies by a rule, and remembers what it was asked.
pub struct Scripted {
    info: ModelInfo,
    reply: Rule<Result<Reply, ModelError>>,
    delay: Rule<Duration>,
    requests: Mutex<Vec<Request>>,
}

impl Scripted {
    /// Replies as `reply` says. A reply without a token count gets one of four bytes a token, up to the cap.
    pub fn new(reply: impl Fn(&Request) -> Result<Reply, ModelError> + Send + Sync + 'static) -> Self {
        let name = String::from("scripted/model");
        Self {
            info: ModelInfo {
                identity: name.clone(),
                name,
                price: None,
                max_output_tokens: 1000,
                thinking_room: 0,
                reasons_privately: false,
                has_tool_calls: false,
            },
            reply: Box::new(reply),
            delay: Box::new(|_| Duration::ZERO),
            requests: Mutex::default(),
        }
    }

    /// Gives these replies in turn, and the last one from then on.
    pub fn saying(replies: &[&str]) -> Self {
        let replies: Vec<_> = replies.iter().map(|&text| Reply::new(text)).collect();
        Self::in_turn(replies.into_iter().map(Ok).collect())
    }

    /// Gives these results in turn, and the last one from then on.
    pub fn in_turn(results: Vec<Result<Reply, ModelError>>) -> Self {
        let results = Mutex::new(results);
        Self::new(move |_| {
            let mut results = lock(&results);
            if results.len() > 1 { results.remove(0) } else { results[0].clone() }
        })
    }

    /// Fills in whatever schema it is given.
    pub fn following(script: Script) -> Self {
        Self::new(move |request| Ok(script.reply_to(request)))
    }

    /// Takes this long over each request.
    #[must_use]
    pub fn taking(self, delay: impl Fn(&Request) -> Duration + Send + Sync + 'static) -> Self {
        Self { delay: Box::new(delay), ..self }
    }

    /// Charges this price.
    #[must_use]
    pub fn priced(mut self, price: Price) -> Self {
        self.info.price = Some(price);
        self
    }

    /// Lets its output cap rise this far for thinking.
    #[must_use]
    pub fn with_thinking_room(mut self, tokens: u32) -> Self {
        self.info.thinking_room = tokens;
        self
    }

    /// Goes by this name and identity.
    #[must_use]
    pub fn named(mut self, name: &str) -> Self {
        self.info.name = name.into();
        self.info.identity = name.into();
        self
    }

    /// Makes it shareable between a run and the test.
    pub fn shared(self) -> Arc<Self> {
        Arc::new(self)
    }

    /// The requests so far, in order of arrival.
    pub fn requests(&self) -> Vec<Request> {
        lock(&self.requests).clone()
    }
}

#[async_trait]
impl Model for Scripted {
    fn info(&self) -> &ModelInfo {
        &self.info
    }

    async fn complete(&self, request: &Request) -> Result<Reply, ModelError> {
        lock(&self.requests).push(request.clone());
        let delay = (self.delay)(request);
        if !delay.is_zero() {
            tokio::time::sleep(delay).await;
        }
        let mut reply = (self.reply)(request)?;
        reply.tokens.get_or_insert_with(|| Tokens {
            input: request.messages.iter().map(|message| message.text().len() as u64 / 4).sum(),
            output: (reply.text.len() as u64 / 4).min(request.max_output_tokens.into()),
            ..Tokens::default()
        });
        Ok(reply)
    }
}

impl std::fmt::Debug for Scripted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scripted").field("info", &self.info).finish_non_exhaustive()
    }
}
