//! From a conversation to tokens.

use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::token::LlamaToken;
use thoughtloom_core::{Message, Role, Thinking};

use super::slots::common_prefix;
use super::template::{Template, TemplateOptions};
use super::thinking::{Tags, ThinkingStage};

/// A noncharacter that marks where the text is cut for tokenizing. It never reaches the model.
const CUT: char = '\u{fdd0}';

pub(crate) struct ChatFormatter<'m> {
    model: &'m LlamaModel,
    template: Template,
    /// The spellings of tokens such as `<|im_end|>`.
    control_texts: Vec<String>,
    /// `None` for a model that cannot think.
    tags: Option<Tags>,
    /// Whether its template can tell it not to think.
    has_switch: bool,
}

impl<'m> ChatFormatter<'m> {
    pub fn new(model: &'m LlamaModel) -> Result<Self, String> {
        let source = model.chat_template(None).ok().and_then(|template| template.to_string().ok());
        let source = source.ok_or("it has no chat template; name the model's instruction-tuned build")?;
        let vocabulary = model.vocab();
        // A model without a token for something gives -1 for it.
        let spelling =
            |token: LlamaToken| Some(vocabulary.text((token.0 >= 0).then_some(token)?)?.to_str().ok()?.to_owned());
        let controls = vocabulary.tokens().filter(|&token| vocabulary.is_control(token));
        let control_texts = controls.filter_map(spelling).filter(|text| !text.is_empty()).collect();

        let unusable =
            |problem| format!("its chat template cannot be used ({problem}); name another build of the model");
        let [bos, eos] = [vocabulary.bos(), vocabulary.eos()].map(|token| spelling(token).unwrap_or_default());
        let template = Template::new(&source, bos, eos).map_err(unusable)?;
        let sample =
            |thinks| template.render(&[(Role::User, CUT.into())], TemplateOptions { opens_reply: true, thinks });
        let quiet = sample(false).map_err(unusable)?;
        let thoughtful = sample(true).map_err(unusable)?;
        if !quiet.contains(CUT) {
            return Err(unusable("it leaves the user's words out".into()));
        }
        let tags = Tags::find(&vocabulary, &source, &quiet);
        Ok(Self { model, template, control_texts, tags, has_switch: quiet != thoughtful })
    }

    /// Whether the model may think when nothing is said about it.
    pub fn thinks_unasked(&self) -> bool {
        self.tags.is_some() && !self.has_switch
    }

    /// The prompt's tokens, and the stage at which its reply starts.
    pub(super) fn tokenize(
        &self,
        messages: &[Message],
        thinking: Option<Thinking>,
    ) -> Result<(Vec<LlamaToken>, ThinkingStage), String> {
        let thinks = thinking.is_some_and(|thinking| thinking != Thinking::Off);
        let mut text = self.render(messages, TemplateOptions { opens_reply: true, thinks })?;
        // A model that can be told not to think is, unless the user says otherwise: on a CPU it takes minutes.
        let wanted = (thinking.is_some() || self.has_switch).then_some(thinks);
        let start = self.tags.as_ref().map_or(ThinkingStage::Answering, |tags| tags.begin_reply(&mut text, wanted));
        Ok((self.encode(&text), start))
    }

    /// The prompt's tokens, and then those of a reply and the end of its turn.
    pub fn tokenize_with_reply(
        &self,
        messages: &[Message],
        reply: &str,
    ) -> Result<(Vec<LlamaToken>, Vec<LlamaToken>), String> {
        let lay_out = |messages: &[Message], opens_reply| {
            self.render(messages, TemplateOptions { opens_reply, thinks: false }).map(|text| self.encode(&text))
        };
        let mut whole = lay_out(&[messages, &[Message::new(Role::Assistant, reply)]].concat(), false)?;
        // The prompt's last token may merge with the reply's first.
        let reply = whole.split_off(common_prefix(&lay_out(messages, true)?, &whole));
        if whole.is_empty() || reply.is_empty() {
            return Err("the chat template does not put a reply after its prompt".into());
        }
        Ok((whole, reply))
    }

    fn render(&self, messages: &[Message], switches: TemplateOptions) -> Result<String, String> {
        let turns: Vec<_> = messages.iter().map(|message| (message.role, self.defuse(&message.text()))).collect();
        self.template.render(&turns, switches)
    }

    fn encode(&self, text: &str) -> Vec<LlamaToken> {
        let vocabulary = self.model.vocab();
        let mut tokens: Vec<_> =
            text.split(CUT).flat_map(|piece| vocabulary.tokenize(piece.as_bytes(), false, true)).collect();
        if vocabulary.should_add_bos() && tokens.first() != Some(&vocabulary.bos()) {
            tokens.insert(0, vocabulary.bos());
        }
        tokens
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

#[cfg(test)]
mod tests {
    use llama_cpp_2::model::params::LlamaModelParams;
    use serde::Deserialize;

    use super::*;
    use crate::engine::load;
    use crate::{Hub, convert};

    #[derive(Deserialize)]
    struct Case {
        model: String,
        turns: Vec<(Role, String)>,
        thinks: bool,
        tokens: Vec<i32>,
    }

    async fn vocabulary_of(repository: &str) -> LlamaModel {
        let hub = Hub::from_env();
        let folder = tempfile::tempdir().unwrap();
        let is_setting =
            |name: &str| ["config.json", "tokenizer", "chat_template"].iter().any(|start| name.starts_with(start));
        for file in hub.list(repository).await.unwrap().iter().filter(|file| is_setting(&file.path)) {
            hub.download(repository, file, folder.path(), &|_| {}).await.unwrap();
        }
        let (_, file) = convert::vocabulary_to_gguf(folder.path()).unwrap();
        load::model(file.path(), &LlamaModelParams::default().with_vocab_only(true)).unwrap()
    }

    #[tokio::test]
    #[ignore = "downloads two tokenizers"]
    async fn the_tokens_are_those_of_transformers() {
        let lines = include_str!("../../tests/fixtures/chat-tokens.jsonl").lines();
        let cases: Vec<Case> = lines.map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_eq!(cases.len(), 12);
        for of_model in cases.chunk_by(|a, b| a.model == b.model) {
            let model = vocabulary_of(&of_model[0].model).await;
            let chat = ChatFormatter::new(&model).unwrap();
            for Case { model, turns, thinks, tokens } in of_model {
                let messages: Vec<_> = turns.iter().map(|(role, text)| Message::new(*role, text.as_str())).collect();
                let text = chat.render(&messages, TemplateOptions { opens_reply: true, thinks: *thinks }).unwrap();
                let ours: Vec<_> = chat.encode(&text).iter().map(|token| token.0).collect();
                assert_eq!(&ours, tokens, "{model}: {text:?}");
            }
        }
    }
}
