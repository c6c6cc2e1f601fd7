//! From `PROVIDER/NAME` to an address and a key.

use std::fmt;

use reqwest::header::HeaderValue;
use thoughtloom_core::Price;
use thoughtloom_hints::Hint;
use url::Url;

/// Whose dialect a server speaks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Provider {
    OpenAi,
    Anthropic,
    Gemini,
    Ollama,
    OpenRouter,
    DeepSeek,
    Azure,
}

struct KnownProvider {
    provider: Provider,
    prefix: &'static str,
    base_url: Option<&'static str>,
    url_variable: Option<&'static str>,
    key_variables: &'static [&'static str],
}

const AZURE_TOKEN_VARIABLE: &str = "AZURE_OPENAI_AD_TOKEN";

const KNOWN: [KnownProvider; 7] = [
    KnownProvider {
        provider: Provider::OpenAi,
        prefix: "openai",
        base_url: Some("https://api.openai.com/v1"),
        url_variable: Some("OPENAI_BASE_URL"),
        key_variables: &["OPENAI_API_KEY"],
    },
    KnownProvider {
        provider: Provider::Anthropic,
        prefix: "anthropic",
        base_url: Some("https://api.anthropic.com"),
        url_variable: Some("ANTHROPIC_BASE_URL"),
        key_variables: &["ANTHROPIC_API_KEY"],
    },
    KnownProvider {
        provider: Provider::Gemini,
        prefix: "gemini",
        base_url: Some("https://generativelanguage.googleapis.com/v1beta/openai"),
        url_variable: None,
        key_variables: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
    },
    KnownProvider {
        provider: Provider::Ollama,
        prefix: "ollama",
        base_url: Some("http://127.0.0.1:11434"),
        url_variable: Some("OLLAMA_HOST"),
        key_variables: &["OLLAMA_API_KEY"],
    },
    KnownProvider {
        provider: Provider::OpenRouter,
        prefix: "openrouter",
        base_url: Some("https://openrouter.ai/api/v1"),
        url_variable: None,
        key_variables: &["OPENROUTER_API_KEY"],
    },
    KnownProvider {
        provider: Provider::DeepSeek,
        prefix: "deepseek",
        base_url: Some("https://api.deepseek.com"),
        url_variable: None,
        key_variables: &["DEEPSEEK_API_KEY"],
    },
    KnownProvider {
        provider: Provider::Azure,
        prefix: "azure",
        base_url: None,
        url_variable: Some("AZURE_OPENAI_ENDPOINT"),
        key_variables: &["AZURE_OPENAI_API_KEY", AZURE_TOKEN_VARIABLE],
    },
];

/// The prefixes that name hosted models.
pub fn providers() -> impl Iterator<Item = &'static str> {
    KNOWN.iter().map(|known| known.prefix)
}

/// The variables in which the providers' keys are usually kept.
pub fn key_variables() -> impl Iterator<Item = &'static str> {
    KNOWN.iter().flat_map(|known| known.key_variables).copied()
}

/// A secret. It cannot be printed by accident.
#[derive(Clone, PartialEq, Eq)]
pub struct ApiKey(String);

impl ApiKey {
    /// Takes a key, without the white space that pasting leaves around it.
    pub fn new(key: &str) -> Self {
        Self(key.trim().into())
    }

    pub(crate) fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for ApiKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ApiKey(…)")
    }
}

/// What a user may set for a hosted model.
#[derive(Debug, Clone, Default)]
pub struct EndpointOptions {
    /// Replaces the provider's address.
    pub base_url: Option<String>,
    /// Replaces the key from the environment.
    pub api_key: Option<ApiKey>,
    /// Replaces the provider's usual variable.
    pub api_key_env: Option<String>,
    /// The cap on each reply.
    pub max_output_tokens: Option<u32>,
    /// The window to ask Ollama for.
    pub context_window: Option<u32>,
    /// What the model charges.
    pub price: Option<Price>,
}

/// A hosted model cannot be reached as it is configured.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct EndpointError(pub(crate) String);

/// Where and how a hosted model is called.
#[derive(Clone)]
pub struct Endpoint {
    pub(crate) provider: Provider,
    /// `PROVIDER/NAME`.
    pub(crate) spec: String,
    /// The name that the server knows.
    pub(crate) model: String,
    pub(crate) url: Url,
    pub(crate) key: Option<ApiKey>,
    pub(crate) key_variable: String,
    key_is_missing: bool,
    pub(crate) options: EndpointOptions,
}

