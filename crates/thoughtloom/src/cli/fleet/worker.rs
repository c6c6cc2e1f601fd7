//! `thoughtloom worker`.

use std::num::NonZeroUsize;

use async_trait::async_trait;
use thoughtloom_cluster::{Temporal, WorkerHost, serve};
use thoughtloom_eval::EvalModels;
use thoughtloom_providers::RateLimit;

use super::Worker;
use super::recipes::Recipes;
use crate::Error;
use crate::cli::{block_on, interruption, output};
use crate::error::Internal;

impl Worker {
    pub fn run(self) -> Result<(), Error> {
        block_on(async {
            let temporal = Temporal::connect(&self.temporal, &self.task_queue).await.map_err(Internal::into_error)?;
            self.report(&format!("Listening on the queue {} at {}", self.task_queue, self.temporal));
            let concurrency = self.concurrency;
            serve(temporal, self, concurrency, interruption()).await.map_err(Internal::into_error)
        })
    }
}

#[async_trait]
impl WorkerHost for Worker {
    async fn start(
        &self,
        models: serde_json::Value,
        concurrency: NonZeroUsize,
        rate_limiter: RateLimit,
    ) -> Result<EvalModels, String> {
        let recipes: Recipes = serde_json::from_value(models).map_err(|_| "the run's models are damaged")?;
        recipes.follow(self, concurrency, &rate_limiter).await.map_err(|error| error.to_string())
    }

    fn report(&self, news: &str) {
        if !self.quiet {
            output::status(news);
        }
    }
}
