//! Training data: JSON Lines in TRL's conversational formats.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use thoughtloom_core::text::{check_version, excerpt};
use thoughtloom_core::{Message, Role};
use thoughtloom_hints::Hint;
use thoughtloom_local::OriginalModel;

use crate::error::Result;
use crate::example::Example;
use crate::{Objective, TrainError};

/// That of the lines that `train collect` writes. Lines from elsewhere have none.
const VERSION: u64 = 1;

/// No token is longer, so text of this many bytes for each token allowed need not be tokenized to be too long.
const LONGEST_TOKEN: usize = 64;

/// A file's examples.
#[derive(Debug)]
pub struct TrainingData {
    /// Those that fit.
    pub examples: Vec<Example>,
    /// The lines of those that are too long. They are left out, never cut.
    pub too_long: Vec<usize>,
    /// The hashes of the instances that the file names.
    pub instances: BTreeSet<String>,
}

#[derive(Deserialize)]
struct Line {
    instance: Option<String>,
    #[serde(default)]
    prompt: Vec<Turn>,
    #[serde(alias = "messages")]
    completion: Option<Vec<Turn>>,
    chosen: Option<Vec<Turn>>,
    rejected: Option<Vec<Turn>>,
}

#[derive(Deserialize, Clone, PartialEq)]
#[serde(expecting = "a turn, with its role and its content as text")]
struct Turn {
    role: Role,
    content: String,
}

impl TrainingData {
    /// Reads and tokenizes the text of the file at `path`.
    pub fn read(
        path: &Path,
        text: &str,
        objective: Objective,
        model: &OriginalModel,
        max_length: usize,
    ) -> Result<Self> {
        let tokenize = model.tokenizer()?;
        let max_length = max_length.min(model.config.max_position_embeddings as usize);
        let mut data = Self { examples: Vec::new(), too_long: Vec::new(), instances: BTreeSet::new() };
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
            let refuse = |problem: String| TrainError::in_file(path, format_args!("line {number}: {problem}"));
            let Conversation { instance, prompt, replies } = read_line(line, objective).map_err(refuse)?;
            let prompt_text: String = prompt.iter().map(Message::text).collect();
            data.instances.extend(instance.clone());
            if replies.iter().any(|reply| prompt_text.len() + reply.len() > max_length * LONGEST_TOKEN) {
                data.too_long.push(number);
                continue;
            }
            let sequences = replies.iter().map(|reply| tokenize(&prompt, reply));
            let sequences = sequences.collect::<Result<Vec<_>, _>>().map_err(refuse)?;
            if sequences.iter().any(|sequence| sequence.tokens.len() > max_length) {
                data.too_long.push(number);
            } else {
                data.examples.push(Example { sequences, group: instance.unwrap_or(prompt_text) });
            }
        }
        match (data.examples.is_empty(), data.too_long.is_empty()) {
            (true, true) => Err(TrainError::in_file(path, "it holds no examples; `train collect` makes some")),
            (true, false) => Err(TrainError::in_file(
                path,
                format_args!(
                    "every example is longer than {max_length} tokens; shorten them, or raise {} if the model allows",
                    Hint::MaxLength
                ),
            )),
            _ => Ok(data),
        }
    }
}

struct Conversation {
    instance: Option<String>,
    prompt: Vec<Message>,
    replies: Vec<String>,
}

fn read_line(line: &str, objective: Objective) -> Result<Conversation, String> {
    let shape = match objective {
        Objective::Sft => {
            "each line must be an object with `prompt` and `completion`, or `messages`, as lists of turns"
        }
        Objective::Dpo { .. } => "each line must be an object with `prompt`, `chosen` and `rejected` as lists of turns",
    };
    let misshapen = |error: serde_json::Error| {
        format!("{}; {shape}", excerpt(&error.to_string().replace("at line 1 ", "at "), 200))
    };
    let mut fields: Value = serde_json::from_str(line).map_err(misshapen)?;
    check_version(fields["thoughtloom_version"].as_u64(), VERSION)?;
    // Public sets often give whole conversations, and their first turn again as a prompt.
    if fields["messages"].is_array() || (fields["prompt"].is_string() && fields["chosen"][1].is_object()) {
        fields["prompt"] = Value::Array(Vec::new());
    }
    let line: Line = serde_json::from_value(fields).map_err(misshapen)?;
    let endings = match (objective, line.completion, line.chosen, line.rejected) {
        (Objective::Sft, Some(completion), ..) => vec![completion],
        (Objective::Dpo { .. }, _, Some(chosen), Some(rejected)) => vec![chosen, rejected],
        (Objective::Sft, _, Some(_), _) => return Err("this is a preference pair; use `train dpo`".into()),
        (_, Some(_), ..) => return Err("this has one reply and no preference; use `train sft`".into()),
        _ => return Err(shape.into()),
    };
    let mut prompts = Vec::new();
    let mut replies = Vec::new();
    for ending in endings {
        let mut turns = [&line.prompt[..], &ending].concat();
        match turns.pop() {
            Some(reply) if reply.role == Role::Assistant && !turns.is_empty() => replies.push(reply.content),
            _ => return Err("a conversation must have a prompt and end with the assistant's reply; mend it".into()),
        }
        prompts.push(turns);
    }
    if prompts.iter().any(|prompt| *prompt != prompts[0]) {
        return Err("the two conversations must differ in their last turns alone; mend them".into());
    }
    let prompt = prompts[0].iter().map(|turn| Message::new(turn.role, &*turn.content)).collect();
    Ok(Conversation { instance: line.instance, prompt, replies })
}
