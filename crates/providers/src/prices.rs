//! The prices of hosted models, from the list in `genai-prices`. It is data in the binary, and nothing is fetched.

use std::time::{Duration, SystemTime};

use genai_prices::{PriceRequest, Usage, UsageKey};
use thoughtloom_core::Price;

/// Few enough to be under any threshold for long prompts.
const SAMPLE_TOKENS: f64 = 1000.0;

/// The price of a model at this address. A user's own server has none, whatever its models are called.
pub(crate) fn listed(address: &str, model: &str) -> Option<Price> {
    if !address.starts_with("https://") {
        return None;
    }
    // Some providers charge less at night. A cap on cost must hold by day too.
    let times = (0..24).step_by(3).map(|hours| SystemTime::now() + Duration::from_hours(hours));
    let prices: Vec<_> = times.map(|time| at_time(address, model, time)).collect::<Option<_>>()?;
    // The list has models whose prices it does not know.
    prices.into_iter().max_by(|a, b| a.output.total_cmp(&b.output)).filter(|price| price.output > 0.0)
}

/// The crate prices usage, and does not show its rates. Each is therefore what some tokens of its kind add.
fn at_time(address: &str, model: &str, time: SystemTime) -> Option<Price> {
    let cost = |keys: &[UsageKey]| {
        let usage: Usage = keys.iter().map(|key| (key.clone(), SAMPLE_TOKENS)).collect();
        let request = PriceRequest::new(model, &usage).with_provider_api_url(address).with_timestamp(time);
        genai_prices::calculate(&request).ok().map(|calculated| calculated.total_price)
    };
    let for_the_call = cost(&[])?;
    let rate = |keys: &[UsageKey]| Some(((cost(keys)? - for_the_call) * 1e12 / SAMPLE_TOKENS).round() / 1e6);
    Some(Price {
        input: rate(&[UsageKey::INPUT_TOKENS])?,
        output: rate(&[UsageKey::OUTPUT_TOKENS])?,
        cached_input: rate(&[UsageKey::INPUT_TOKENS, UsageKey::CACHE_READ_TOKENS]),
        cache_write: rate(&[UsageKey::INPUT_TOKENS, UsageKey::CACHE_WRITE_TOKENS]),
    })
}

#[cfg(test)]
mod tests {
    use crate::{Endpoint, EndpointOptions};

    use super::*;

    fn price_of(spec: &str, base_url: Option<&str>, price: Option<Price>) -> Option<Price> {
        let options = EndpointOptions { base_url: base_url.map(String::from), price, ..EndpointOptions::default() };
        Endpoint::resolve(spec, options, |_| None).unwrap().info().price
    }

    #[test]
    fn a_hosted_model_has_its_providers_rates_unless_the_user_gives_others() {
        let haiku = Price { input: 1.0, output: 5.0, cached_input: Some(0.1), cache_write: Some(1.25) };
        assert_eq!(price_of("anthropic/claude-haiku-4-5", None, None), Some(haiku));
        let mini = price_of("openai/gpt-4o-mini", None, None).unwrap();
        assert_eq!((mini.input, mini.output, mini.cached_input), (0.15, 0.6, Some(0.075)));
        for spec in ["gemini/gemini-2.5-flash", "deepseek/deepseek-chat", "openrouter/openai/gpt-4o-mini"] {
            assert!(price_of(spec, None, None).is_some(), "{spec}");
        }
        assert_eq!(price_of("openai/gpt-4o-mini", None, Some(Price::FREE)), Some(Price::FREE));
    }

    #[test]
    fn a_name_alone_has_no_price() {
        assert_eq!(price_of("openai/no-such-model", None, None), None);
        for (spec, address) in [
            ("openai/gpt-4o-mini", "http://127.0.0.1:8080/v1"),
            ("openai/gpt-4o-mini", "https://models.example.com/v1"),
            ("azure/gpt-4o-mini", "https://ours.openai.azure.com"),
        ] {
            assert_eq!(price_of(spec, Some(address), None), None, "{address}");
        }
    }
}
