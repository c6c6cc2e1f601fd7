//! Schemas as constraints on the next token.

use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::sampling::LlamaSampler;
use llguidance::api::TopLevelGrammar;
use llguidance::{Matcher, ParserFactory};
use serde_json::{Value, json};

/// A constraint, and whether it is the whole schema's.
pub(super) struct Constraint {
    pub matcher: Matcher,
    pub is_whole: bool,
}

pub(super) struct Grammars(ParserFactory);

impl Grammars {
    pub fn new(model: &LlamaModel) -> Result<Self, String> {
        let mut factory =
            ParserFactory::new_simple(&LlamaSampler::llguidance_tok_env(model)).map_err(|error| error.to_string())?;
        factory.quiet();
        Ok(Self(factory))
    }

    /// The constraint for a schema, or for any JSON object if the schema cannot be compiled.
    pub fn matcher(&self, schema: &Value) -> Constraint {
        let matcher = self.compile(schema.clone());
        let is_whole = !matcher.is_error();
        Constraint { matcher: if is_whole { matcher } else { self.compile(json!({"type": "object"})) }, is_whole }
    }

    fn compile(&self, mut schema: Value) -> Matcher {
        if let Value::Object(keywords) = &mut schema {
            // Free white space is a loop waiting to happen. Keywords that cannot be enforced are checked afterwards.
            let layout = json!({"whitespace_flexible": false, "item_separator": ", ", "key_separator": ": ", "coerce_one_of": true, "lenient": true});
            keywords.insert("x-guidance".into(), layout);
        }
        Matcher::new(self.0.create_parser(TopLevelGrammar::from_json_schema(schema)))
    }
}

/// The token that spells `token` and a quote, if `token` opens a list or an object and has no use on its own here.
///
/// A model picks a lone `[` to start a new line after it, which the grammar forbids. It has never seen a quote come
/// next as a token of its own, and goes on to write nonsense.
pub(super) fn joined_to_quote(token: u32, matcher: &mut Matcher) -> Option<u32> {
    let vocabulary = matcher.tok_env().ok()?;
    let trie = vocabulary.tok_trie();
    let opening @ [.., b'[' | b'{'] = trie.token(token) else { return None };
    let joined_to = |byte: u8| trie.token_id(&[opening, &[byte]].concat());
    let mut can_follow =
        |byte: u8| trie.token_id(&[byte]).is_some_and(|next| matches!(matcher.validate_tokens(&[token, next]), Ok(2)));
    let is_needed_alone = (b'!'..=b'~').any(|byte| joined_to(byte).is_none() && can_follow(byte));
    joined_to(b'"').filter(|_| !is_needed_alone && can_follow(b'"'))
}
