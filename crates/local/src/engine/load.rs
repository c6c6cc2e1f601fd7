//! Loading a model and an adapter, and making the context that they run in.

use std::num::NonZeroU32;
use std::path::Path;

use llama_cpp_2::context::LlamaContext;
use llama_cpp_2::context::params::LlamaContextParams;
use llama_cpp_2::model::params::LlamaModelParams;
use llama_cpp_2::model::{LlamaLoraAdapter, LlamaModel};
use llama_cpp_sys_2 as sys;
use thoughtloom_hints::Hint;

use super::job::{BATCH_TOKENS, SLOTS};
use crate::{Adapter, LocalError, Options, convert, llama};

pub(crate) fn model(file: &Path, parameters: &LlamaModelParams) -> Result<LlamaModel, LocalError> {
    LlamaModel::load_from_file(llama::backend()?, file, parameters).map_err(|_| {
        LocalError::bad_file(
            file,
            format!("{}; name a whole GGUF file, or a folder of safetensors", llama::take_error()),
        )
    })
}

pub(super) fn adapter(model: &mut LlamaModel, adapter: &Adapter) -> Result<LlamaLoraAdapter, LocalError> {
    let architecture = model.meta_val_str("general.architecture").unwrap_or_default();
    let head_size = model.meta_val_str(&format!("{architecture}.attention.key_length"));
    let head_size = head_size.ok().and_then(|size| size.parse().ok());
    let head_size = head_size.unwrap_or(model.n_embd() as usize / model.n_head().max(1) as usize);
    model.lora_adapter_init(convert::adapter_to_gguf(adapter, architecture, head_size)?.path()).map_err(|_| {
        let problem =
            format!("it does not fit {}: {}; check base_model_name_or_path", adapter.base, llama::take_error());
        LocalError::bad_file(&adapter.folder, problem)
    })
}

pub(super) fn context<'m>(
    name: &str,
    model: &'m LlamaModel,
    window: u32,
    options: &Options,
) -> Result<LlamaContext<'m>, LocalError> {
    let cores = || num_cpus::get_physical().min(num_cpus::get());
    let threads = options.threads.map_or_else(cores, |threads| threads.get() as usize).min(512) as i32;
    let parameters = LlamaContextParams::default()
        .with_n_ctx(NonZeroU32::new(window))
        .with_n_batch(BATCH_TOKENS as u32)
        .with_n_seq_max(SLOTS as u32)
        .with_n_threads(threads)
        .with_n_threads_batch(threads)
        // Flash attention skips other calls' cells. Without it, each token is weighed against the whole cache.
        .with_flash_attention_policy(sys::LLAMA_FLASH_ATTN_TYPE_AUTO)
        // Slots can share part of a prompt only in a unified cache; without one, the copy aborts.
        .with_kv_unified(true);
    model.new_context(llama::backend()?, parameters).map_err(|_| {
        LocalError::Failed(format!(
            "{name} could not start: {}; try a smaller {}",
            llama::take_error(),
            Hint::ContextWindow
        ))
    })
}
