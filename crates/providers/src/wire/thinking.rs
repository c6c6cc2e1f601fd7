//! Each provider's way of saying how much to think.

use serde_json::{Value, json};
use thoughtloom_core::Thinking;

use super::format::OutgoingCall;
use crate::endpoint::Provider;
use crate::quirks::Quirk;

/// The least thinking that a Claude without adaptive thinking takes.
const SMALLEST_CLAUDE_BUDGET: u32 = 1024;

/// What a server is asked for, once its refusals are allowed for.
#[derive(Debug, Clone, Copy)]
enum ThinkingRequest {
    Off,
    On,
    Limit(u32),
}

impl ThinkingRequest {
    fn of(outgoing: OutgoingCall<'_>) -> Option<Self> {
        let has = |quirk| outgoing.quirks.has(quirk);
        // Such a model's reasoning can be had only as a summary of its thinking.
        let thinking = outgoing.request.thinking.or(outgoing.endpoint.reasons_privately().then_some(Thinking::On))?;
        match thinking {
            _ if has(Quirk::NoThinking) => None,
            Thinking::Off if has(Quirk::NoThinkingOff) => Some(Self::Limit(1)),
            Thinking::Off => Some(Self::Off),
            Thinking::On => Some(Self::On),
            Thinking::Limit(tokens) => Some(Self::Limit(tokens.get())),
        }
    }
}

/// Which of a provider's three efforts is nearest to a number of tokens.
fn nearest(tokens: u32, [low, middle, high]: [&'static str; 3]) -> &'static str {
    match tokens {
        ..=2048 => low,
        2049..=8192 => middle,
        _ => high,
    }
}

fn effort(tokens: u32) -> &'static str {
    nearest(tokens, ["low", "medium", "high"])
}

/// Adds the request's setting to a body that is otherwise whole.
pub(crate) fn add_thinking(outgoing: OutgoingCall<'_>, body: &mut Value) {
    let Some(wanted) = ThinkingRequest::of(outgoing) else { return };
    let takes_limit = !outgoing.quirks.has(Quirk::NoThinkingLimit);
    match (outgoing.endpoint.provider, wanted) {
        (Provider::Anthropic, _) => for_claude(wanted, outgoing, body),
        (Provider::DeepSeek, ThinkingRequest::Off) => body["thinking"] = json!({"type": "disabled"}),
        (Provider::DeepSeek, ThinkingRequest::Limit(tokens)) if takes_limit => {
            body["thinking"] = json!({"type": "enabled"});
            body["reasoning_effort"] = nearest(tokens, ["low", "high", "max"]).into();
        }
        (Provider::DeepSeek, _) => body["thinking"] = json!({"type": "enabled"}),
        (Provider::OpenRouter, ThinkingRequest::Off) => body["reasoning"] = json!({"effort": "none"}),
        (Provider::OpenRouter, ThinkingRequest::Limit(1)) => body["reasoning"] = json!({"effort": "low"}),
        (Provider::OpenRouter, ThinkingRequest::Limit(tokens)) if takes_limit => {
            body["reasoning"] = json!({"max_tokens": tokens});
        }
        (Provider::OpenRouter, _) => body["reasoning"] = json!({"enabled": true}),
        (Provider::Ollama, ThinkingRequest::Off) => body["think"] = false.into(),
        (Provider::Ollama, ThinkingRequest::Limit(tokens)) if takes_limit => body["think"] = effort(tokens).into(),
        (Provider::Ollama, _) => body["think"] = true.into(),
        (Provider::OpenAi | Provider::Azure | Provider::Gemini, _) => for_chat_completions(wanted, outgoing, body),
    }
}

fn for_claude(wanted: ThinkingRequest, outgoing: OutgoingCall<'_>, body: &mut Value) {
    let is_adaptive = !outgoing.quirks.has(Quirk::NoAdaptiveThinking);
    let limit = match wanted {
        ThinkingRequest::Off => return body["thinking"] = json!({"type": "disabled"}),
        ThinkingRequest::On => None,
        ThinkingRequest::Limit(tokens) => Some(tokens),
    };
    if is_adaptive {
        body["thinking"] = json!({"type": "adaptive", "display": "summarized"});
        if let Some(tokens) = limit.filter(|_| !outgoing.quirks.has(Quirk::NoThinkingLimit)) {
            body["output_config"]["effort"] = effort(tokens).into();
        }
    } else if outgoing.output_cap > SMALLEST_CLAUDE_BUDGET {
        let budget = limit.unwrap_or(outgoing.output_cap / 2).clamp(SMALLEST_CLAUDE_BUDGET, outgoing.output_cap - 1);
        body["thinking"] = json!({"type": "enabled", "budget_tokens": budget});
    }
}

fn for_chat_completions(wanted: ThinkingRequest, outgoing: OutgoingCall<'_>, body: &mut Value) {
    if !outgoing.quirks.has(Quirk::NoReasoningEffort) {
        body["reasoning_effort"] = match wanted {
            ThinkingRequest::Off => "none",
            ThinkingRequest::On => "medium",
            ThinkingRequest::Limit(tokens) => effort(tokens),
        }
        .into();
    }
    if !outgoing.endpoint.may_be_self_hosted() || outgoing.quirks.has(Quirk::NoTemplateSwitch) {
        return;
    }
    body["chat_template_kwargs"] = json!({"enable_thinking": !matches!(wanted, ThinkingRequest::Off)});
    if let (ThinkingRequest::Limit(tokens), false) = (wanted, outgoing.quirks.has(Quirk::NoThinkingLimit)) {
        // vLLM's name and llama-server's; each ignores the other.
        (body["thinking_token_budget"], body["reasoning_budget_tokens"]) = (tokens.into(), tokens.into());
    }
}
