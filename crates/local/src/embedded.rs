//! The embedded model as a [`Model`].

use std::path::Path;
use std::sync::mpsc;
use std::thread::JoinHandle;

use async_trait::async_trait;
use futures_util::future::try_join_all;
use thoughtloom_core::{Model, ModelError, ModelInfo, Reply, Request};
use tokio::sync::oneshot;

use crate::engine::job::{EngineConfig, Job, JobOutput};
use crate::engine::{self};
use crate::options::Options;
use crate::store::fingerprint;
use crate::{Adapter, LocalError, TokenPrediction, choices};

/// A GGUF model running on a thread of its own. Calls in flight are decoded together, and share their prefixes.
#[derive(Debug)]
pub struct Embedded {
    info: ModelInfo,
    is_adapted: bool,
    worker: Option<(mpsc::Sender<Job>, JoinHandle<()>)>,
}

impl Embedded {
    /// Loads a GGUF file, perhaps with an adapter. `name` is what traces call the model.
    pub async fn load(name: &str, file: &Path, adapter: Option<Adapter>, options: Options) -> Result<Self, LocalError> {
        let mut info = options.info(name);
        info.identity += &fingerprint(file)?;
        info.identity.extend(adapter.as_ref().map(|adapter| format!(" with {}", adapter.fingerprint())));
        let is_adapted = adapter.is_some();
        let (jobs, inbox) = mpsc::channel();
        let (loaded, on_loaded) = oneshot::channel();
        let own_folder = &blake3::hash(info.identity.as_bytes()).to_hex()[..16];
        let prefix_folder = options.prefix_folder.as_ref().map(|folder| folder.join(own_folder));
        let setup = EngineConfig { name: name.into(), file: file.into(), adapter, options, prefix_folder };
        let thread = std::thread::Builder::new().name("thoughtloom-model".into());
        let thread = thread.spawn(move || engine::serve(&setup, &inbox, loaded)).map_err(LocalError::io(file))?;
        let mut model = Self { info, is_adapted, worker: Some((jobs, thread)) };
        let loaded =
            on_loaded.await.map_err(|_| LocalError::bad_file(file, "llama.cpp stopped while loading it"))??;
        if loaded.thinks_unasked {
            model.info.max_output_tokens += std::mem::take(&mut model.info.thinking_room);
        }
        Ok(model)
    }

    /// What the model expects before each token of this reply to a request.
    pub async fn expectations(&self, request: &Request, reply: &str) -> Result<Vec<TokenPrediction>, ModelError> {
        Ok(self.submit(request, Some(reply)).await?.expectations)
    }

    /// Weighs each of the replies whole, and gives one of them.
    async fn choose(&self, request: &Request, mut replies: Vec<String>) -> Result<Reply, ModelError> {
        let mut weighed = try_join_all(replies.iter().map(|reply| self.submit(request, Some(reply)))).await?;
        let scores = weighed.iter().map(|each| each.expectations.iter().map(TokenPrediction::log_probability).sum());
        let picked = engine::pick(scores, request)
            .ok_or_else(|| ModelError::Failed(format!("{} gave scores that are no numbers", self.info.name).into()))?;
        Ok(Reply { text: replies.swap_remove(picked), ..weighed.swap_remove(0).reply })
    }

    async fn submit(&self, request: &Request, forced_reply: Option<&str>) -> Result<JobOutput, ModelError> {
        let (reply, on_reply) = oneshot::channel();
        if let Some((jobs, _)) = &self.worker {
            let _ = jobs.send(Job { request: request.clone(), forced_reply: forced_reply.map(String::from), reply });
        }
        on_reply.await.map_err(|_| ModelError::Rejected(format!("{} has stopped", self.info.name).into()))?
    }
}

#[async_trait]
impl Model for Embedded {
    fn info(&self) -> &ModelInfo {
        &self.info
    }

    async fn complete(&self, request: &Request) -> Result<Reply, ModelError> {
        // An adapter has learnt how its replies are spelled, so their probabilities can be compared.
        match request.schema.as_ref().filter(|_| self.is_adapted).and_then(|schema| choices::replies(schema.as_json()))
        {
            Some(replies) => self.choose(request, replies).await,
            None => Ok(self.submit(request, None).await?.reply),
        }
    }
}

impl Drop for Embedded {
    /// Waits for the batch under way: a process that exits in the middle of one can crash.
    fn drop(&mut self) {
        if let Some((jobs, thread)) = self.worker.take() {
            drop(jobs);
            let _ = thread.join();
        }
    }
}
