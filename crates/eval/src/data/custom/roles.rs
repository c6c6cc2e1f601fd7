//! What each column of the user's table is for.

use std::path::Path;

use thoughtloom_files::table::{Table, place, words};
use thoughtloom_hints::Hint;
use thoughtloom_runner::{Result, RunError};

use super::choices;
use crate::data::options::LoadOptions;
use crate::framing::QUESTION;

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

pub(super) struct Roles {
    /// `None` if templates make the question from other columns.
    pub question: Option<usize>,
    pub answers: Answers,
    pub id: Option<usize>,
    pub context: Option<usize>,
    pub choices: Vec<usize>,
}

/// Where the right answers are.
pub(super) enum Answers {
    Column(usize),
    /// A column for each of some fields of the schema.
    Fields(Vec<(String, usize)>),
    Missing,
}

impl Answers {
    pub fn columns(&self) -> Vec<usize> {
        match self {
            Self::Column(column) => vec![*column],
            Self::Fields(fields) => fields.iter().map(|&(_, column)| column).collect(),
            Self::Missing => Vec::new(),
        }
    }
}

impl Roles {
    /// The roles that a header must fill, or else what it lacks.
    pub fn required(columns: &[String], options: &LoadOptions) -> Result<Self, String> {
        let named = &options.columns;
        for (hint, name) in [(Hint::QuestionColumn, &named.question), (Hint::AnswerColumn, &named.answer)] {
            if let Some(name) = name.as_ref().filter(|name| place(columns, &words(name)).is_none()) {
                return Err(format!("one column {name:?}, which {hint} names"));
            }
        }
        let mut question = find(columns, named.question.as_ref(), &QUESTIONS);
        let place_of = |name| place(columns, &words(name)).or(question.filter(|_| words(name) == QUESTION));
        let in_templates =
            options.prompts.names().map(|name| place_of(name).ok_or(name)).collect::<Result<Vec<_>, _>>();
        let in_templates = in_templates.map_err(|name| format!("one column {name:?}, which the prompt names"))?;
        let is_from_templates = in_templates.iter().any(|&column| Some(column) != question);
        if is_from_templates {
            question = None;
            if let Some(name) =
                options.prompts.templates.iter().find_map(|(_, template)| template.places(columns).err())
            {
                return Err(format!("one column {name:?}, which the prompt names"));
            }
        }

        let answers = answers_among(columns, &in_templates, options);
        let lacks_answers = matches!(answers, Answers::Missing) && !options.are_answers_optional;
        match (question, is_from_templates) {
            (_, true) if lacks_answers => Err(format!(
                "right answers, in an `answer` column, in one that {} names, or in a column for each of some of the schema's fields",
                Hint::AnswerColumn
            )),
            (Some(_), false) | (_, true) if !lacks_answers => {
                Ok(Self { question, answers, id: None, context: None, choices: Vec::new() })
            }
            _ => Err(format!(
                "a header with one `question` and one `answer` column, or {} and {}",
                Hint::QuestionColumn,
                Hint::AnswerColumn
            )),
        }
    }

    /// Every role in a table that has the required ones.
    pub fn of(table: &Table, path: &Path, options: &LoadOptions) -> Result<Self> {
        let columns = table.columns();
        let named = &options.columns;
        let mut roles = Self::required(columns, options).map_err(|wanted| RunError::in_file(path, wanted))?;
        let answers = roles.answers.columns();
        let is_an_answer = |name: &&str| place(columns, &words(name)).is_some_and(|column| answers.contains(&column));
        if let Some(name) = options.prompts.names().find(is_an_answer) {
            let problem = format!("the prompt names {name:?}, which holds the right answers; leave that out of it");
            return Err(RunError::in_file(path, problem));
        }

        let question = roles.question;
        let optional = |named: Option<&String>, usual: &[&str], hint: Hint| match (find(columns, named, usual), named) {
            (None, Some(name)) if name != "none" => {
                let hint = hint.set_to(format_args!("{name:?}"));
                Err(RunError::in_file(path, format_args!("{hint} names no column; choose one of {}", table.listed())))
            }
            (found, _) => Ok(found.filter(|column| Some(*column) != question && !answers.contains(column))),
        };
        roles.id = optional(named.id.as_ref(), &IDS, Hint::IdColumn)?;
        // A template that names other columns says all that is shown.
        let usual_contexts = if question.is_some() { &CONTEXTS[..] } else { &[] };
        roles.context = optional(named.context.as_ref(), usual_contexts, Hint::ContextColumn)?;
        for name in &named.choices {
            roles.choices.extend(optional(Some(name), &[], Hint::ChoiceColumns)?);
        }
        if named.choices.is_empty() && question.is_some() {
            roles.choices = choices::columns(columns);
        }
        Ok(roles)
    }
}

/// Says so if another column than the one that was taken might hold the right answers.
pub(super) fn note_on_rivals(columns: &[String], answer: usize) -> Option<String> {
    let has_rival = ANSWERS.iter().filter_map(|name| place(columns, name)).any(|other| other != answer);
    has_rival.then(|| {
        format!("the right answers are taken from {:?}; {} picks another", columns[answer], Hint::AnswerColumn)
    })
}

/// The place of the column that the user named, or else of the first usual name that is there.
fn find(columns: &[String], named: Option<&String>, usual: &[&str]) -> Option<usize> {
    named.map_or_else(|| usual.iter().find_map(|name| place(columns, name)), |named| place(columns, &words(named)))
}

fn answers_among(columns: &[String], in_templates: &[usize], options: &LoadOptions) -> Answers {
    if let Some(column) = find(columns, options.columns.answer.as_ref(), &[]) {
        return Answers::Column(column);
    }
    let unshown = |name: &str| place(columns, name).filter(|column| !in_templates.contains(column));
    let fields = options.prompts.fields().filter_map(|(name, _)| Some((name.clone(), unshown(&words(name))?)));
    let fields: Vec<_> = fields.collect();
    // `A` is an answer only where it is not the first of the options.
    let lone_a = || unshown("a").filter(|_| place(columns, "b").is_none());
    let usual = ANSWERS.into_iter().find_map(unshown).or_else(lone_a);
    match usual {
        _ if !fields.is_empty() => Answers::Fields(fields),
        Some(column) => Answers::Column(column),
        None => Answers::Missing,
    }
}
