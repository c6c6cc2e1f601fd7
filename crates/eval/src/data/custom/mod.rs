//! The user's own questions: a table of question and answer, and perhaps id, context and choices.

mod cells;
mod choices;
mod references;

use std::path::Path;

use thoughtloom_core::pattern;
use thoughtloom_hints::Hint;
use thoughtloom_runner::{Result, RunError};

use self::cells::strings;
use self::references::ReferenceParser;
use super::loaded::LoadedItems;
use super::options::{LoadOptions, ScoringRule};
use super::table::{Row, Table, place, words};
use crate::Item;
use crate::score::{AnswerKey, Choices};

const QUESTIONS: [&str; 8] = ["question", "questions", "prompt", "problem", "instruction", "input", "query", "q"];
/// Beside one of the first few, a plain `answer` is usually a model's.
const ANSWERS: [&str; 15] = [
    "correct answer",
    "expected answer",
    "answer key",
    "answerkey",
    "ground truth",
    "gold",
    "expected",
    "expected output",
    "answer",
    "answers",
    "reference",
    "target",
    "solution",
    "output",
    "label",
];
const IDS: [&str; 5] = ["id", "question id", "qid", "item id", "uid"];
const CONTEXTS: [&str; 5] = ["context", "passage", "document", "background", "input"];

/// The place of the column that the user named, or else of the first usual name that is there.
fn find(columns: &[String], named: Option<&String>, usual: &[&str]) -> Option<usize> {
    named.map_or_else(|| usual.iter().find_map(|name| place(columns, name)), |named| place(columns, &words(named)))
}

pub(super) fn load(path: &Path, options: &LoadOptions) -> Result<LoadedItems> {
    let named = &options.columns;
    let required = |columns: &[String]| {
        let question = find(columns, named.question.as_ref(), &QUESTIONS)?;
        // `A` is an answer only where it is not the first of the options.
        let lone_a =
            || find(columns, None, &["a"]).filter(|_| named.answer.is_none() && find(columns, None, &["b"]).is_none());
        Some((question, find(columns, named.answer.as_ref(), &ANSWERS).or_else(lone_a)?))
    };
    let wanted = |columns: &[String]| {
        let hints = [(Hint::QuestionColumn, &named.question), (Hint::AnswerColumn, &named.answer)];
        let given = hints.into_iter().filter_map(|(hint, name)| Some((hint, name.as_ref()?)));
        match given.into_iter().find(|(_, name)| find(columns, Some(name), &[]).is_none()) {
            Some((hint, name)) => format!("one column {name:?}, which {hint} names"),
            None => {
                format!(
                    "a header with one `question` and one `answer` column, or {} and {}",
                    Hint::QuestionColumn,
                    Hint::AnswerColumn
                )
            }
        }
    };
    let table = Table::read_or_say(path, wanted, |columns| required(columns).is_some())?;
    let (question, answer) = required(table.columns()).expect("the header was found by these columns");
    let optional =
        |named: Option<&String>, usual: &[&str], hint: Hint| match (find(table.columns(), named, usual), named) {
            (None, Some(name)) if name != "none" => Err(RunError::in_file(
                path,
                format_args!(
                    "{} names no column; choose one of {}",
                    hint.set_to(format_args!("{name:?}")),
                    table.spellings.join(", ")
                ),
            )),
            (found, _) => Ok(found.filter(|&column| column != question && column != answer)),
        };
    let id = optional(named.id.as_ref(), &IDS, Hint::IdColumn)?;
    let context = optional(named.context.as_ref(), &CONTEXTS, Hint::ContextColumn)?;
    let choice_columns = match &named.choices[..] {
        [] => choices::columns(table.columns()),
        names => names
            .iter()
            .map(|name| optional(Some(name), &[], Hint::ChoiceColumns))
            .filter_map(Result::transpose)
            .collect::<Result<_>>()?,
    };

    for (row, (column, what)) in
        table.rows.iter().flat_map(|row| [(question, "question"), (answer, "answer")].map(|cell| (row, cell)))
    {
        if row.get(column).is_empty() {
            return Err(table.error(row.line, format_args!("the {what} is empty; fill it in or delete the row")));
        }
    }
    let references = ReferenceParser::new(&table, answer, question, options)?;
    let item = |(row, choices): (&Row, Option<Choices>)| {
        let mut item = match choices {
            Some(choices) => {
                Item::new(choices.pose(row.get(question)), AnswerKey::Choice(choices.clone()), choices.right_letter())
            }
            None => {
                let (key, reference) = references.of(row)?;
                let words = format!("{}{}", row.get(question), references::hint(&key));
                let listed = match options.rule.unwrap_or_default() {
                    ScoringRule::Auto => Choices::in_question(row.get(question), row.get(answer)),
                    _ => None,
                };
                Item::new(words, listed.map_or(key, AnswerKey::Choice), reference)
            }
        };
        item.id = id.map(|id| row.get(id).into()).unwrap_or_default();
        let text =
            |column| strings(row, column).map_or_else(|| row.get(column).into(), |passages| passages.join("\n\n"));
        item.documents
            .extend(context.map(text).filter(|text| !text.is_empty()).map(|text| ("context".into(), text.into())));
        Ok(item)
    };
    let items =
        table.rows.iter().zip(choices::of(&table, &choice_columns, answer)?).map(item).collect::<Result<_>>()?;
    let has_rival = named.answer.is_none()
        && ANSWERS.iter().filter_map(|name| place(table.columns(), name)).any(|other| other != answer);
    let lacks_options =
        |row: &Row| pattern!("^[A-E]$").is_match(row.get(answer)) && !pattern!(r"\bB[).:]").is_match(row.get(question));
    let notes = [
        references.note_on_order(),
        references.note_on_serial_dates(),
        has_rival.then(|| {
            format!(
                "the right answers are taken from {:?}; {} picks another",
                table.columns()[answer],
                Hint::AnswerColumn
            )
        }),
        (choice_columns.is_empty() && table.rows.iter().all(lacks_options)).then(|| {
            format!(
                "every answer is a letter, but no options were found; name their columns with {}",
                Hint::ChoiceColumns
            )
        }),
    ];
    Ok(LoadedItems { items, notes: table.notes.into_iter().chain(notes.into_iter().flatten()).collect() })
}
