//! What a server turned out not to take.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::endpoint::{Endpoint, Provider};
use crate::fault::ErrorResponse;

/// An output cap below this is no use, so a smaller number in an error is not a limit on it.
pub(crate) const SMALLEST_USEFUL_CAP: u32 = 256;

const SIZE_WORDS: [&str; 9] =
    ["too large", "at most", "maximum", "less than", "range", "at least", "greater than", "between", "<="];
const THINKING_WORDS: [&str; 4] = ["think", "reasoning", "effort", "chat_template_kwargs"];
const SYSTEM_ROLE_WORDS: [&str; 6] =
    ["system role", "system message", "'system'", "role system", "roles must alternate", "developer instruction"];
const JSON_MODE_FIELDS: [&str; 3] = ["/response_format", "/output_config/format", "/format"];
const JSON_MODE_WORDS: [&str; 9] = [
    "response_format",
    "response format",
    "output_config",
    "schema",
    "json_object",
    "json mode",
    "structured output",
    "grammar",
    "requested parameters",
];

/// One way in which requests depart from the fullest form.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Quirk {
    NoSchema,
    NoJsonMode,
    NoTemperature,
    NoSeed,
    NoLogprobs,
    NoMaxTokens,
    NoMaxCompletionTokens,
    NoCacheControl,
    NoSystemRole,
    /// It replies only in events.
    Streams,
    /// It takes no setting for thinking at all.
    NoThinking,
    NoThinkingOff,
    NoThinkingLimit,
    NoReasoningEffort,
    NoTemplateSwitch,
    /// An older Claude, which takes a budget of tokens instead.
    NoAdaptiveThinking,
    OutputCap(u32),
    /// It compiles schemas to grammars, so the bounds that keep a small model from running on can be sent.
    EnforcesBounds,
}

impl Quirk {
    /// Whether the server takes the parameter, and refused only what this request gave it.
    pub fn is_about_value(self, fault: &ErrorResponse) -> bool {
        match self {
            Self::NoTemperature | Self::NoSeed => fault.mentions(&SIZE_WORDS),
            Self::NoSchema => fault.mentions(&[
                "invalid schema",
                "invalid json schema",
                "invalid_json_schema",
                "too many",
                "too complex",
            ]),
            _ => false,
        }
    }

    /// The words for a trace.
    pub fn note(self) -> Option<String> {
        Some(match self {
            Self::NoSchema => "does not take a JSON Schema, so replies were checked afterwards".into(),
            Self::NoJsonMode => "has no JSON mode, so the prompt alone asked for JSON".into(),
            Self::NoTemperature => "does not take `temperature`, so it was not sent".into(),
            Self::NoSeed => "does not take `seed`, so it was not sent".into(),
            Self::NoLogprobs => "gives no log-probabilities, so votes count equally".into(),
            Self::NoMaxTokens => "does not take `max_tokens`, so it was not sent".into(),
            Self::NoMaxCompletionTokens => "does not take `max_completion_tokens`, so it was not sent".into(),
            Self::NoCacheControl => "does not take cache points, so none were sent".into(),
            Self::NoSystemRole => "has no system role, so that text opened the first user turn".into(),
            Self::OutputCap(cap) => format!("writes at most {cap} tokens, so the output cap was lowered"),
            Self::NoThinking => "takes no setting for thinking, so none was sent".into(),
            Self::NoThinkingOff => "cannot stop thinking, so it was asked to think little".into(),
            Self::NoThinkingLimit => "takes no limit on thinking, so the output cap alone bounded it".into(),
            Self::NoReasoningEffort
            | Self::NoTemplateSwitch
            | Self::NoAdaptiveThinking
            | Self::EnforcesBounds
            | Self::Streams => {
                return None;
            }
        })
    }
}

/// The quirks known for one endpoint. The set only grows, so calls that are refused at the same time agree.
#[derive(Debug, Clone)]
pub(crate) struct Quirks(BTreeSet<Quirk>);

impl Quirks {
    /// What the provider's documentation says in advance.
    pub fn documented(endpoint: &Endpoint) -> Self {
        let quirks: &[Quirk] = match endpoint.provider {
            Provider::Anthropic => &[Quirk::NoTemperature, Quirk::NoSeed, Quirk::NoLogprobs],
            Provider::DeepSeek => &[Quirk::NoSchema],
            // From Gemini 3 on, a low temperature can make it loop.
            Provider::Gemini if endpoint.version_of("gemini-") >= Some((3, 0)) => {
                &[Quirk::NoSeed, Quirk::NoTemperature]
            }
            Provider::Gemini => &[Quirk::NoSeed],
            _ if endpoint.is_reasoning_model() => &[Quirk::NoTemperature],
            _ => &[],
        };
        Self(quirks.iter().copied().collect())
    }