impl Endpoint {
    /// Resolves `PROVIDER/NAME`, reading addresses and keys through `env`.
    pub fn resolve(
        spec: &str,
        options: EndpointOptions,
        env: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, EndpointError> {
        let env = |name: &str| env(name).filter(|value| !value.trim().is_empty());
        let (prefix, model) = spec.split_once('/').unwrap_or_default();
        let Some(known) = KNOWN.iter().find(|known| known.prefix == prefix && !model.is_empty()) else {
            let prefixes = providers().collect::<Vec<_>>().join(", ");
            return Err(EndpointError(format!(
                "{spec:?} is not a model; write PROVIDER/NAME, where PROVIDER is one of local, {prefixes}"
            )));
        };
        let own_url = options.base_url.clone().or_else(|| env(known.url_variable?));
        let base = own_url.as_deref().or(known.base_url).ok_or_else(|| {
            EndpointError(format!(
                "{spec} needs an address; pass {} or set {}",
                Hint::BaseUrl,
                known.url_variable.unwrap_or_default()
            ))
        })?;
        let api_version = env("AZURE_OPENAI_API_VERSION").or_else(|| env("OPENAI_API_VERSION"));
        let url = route(known.provider, parse_base(base, known.provider)?, model, api_version);

        let variables = options.api_key_env.as_deref().map_or_else(|| known.key_variables.to_vec(), |name| vec![name]);
        let key_variable = variables.iter().find(|name| env(name).is_some()).unwrap_or(&variables[0]).to_string();
        let key = options.api_key.clone().or_else(|| env(&key_variable).as_deref().map(ApiKey::new));
        // The name is shown in errors, so a key that was pasted in its place must not get through.
        let is_key_like =
            |word: &str| word.len() >= 20 || (word.len() >= 8 && word.contains(|c: char| c.is_ascii_digit()));
        let key_variable = if key.is_none() && key_variable.split('_').any(is_key_like) {
            "the variable that api_key_env names, which takes a name and not the key itself".into()
        } else {
            key_variable
        };
        if key.as_ref().is_some_and(|key| !key.0.is_ascii() || HeaderValue::from_str(&key.0).is_err()) {
            return Err(EndpointError(format!(
                "the key in {key_variable} has characters that no key has; copy it again"
            )));
        }
        // A user's own server may want no key.
        let needs_key = options.api_key_env.is_some() || (own_url.is_none() && known.provider != Provider::Ollama);
        let key_is_missing = needs_key && key.is_none();
        let endpoint = Self {
            provider: known.provider,
            spec: spec.into(),
            model: model.into(),
            url,
            key,
            key_variable,
            key_is_missing,
            options,
        };
        Ok(endpoint.with_listed_price())
    }

    /// Azure's names are arbitrary, so they tell nothing of the price.
    fn with_listed_price(mut self) -> Self {
        if self.options.price.is_none() && self.provider != Provider::Azure {
            self.options.price = crate::prices::listed(&self.address(), &self.model);
        }
        self
    }

    /// Another model at the same address, with the same key. `None` if the address itself names the model.
    pub fn sibling(&self, model: &str, price: impl FnOnce(&str) -> Option<Price>) -> Option<Self> {
        let spec = format!("{}/{model}", self.spec.split('/').next().unwrap_or_default());
        let options = EndpointOptions { price: price(&spec), ..self.options.clone() };
        let sibling = Self { spec, model: model.into(), options, ..self.clone() };
        (!self.url.path().contains("/deployments/")).then(|| sibling.with_listed_price())
    }

    /// Where calls go and which key they carry, or why none can be made.
    pub fn describe(&self) -> Result<String, EndpointError> {
        self.check_key()?;
        let key = self.key.as_ref().map_or("no key".into(), |_| format!("the key in {}", self.key_variable));
        Ok(format!("{} at {}, with {key}", self.spec, self.address()))
    }

    /// Whether it answers one call at a time unless it is set up otherwise, so that more would only wait in its queue.
    pub fn is_serial(&self) -> bool {
        self.provider == Provider::Ollama
    }

    pub(crate) fn check_key(&self) -> Result<(), EndpointError> {
        if self.key_is_missing {
            Err(EndpointError(format!("{} needs a key; set {}", self.spec, self.key_variable)))
        } else {
            Ok(())
        }
    }

    /// The address without credentials or query, fit for messages and cache keys.
    pub(crate) fn address(&self) -> String {
        format!("{}{}", self.url.origin().ascii_serialization(), self.url.path())
    }

    /// The header that carries the key, and what precedes the key in it.
    pub(crate) fn key_header(&self) -> (&'static str, &'static str) {
        match self.provider {
            Provider::Anthropic => ("x-api-key", ""),
            Provider::Azure if self.key_variable != AZURE_TOKEN_VARIABLE => ("api-key", ""),
            _ => ("authorization", "Bearer "),
        }
    }

    /// Whether the name is that of an OpenAI model that reasons. Azure's names are arbitrary, so they tell nothing.
    pub(crate) fn is_reasoning_model(&self) -> bool {
        let generation = |prefix| self.model.strip_prefix(prefix)?.chars().next()?.to_digit(10);
        self.provider == Provider::OpenAi
            && (generation("o").is_some() || generation("gpt-").is_some_and(|digit| digit >= 5))
    }

    /// The version in a name such as `gpt-5.6-mini`, if it is of that family.
    pub(crate) fn version_of(&self, family: &str) -> Option<(u32, u32)> {
        let version = self.model.split_once(family)?.1.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
        let (major, minor) = version.split_once('.').unwrap_or((version, "0"));
        Some((major.parse().ok()?, minor.parse().ok()?))
    }

    /// Whether the model may think unasked. Only OpenAI's names tell, and a user's own server often has a short window.
    pub(crate) fn may_think_by_default(&self) -> bool {
        self.provider != Provider::OpenAi || self.is_reasoning_model()
    }

    /// Whether it is Claude 5 or later, which may refuse a prompt that asks for its reasoning.
    pub(crate) fn reasons_privately(&self) -> bool {
        let Some((_, name)) = self.model.split_once("claude-") else { return false };
        let generation = name.split(['-', '.', ':']).find_map(|part| part.parse::<u8>().ok());
        name.contains("fable") || generation.is_some_and(|generation| generation >= 5)
    }

    /// Whether the server may be one that applies a chat template itself, as vLLM and llama-server do.
    pub(crate) fn may_be_self_hosted(&self) -> bool {
        self.provider == Provider::OpenAi && !self.is_reasoning_model() && self.url.host_str() != Some("api.openai.com")
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Endpoint").field("model", &self.spec).field("address", &self.address()).finish_non_exhaustive()
    }
}

/// A base URL without its name and password, or any part of its query but the API's version.
pub fn public_address(base: &str) -> String {
    let Ok(mut url) = parse_base(base, Provider::Ollama) else { return String::new() };
    if url.username().is_empty() && url.password().is_none() && url.query().is_none() && url.fragment().is_none() {
        return base.into();
    }
    let version = url.query_pairs().find(|(name, _)| name == "api-version").map(|(_, version)| version.into_owned());
    let _ = url.set_username("").and(url.set_password(None));
    url.set_fragment(None);
    url.set_query(None);
    if let Some(version) = version {
        url.query_pairs_mut().append_pair("api-version", &version);
    }
    url.into()
}

fn parse_base(base: &str, provider: Provider) -> Result<Url, EndpointError> {
    let base = base.trim();
    // Ollama's own variable is usually a bare host, with or without a port.
    let is_bare_host = provider == Provider::Ollama && !base.contains("://");
    let default_host = if base.starts_with(':') { "127.0.0.1" } else { "" };
    let url = Url::parse(&if is_bare_host { format!("http://{default_host}{base}") } else { base.into() }).ok();
    // The text may hold a password, so it is not repeated.
    let mut url = url.filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
        EndpointError("the base URL is not an HTTP address; write it like http://127.0.0.1:8080/v1".into())
    })?;
    if is_bare_host && url.port().is_none() && !base.ends_with(":80") {
        let _ = url.set_port(Some(11434));
    }
    Ok(url)
}

