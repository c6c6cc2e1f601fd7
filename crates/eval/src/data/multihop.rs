//! HotpotQA (Yang et al., 2018) and MoreHopQA (Schnitzler et al., 2024), which extends its format.

use std::path::Path;

use serde::Deserialize;
use thoughtloom_answers::Reference;
use thoughtloom_core::hash_texts;
use thoughtloom_runner::Result;

use super::file;
use crate::Item;
use crate::score::{AnswerKey, Rules};

pub(super) const BRIEFLY: &str = "Answer in as few words as possible.";

const TASKS: [&str; 11] = [
    "bridge",
    "comparison",
    "number",
    "year",
    "date",
    "datetime",
    "string",
    "letter",
    "character",
    "person",
    "organization",
];

#[derive(Deserialize)]
struct Record {
    #[serde(rename = "_id")]
    id: String,
    question: String,
    answer: String,
    /// Each paragraph's title and sentences.
    context: Vec<(String, Vec<String>)>,
    #[serde(rename = "type", alias = "answer_type")]
    kind: Option<String>,
    level: Option<Box<str>>,
    /// The question that a MoreHopQA record extends, which several may share.
    previous_question: Option<String>,
}

pub(super) fn load(path: &Path) -> Result<Vec<Item>> {
    Ok(file::records(path, "HotpotQA or MoreHopQA")?.into_iter().map(item).collect())
}

fn item(record: Record) -> Item {
    let task = TASKS.into_iter().find(|&task| record.kind.as_deref() == Some(task));
    // A leading zero would make a number a code.
    let number = Reference::new(thoughtloom_core::pattern!(r"\A0+([0-9])").replace(&record.answer, "$1"));
    let date = Reference::new(&record.answer);
    let key = match task {
        Some("number" | "year") if number.is_number() => AnswerKey::Value(number),
        Some("date" | "datetime") if date.date().is_some() => AnswerKey::Value(date),
        _ => AnswerKey::Overlap(vec![record.answer.clone()], Rules::Hotpot),
    };
    let paragraph = |(title, sentences): &(String, Vec<String>)| {
        format!(
            "{title}: {}",
            sentences
                .iter()
                .map(|sentence| sentence.trim())
                .filter(|sentence| !sentence.is_empty())
                .collect::<Vec<_>>()
                .join(" ")
        )
    };
    let passages = record.context.iter().map(paragraph).collect::<Vec<_>>().join("\n\n");
    Item {
        id: record.id,
        task,
        split: record.level,
        cluster: record.previous_question.map(|question| hash_texts([question])),
        documents: vec![("passages".into(), passages.into())],
        ..Item::new(format!("{}\n\n{BRIEFLY}", record.question.trim()), key, record.answer)
    }
}
