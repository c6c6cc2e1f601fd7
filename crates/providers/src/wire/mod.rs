//! The three wire formats. Each turns a request into JSON and JSON into a reply, and does no I/O.

mod anthropic;
mod events;
pub(crate) mod format;
mod ollama;
mod openai;
mod parameters;
mod thinking;

pub(crate) use self::events::join_events;
use self::format::WireFormat;
pub(crate) use self::parameters::add_parameters;
pub(crate) use self::thinking::add_thinking;
use crate::endpoint::Provider;

pub(crate) fn of(provider: Provider) -> Box<dyn WireFormat> {
    match provider {
        Provider::Anthropic => Box::new(anthropic::Messages),
        Provider::Ollama => Box::new(ollama::Chat::default()),
        _ => Box::new(openai::ChatCompletions),
    }
}
