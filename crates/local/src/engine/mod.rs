//! The decoding loop. Each step feeds one batch that holds the next tokens of every call in flight.

mod chat;
mod draft;
mod grammar;
pub(crate) mod job;
mod json;
pub(crate) mod load;
mod prefixes;
mod preparer;
mod repetition;
mod sampling;
mod slots;
mod template;
mod thinking;
mod writer;

use std::collections::VecDeque;
use std::num::NonZeroU32;
use std::sync::Mutex;
use std::sync::mpsc::Receiver;

use llama_cpp_2::context::LlamaContext;
use llama_cpp_2::llama_batch::LlamaBatch;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::model::params::LlamaModelParams;
use llama_cpp_2::token::LlamaToken;
use thoughtloom_core::{ModelError, Tokens, lock};
use tokio::sync::oneshot;

pub(crate) use self::chat::ChatFormatter;
use self::job::{BATCH_TOKENS, DEFAULT_WINDOW, EngineConfig, Job, LoadedModelInfo, ReplyTo, SLOTS};
use self::prefixes::Prefixes;
use self::preparer::PromptPreparer;
pub(crate) use self::sampling::pick;
use self::slots::{KvCache, Slots};
use self::writer::ReplyGenerator;
use crate::{LocalError, llama};

/// Each model uses every core, and llama.cpp's threads spin while they wait, so models take turns by the batch.
static PROCESSOR: Mutex<()> = Mutex::new(());

/// Loads the model, says how that went, and answers jobs until the inbox closes.
pub(crate) fn serve(
    setup: &EngineConfig,
    inbox: &Receiver<Job>,
    loaded: oneshot::Sender<Result<LoadedModelInfo, LocalError>>,
) {
    let mut loaded = Some(loaded);
    let mut work = || {
        let mut model = load::model(&setup.file, &LlamaModelParams::default())?;
        let mut lora = setup.adapter.as_ref().map(|adapter| load::adapter(&mut model, adapter)).transpose()?;
        let mut engine = Engine::new(setup, &model)?;
        if let Some(lora) = &mut lora {
            let set = engine.context.lora_adapter_set(lora, 1.0);
            set.map_err(|error| LocalError::Failed(format!("{}: {error}", setup.name)))?;
        }
        loaded
            .take()
            .map(|loaded| loaded.send(Ok(LoadedModelInfo { thinks_unasked: engine.preparer.chat.thinks_unasked() })));
        engine.run(inbox);
        Ok(())
    };
    if let Err(error) = work() {
        loaded.map(|loaded| loaded.send(Err(error)));
    }
}

/// A call that has been tokenized.
struct Call {
    prompt: Vec<LlamaToken>,
    writer: ReplyGenerator,
    reply: ReplyTo,
}

/// A call that holds a slot.
struct RunningCall {
    call: Call,
    slot: usize,
    reused: usize,
    /// Tokens that the model has yet to read: at first the rest of the prompt, and then those just written.
    unread: VecDeque<LlamaToken>,
    /// Where in this step's batch its next token's logits are, if it read all that it had to.
    logits_at: Option<i32>,
    /// Guesses at its next tokens, which are in this step's batch too, each with its place there.
    draft: Vec<(LlamaToken, i32)>,
}

struct Engine<'m> {
    name: &'m str,
    model: &'m LlamaModel,
    context: LlamaContext<'m>,
    preparer: PromptPreparer<'m>,
    slots: Slots,
    prefixes: Option<Prefixes>,
    /// Whether a slot can be wound back, which sharing a prefix and a wrong guess both need.
    can_rewind: bool,
    waiting: VecDeque<Call>,
    running: Vec<RunningCall>,
}

impl<'m> Engine<'m> {
    fn new(
        EngineConfig { name, file, options, prefix_folder, .. }: &'m EngineConfig,
        model: &'m LlamaModel,
    ) -> Result<Self, LocalError> {
        let window = options.context_window.map_or(DEFAULT_WINDOW, NonZeroU32::get).min(model.n_ctx_train());
        let can_rewind = !model.is_recurrent() && !model.is_hybrid() && !options.is_naive;
        Ok(Self {
            name,
            model,
            context: load::context(name, model, window, options)?,
            preparer: PromptPreparer::new(name, model, window)
                .map_err(|problem| LocalError::bad_file(file, problem))?,
            slots: Slots::new(if options.is_naive { 1 } else { SLOTS }, window as usize, can_rewind),
            prefixes: prefix_folder.clone().filter(|_| can_rewind).map(Prefixes::open),
            can_rewind,
            waiting: VecDeque::new(),
            running: Vec::new(),
        })
    }

    fn run(mut self, inbox: &Receiver<Job>) {
        let mut batch = LlamaBatch::new(BATCH_TOKENS, 1);
        loop {
            if self.running.is_empty() && self.waiting.is_empty() {
                let Ok(job) = inbox.recv() else { break };
                self.accept(job);
            }
            for job in inbox.try_iter() {
                self.accept(job);
            }
            self.drop_cancelled();
            self.admit();
            if let Err(problem) = self.step(&mut batch) {
                self.fail_running(&problem);
            }
        }
        if let Some(prefixes) = &self.prefixes {
            self.slots.drop_replies(&mut self.context);
            prefixes.save(&self.context, self.slots.contents().collect());
        }
    }

