//! Choosing one reply's tokens: first any thinking, and then prose or JSON.

use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::vocab::LlamaVocab;
use thoughtloom_core::{Finish, Listener, Reply, Request, Thinking, Tokens};

use super::grammar::Constraint;
use super::job::JobOutput;
use super::json::JsonConstraint;
use super::repetition;
use super::sampling::{Candidate, Sampler};
use super::thinking::{Tags, ThinkingStage};
use crate::TokenPrediction;
use crate::choices::log_probability;

/// Thinking stops in time to leave the reply this many tokens, or half of a small cap.
const ROOM_AFTER_THINKING: usize = 1024;

/// One reply as it is being written.
pub(super) struct ReplyGenerator {
    sampler: Sampler,
    cap: usize,
    stage: ThinkingStage,
    thinking_cap: usize,
    json: Option<JsonConstraint>,
    tokens: Vec<LlamaToken>,
    /// How many of `tokens` were thinking, with its tags.
    thought: usize,
    thinking: Vec<u8>,
    text: Vec<u8>,
    listener: Option<Listener>,
    /// Bytes that the listener has yet to hear, since they end in part of a character.
    unheard: Vec<u8>,
    /// The tokens that must come, if the reply is given rather than chosen.
    forced_reply: Option<Vec<LlamaToken>>,
    expectations: Vec<TokenPrediction>,
    /// `None` until it has ended.
    /// Of the tokens that were sampled for the answer, if the request wants a confidence.
    log_probabilities: Option<Vec<f64>>,
    finish: Option<Finish>,
    notes: Vec<&'static str>,
}

impl ReplyGenerator {
    pub fn new(request: &Request, cap: usize, stage: ThinkingStage) -> Self {
        let wants_thinking = request.thinking.is_some_and(|thinking| thinking != Thinking::Off);
        let cannot_think = wants_thinking && matches!(stage, ThinkingStage::Answering);
        let limit = request.thinking.and_then(Thinking::limit).map_or(usize::MAX, |limit| limit as usize);
        Self {
            sampler: Sampler::new(request),
            cap,
            stage,
            thinking_cap: limit.min(cap - ROOM_AFTER_THINKING.min(cap / 2)),
            json: None,
            tokens: Vec::new(),
            thought: 0,
            thinking: Vec::new(),
            text: Vec::new(),
            listener: request.listener.clone(),
            unheard: Vec::new(),
            forced_reply: None,
            expectations: Vec::new(),
            log_probabilities: request.wants_confidence.then(Vec::new),
            finish: None,
            notes: cannot_think.then_some("has no thinking mode, so it replied at once").into_iter().collect(),
        }
    }

    /// One that writes these tokens, of which there is at least one, and keeps what the model expected before each.
    pub fn forced(request: &Request, tokens: Vec<LlamaToken>) -> Self {
        let plain = Self::new(request, tokens.len(), ThinkingStage::Answering);
        Self { forced_reply: Some(tokens), notes: Vec::new(), ..plain }
    }

    /// Binds what follows any thinking.
    pub fn constrain(&mut self, constraint: Constraint) {
        self.json = Some(JsonConstraint::new(constraint.matcher));
        if !constraint.is_whole {
            self.notes.push("cannot enforce the answer's schema, so replies were checked afterwards");
        }
    }

    pub fn cap(&self) -> usize {
        self.cap
    }

    /// How many more tokens the model may be given to read.
    pub fn room(&self) -> usize {
        self.cap.saturating_sub(self.tokens.len())
    }

    /// What is known to come next, which is all of a forced reply.
    pub fn foreseen(&self) -> Option<&[LlamaToken]> {
        Some(&self.forced_reply.as_ref()?[self.tokens.len()..])
    }

    /// Writes the next token and any that it forces. Gives them for the model to read, or none if the reply has ended.
    pub fn write(&mut self, logits: &[f32], vocabulary: &LlamaVocab<'_>) -> &[LlamaToken] {
        let before = self.tokens.len();
        if let Some(&[token, ..]) = self.foreseen() {
            self.tokens.push(token);
            self.expectations.push(TokenPrediction { token: token.0.cast_unsigned(), logits: logits.into() });
            self.finish = (self.room() == 0).then_some(Finish::Complete);
        } else {
            self.choose(logits, vocabulary);
        }
        if self.room() == 0 {
            self.finish.get_or_insert(Finish::Length);
        }
        if self.finish.is_some() { &[] } else { &self.tokens[before..] }
    }

