//! Choosing one reply's tokens.

use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::vocab::LlamaVocab;
use llguidance::Matcher;
use rand::SeedableRng;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand_chacha::ChaCha8Rng;
use thoughtloom_core::{Finish, Reply, Request, Tokens};

use super::grammar::{Constraint, joined_to_quote};
use super::{Written, repetition};
use crate::Expectation;

const TOP_K: usize = 40;
const DEFAULT_TEMPERATURE: f64 = 0.7;

type Candidate = (LlamaToken, f32);

/// One reply as it is being written.
pub(super) struct Writer {
    temperature: f32,
    random: ChaCha8Rng,
    cap: usize,
    matcher: Option<Matcher>,
    tokens: Vec<LlamaToken>,
    text: Vec<u8>,
    place: Place,
    /// Where the current string, or the free text, starts in `tokens`.
    prose_start: usize,
    /// Set when a loop is noticed, until the string or list that holds it is closed.
    must_close: bool,
    /// The tokens that must come, if the reply is given rather than chosen.
    dictation: Option<Vec<LlamaToken>>,
    expectations: Vec<Expectation>,
    finish: Finish,
    notes: Vec<&'static str>,
}

/// Where in JSON the next byte falls.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Place {
    Structure,
    String,
    Escape,
}

impl Place {
    fn after(self, byte: u8) -> Self {
        match (self, byte) {
            (Self::Structure, b'"') | (Self::Escape, _) => Self::String,
            (Self::String, b'"') => Self::Structure,
            (Self::String, b'\\') => Self::Escape,
            _ => self,
        }
    }
}

impl Writer {
    pub fn new(request: &Request, cap: usize) -> Self {
        Self {
            temperature: temperature_of(request),
            random: random_for(request),
            cap,
            matcher: None,
            tokens: Vec::new(),
            text: Vec::new(),
            place: Place::Structure,
            prose_start: 0,
            must_close: false,
            dictation: None,
            expectations: Vec::new(),
            finish: Finish::Complete,
            notes: Vec::new(),
        }
    }

    /// One that writes these tokens, of which there is at least one, and keeps what the model expected before each.
    pub fn dictating(request: &Request, tokens: Vec<LlamaToken>) -> Self {
        let cap = tokens.len();
        Self { dictation: Some(tokens), ..Self::new(request, cap) }
    }

    pub fn constrain(&mut self, constraint: Constraint) {
        self.matcher = Some(constraint.matcher);
        if !constraint.is_whole {
            self.notes.push("cannot enforce the answer's schema, so replies were checked afterwards");
        }
    }

    pub fn cap(&self) -> usize {
        self.cap
    }

    /// Writes the next token. Gives it for the model to read, or `None` if the reply has ended.
    pub fn write(&mut self, logits: &[f32], vocabulary: &LlamaVocab<'_>) -> Option<LlamaToken> {
        if let Some(dictation) = &self.dictation {
            let token = dictation[self.tokens.len()];
            self.tokens.push(token);
            self.expectations.push(Expectation { token: token.0.cast_unsigned(), logits: logits.into() });
            return (self.tokens.len() < self.cap).then_some(token);
        }
        if !self.must_close && repetition::is_looping(&self.tokens) {
            self.notes.push("began to repeat itself in a reply, and was made to move on");
            self.must_close = true;
            self.matcher.as_ref()?;
        }
        let Some(token) = self.choose(logits, vocabulary) else {
            self.finish = Finish::Discarded;
            return None;
        };
        if vocabulary.is_eog(token) {
            return None;
        }
        self.append(token, &vocabulary.token_to_piece(token, false, None));
        if let Some(matcher) = &mut self.matcher
            && (matcher.consume_token(token.0.cast_unsigned()).is_err() || matcher.is_stopped())
        {
            return None;
        }
        if self.tokens.len() >= self.cap {
            self.finish = Finish::Length;
            return None;
        }
        Some(token)
    }

