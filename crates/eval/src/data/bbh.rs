//! BIG-Bench Hard (Suzgun et al., 2022): a file for each of 27 tasks.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use thoughtloom_runner::{Result, RunError};

use super::file;
use crate::Item;
use crate::score::{AnswerKey, Choices};

pub(super) const TASKS: [&str; 27] = [
    "boolean_expressions",
    "causal_judgement",
    "date_understanding",
    "disambiguation_qa",
    "dyck_languages",
    "formal_fallacies",
    "geometric_shapes",
    "hyperbaton",
    "logical_deduction_five_objects",
    "logical_deduction_seven_objects",
    "logical_deduction_three_objects",
    "movie_recommendation",
    "multistep_arithmetic_two",
    "navigate",
    "object_counting",
    "penguins_in_a_table",
    "reasoning_about_colored_objects",
    "ruin_names",
    "salient_translation_error_detection",
    "snarks",
    "sports_understanding",
    "temporal_sequences",
    "tracking_shuffled_objects_five_objects",
    "tracking_shuffled_objects_seven_objects",
    "tracking_shuffled_objects_three_objects",
    "web_of_lies",
    "word_sorting",
];

#[derive(Deserialize)]
struct TaskFile {
    examples: Vec<Example>,
}

#[derive(Deserialize)]
struct Example {
    input: String,
    target: String,
}

/// The tasks' files in a folder, or in its `bbh` folder as the repository has them.
pub(super) fn files(folder: &Path) -> Vec<PathBuf> {
    let in_folder = |folder: PathBuf| TASKS.map(|task| folder.join(format!("{task}.json")));
    [folder.into(), folder.join("bbh")].into_iter().flat_map(in_folder).filter(|path| path.is_file()).collect()
}

pub(super) fn load(path: &Path) -> Result<Vec<Item>> {
    let files = if path.is_dir() { files(path) } else { vec![path.into()] };
    if files.is_empty() {
        return Err(RunError::in_file(path, "it holds none of BIG-Bench Hard's files, such as navigate.json"));
    }
    let mut items = Vec::new();
    for path in files {
        let task = TASKS.into_iter().find(|task| path.file_stem().is_some_and(|stem| stem == *task));
        let TaskFile { examples } = file::json(&path, "BIG-Bench Hard")?;
        let is_empty = |example: &Example| example.input.trim().is_empty() || example.target.trim().is_empty();
        if let Some(at) = examples.iter().position(is_empty) {
            let problem = format!("example {} has an empty input or target; fill it in or delete it", at + 1);
            return Err(RunError::in_file(&path, problem));
        }
        let item = |Example { input, target }| Item { task, ..Item::new(input.trim(), key(&input, &target), &target) };
        items.extend(examples.into_iter().map(item));
    }
    Ok(items)
}

pub(crate) fn key(question: &str, target: &str) -> AnswerKey {
    if let Some(choices) = Choices::in_question(question, target) {
        return AnswerKey::Choice(choices);
    }
    match target.to_lowercase().as_str() {
        "yes" | "true" => AnswerKey::YesNo(true),
        "no" | "false" => AnswerKey::YesNo(false),
        "valid" | "invalid" => {
            AnswerKey::Choice(Choices(["valid", "invalid"].map(|option| (option.into(), option == target)).into()))
        }
        _ if target.chars().all(|c| ")]}> ".contains(c)) => AnswerKey::Brackets(target.into()),
        _ => AnswerKey::value(target),
    }
}