    pub fn has(&self, quirk: Quirk) -> bool {
        self.0.contains(&quirk)
    }

    pub fn insert(&mut self, quirk: Quirk) {
        self.0.insert(quirk);
    }

    pub fn iter(&self) -> impl Iterator<Item = Quirk> {
        self.0.iter().copied()
    }

    pub fn output_cap(&self, wanted: u32) -> u32 {
        self.iter().fold(wanted, |cap, quirk| if let Quirk::OutputCap(most) = quirk { cap.min(most) } else { cap })
    }

    /// The new quirk that explains why `sent`, written with these quirks and this output cap, was refused.
    pub fn explain(&self, fault: &ErrorResponse, sent: &Value, output_cap: u32) -> Option<Quirk> {
        let blames = |name: &str| {
            fault.parameter.as_ref().map_or_else(|| fault.mentions(&[name]), |blamed| blamed.contains(name))
        };
        // OpenRouter does not say which parameter no backend takes, so the least useful go first.
        let is_unroutable = fault.mentions(&["requested parameters"]);
        let refused = |name: &str| sent.get(name).is_some() && blames(name);
        let may_be_refused = |name: &str| refused(name) || (is_unroutable && sent.get(name).is_some());
        let has_system_turn = sent["messages"][0]["role"] == "system";
        let lower_cap = fault.numbers().filter(|number| (SMALLEST_USEFUL_CAP..output_cap).contains(number)).max();
        let is_about_size = fault.mentions(&SIZE_WORDS);
        let json_mode = JSON_MODE_FIELDS.iter().find_map(|field| sent.pointer(field));
        let sent_schema = json_mode.is_some_and(|mode| mode.is_object() && mode["type"] != "json_object");
        let refused_json_mode = json_mode.is_some() && (JSON_MODE_WORDS.into_iter().any(blames) || refused("format"));

        let candidates = [
            (may_be_refused("logprobs"), Quirk::NoLogprobs),
            (may_be_refused("temperature"), Quirk::NoTemperature),
            (may_be_refused("seed"), Quirk::NoSeed),
            (blames("cache_control") || blames("prompt_cache"), Quirk::NoCacheControl),
            (has_system_turn && fault.mentions(&SYSTEM_ROLE_WORDS), Quirk::NoSystemRole),
            (sent.get("stream").is_none() && blames("stream") && !fault.mentions(&["upstream"]), Quirk::Streams),
            (refused_json_mode, if sent_schema { Quirk::NoSchema } else { Quirk::NoJsonMode }),
            (
                blames("_tokens") && is_about_size && lower_cap.is_some(),
                Quirk::OutputCap(lower_cap.unwrap_or(output_cap)),
            ),
            // A cap of the wrong size must not be dropped: a budget may rest on it.
            (refused("max_tokens") && !is_about_size, Quirk::NoMaxTokens),
            (refused("max_completion_tokens") && !is_about_size, Quirk::NoMaxCompletionTokens),
        ];
        // A message about the output cap may well mention thinking.
        let is_about_thinking =
            THINKING_WORDS.into_iter().any(blames) && !refused("max_tokens") && !refused("max_completion_tokens");
        let of_thinking = is_about_thinking.then(|| thinking_quirks(sent, blames)).into_iter().flatten();
        of_thinking.chain(candidates).find(|&(applies, quirk)| applies && !self.has(quirk)).map(|(_, quirk)| quirk)
    }
}

/// What may explain a refused setting for thinking, from the least given up to the most, each with whether it applies.
fn thinking_quirks(sent: &Value, blames: impl Fn(&str) -> bool) -> [(bool, Quirk); 6] {
    let has = |field: &str| sent.pointer(field).is_some();
    let is_off = sent["reasoning_effort"] == "none"
        || sent["reasoning"]["effort"] == "none"
        || sent["thinking"]["type"] == "disabled"
        || sent["think"] == false;
    let has_limit = ["/output_config/effort", "/reasoning/max_tokens", "/thinking_token_budget"].into_iter().any(has)
        || sent["think"].is_string()
        || (has("/thinking") && has("/reasoning_effort"));
    let has_switch = has("/chat_template_kwargs");
    [
        (has_switch && blames("chat_template_kwargs"), Quirk::NoTemplateSwitch),
        (has_switch && blames("reasoning_effort"), Quirk::NoReasoningEffort),
        (sent["thinking"]["type"] == "adaptive" && blames("adaptive"), Quirk::NoAdaptiveThinking),
        (is_off, Quirk::NoThinkingOff),
        (has_limit, Quirk::NoThinkingLimit),
        (
            has_switch || ["/reasoning_effort", "/reasoning", "/thinking", "/think"].into_iter().any(has),
            Quirk::NoThinking,
        ),
    ]
}
