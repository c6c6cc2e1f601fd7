//! The decoding loop. Each step feeds one batch that holds the next tokens of every call in flight.

mod chat;
mod grammar;
mod repetition;
mod slots;
mod writer;

use std::collections::VecDeque;
use std::num::NonZeroU32;
use std::path::Path;
use std::sync::Mutex;
use std::sync::mpsc::Receiver;

use llama_cpp_2::context::LlamaContext;
use llama_cpp_2::context::params::LlamaContextParams;
use llama_cpp_2::llama_batch::LlamaBatch;
use llama_cpp_2::model::params::LlamaModelParams;
use llama_cpp_2::model::{LlamaLoraAdapter, LlamaModel};
use llama_cpp_2::token::LlamaToken;
use llama_cpp_sys_2 as sys;
use thoughtloom_core::text::thousands;
use thoughtloom_core::{ModelError, Reply, Request, Tokens, lock};
use tokio::sync::oneshot;

pub(crate) use self::chat::Chat;
use self::grammar::Grammars;
use self::slots::{Memory, Slots};
use self::writer::Writer;
pub(crate) use self::writer::pick;
use crate::{Adapter, Expectation, LocalError, Options, convert, llama};

const DEFAULT_WINDOW: u32 = 16_384;
const SLOTS: usize = 8;
/// Small enough that a cancelled call frees the processor within a second or two.
const BATCH_TOKENS: usize = 256;
/// A prompt that leaves less room than this for its reply does not fit.
const SMALLEST_REPLY: usize = 64;

/// A call on its way to the engine. Dropping the other end of `reply` cancels it.
#[derive(Debug)]
pub(crate) struct Job {
    pub request: Request,
    /// A reply to read and weigh, in place of writing one.
    pub dictation: Option<String>,
    pub reply: ReplyTo,
}

#[derive(Debug)]
pub(crate) struct Written {
    pub reply: Reply,
    /// For a dictation, one for each of its tokens.
    pub expectations: Vec<Expectation>,
}

type ReplyTo = oneshot::Sender<Result<Written, ModelError>>;

/// Each model uses every core, and llama.cpp's threads spin while they wait, so models take turns by the batch.
static PROCESSOR: Mutex<()> = Mutex::new(());

/// Loads the model, says how that went, and answers jobs until the inbox closes.
pub(crate) fn serve(
    name: &str,
    file: &Path,
    adapter: Option<&Adapter>,
    options: Options,
    inbox: &Receiver<Job>,
    loaded: oneshot::Sender<Result<(), LocalError>>,
) {
    let mut loaded = Some(loaded);
    let mut work = || {
        let mut model = load(file, &LlamaModelParams::default())?;
        let mut lora = adapter.map(|adapter| load_adapter(&mut model, adapter)).transpose()?;
        let mut engine = Engine::new(name, file, &model, options)?;
        if let Some(lora) = &mut lora {
            engine
                .context
                .lora_adapter_set(lora, 1.0)
                .map_err(|error| LocalError::Failed(format!("{name}: {error}")))?;
        }
        loaded.take().map(|loaded| loaded.send(Ok(())));
        engine.run(inbox);
        Ok(())
    };
    let ended = work();
    loaded.map(|loaded| loaded.send(ended));
}

fn load_adapter(model: &mut LlamaModel, adapter: &Adapter) -> Result<LlamaLoraAdapter, LocalError> {
    let head_size = model.meta_val_str("llama.attention.key_length").ok().and_then(|size| size.parse().ok());
    let head_size = head_size.unwrap_or(model.n_embd() as usize / model.n_head().max(1) as usize);
    model.lora_adapter_init(convert::adapter_to_gguf(adapter, head_size)?.path()).map_err(|_| {
        let problem =
            format!("it does not fit {}: {}; check base_model_name_or_path", adapter.base, llama::take_error());
        LocalError::bad_file(&adapter.folder, problem)
    })
}

pub(crate) fn load(file: &Path, parameters: &LlamaModelParams) -> Result<LlamaModel, LocalError> {
    LlamaModel::load_from_file(llama::backend()?, file, parameters).map_err(|_| {
        LocalError::bad_file(
            file,
            format!("{}; name a whole GGUF file, or a folder of safetensors", llama::take_error()),
        )
    })
}

