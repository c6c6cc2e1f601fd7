//! Bounding the calls in flight.

use std::num::NonZeroUsize;
use std::sync::Arc;

use async_trait::async_trait;
use thoughtloom_core::{Model, ModelError, ModelInfo, Reply, Request};
use tokio::sync::Semaphore;

/// A number of calls that may be in flight. Clones share it, so one limit can cover several models.
#[derive(Debug, Clone)]
pub struct ConcurrencyLimit {
    free: Arc<Semaphore>,
    count: NonZeroUsize,
}

impl ConcurrencyLimit {
    /// Room for this many calls.
    pub fn new(count: NonZeroUsize) -> Self {
        Self { free: Arc::new(Semaphore::new(count.get().min(Semaphore::MAX_PERMITS))), count }
    }

    /// Room for as many calls again, which shares nothing with this.
    #[must_use]
    pub fn apart(&self) -> Self {
        Self::new(self.count)
    }
}

/// Makes a model's calls wait for a free slot, first come first served.
///
/// A slot is held for one call, never across a nested graph, so even a single slot cannot deadlock.
#[derive(Debug)]
pub struct ConcurrencyLimited<M> {
    model: M,
    slots: ConcurrencyLimit,
}

impl<M> ConcurrencyLimited<M> {
    /// Wraps a model.
    pub fn new(model: M, slots: ConcurrencyLimit) -> Self {
        Self { model, slots }
    }
}

#[async_trait]
impl<M: Model> Model for ConcurrencyLimited<M> {
    fn info(&self) -> &ModelInfo {
        self.model.info()
    }

    async fn complete(&self, request: &Request) -> Result<Reply, ModelError> {
        let _slot = self.slots.free.acquire().await;
        self.model.complete(request).await
    }
}
