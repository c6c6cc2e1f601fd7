//! How the user has items put to a model: a template, standing instructions and a schema.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use thoughtloom_core::{Question, Schema, short_hash};

use crate::item::{GraphForm, Item};
use crate::template::Template;

/// The placeholder that stands for the question in any dataset.
pub(crate) const QUESTION: &str = "question";

/// The prompts to compare. Each template is tried with each of the standing instructions.
#[derive(Debug, Clone, Default)]
pub struct Prompts {
    /// Each with its name.
    pub templates: Vec<(String, Template)>,
    /// Each with its name.
    pub systems: Vec<(String, String)>,
    /// What answers must fit.
    pub schema: Option<Schema>,
}

/// One way to put a dataset's items to a model.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Framing {
    /// What arms and reports call it. It is empty if items are asked as they are.
    pub name: String,
    template: Option<Template>,
    /// The column of each placeholder. With none, each stands for the question.
    places: Option<Vec<usize>>,
    system: Option<String>,
    #[serde(with = "schema_as_json")]
    schema: Option<Schema>,
}

impl Prompts {
    /// The names of the columns that any template has.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.templates.iter().flat_map(|(_, template)| template.names())
    }

    /// The fields of the schema, if it is that of an object.
    pub(crate) fn fields(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.schema.iter().filter_map(|schema| schema.as_json()["properties"].as_object()).flatten()
    }

    /// One for each template and instructions. Templates are filled from `columns`, or else with the question.
    pub(crate) fn framings(&self, columns: Option<&[String]>) -> Result<Vec<Framing>, String> {
        let mut framings = Vec::<Framing>::new();
        for template in each_or_none(&self.templates) {
            for system in each_or_none(&self.systems) {
                let names = template.map(|(name, _)| &**name).into_iter().chain(system.map(|(name, _)| &**name));
                let mut name = names.collect::<Vec<_>>().join(" + ");
                if name.is_empty() && self.schema.is_some() {
                    name = "schema".into();
                }
                if framings.iter().any(|earlier| earlier.name == name) {
                    return Err(format!("two prompts are called {name}; rename one"));
                }
                let template = template.map(|(_, template)| template.clone());
                let places =
                    template.as_ref().zip(columns).and_then(|(template, columns)| template.places(columns).ok());
                let system = system.map(|(_, text)| text.clone());
                framings.push(Framing { name, template, places, system, schema: self.schema.clone() });
            }
        }
        Ok(framings)
    }
}

fn each_or_none<T>(all: &[T]) -> impl Iterator<Item = Option<&T>> {
    all.iter().map(Some).chain(all.is_empty().then_some(None))
}

impl Framing {
    /// For items whose words are already the whole prompt.
    pub fn unnamed(system: Option<String>, schema: Option<Schema>) -> Self {
        Self { system, schema, ..Self::default() }
    }

    /// What a strategy is asked.
    pub fn question(&self, item: &Item, form: GraphForm) -> Result<Question, String> {
        let mut question = item.question_in(form)?;
        if let Some(template) = &self.template {
            question = question.restated(match self.places.as_ref().zip(item.source.as_ref()) {
                Some((places, source)) => template.fill(places.iter().map(|&column| source.row.get(column))),
                None => template.fill(std::iter::repeat(item.question())),
            });
        }
        if let Some(system) = &self.system {
            question = question.system(system);
        }
        Ok(self.schema.iter().cloned().fold(question, Question::answer_schema))
    }

    /// Changes if any of its parts does.
    pub fn hash(&self) -> String {
        let schema = self.schema.as_ref().map(|schema| schema.as_json().to_string());
        let parts = [self.template.as_ref().map(Template::text), self.system.as_deref(), schema.as_deref()];
        short_hash(parts.map(Option::unwrap_or_default))
    }
}

mod schema_as_json {
    use serde::de::Error;
    use serde::{Deserializer, Serializer};

    use super::*;

    pub fn serialize<S: Serializer>(schema: &Option<Schema>, serializer: S) -> Result<S::Ok, S::Error> {
        schema.as_ref().map(Schema::as_json).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Schema>, D::Error> {
        Option::<Value>::deserialize(deserializer)?.map(Schema::new).transpose().map_err(D::Error::custom)
    }
}
