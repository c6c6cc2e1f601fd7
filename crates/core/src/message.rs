//! Conversations, independent of any provider's wire format.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{ToolOutput, ToolRequest};

/// Who speaks in a [`Message`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Standing instructions.
    System,
    /// The person who asks.
    User,
    /// The model.
    Assistant,
}

impl Role {
    /// The name that chat APIs and templates use.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::User => "user",
            Self::Assistant => "assistant",
        }
    }
}

/// One turn of a conversation.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Message {
    /// Who speaks.
    pub role: Role,
    /// What they say and show, in order.
    pub parts: Vec<Part>,
}

impl Message {
    /// A turn of text alone.
    pub fn new(role: Role, text: impl Into<Arc<str>>) -> Self {
        Self { role, parts: vec![Part::Text(text.into())] }
    }

    /// The text parts, joined as paragraphs.
    pub fn text(&self) -> String {
        self.parts.iter().filter_map(Part::as_text).collect::<Vec<_>>().join("\n\n")
    }

    /// The image parts.
    pub fn images(&self) -> impl Iterator<Item = &Image> {
        self.parts.iter().filter_map(|part| match part {
            Part::Image(image) => Some(image),
            _ => None,
        })
    }

    /// The same turn, with its requests for tools and their results as paragraphs.
    pub fn in_words(&self) -> Self {
        Self { role: self.role, parts: self.parts.iter().map(Part::in_words).collect() }
    }
}

/// A paragraph or a picture. Cloning is cheap, because every call of a run repeats the question.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// A paragraph.
    Text(Arc<str>),
    /// A picture.
    Image(Image),
    /// A model's request for a tool. Traces hold it as a paragraph.
    ToolRequest(Arc<ToolRequest>),
    /// What came of such a request. Traces hold it as a paragraph.
    ToolResult(Arc<ToolRequest>, ToolOutput),
}

impl Part {
    /// The paragraph, if this is one.
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// A request for a tool or its result as a paragraph, and any other part as it is.
    pub fn in_words(&self) -> Self {
        let text = match self {
            Self::Text(_) | Self::Image(_) => return self.clone(),
            Self::ToolRequest(request) => request.in_words(),
            // As JSON, an output cannot pass itself off as more of the conversation.
            Self::ToolResult(request, Ok(output)) => {
                format!("Result of {}: {}", request.name, json!(output.trim_end()))
            }
            Self::ToolResult(request, Err(error)) => format!("Error from {}: {}", request.name, json!(error)),
        };
        Self::Text(text.into())
    }
}

/// A picture, held as a URL: an address for the provider to fetch, or a `data:` URL with the bytes.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Image(Arc<str>);

impl Image {
    /// A picture at an address, or in a `data:` URL.
    pub fn from_url(url: &str) -> Self {
        Self(url.into())
    }

    pub(crate) fn from_bytes(media_type: &str, bytes: &[u8]) -> Self {
        Self(format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes)).into())
    }

    /// The whole URL.
    pub fn url(&self) -> &str {
        &self.0
    }

    /// The media type and the Base64 data, if the URL carries the bytes.
    pub fn inline(&self) -> Option<(&str, &str)> {
        self.0.strip_prefix("data:")?.split_once(";base64,")
    }
}
