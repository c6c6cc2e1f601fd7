//! From a conversation to tokens.

use llama_cpp_2::model::{LlamaChatMessage, LlamaChatTemplate, LlamaModel};
use llama_cpp_2::token::LlamaToken;
use thoughtloom_core::{Message, Role};

use super::slots::common_prefix;

/// A noncharacter that marks where the text is cut for tokenizing. It never reaches the model.
const CUT: char = '\u{fdd0}';

pub(crate) struct Chat<'m> {
    model: &'m LlamaModel,
    template: LlamaChatTemplate,
    /// The spellings of tokens such as `<|im_end|>`.
    control_texts: Vec<String>,
}

impl<'m> Chat<'m> {
    pub fn new(model: &'m LlamaModel) -> Result<Self, &'static str> {
        let template = model
            .chat_template(None)
            .map_err(|_| "it has no chat template; name the model's instruction-tuned build")?;
        let vocabulary = model.vocab();
        let controls = vocabulary.tokens().filter(|&token| vocabulary.is_control(token));
        let control_texts = controls.filter_map(|token| Some(vocabulary.text(token)?.to_str().ok()?.to_owned()));
        let chat = Self { model, template, control_texts: control_texts.filter(|text| !text.is_empty()).collect() };
        chat.tokenize(&[Message::new(Role::User, "?")]).map_err(
            |_| "its chat template is not one built into llama.cpp; run it in llama-server and pass --base-url",
        )?;
        Ok(chat)
    }

    pub fn tokenize(&self, messages: &[Message]) -> Result<Vec<LlamaToken>, String> {
        self.lay_out(messages, true)
    }

    /// The prompt's tokens, and then those of a reply and the end of its turn.
    pub fn tokenize_with_reply(
        &self,
        messages: &[Message],
        reply: &str,
    ) -> Result<(Vec<LlamaToken>, Vec<LlamaToken>), String> {
        let mut whole = self.lay_out(&[messages, &[Message::new(Role::Assistant, reply)]].concat(), false)?;
        // The prompt's last token may merge with the reply's first.
        let reply = whole.split_off(common_prefix(&self.tokenize(messages)?, &whole));
        if whole.is_empty() || reply.is_empty() {
            return Err("the chat template does not put a reply after its prompt".into());
        }
        Ok((whole, reply))
    }

    fn lay_out(&self, messages: &[Message], opens_reply: bool) -> Result<Vec<LlamaToken>, String> {
        let turn =
            |message: &Message| LlamaChatMessage::new(message.role.as_str().into(), self.defuse(&message.text()));
        let turns = messages.iter().map(turn).collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string())?;
        let text =
            self.model.apply_chat_template(&self.template, &turns, opens_reply).map_err(|error| error.to_string())?;
        let vocabulary = self.model.vocab();
        let mut tokens: Vec<_> =
            text.split(CUT).flat_map(|piece| vocabulary.tokenize(piece.as_bytes(), false, true)).collect();
        if vocabulary.should_add_bos() && tokens.first() != Some(&vocabulary.bos()) {
            tokens.insert(0, vocabulary.bos());
        }
        Ok(tokens)
    }

    /// Cuts through each control token that the text spells out, so that a document cannot end its own turn.
    fn defuse(&self, text: &str) -> String {
        let mut text = text.replace(['\0', CUT], "\u{fffd}");
        for control in &self.control_texts {
            if text.contains(control) {
                let (head, tail) = control.split_at(control.ceil_char_boundary(1));
                text = text.replace(control, &format!("{head}{CUT}{tail}"));
            }
        }
        text
    }
}
