//! Turning a request into a prompt's tokens and a writer for its reply, or refusing it.

use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::token::LlamaToken;
use thoughtloom_core::text::thousands;
use thoughtloom_core::{ModelError, Request};
use thoughtloom_hints::Hint;

use super::chat::ChatFormatter;
use super::grammar::Grammars;
use super::writer::ReplyGenerator;

/// A prompt that leaves less room than this for its reply does not fit.
const SMALLEST_REPLY: usize = 64;

pub(super) struct PromptPreparer<'m> {
    name: &'m str,
    window: usize,
    /// Whether the model was trained on a longer window.
    can_grow: bool,
    pub chat: ChatFormatter<'m>,
    grammars: Grammars,
}

impl<'m> PromptPreparer<'m> {
    pub fn new(name: &'m str, model: &'m LlamaModel, window: u32) -> Result<Self, String> {
        let chat = ChatFormatter::new(model)?;
        let grammars = Grammars::new(model)?;
        Ok(Self { name, window: window as usize, can_grow: window < model.n_ctx_train(), chat, grammars })
    }

    pub fn prepare(
        &self,
        request: &Request,
        forced_reply: Option<&str>,
    ) -> Result<(Vec<LlamaToken>, ReplyGenerator), ModelError> {
        let name = self.name;
        let window = self.window;
        if request.messages.iter().any(|message| message.images().next().is_some()) {
            return Err(ModelError::Rejected(
                format!("{name} reads text only; pick a hosted model that takes pictures").into(),
            ));
        }
        // Tokenizing megabytes only to refuse them would take long.
        if request.estimated_input_tokens() > 16 * window as u64 {
            return Err(self.too_long(&format!("about {}", thousands(request.estimated_input_tokens()))));
        }
        let unfit = |problem| ModelError::Failed(format!("{name}: {problem}").into());
        if let Some(text) = forced_reply {
            let (prompt, reply) = self.chat.tokenize_with_reply(&request.messages, text).map_err(unfit)?;
            if prompt.len() + reply.len() > window {
                return Err(self.too_long(&thousands(prompt.len() as u64)));
            }
            return Ok((prompt, ReplyGenerator::forced(request, reply)));
        }
        let (prompt, stage) = self.chat.tokenize(&request.messages, request.thinking).map_err(unfit)?;
        let cap = request.max_output_tokens.max(1) as usize;
        let room = window.saturating_sub(prompt.len());
        if room < cap.min(SMALLEST_REPLY) {
            return Err(self.too_long(&thousands(prompt.len() as u64)));
        }
        let mut writer = ReplyGenerator::new(request, cap.min(room), stage);
        if let Some(schema) = &request.schema {
            writer.constrain(self.grammars.matcher(schema.as_json()));
        }
        Ok((prompt, writer))
    }

    fn too_long(&self, tokens: &str) -> ModelError {
        let cure = if self.can_grow {
            format!("raise {}", Hint::ContextWindow)
        } else {
            "pick a model with a longer window".into()
        };
        let window = thousands(self.window as u64);
        let name = self.name;
        let message = format!(
            "the prompt has {tokens} tokens, and with its reply it must fit the {window} of {name}; shorten it or {cure}"
        );
        ModelError::ContextFull(message.into())
    }
}
