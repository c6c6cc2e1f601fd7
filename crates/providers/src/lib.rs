//! Hosted models, and the layers that wrap any model: [`Retry`], [`ConcurrencyLimited`] and [`Cached`].
//!
//! This crate is internal: depend on `thoughtloom`, which promises a stable interface.

mod cache;
mod capacity;
mod endpoint;
mod fault;
mod hosted;
mod http;
mod limit;
mod parameters;
mod prices;
mod proxy;
mod quirks;
mod rate_limit;
mod retry;
mod secrets;
mod wire;

pub use cache::{Cache, CacheEntry, CacheError, Cached, ModelSummary};
pub use endpoint::{ApiKey, Endpoint, EndpointError, EndpointOptions, key_variables, providers, public_address};
pub use hosted::Hosted;
pub use limit::{ConcurrencyLimit, ConcurrencyLimited};
pub use parameters::{WithParameters, check_parameter};
pub use proxy::{ProxiedReply, Proxy, Route};
pub use rate_limit::{RateLimit, RateLimited};
pub use retry::{Retry, RetryPolicy};