/// A call that has been tokenized.
struct Call {
    prompt: Vec<LlamaToken>,
    writer: Writer,
    reply: ReplyTo,
}

/// A call that holds a slot.
struct Running {
    call: Call,
    slot: usize,
    reused: usize,
    /// Tokens that the model has yet to read: at first the rest of the prompt, and then each one written.
    unread: VecDeque<LlamaToken>,
    /// Where in this step's batch its next token's logits are.
    logits_at: Option<i32>,
}

struct Engine<'m> {
    name: &'m str,
    model: &'m LlamaModel,
    context: LlamaContext<'m>,
    window: usize,
    chat: Chat<'m>,
    grammars: Grammars,
    slots: Slots,
    waiting: VecDeque<Call>,
    running: Vec<Running>,
}

impl<'m> Engine<'m> {
    fn new(name: &'m str, file: &Path, model: &'m LlamaModel, options: Options) -> Result<Self, LocalError> {
        let window = options.context_window.map_or(DEFAULT_WINDOW, NonZeroU32::get).min(model.n_ctx_train());
        let cores = || num_cpus::get_physical().min(num_cpus::get());
        let threads = options.threads.map_or_else(cores, |threads| threads.get() as usize).min(512) as i32;
        let backend = llama::backend()?;
        // Flash attention slows decoding at depth on a CPU.
        let flash = if backend.supports_gpu_offload() {
            sys::LLAMA_FLASH_ATTN_TYPE_AUTO
        } else {
            sys::LLAMA_FLASH_ATTN_TYPE_DISABLED
        };
        let parameters = LlamaContextParams::default()
            .with_n_ctx(NonZeroU32::new(window))
            .with_n_batch(BATCH_TOKENS as u32)
            .with_n_seq_max(SLOTS as u32)
            .with_n_threads(threads)
            .with_n_threads_batch(threads)
            .with_flash_attention_policy(flash)
            // Slots can share part of a prompt only in a unified cache; without one, the copy aborts.
            .with_kv_unified(true);
        let context = model.new_context(backend, parameters).map_err(|_| {
            LocalError::Failed(format!(
                "{name} could not start: {}; try a smaller --context-window",
                llama::take_error()
            ))
        })?;
        // A recurrent model's state cannot be wound back to a prefix.
        let shares_prefixes = !model.is_recurrent() && !model.is_hybrid() && !options.is_naive;
        let slots = if options.is_naive { 1 } else { SLOTS };
        Ok(Self {
            name,
            model,
            context,
            window: window as usize,
            chat: Chat::new(model).map_err(|problem| LocalError::bad_file(file, problem))?,
            grammars: Grammars::new(model).map_err(|problem| LocalError::bad_file(file, problem))?,
            slots: Slots::new(slots, window as usize, shares_prefixes),
            waiting: VecDeque::new(),
            running: Vec::new(),
        })
    }

    fn run(mut self, inbox: &Receiver<Job>) {
        let mut batch = LlamaBatch::new(BATCH_TOKENS, 1);
        loop {
            if self.running.is_empty() && self.waiting.is_empty() {
                let Ok(job) = inbox.recv() else { return };
                self.accept(job);
            }
            inbox.try_iter().for_each(|job| self.accept(job));
            self.drop_cancelled();
            self.admit();
            if let Err(problem) = self.step(&mut batch) {
                self.fail_running(&problem);
            }
        }
    }

    fn accept(&mut self, Job { request, dictation, reply }: Job) {
        match self.prepare(&request, dictation.as_deref()) {
            Ok((prompt, writer)) => self.waiting.push_back(Call { prompt, writer, reply }),
            Err(error) => drop(reply.send(Err(error))),
        }
    }