    fn choose(&mut self, logits: &[f32], vocabulary: &LlamaVocab<'_>) -> Option<LlamaToken> {
        let mut adjusted = logits.to_vec();
        // Keys and punctuation must repeat, so only prose is held to account.
        if self.matcher.is_none() || self.place == Place::String {
            for (token, penalty) in repetition::penalties(&self.tokens[self.prose_start..]) {
                let at = token.0 as usize;
                adjusted[at] = adjusted[at].min(logits[at] - penalty);
            }
        }
        let allowed = self.matcher.as_mut().map(Matcher::compute_mask).transpose().ok()?;
        let is_allowed =
            |(token, _): &Candidate| allowed.as_ref().is_none_or(|allowed| allowed.is_allowed(token.0.cast_unsigned()));
        let mut candidates: Vec<Candidate> = (0..).map(LlamaToken).zip(adjusted).filter(is_allowed).collect();
        if self.must_close {
            let closers: &[u8] = if self.place == Place::String { b"\"" } else { b"]}" };
            let closes = |(token, _): &Candidate| {
                vocabulary.token_to_piece(*token, false, None).first().is_some_and(|first| closers.contains(first))
            };
            let closing: Vec<_> = candidates.iter().copied().filter(closes).collect();
            if !closing.is_empty() {
                (candidates, self.must_close) = (closing, false);
            }
        }
        let token = sample(candidates, self.temperature, &mut self.random)?;
        let matcher = self.matcher.as_mut().filter(|_| self.place == Place::Structure);
        let joined = matcher.and_then(|matcher| joined_to_quote(token.0.cast_unsigned(), matcher));
        Some(joined.map_or(token, |joined| LlamaToken(joined.cast_signed())))
    }

    fn append(&mut self, token: LlamaToken, piece: &[u8]) {
        self.tokens.push(token);
        self.text.extend_from_slice(piece);
        for &byte in piece.iter().filter(|_| self.matcher.is_some()) {
            if self.place == Place::Structure {
                self.prose_start = self.tokens.len();
            }
            self.place = self.place.after(byte);
        }
    }

    /// The finished reply. `prompt` holds the counts of its input.
    pub fn into_written(self, model: &str, prompt: Tokens) -> Written {
        let reply = Reply {
            finish: self.finish,
            tokens: Some(Tokens { output: self.tokens.len() as u64, ..prompt }),
            notes: self.notes.iter().map(|note| format!("{model} {note}")).collect(),
            ..Reply::new(String::from_utf8_lossy(&self.text))
        };
        Written { reply, expectations: self.expectations }
    }
}

fn random_for(request: &Request) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(u64::from(request.sampling_seed()) << 32 | request.estimated_input_tokens())
}

fn temperature_of(request: &Request) -> f32 {
    request.temperature.unwrap_or(DEFAULT_TEMPERATURE) as f32
}

/// Picks one of some whole replies by their log-probabilities, as a token would be picked.
pub(crate) fn pick(scores: impl IntoIterator<Item = f32>, request: &Request) -> Option<usize> {
    let candidates = (0..).map(LlamaToken).zip(scores).collect();
    sample(candidates, temperature_of(request), &mut random_for(request)).map(|picked| picked.0 as usize)
}

fn sample(mut candidates: Vec<Candidate>, temperature: f32, random: &mut ChaCha8Rng) -> Option<LlamaToken> {
    let best_first = |a: &Candidate, b: &Candidate| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    if candidates.len() > TOP_K {
        candidates.select_nth_unstable_by(TOP_K, best_first);
        candidates.truncate(TOP_K);
    }
    candidates.sort_unstable_by(best_first);
    let &(best, highest) = candidates.first()?;
    if temperature <= 0.0 {
        return Some(best);
    }
    let weights =
        WeightedIndex::new(candidates.iter().map(|(_, logit)| ((logit - highest) / temperature).exp())).ok()?;
    Some(candidates[weights.sample(random)].0)
}
