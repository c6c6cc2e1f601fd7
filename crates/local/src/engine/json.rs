//! Writing a reply that a schema binds.

use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::vocab::LlamaVocab;
use llguidance::Matcher;

use super::grammar::joined_to_quote;
use super::repetition;
use super::sampling::Sampler;

/// JSON as it is being written.
pub(super) struct JsonConstraint {
    matcher: Matcher,
    place: JsonPosition,
    /// The tokens of the string that is being written.
    string: Vec<LlamaToken>,
    /// Set when a loop is noticed, until the string or list that holds it is closed.
    pub must_close: bool,
}

/// Where in JSON the next byte falls.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum JsonPosition {
    Structure,
    String,
    Escape,
}

impl JsonPosition {
    fn after(self, byte: u8) -> Self {
        match (self, byte) {
            (Self::Structure, b'"') | (Self::Escape, _) => Self::String,
            (Self::String, b'"') => Self::Structure,
            (Self::String, b'\\') => Self::Escape,
            _ => self,
        }
    }
}

impl JsonConstraint {
    pub fn new(matcher: Matcher) -> Self {
        Self { matcher, place: JsonPosition::Structure, string: Vec::new(), must_close: false }
    }

    /// One of the tokens that the schema allows next.
    pub fn choose(&mut self, logits: &[f32], sampler: &mut Sampler, vocabulary: &LlamaVocab<'_>) -> Option<LlamaToken> {
        let mut adjusted = logits.to_vec();
        // Keys and punctuation must repeat, so only a string's own words are held to account.
        for (token, penalty) in repetition::penalties(&self.string) {
            let at = token.0 as usize;
            adjusted[at] = adjusted[at].min(logits[at] - penalty);
        }
        let mask = self.matcher.compute_mask().ok()?;
        let all = (0..).map(LlamaToken).zip(adjusted.iter().copied());
        let allowed = all.filter(|(token, _)| mask.is_allowed(token.0.cast_unsigned()));
        if self.must_close {
            let closers: &[u8] = if self.place == JsonPosition::String { b"\"" } else { b"]}" };
            let closes = |token| {
                vocabulary.token_to_piece(token, false, None).first().is_some_and(|first| closers.contains(first))
            };
            if let Some(closer) = sampler.sample(allowed.clone().filter(|&(token, _)| closes(token))) {
                self.must_close = false;
                return Some(closer);
            }
        }
        let token = sampler.sample(allowed)?;
        let joined = (self.place == JsonPosition::Structure)
            .then(|| joined_to_quote(token.0.cast_unsigned(), &mut self.matcher));
        Some(joined.flatten().map_or(token, |joined| LlamaToken(joined.cast_signed())))
    }

    /// Takes a token that was written, and says whether more may follow.
    pub fn advance(&mut self, token: LlamaToken, piece: &[u8]) -> bool {
        self.string.push(token);
        for &byte in piece {
            self.place = self.place.after(byte);
            if self.place == JsonPosition::Structure {
                self.string.clear();
            }
        }
        self.matcher.consume_token(token.0.cast_unsigned()).is_ok() && !self.matcher.is_stopped()
    }

    /// The tokens that must come next, such as those of a key. The model can read them all in one batch.
    pub fn forced(&mut self, vocabulary: &LlamaVocab<'_>) -> Vec<LlamaToken> {
        let mut tokens = vocabulary.tokenize(&self.matcher.compute_ff_bytes(), false, false);
        // The last may merge with what the model goes on to write, as ` "` does with `A`.
        tokens.pop();
        let ids: Vec<_> = tokens.iter().map(|token| token.0.cast_unsigned()).collect();
        tokens.truncate(self.matcher.validate_tokens(&ids).unwrap_or(0));
        tokens
    }
}