/// The address of the chat route. Users paste base URLs with and without its leading segments.
fn route(provider: Provider, mut url: Url, model: &str, azure_version: Option<String>) -> Url {
    let path = url.path().trim_end_matches('/').to_owned();
    let without = |suffixes: &[&str]| suffixes.iter().fold(path.as_str(), |path, suffix| path.trim_end_matches(suffix));
    let base = without(&["/chat/completions"]);
    let path = match provider {
        Provider::Anthropic => format!("{}/v1/messages", without(&["/messages", "/v1"])),
        Provider::Ollama => format!("{}/api/chat", without(&["/chat", "/api", "/v1"])),
        Provider::Azure if !base.ends_with("/v1") => {
            if let (None, Some(version)) = (url.query(), azure_version) {
                url.query_pairs_mut().append_pair("api-version", &version);
            }
            match (base.contains("/deployments/"), url.query(), base.trim_end_matches("/openai")) {
                (true, _, _) => format!("{base}/chat/completions"),
                (false, Some(_), root) => format!("{root}/openai/deployments/{model}/chat/completions"),
                (false, None, root) => format!("{root}/openai/v1/chat/completions"),
            }
        }
        _ => format!("{base}/chat/completions"),
    };
    url.set_path(&path);
    url
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(spec: &str, variables: &[(&str, &str)]) -> Result<Endpoint, EndpointError> {
        let env = |name: &str| variables.iter().find(|(key, _)| *key == name).map(|(_, value)| value.to_string());
        Endpoint::resolve(spec, EndpointOptions::default(), env)
    }

    #[track_caller]
    fn check(spec: &str, variables: &[(&str, &str)], url: &str) {
        assert_eq!(resolve(spec, variables).unwrap().url.as_str(), url);
    }

    #[test]
    fn each_provider_has_its_route() {
        check("openai/m", &[], "https://api.openai.com/v1/chat/completions");
        check("gemini/m", &[], "https://generativelanguage.googleapis.com/v1beta/openai/chat/completions");
        check("anthropic/m", &[], "https://api.anthropic.com/v1/messages");
        let azure = ("AZURE_OPENAI_ENDPOINT", "https://a.test/");
        check("azure/d", &[azure], "https://a.test/openai/v1/chat/completions");
        check(
            "azure/d",
            &[azure, ("OPENAI_API_VERSION", "v")],
            "https://a.test/openai/deployments/d/chat/completions?api-version=v",
        );
    }

    #[test]
    fn base_urls_are_taken_as_people_write_them() {
        check(
            "openai/m",
            &[("OPENAI_BASE_URL", "http://a.test/v1/chat/completions/")],
            "http://a.test/v1/chat/completions",
        );
        check("anthropic/m", &[("ANTHROPIC_BASE_URL", "http://a.test/v1")], "http://a.test/v1/messages");
        check("ollama/m", &[("OLLAMA_HOST", "a.test")], "http://a.test:11434/api/chat");
        check("ollama/m", &[("OLLAMA_HOST", "http://a.test:9/v1")], "http://a.test:9/api/chat");
        check("ollama/m", &[("OLLAMA_HOST", ":9")], "http://127.0.0.1:9/api/chat");
    }

    #[test]
    fn a_public_address_loses_its_secrets_and_keeps_its_host() {
        for base in ["http://127.0.0.1:9/v1/@cf/team", "http://127.0.0.1:9/accounts/me@example.test/v1", "a.test"] {
            assert_eq!(public_address(base), base);
        }
        assert_eq!(
            public_address("https://me:secret@a.test/@b?key=secret&api-version=2"),
            "https://a.test/@b?api-version=2"
        );
    }

    #[test]
    fn a_key_in_place_of_its_variables_name_is_not_shown() {
        let missing = |name: &str| {
            let options = EndpointOptions { api_key_env: Some(name.into()), ..EndpointOptions::default() };
            Endpoint::resolve("openai/m", options, |_| None).unwrap().check_key().unwrap_err().0
        };
        assert!(!missing("AK7F3Q9Z2X8C4V6B").contains("AK7F") && missing("MY_KEY_2").contains("MY_KEY_2"));
    }

    #[test]
    fn secrets_stay_out_of_debug_output_and_errors() {
        let variables = [("OPENAI_API_KEY", "secret"), ("OPENAI_BASE_URL", "http://me:secret@a.test/v1?key=secret")];
        assert!(!format!("{:?}", resolve("openai/m", &variables).unwrap()).contains("secret"));
        for variable in [("OPENAI_API_KEY", "secret\nkey"), ("OPENAI_BASE_URL", "me:secret@a.test")] {
            assert!(!resolve("openai/m", &[variable]).unwrap_err().0.contains("secret"));
        }
    }
}
