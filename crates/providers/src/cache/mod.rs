//! The call cache: replies on disk, by everything that can change them.

mod store;

use async_trait::async_trait;
use thoughtloom_core::{Model, ModelError, ModelInfo, Reply, Request};
use tokio::time::Instant;

pub use self::store::{Cache, CacheEntry, CacheError, ModelSummary};

/// Replays the replies that a [`Cache`] holds for a model, and stores new ones.
///
/// A cache that fails never fails a call; the reply says so in a note.
#[derive(Debug)]
pub struct Cached<M> {
    model: M,
    cache: Cache,
}

impl<M> Cached<M> {
    /// Wraps a model.
    pub fn new(model: M, cache: Cache) -> Self {
        Self { model, cache }
    }

    /// Runs off the async threads, since another process may hold the lock. It goes on if its caller is cancelled.
    async fn with_cache<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Cache) -> Result<T, CacheError> + Send + 'static,
    ) -> Result<T, String> {
        let cache = self.cache.clone();
        let result = tokio::task::spawn_blocking(move || work(&cache)).await;
        result.map_err(|error| error.to_string())?.map_err(|error| error.to_string())
    }
}

#[async_trait]
impl<M: Model> Model for Cached<M> {
    fn info(&self) -> &ModelInfo {
        self.model.info()
    }

    async fn complete(&self, request: &Request) -> Result<Reply, ModelError> {
        let key = request.key(&self.info().identity);
        if let Ok(Some(reply)) = self.with_cache(move |cache| cache.get(&key)).await {
            return Ok(reply);
        }
        let started = Instant::now();
        let mut reply = self.model.complete(request).await?;
        let model = self.info().name.clone();
        let stored = reply.clone();
        let latency = started.elapsed();
        if let Err(error) = self.with_cache(move |cache| cache.put(&key, &model, &stored, latency)).await {
            reply.notes.push(format!("a reply was not cached: {error}"));
        }
        Ok(reply)
    }
}
