//! Questions with their right answers.

use serde::Serialize;
use thoughtloom_eval::{DatasetKind, Item};

use crate::error::Error;

/// Questions with their right answers: a table of your own, or a benchmark.
#[derive(Debug, Clone)]
pub struct Dataset(pub(crate) thoughtloom_eval::Dataset);

/// An item as a model elsewhere would be asked it. A graph problem has one for each representation.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ItemPrompt {
    /// The id by which a file of replies names it.
    pub id: String,
    /// The kind of question, in a dataset that has several.
    pub task: Option<String>,
    /// How its graph is shown, if it has one.
    pub representation: Option<String>,
    /// The whole question, documents first.
    pub prompt: String,
    /// A reply that is right.
    pub answer: String,
}

impl Dataset {
    /// A benchmark's name, or that of the file without its extension.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its format.
    pub fn kind(&self) -> DatasetKind {
        self.0.kind
    }

    /// The chosen items, in a seeded order in which any first few are a fair sample.
    pub fn items(&self) -> &[Item] {
        &self.0.items
    }

    /// Each judgement made in reading it that a user might want to overrule.
    pub fn notes(&self) -> &[String] {
        &self.0.notes
    }

    /// Whether its items have graphs that can be written in any representation.
    pub fn has_graphs(&self) -> bool {
        self.0.has_graphs()
    }

    /// Its items as plain prompts.
    pub fn prompts(&self) -> impl Iterator<Item = Result<ItemPrompt, Error>> {
        let forms = self.0.items.iter().flat_map(|item| item.forms().map(move |form| (item, form)));
        forms.map(|(item, form)| {
            Ok(ItemPrompt {
                id: item.id_in(form),
                task: item.task.map(String::from),
                representation: form.name().map(String::from),
                prompt: item.prompt(form).map_err(Error::input)?,
                answer: item.reference.clone(),
            })
        })
    }
}
