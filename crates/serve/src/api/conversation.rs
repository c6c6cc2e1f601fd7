//! Reading turns and their parts, which the two dialects spell only a little differently.

use serde_json::Value;
use thoughtloom_core::{Image, Message, Part, Role};

use super::parameters::refuse;
use crate::error::{ApiError, Result};

/// Every call records each turn that it was sent.
const MOST_TURNS: usize = 2000;

/// The turns of the parameter `name`. Those that say nothing are left out, and a user's must be the last.
pub(super) fn read(name: &str, turns: &[Value]) -> Result<Vec<Message>> {
    if turns.len() > MOST_TURNS {
        return Err(ApiError::invalid(name, format_args!("has more than the limit of {MOST_TURNS} turns; send fewer")));
    }
    // A client that sends a whole earlier response back includes its reasoning.
    let spoken = turns.iter().enumerate().filter(|(_, turn)| turn["type"] != "reasoning");
    let mut messages = spoken.map(|(at, turn)| message(&format!("{name}[{at}]"), turn)).collect::<Result<Vec<_>>>()?;
    messages.retain(|message| !message.parts.is_empty());
    // Calls made at once come as a turn each, and so do their results, but many chat templates need the roles to alternate.
    if turns.iter().any(is_about_tool) {
        messages.dedup_by(|later, earlier| {
            let is_merged = later.role == earlier.role;
            if is_merged {
                earlier.parts.append(&mut later.parts);
            }
            is_merged
        });
    }
    // Many chat templates take standing instructions only at the start.
    messages.sort_by_key(|message| message.role != Role::System);
    match messages.last() {
        Some(last) if last.role == Role::User => Ok(messages),
        _ => Err(ApiError::invalid(name, "must end with something that the user says")),
    }
}

/// The name to list as ignored, if a picture asks for a level of detail. Most upstreams have no such thing.
pub(super) fn ignored(turns: &[Value]) -> Option<String> {
    let parts = turns.iter().filter_map(|turn| turn["content"].as_array()).flatten();
    let mut details = parts.filter_map(|part| part["detail"].as_str().or(part["image_url"]["detail"].as_str()));
    details.any(|detail| detail != "auto").then(|| "image.detail".into())
}

fn is_about_tool(turn: &Value) -> bool {
    turn["role"] == "tool" || !turn["call_id"].is_null()
}

/// A call that the model once asked for, as a paragraph. Strategies call models without tools, and those refuse turns about tools.
fn call_in_words(id: &Value, function: &Value) -> Part {
    let arguments = function["arguments"].as_str().unwrap_or_default();
    Part::Text(format!("Call {id} to the function {}, with {arguments}", function["name"]).into())
}

/// As JSON, a result cannot pass itself off as more of the conversation.
fn result_in_words(id: &Value, output: &Value) -> Message {
    Message::new(Role::User, format!("The result of call {id}: {output}"))
}

fn message(place: &str, turn: &Value) -> Result<Message> {
    match turn["type"].as_str() {
        Some("function_call") => {
            return Ok(Message { role: Role::Assistant, parts: vec![call_in_words(&turn["call_id"], turn)] });
        }
        Some("function_call_output") => return Ok(result_in_words(&turn["call_id"], &turn["output"])),
        _ => {}
    }
    let role = match turn["role"].as_str() {
        _ if !turn["call_id"].is_null() || !turn["function_call"].is_null() => return Err(refuse("tools")),
        Some("tool") => return Ok(result_in_words(&turn["tool_call_id"], &turn["content"])),
        Some("system" | "developer") => Role::System,
        Some("user") => Role::User,
        Some("assistant") => Role::Assistant,
        Some("function") => return Err(refuse("tools")),
        _ => {
            return Err(ApiError::invalid(
                format_args!("{place}.role"),
                "must be system, developer, user or assistant",
            ));
        }
    };
    let mut parts = match &turn["content"] {
        Value::Null => Vec::new(),
        Value::String(text) => vec![Part::Text(text.as_str().into())],
        Value::Array(parts) => parts
            .iter()
            .enumerate()
            .map(|(at, given)| part(&format!("{place}.content[{at}]"), given))
            .collect::<Result<_>>()?,
        _ => return Err(ApiError::invalid(format_args!("{place}.content"), "must be text or an array of parts")),
    };
    parts.retain(|part| part.as_text().is_none_or(|text| !text.trim().is_empty()));
    let calls = turn["tool_calls"].as_array().into_iter().flatten();
    parts.extend(calls.map(|call| call_in_words(&call["id"], &call["function"])));
    // Few upstreams take a speaker's name, so it goes into the text.
    let speaker = turn["name"].as_str().filter(|_| !parts.is_empty()).map(|name| Part::Text(format!("{name}:").into()));
    Ok(Message { role, parts: speaker.into_iter().chain(parts).collect() })
}

fn part(place: &str, part: &Value) -> Result<Part> {
    let text = |field: &str| {
        part[field]
            .as_str()
            .map(|text| Part::Text(text.into()))
            .ok_or_else(|| ApiError::invalid(place, format_args!("needs its `{field}`")))
    };
    match part["type"].as_str() {
        Some("text" | "input_text" | "output_text") => text("text"),
        Some("refusal") => text("refusal"),
        Some("image_url" | "input_image") => {
            // An upstream on this machine would open a `file:` address.
            let url = part["image_url"].as_str().or(part["image_url"]["url"].as_str());
            let url = url.filter(|url| ["data:", "https://", "http://"].iter().any(|scheme| url.starts_with(scheme)));
            url.map(|url| Part::Image(Image::from_url(url)))
                .ok_or_else(|| ApiError::invalid(place, "needs an `image_url` that is a data: or HTTP address"))
        }
        _ => Err(ApiError::unsupported(place, "send only text and images, or name a plain model of a hosted upstream")),
    }
}
