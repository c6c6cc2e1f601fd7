//! GPQA (Rein et al., 2023). Its file has the right option first, so options are shuffled unless that is turned off.

use std::path::Path;

use thoughtloom_runner::Result;

use super::LoadOptions;
use super::loaded::LoadedItems;
use crate::Item;
use crate::score::{AnswerKey, Choices};
use thoughtloom_files::table::{Row, Table};

/// By their whole names, since other columns hold earlier drafts under longer ones.
const COLUMNS: [&str; 5] =
    ["question", "correct answer", "incorrect answer 1", "incorrect answer 2", "incorrect answer 3"];
const DOMAINS: [&str; 3] = ["Biology", "Chemistry", "Physics"];

pub(super) fn load(path: &Path, options: &LoadOptions) -> Result<LoadedItems> {
    let wanted = "GPQA's columns Question, Correct Answer and Incorrect Answer 1 to 3";
    let table =
        Table::read(path, wanted, |columns| COLUMNS.iter().all(|name| columns.iter().any(|column| column == name)))?;
    let cell = |row: &'_ Row, name: &str| {
        table.columns().iter().position(|column| column == name).map_or(String::new(), |at| row.get(at).into())
    };
    let item = |row: &Row| {
        let [question, answers @ ..] = COLUMNS.map(|name| cell(row, name));
        if question.is_empty() || answers.contains(&String::new()) {
            return Err(table
                .error(row.line, "the question or an option is empty; fill it in or delete the row")
                .into());
        }
        let choices = Choices(answers.iter().map(|answer| (answer.clone(), *answer == answers[0])).collect());
        let choices = if options.is_unshuffled { choices } else { choices.shuffled(options.seed, &question) };
        Ok(Item {
            id: cell(row, "record id"),
            task: DOMAINS.into_iter().find(|&domain| cell(row, "high level domain") == domain),
            ..Item::new(choices.pose(&question), AnswerKey::Choice(choices.clone()), choices.right_letter())
        })
    };
    Ok(LoadedItems::new(table.rows.iter().map(item).collect::<Result<_>>()?, table.notes))
}
