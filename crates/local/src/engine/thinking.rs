//! The tags that a model puts round its thinking.

use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::vocab::LlamaVocab;

const SPELLINGS: [(&str, &str); 2] = [("<think>", "</think>"), ("[THINK]", "[/THINK]")];

/// Ends thinking that is cut short. A model that meets the closing tag in mid-thought goes on thinking after it.
const WRAP_UP: &str = "\n\nThat is enough thinking. I will write my reply now.\n";

#[derive(Debug, Clone)]
pub(super) struct Tags {
    spelling: (&'static str, &'static str),
    /// The white space between the closing tag and the reply.
    gap: String,
    pub open: LlamaToken,
    /// The closing tag, and then the gap's tokens.
    pub closing: Vec<LlamaToken>,
    /// The tokens of [`WRAP_UP`].
    pub wrap_up: Vec<LlamaToken>,
}

/// How far a reply has got.
#[derive(Debug)]
pub(super) enum ThinkingStage {
    Answering,
    Thinking(Tags),
    /// Its first token will tell.
    Undecided(Tags),
}

impl Tags {
    /// The tags that both the template and the vocabulary have. `quiet_prompt` is one rendered with thinking off.
    pub fn find(vocabulary: &LlamaVocab<'_>, template: &str, quiet_prompt: &str) -> Option<Self> {
        let tokenize = |text: &str| vocabulary.tokenize(text.as_bytes(), false, true);
        SPELLINGS.into_iter().filter(|(_, close)| template.contains(close)).find_map(|spelling @ (open, close)| {
            let (&[open], &[_]) = (&tokenize(open)[..], &tokenize(close)[..]) else { return None };
            let after_tag = quiet_prompt.rsplit_once(close).map(|(_, gap)| gap).filter(|gap| gap.trim().is_empty());
            let gap = after_tag.unwrap_or("\n\n").to_owned();
            Some(Self { spelling, open, closing: tokenize(&format!("{close}{gap}")), wrap_up: tokenize(WRAP_UP), gap })
        })
    }

    /// Opens or closes the thinking at the end of a prompt, where the template has not. `None` leaves it to the model.
    pub fn begin_reply(&self, prompt: &mut String, thinks: Option<bool>) -> ThinkingStage {
        let (open, close) = self.spelling;
        let is_open = prompt.trim_end().ends_with(open);
        let is_closed = prompt.trim_end().ends_with(close);
        let thinks = match thinks {
            _ if is_closed => return ThinkingStage::Answering,
            None if !is_open => return ThinkingStage::Undecided(self.clone()),
            thinks => thinks.unwrap_or(true),
        };
        if !is_open {
            *prompt += &format!("{open}\n");
        }
        if thinks {
            return ThinkingStage::Thinking(self.clone());
        }
        *prompt += &format!("\n{close}{}", self.gap);
        ThinkingStage::Answering
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_setting_holds_whatever_the_template_leaves_open() {
        let tags = Tags {
            spelling: ("<t>", "</t>"),
            gap: "\n".into(),
            open: LlamaToken(0),
            closing: Vec::new(),
            wrap_up: Vec::new(),
        };
        for (prompt, thinks, expected, start) in [
            ("A:", None, "A:", "Undecided"),
            ("A:", Some(true), "A:<t>\n", "Thinking"),
            ("A:", Some(false), "A:<t>\n\n</t>\n", "Answering"),
            ("A:<t>\n", None, "A:<t>\n", "Thinking"),
            ("A:<t>\n", Some(false), "A:<t>\n\n</t>\n", "Answering"),
            ("A:<t></t>\n", Some(false), "A:<t></t>\n", "Answering"),
        ] {
            let mut prompt = prompt.to_owned();
            assert!(format!("{:?}", tags.begin_reply(&mut prompt, thinks)).starts_with(start), "{prompt:?}");
            assert_eq!(prompt, expected);
        }
    }
}
