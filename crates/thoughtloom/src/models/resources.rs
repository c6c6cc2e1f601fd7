//! What models share, and the layers that are put around each.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use thoughtloom_core::Model;
use thoughtloom_providers::{
    Cache, Cached, ConcurrencyLimit, ConcurrencyLimited, Endpoint, Hosted, RateLimit, RateLimited, Retry, RetryPolicy,
};
use tokio::sync::Mutex;

use crate::error::{Error, IntoError};
use crate::progress::Listener;

/// Models that are running. Clones share them.
#[derive(Debug, Clone, Default)]
pub(crate) struct ModelsByName(Arc<Mutex<HashMap<String, Arc<dyn Model>>>>);

impl ModelsByName {
    /// The model of this name, which `start` gives if there is none yet.
    pub async fn get_or_start(
        &self,
        name: String,
        start: impl Future<Output = Result<Arc<dyn Model>, Error>>,
    ) -> Result<Arc<dyn Model>, Error> {
        let mut models = self.0.lock().await;
        if let Some(model) = models.get(&name) {
            return Ok(model.clone());
        }
        let model = start.await?;
        models.insert(name, model.clone());
        Ok(model)
    }
}

#[derive(Clone)]
#[cfg_attr(not(feature = "local"), allow(dead_code, reason = "some are only for the embedded model"))]
pub(crate) struct SharedResources {
    pub slots: ConcurrencyLimit,
    /// For hosted models. It counts retries, and not replays.
    pub rate_limit: RateLimit,
    pub retry: RetryPolicy,
    pub cache: Option<Cache>,
    pub home: Option<PathBuf>,
    /// The models that have these layers around them.
    pub started: ModelsByName,
    /// Embedded models with no layers, which other resources may use too.
    pub embedded: ModelsByName,
    pub listener: Listener,
}

impl SharedResources {
    pub fn hosted(&self, endpoint: Endpoint) -> Result<Arc<dyn Model>, Error> {
        let hosted = Hosted::new(endpoint).map_err(IntoError::into_error)?;
        Ok(self.wrap(Retry::new(RateLimited::new(hosted, self.rate_limit.clone()), self.retry)))
    }

    /// The cache is outermost, so that a replay waits for no slot; a call keeps its slot while it backs off.
    pub fn wrap(&self, model: impl Model + 'static) -> Arc<dyn Model> {
        let limited = ConcurrencyLimited::new(model, self.slots.clone());
        match self.cache.clone() {
            Some(cache) => Arc::new(Cached::new(limited, cache)),
            None => Arc::new(limited),
        }
    }
}
