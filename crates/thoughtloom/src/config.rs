//! The TOML configuration: named models, prices, agents and defaults.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::{Map, Value};
use thoughtloom_core::{Price, Thinking};
use thoughtloom_files::{Mebibytes, read_text};

use crate::error::Error;
use crate::text::{parse_dollars, parse_duration};

pub(crate) const VERSION: u32 = 1;

/// A configuration file. Unknown keys are refused, since a misspelt limit would otherwise not limit.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Config {
    pub version: Option<u32>,
    pub defaults: Defaults,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub models: BTreeMap<String, NamedModel>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub prices: BTreeMap<String, CheckedPrice>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub agents: BTreeMap<String, AgentSettings>,
}

/// What applies where neither a flag nor a variable says otherwise.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Defaults {
    pub model: Option<String>,
    pub strategy: Option<String>,
    pub concurrency: Option<NonZeroUsize>,
    pub cache: Option<bool>,
    pub seed: Option<u64>,
    pub thinking: Option<Thinking>,
    pub max_calls: Option<NonZeroU64>,
    pub max_tool_calls: Option<u64>,
    pub max_total_tokens: Option<NonZeroU64>,
    #[serde(deserialize_with = "dollars")]
    pub max_cost: Option<f64>,
    #[serde(deserialize_with = "duration", serialize_with = "as_seconds")]
    pub timeout: Option<Duration>,
}

/// A short name for a model and its settings.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct NamedModel {
    pub model: String,
    /// Used when none is named.
    pub strategy: Option<String>,
    pub base_url: Option<String>,
    #[serde(default, deserialize_with = "variable_name")]
    pub api_key_env: Option<String>,
    pub max_output_tokens: Option<NonZeroU32>,
    pub context_window: Option<NonZeroU32>,
    pub threads: Option<NonZeroU32>,
    pub thinking: Option<Thinking>,
    pub price: Option<CheckedPrice>,
    /// The model's own parameters, which are sent as they are.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub params: Map<String, Value>,
    /// Changes to agents that hold only under this name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub agents: BTreeMap<String, AgentSettings>,
}

impl NamedModel {
    pub fn provider(&self) -> &str {
        self.model.split('/').next().unwrap_or_default()
    }

    pub fn is_embedded(&self) -> bool {
        self.model.starts_with("local/")
    }
}

/// Changes to one agent.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AgentSettings {
    pub model: Option<String>,
    pub instruction: Option<String>,
    pub thinking: Option<Thinking>,
}

#[derive(Debug, Clone, Copy, Deserialize, Serialize)]
#[serde(try_from = "Price")]
pub(crate) struct CheckedPrice(pub Price);

impl TryFrom<Price> for CheckedPrice {
    type Error = &'static str;

    fn try_from(price: Price) -> Result<Self, Self::Error> {
        price.is_valid().then_some(Self(price)).ok_or("a price is dollars for a million tokens, zero or more")
    }
}

impl Config {
    /// The settings for a name: those that are configured under it, and the price of its model.
    pub fn model(&self, name: &str) -> NamedModel {
        let named = self
            .models
            .get(name)
            .cloned()
            .unwrap_or_else(|| NamedModel { model: name.into(), ..NamedModel::default() });
        NamedModel { price: named.price.or_else(|| self.prices.get(&named.model).copied()), ..named }
    }

    pub fn read(path: &Path) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Header {
            version: Option<u32>,
        }

        let text = read_text(path, Mebibytes(1)).map_err(Error::input)?;
        // The parser's own report quotes the line, which may hold a key.
        let locate = |error: toml::de::Error| {
            let before = text.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default();
            Error::in_file(path, format_args!("line {}: {}", before.matches('\n').count() + 1, error.message()))
        };
        match toml::from_str::<Header>(&text).map_err(locate)?.version {
            Some(version) if version > VERSION => Err(Error::in_file(
                path,
                format_args!(
                    "this configuration has version {version}, but this build reads up to {VERSION}; upgrade Thoughtloom"
                ),
            )),
            _ => toml::from_str(&text).map_err(locate),
        }
    }
}

fn scalar<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    Ok(match toml::Value::deserialize(from)? {
        toml::Value::String(text) => text,
        other => other.to_string(),
    })
}

fn dollars<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
    parse_dollars(&scalar(from)?).map(Some).map_err(de::Error::custom)
}

fn duration<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Duration>, D::Error> {
    parse_duration(&scalar(from)?).map(Some).map_err(de::Error::custom)
}

fn as_seconds<S: Serializer>(time: &Option<Duration>, to: S) -> Result<S::Ok, S::Error> {
    time.map(|time| time.as_secs_f64()).serialize(to)
}

/// The name is shown in errors, so a key pasted in its place must not get through.
fn variable_name<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    let name = String::deserialize(from)?;
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
    is_name
        .then_some(Some(name))
        .ok_or_else(|| de::Error::custom("api_key_env names a variable, such as MY_API_KEY; it is not the key itself"))
}
