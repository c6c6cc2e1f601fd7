//! GSM8K (Cobbe et al., 2021): word problems in arithmetic, each with a worked solution that ends in its result.

use std::path::Path;

use serde::Deserialize;
use thoughtloom_runner::{Result, RunError};

use super::file;
use crate::Item;
use crate::score::AnswerKey;

#[derive(Deserialize)]
struct Record {
    question: String,
    answer: String,
}

pub(super) fn load(path: &Path) -> Result<Vec<Item>> {
    let item = |(number, Record { question, answer }): (usize, Record)| {
        if question.trim().is_empty() {
            return Err(RunError::in_file(
                path,
                format_args!("record {number} has no question; fill it in or delete it"),
            ));
        }
        let result = answer.rsplit_once("####").and_then(|(_, result)| result.trim().replace(',', "").parse().ok());
        let result: i64 = result.ok_or_else(|| {
            let problem = format!("the answer of record {number} does not end in #### and a whole number; mend it");
            RunError::in_file(path, problem)
        })?;
        Ok(Item::new(question.trim(), AnswerKey::value(result), result.to_string()))
    };
    (1..).zip(file::records(path, "GSM8K")?).map(item).collect()
}
