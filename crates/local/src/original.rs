//! A model as it was published, for training.

use std::path::{Path, PathBuf};

use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::model::params::LlamaModelParams;
use thoughtloom_core::Message;

use crate::LocalError;
use crate::convert::{self, Config, Shard};
use crate::engine::{self, ChatFormatter};

/// A Llama in safetensors, with the tokenizer and the chat layout that the embedded model would give it.
pub struct OriginalModel {
    /// Its architecture.
    pub config: Config,
    folder: PathBuf,
    vocabulary: LlamaModel,
}

/// A conversation's tokens.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tokenized {
    /// All of them.
    pub tokens: Vec<u32>,
    /// Where the reply starts. It runs to the end, and includes the tokens that close its turn.
    pub reply_start: usize,
}

impl OriginalModel {
    /// Reads its settings and its tokenizer, but not yet its weights.
    pub fn open(folder: &Path) -> Result<Self, LocalError> {
        let (config, file) = convert::vocabulary_to_gguf(folder)?;
        let model_type = config.architecture.model_type;
        if model_type != convert::LLAMA.model_type {
            let problem =
                format!("its model_type is {model_type:?}, and only \"llama\" can be trained; name such a model");
            return Err(LocalError::bad_file(folder, problem));
        }
        let vocabulary = engine::load::model(file.path(), &LlamaModelParams::default().with_vocab_only(true))?;
        Ok(Self { config, folder: folder.into(), vocabulary })
    }

    /// What turns a conversation and the reply to it into tokens.
    pub fn tokenizer(&self) -> Result<impl Fn(&[Message], &str) -> Result<Tokenized, String>, LocalError> {
        let chat =
            ChatFormatter::new(&self.vocabulary).map_err(|problem| LocalError::bad_file(&self.folder, problem))?;
        Ok(move |messages: &[Message], reply: &str| {
            let (prompt, reply) = chat.tokenize_with_reply(messages, reply)?;
            let tokens = prompt.iter().chain(&reply).map(|token| token.0.cast_unsigned()).collect();
            Ok(Tokenized { tokens, reply_start: prompt.len() })
        })
    }

    /// What reads a tensor's values by its name. Every tensor that the architecture calls for is there, in its shape.
    pub fn weights(&self) -> Result<impl Fn(&str) -> Option<Vec<f32>>, LocalError> {
        let shards = Shard::open_all(&self.folder)?;
        convert::check_weights(&self.folder, &shards, &self.config)?;
        Ok(move |name: &str| shards.iter().find_map(|shard| shard.floats(name)))
    }
}

impl std::fmt::Debug for OriginalModel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("OriginalModel").field(&self.folder).finish()
    }
}