    fn accept(&mut self, Job { request, forced_reply, reply }: Job) {
        match self.preparer.prepare(&request, forced_reply.as_deref()) {
            Ok((prompt, writer)) => self.waiting.push_back(Call { prompt, writer, reply }),
            Err(error) => drop(reply.send(Err(error))),
        }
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
            self.restore_prefix(&call.prompt);
            let Some((slot, reused)) = self.slots.claim(&mut self.context, &call.prompt, call.writer.cap()) else {
                return self.waiting.push_front(call);
            };
            let unread = call.prompt[reused..].iter().copied().collect();
            self.running.push(RunningCall { call, slot, reused, unread, logits_at: None, draft: Vec::new() });
        }
    }

    fn restore_prefix(&mut self, prompt: &[LlamaToken]) {
        if let Some(prefixes) = &mut self.prefixes
            && let Some((state, tokens)) = prefixes.offer(prompt, self.slots.longest_prefix(prompt))
        {
            self.slots.restore(&mut self.context, tokens, |context, slot| Prefixes::load(context, slot, state, tokens));
        }
    }

    fn step(&mut self, batch: &mut LlamaBatch) -> Result<(), String> {
        self.fill(batch).map_err(|error| error.to_string())?;
        if batch.n_tokens() == 0 {
            return Ok(());
        }
        let turn = lock(&PROCESSOR);
        self.context.decode(batch).map_err(|error| format!("{error}: {}", llama::take_error()))?;
        drop(turn);

        for running in &mut self.running {
            let Some(mut at) = running.logits_at else { continue };
            let mut draft = running.draft.as_slice();
            loop {
                match (running.call.writer.write(self.context.get_logits_ith(at), &self.model.vocab()), draft) {
                    ([written], [(guess, next), later @ ..]) if written == guess => (at, draft) = (*next, later),
                    (written, _) => break running.unread.extend(written),
                }
            }
            self.slots.rewind(&mut self.context, running.slot, draft.len());
        }
        for RunningCall { call, slot, reused, .. } in self.running.extract_if(.., |running| running.unread.is_empty()) {
            self.slots.release(&mut self.context, slot);
            let prompt = Tokens { input: call.prompt.len() as u64, cached: reused as u64, ..Tokens::default() };
            let _ = call.reply.send(Ok(call.writer.into_written(self.name, prompt)));
        }
        Ok(())
    }

    /// Puts in the batch what each call has yet to read, and then guesses at what they will write.
    fn fill(&mut self, batch: &mut LlamaBatch) -> Result<(), llama_cpp_2::llama_batch::BatchAddError> {
        batch.clear();
        let has_room = |batch: &LlamaBatch| (batch.n_tokens() as usize) < BATCH_TOKENS;
        // Calls that are writing go first, so that a long prompt does not hold them up.
        self.running.sort_by_key(|running| running.unread.len());
        for running in &mut self.running {
            running.logits_at = None;
            running.draft.clear();
            while has_room(batch)
                && let Some(token) = running.unread.pop_front()
            {
                running.logits_at = running.unread.is_empty().then(|| batch.n_tokens());
                let position = self.slots.push(running.slot, token) as i32;
                batch.add(token, position, &[running.slot as i32], running.logits_at.is_some())?;
            }
        }
        let drafts = self.drafts(batch.n_tokens() as usize);
        for (running, draft) in self.running.iter_mut().zip(drafts) {
            for token in draft.into_iter().take(BATCH_TOKENS - batch.n_tokens() as usize) {
                running.draft.push((token, batch.n_tokens()));
                batch.add(token, self.slots.push(running.slot, token) as i32, &[running.slot as i32], true)?;
            }
        }
        Ok(())
    }

    /// For each running call, the guesses to add to a batch of `certain` tokens.
    fn drafts(&self, certain: usize) -> Vec<Vec<LlamaToken>> {
        if !self.can_rewind {
            return Vec::new();
        }
        let guess = |running: &RunningCall| match (running.logits_at, running.call.writer.foreseen()) {
            (None, _) => Vec::new(),
            (_, Some(foreseen)) => foreseen[..foreseen.len() - 1].iter().map(|&token| (token, 1.0)).collect(),
            _ => {
                let history = self.slots.tokens(running.slot);
                let sources = self.slots.contents().map(|(_, tokens)| tokens).chain([history]);
                draft::guess(history, sources, running.call.writer.room().saturating_sub(1))
            }
        };
        draft::worth_reading(certain, self.running.iter().map(guess).collect())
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
impl KvCache for LlamaContext<'_> {
    fn share(&mut self, from: usize, to: usize, length: usize) {
        let _ = self.kv_cache_seq_cp(from as i32, to as i32, None, Some(length as u32));
    }

    fn truncate(&mut self, slot: usize, length: usize) {
        let _ = self.kv_cache_seq_rm(slot as i32, Some(length as u32), None);
    }
}
