//! The user's own questions: a table of question and answer, and perhaps id, context and choices.

mod cells;
mod choices;
mod references;
mod roles;

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;
use thoughtloom_core::pattern;
use thoughtloom_files::table::{Row, Table};
use thoughtloom_hints::Hint;
use thoughtloom_runner::Result;

use self::cells::strings;
use self::references::ReferenceParser;
pub(crate) use self::references::YES_OR_NO;
use self::roles::{Answers, Roles};
use super::loaded::LoadedItems;
use super::options::{LoadOptions, ScoringRule};
use crate::item::{Item, SourceRow};
use crate::score::{AnswerKey, Choices};

pub(super) fn load(path: &Path, options: &LoadOptions) -> Result<LoadedItems> {
    let wanted = |columns: &[String]| Roles::required(columns, options).err().unwrap_or_default();
    let table = Table::read_or_say(path, options.sheet.as_deref(), wanted, &|columns: &[String]| {
        Roles::required(columns, options).is_ok()
    })?;
    let roles = Roles::of(&table, path, options)?;
    let mut notes = table.notes.clone();
    let questions = table.rows.iter().map(|row| match question_in(row, &table, &roles) {
        empty if empty.is_empty() => Err(table.error(row.line, "the question is empty; fill it in or delete the row")),
        question => Ok(question),
    });
    let questions = questions.collect::<Result<Vec<_>, _>>()?;

    let mut items = match &roles.answers {
        Answers::Column(column) => with_answers(&table, questions, &roles, *column, options, &mut notes)?,
        Answers::Fields(fields) => with_records(&table, questions, fields, options)?,
        Answers::Missing => questions.into_iter().map(|question| Item::new(question, AnswerKey::Missing, "")).collect(),
    };
    let template_columns = roles.question.is_none().then(|| table.columns().into());
    let names: Arc<[String]> = table.spellings.into();
    let answer = if let Answers::Column(column) = roles.answers { Some(column) } else { None };
    for (item, row) in items.iter_mut().zip(table.rows) {
        item.id = roles.id.map(|id| row.get(id).into()).unwrap_or_default();
        let text = |column| strings(&row, column).map_or_else(|| row.get(column).into(), |parts| parts.join("\n\n"));
        let context = roles.context.map(text).filter(|text| !text.is_empty());
        item.documents.extend(context.map(|text| ("context".into(), text.into())));
        item.source = Some(SourceRow { names: names.clone(), row, answer }.into());
    }
    Ok(LoadedItems { items, notes, template_columns, has_field_columns: matches!(roles.answers, Answers::Fields(_)) })
}

/// Where templates make the prompt, all the cells that they could show stand for the question, whichever they do show.
fn question_in(row: &Row, table: &Table, roles: &Roles) -> String {
    let answers = roles.answers.columns();
    let is_input = |column: &usize| !answers.contains(column) && Some(*column) != roles.id;
    let inputs =
        roles.question.map_or_else(|| (0..table.columns().len()).filter(is_input).collect(), |only| vec![only]);
    if let [only] = inputs[..] {
        return row.get(only).into();
    }
    let filled = inputs.into_iter().filter(|&column| !row.get(column).is_empty());
    filled.map(|column| format!("{}: {}", table.spellings[column], row.get(column))).collect::<Vec<_>>().join("\n")
}

fn with_answers(
    table: &Table,
    questions: Vec<String>,
    roles: &Roles,
    answer: usize,
    options: &LoadOptions,
    notes: &mut Vec<String>,
) -> Result<Vec<Item>> {
    if let Some(row) = table.rows.iter().find(|row| row.get(answer).is_empty()) {
        return Err(table.error(row.line, "the answer is empty; fill it in or delete the row").into());
    }
    let references = ReferenceParser::new(table, answer, roles.question, options)?;
    let mut items = Vec::new();
    for ((row, question), choices) in table.rows.iter().zip(&questions).zip(choices::of(table, &roles.choices, answer)?)
    {
        if let Some(choices) = choices {
            items.push(Item::new(choices.pose(question), AnswerKey::Choice(choices.clone()), choices.right_letter()));
            continue;
        }
        let (key, reference) = references.of(row)?;
        let hint = if matches!(key, AnswerKey::YesNo(_)) && roles.question.is_some() { YES_OR_NO } else { "" };
        let is_auto = options.rule.unwrap_or_default() == ScoringRule::Auto;
        let listed = Choices::in_question(question, row.get(answer)).filter(|_| is_auto);
        items.push(Item::new(format!("{question}{hint}"), listed.map_or(key, AnswerKey::Choice), reference));
    }

    notes.extend([references.note_on_order(), references.note_on_serial_dates()].into_iter().flatten());
    notes.extend(roles::note_on_rivals(table.columns(), answer).filter(|_| options.columns.answer.is_none()));
    let lacks_options = |(row, question): (&Row, &String)| {
        pattern!("^[A-E]$").is_match(row.get(answer)) && !pattern!(r"\bB[).:]").is_match(question)
    };
    if roles.choices.is_empty() && roles.question.is_some() && table.rows.iter().zip(&questions).all(lacks_options) {
        let cure = format!("name their columns with {}", Hint::ChoiceColumns);
        notes.push(format!("every answer is a letter, but no options were found; {cure}"));
    }
    Ok(items)
}

fn with_records(
    table: &Table,
    questions: Vec<String>,
    fields: &[(String, usize)],
    options: &LoadOptions,
) -> Result<Vec<Item>> {
    let mut parsers = Vec::new();
    for (name, column) in fields {
        let schema = options.prompts.fields().find(|(field, _)| *field == name).map(|(_, schema)| schema);
        let is_list = schema.is_some_and(|schema| schema["type"] == "array");
        parsers.push((name, is_list, ReferenceParser::new(table, *column, None, options)?));
    }
    let item = |(row, question): (&Row, String)| {
        let fields = parsers.iter().map(|(name, is_list, parser)| Ok((name.as_str(), parser.field(row, *is_list)?)));
        let record = fields.collect::<Result<Value>>()?;
        Ok(Item::new(question, AnswerKey::value(&record), record.to_string()))
    };
    table.rows.iter().zip(questions).map(item).collect()
}