    fn choose(&mut self, logits: &[f32], vocabulary: &LlamaVocab<'_>) {
        match std::mem::replace(&mut self.stage, ThinkingStage::Answering) {
            ThinkingStage::Undecided(tags) if logits.iter().all(|&logit| logit <= logits[tags.open.0 as usize]) => {
                self.tokens.push(tags.open);
                self.stage = ThinkingStage::Thinking(tags);
            }
            ThinkingStage::Undecided(_) | ThinkingStage::Answering => self.answer(logits, vocabulary),
            ThinkingStage::Thinking(tags) => self.think(tags, logits, vocabulary),
        }
    }

    fn think(&mut self, tags: Tags, logits: &[f32], vocabulary: &LlamaVocab<'_>) {
        let must_stop = self.tokens.len() >= self.thinking_cap || repetition::is_looping(&self.tokens);
        let goes_on = |token: &LlamaToken| *token != tags.closing[0] && !vocabulary.is_eog(*token);
        if must_stop {
            self.notes.push("was stopped in its thinking, and made to answer");
            // Under a small cap, the answer needs the room more.
            if self.room() >= 2 * tags.wrap_up.len() {
                self.tokens.extend(&tags.wrap_up);
            }
        }
        match self.sampler.sample(candidates(logits)).filter(|token| !must_stop && goes_on(token)) {
            Some(token) => {
                let piece = self.append(token, vocabulary);
                self.thinking.extend(piece);
                self.stage = ThinkingStage::Thinking(tags);
            }
            None => self.tokens.extend(tags.closing.iter().take(self.room())),
        }
        self.thought = self.tokens.len();
    }

    fn answer(&mut self, logits: &[f32], vocabulary: &LlamaVocab<'_>) {
        let is_closing = self.json.as_ref().is_some_and(|json| json.must_close);
        if !is_closing && repetition::is_looping(&self.tokens[self.thought..]) {
            self.notes.push("began to repeat itself in a reply, and was made to move on");
            match &mut self.json {
                Some(json) => json.must_close = true,
                // It would go on to the cap, so it ends as it would there.
                None => return self.finish = Some(Finish::Length),
            }
        }
        let chosen = match &mut self.json {
            Some(json) => json.choose(logits, &mut self.sampler, vocabulary),
            None => self.sampler.sample(candidates(logits)),
        };
        if let (Some(token), Some(log_probabilities)) = (chosen, &mut self.log_probabilities) {
            log_probabilities.push(log_probability(logits, token.0 as usize).into());
        }
        match chosen {
            None => self.finish = Some(Finish::Discarded),
            Some(token) if vocabulary.is_eog(token) => self.finish = Some(Finish::Complete),
            Some(token) => self.say(token, vocabulary),
        }
        let json = self.json.as_mut().filter(|_| self.finish.is_none());
        for token in json.map(|json| json.forced(vocabulary)).unwrap_or_default().into_iter().take(self.room()) {
            self.say(token, vocabulary);
        }
    }

    fn say(&mut self, token: LlamaToken, vocabulary: &LlamaVocab<'_>) {
        let piece = self.append(token, vocabulary);
        if self.json.as_mut().is_some_and(|json| !json.advance(token, &piece)) {
            self.finish = Some(Finish::Complete);
        }
        self.text.extend(piece);
    }

    /// Adds a token, tells the listener, and gives its bytes.
    fn append(&mut self, token: LlamaToken, vocabulary: &LlamaVocab<'_>) -> Vec<u8> {
        self.tokens.push(token);
        let piece = vocabulary.token_to_piece(token, false, None);
        if let Some(Listener(hear)) = &self.listener {
            self.unheard.extend(&piece);
            if !matches!(str::from_utf8(&self.unheard), Err(error) if error.error_len().is_none()) {
                hear(&String::from_utf8_lossy(&std::mem::take(&mut self.unheard)));
            }
        }
        piece
    }

    /// The finished reply. `prompt` holds the counts of its input.
    pub fn into_written(self, model: &str, prompt: Tokens) -> JobOutput {
        let thinking = String::from_utf8_lossy(&self.thinking).trim().to_owned();
        let reply = Reply {
            thinking: (!thinking.is_empty()).then_some(thinking),
            confidence: self.log_probabilities.as_deref().and_then(Reply::confidence_of),
            finish: self.finish.unwrap_or_default(),
            tokens: Some(Tokens { output: self.tokens.len() as u64, thinking: self.thought as u64, ..prompt }),
            notes: self.notes.iter().map(|note| format!("{model} {note}")).collect(),
            ..Reply::new(String::from_utf8_lossy(&self.text))
        };
        JobOutput { reply, expectations: self.expectations }
    }
}

fn candidates(logits: &[f32]) -> impl Iterator<Item = Candidate> {
    (0..).map(LlamaToken).zip(logits.iter().copied())
}
