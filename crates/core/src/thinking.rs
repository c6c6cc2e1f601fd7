//! How much a model thinks before it replies.

use std::fmt;
use std::num::NonZeroU32;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Whether a model that can think before it replies does so, and for how long.
///
/// It is written `off`, `on`, or as a number of tokens.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Thinking {
    /// It replies at once.
    Off,
    /// It thinks for as long as it likes, within the output cap.
    On,
    /// It thinks for at most this many tokens. A provider that takes only an effort gets the nearest.
    Limit(NonZeroU32),
}

impl Thinking {
    /// The most tokens of thinking, if that was given.
    pub fn limit(self) -> Option<u32> {
        match self {
            Self::Limit(tokens) => Some(tokens.get()),
            Self::Off | Self::On => None,
        }
    }
}

impl FromStr for Thinking {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_ascii_lowercase().as_str() {
            "off" | "false" | "0" => Ok(Self::Off),
            "on" | "true" => Ok(Self::On),
            tokens => tokens.parse().map(Self::Limit).map_err(|_| "give off, on, or a number of tokens such as 500"),
        }
    }
}

impl fmt::Display for Thinking {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Off => f.write_str("off"),
            Self::On => f.write_str("on"),
            Self::Limit(tokens) => tokens.fmt(f),
        }
    }
}

impl Serialize for Thinking {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.limit() {
            Some(tokens) => to.serialize_u32(tokens),
            None => to.collect_str(self),
        }
    }
}

impl<'de> Deserialize<'de> for Thinking {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let value = serde_json::Value::deserialize(from)?;
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse).map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn it_is_read_as_people_write_it_and_stored_one_way() {
        let stored = |written| serde_json::from_value::<Thinking>(written).map(|thinking| json!(thinking)).ok();
        for (written, expected) in [
            (json!("OFF"), json!("off")),
            (json!(0), json!("off")),
            (json!(true), json!("on")),
            (json!("500"), json!(500)),
            (json!(500), json!(500)),
        ] {
            assert_eq!(stored(written), Some(expected));
        }
        assert_eq!([json!("high"), json!(-1), json!(1.5)].map(stored), [None, None, None]);
    }
}