    fn prepare(&self, request: &Request, dictation: Option<&str>) -> Result<(Vec<LlamaToken>, Writer), ModelError> {
        let (name, window) = (self.name, self.window);
        if request.messages.iter().any(|message| message.images().next().is_some()) {
            return Err(ModelError::Rejected(
                format!("{name} reads text only; pick a hosted model that takes pictures").into(),
            ));
        }
        let can_grow = window < self.model.n_ctx_train() as usize;
        let cure = if can_grow { "raise --context-window" } else { "pick a model with a longer window" };
        let too_long = |size: String| {
            ModelError::ContextFull(
                format!(
                    "the prompt has {size} tokens, and with its reply it must fit the {} of {name}; \
                 shorten it or {cure}",
                    thousands(window as u64),
                )
                .into(),
            )
        };
        // Tokenizing megabytes only to refuse them would take long.
        if request.estimated_input_tokens() > 16 * window as u64 {
            return Err(too_long(format!("about {}", thousands(request.estimated_input_tokens()))));
        }
        let unfit = |problem| ModelError::Failed(format!("{name}: {problem}").into());
        if let Some(text) = dictation {
            let (prompt, reply) = self.chat.tokenize_with_reply(&request.messages, text).map_err(unfit)?;
            if prompt.len() + reply.len() > window {
                return Err(too_long(thousands(prompt.len() as u64)));
            }
            return Ok((prompt, Writer::dictating(request, reply)));
        }
        let prompt = self.chat.tokenize(&request.messages).map_err(unfit)?;
        let (cap, room) = (request.max_output_tokens as usize, window.saturating_sub(prompt.len()));
        if room < cap.clamp(1, SMALLEST_REPLY) {
            return Err(too_long(thousands(prompt.len() as u64)));
        }
        let mut writer = Writer::new(request, cap.min(room));
        if let Some(schema) = &request.schema {
            writer.constrain(self.grammars.matcher(schema.as_json()));
        }
        Ok((prompt, writer))
    }

    fn drop_cancelled(&mut self) {
        self.waiting.retain(|call| !call.reply.is_closed());
        for cancelled in self.running.extract_if(.., |running| running.call.reply.is_closed()) {
            self.slots.release(&mut self.context, cancelled.slot);
        }
    }

    /// Starts waiting calls in order, until one cannot start; skipping it could starve a long prompt.
    fn admit(&mut self) {
        while let Some(call) = self.waiting.pop_front() {
            let Some((slot, reused)) = self.slots.claim(&mut self.context, &call.prompt, call.writer.cap()) else {
                return self.waiting.push_front(call);
            };
            let unread = call.prompt[reused..].iter().copied().collect();
            self.running.push(Running { call, slot, reused, unread, logits_at: None });
        }
    }

    fn step(&mut self, batch: &mut LlamaBatch) -> Result<(), String> {
        batch.clear();
        // Calls that are writing go first, so that a long prompt does not hold them up.
        self.running.sort_by_key(|running| running.unread.len());
        for running in &mut self.running {
            running.logits_at = None;
            while (batch.n_tokens() as usize) < BATCH_TOKENS
                && let Some(token) = running.unread.pop_front()
            {
                running.logits_at = running.unread.is_empty().then(|| batch.n_tokens());
                let position = self.slots.push(running.slot, token) as i32;
                batch
                    .add(token, position, &[running.slot as i32], running.logits_at.is_some())
                    .map_err(|error| error.to_string())?;
            }
        }
        if batch.n_tokens() == 0 {
            return Ok(());
        }
        let turn = lock(&PROCESSOR);
        self.context.decode(batch).map_err(|error| format!("{error}: {}", llama::take_error()))?;
        drop(turn);

        for running in &mut self.running {
            if let Some(at) = running.logits_at {
                running.unread.extend(running.call.writer.write(self.context.get_logits_ith(at), &self.model.vocab()));
            }
        }
        for Running { call, slot, reused, .. } in self.running.extract_if(.., |running| running.unread.is_empty()) {
            self.slots.release(&mut self.context, slot);
            let prompt = Tokens { input: call.prompt.len() as u64, cached: reused as u64, ..Tokens::default() };
            let _ = call.reply.send(Ok(call.writer.into_written(self.name, prompt)));
        }
        Ok(())
    }

    /// After a failed batch nothing in the cache can be trusted.
    fn fail_running(&mut self, problem: &str) {
        for running in self.running.drain(..) {
            let _ = running.call.reply.send(Err(ModelError::Failed(format!("{}: {problem}", self.name).into())));
        }
        self.slots.clear(&mut self.context);
    }
}

// Slots and positions are far below the limits of `i32`, which is all that these calls can fail on.
impl Memory for LlamaContext<'_> {
    fn share(&mut self, from: usize, to: usize, length: usize) {
        let _ = self.kv_cache_seq_cp(from as i32, to as i32, None, Some(length as u32));
    }

    fn truncate(&mut self, slot: usize, length: usize) {
        let _ = self.kv_cache_seq_rm(slot as i32, Some(length as u32), None);
    }
}
