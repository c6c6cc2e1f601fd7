//! One question of a dataset, with what it takes to mark an answer.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use thoughtloom_core::text::excerpt;
use thoughtloom_core::{Answer, Question, hash_texts};
use thoughtloom_files::table::{Cell, Row};
use thoughtloom_graphs::{Graph, GraphProblem, Representation, Shape, Task, render};
use thoughtloom_runner::QuestionRecord;

use crate::score::{AnswerKey, Score};

/// How a question's graph is put to a strategy.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum GraphForm {
    /// In the dataset's own words. It is the only form of a question with no graph.
    Original,
    /// In one representation.
    In(Representation),
    /// In whichever the strategy picks.
    Chosen,
}

impl GraphForm {
    /// Its name in results.
    pub fn name(self) -> Option<&'static str> {
        match self {
            Self::Original => None,
            Self::In(representation) => Some(representation.name()),
            Self::Chosen => Some("auto"),
        }
    }
}

/// A question and its answer. A graph problem is one item, however many forms it comes in.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Item {
    /// The dataset's own id, or else a hash of the content.
    pub id: String,
    /// The kind of question, in a dataset that has several.
    #[doc(hidden)]
    #[serde(skip)]
    pub task: Option<&'static str>,
    /// The dataset's own division, such as easy and hard.
    #[doc(hidden)]
    pub split: Option<Box<str>>,
    /// A reply that is right. It is empty if the dataset has none.
    pub reference: String,
    /// Equal for items that are not independent, such as two questions about one graph.
    pub(crate) cluster: Option<u64>,
    /// The question, without its graph.
    pub(crate) words: String,
    pub(crate) documents: Vec<(Box<str>, Arc<str>)>,
    pub(crate) item_graph: Option<ItemGraph>,
    pub(crate) key: AnswerKey,
    /// Whether its answer is the one that a constant guess gives for its kind of question.
    pub(crate) is_commonest: bool,
    #[serde(default)]
    pub(crate) source: Option<Box<SourceRow>>,
}

/// The row of the user's table that an item comes from.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SourceRow {
    /// The columns' names, as the file has them.
    pub names: Arc<[String]>,
    pub row: Row,
    /// The column of right answers, if they are in one.
    pub answer: Option<usize>,
}

/// An item's graph.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ItemGraph {
    pub graph: Arc<Graph>,
    /// The task, if it is one of the 24.
    pub task: Option<Task>,
    /// The structure, if the dataset names it.
    pub shape: Option<Shape>,
    /// The forms that the dataset has it in.
    pub given: Vec<GivenForm>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct GivenForm {
    pub form: GraphForm,
    /// `None` if it is the item's id, with the representation's name after it if there are several.
    pub id: Option<Box<str>>,
    /// `None` if it is what rendering gives, which saves holding a whole benchmark in memory.
    pub prompt: Option<Box<str>>,
}

impl ItemGraph {
    /// A graph that its dataset describes in words of its own.
    pub fn described(graph: Arc<Graph>, task: Option<Task>, prompt: String) -> Self {
        Self {
            graph,
            task,
            shape: None,
            given: vec![GivenForm { form: GraphForm::Original, id: None, prompt: Some(prompt.into()) }],
        }
    }
}

impl Item {
    /// An item that is named by its content until it is given an id.
    pub(crate) fn new(words: impl Into<String>, key: AnswerKey, reference: impl Into<String>) -> Self {
        Self {
            id: String::new(),
            task: None,
            split: None,
            reference: reference.into(),
            cluster: None,
            words: words.into(),
            documents: Vec::new(),
            item_graph: None,
            key,
            is_commonest: false,
            source: None,
        }
    }

    /// The words of the question, without any documents or graph.
    pub fn question(&self) -> &str {
        &self.words
    }

    /// Its row of your table, by the columns' names. Cells of CSV are strings. A benchmark's item has none.
    pub fn row(&self) -> Map<String, Value> {
        self.cells().map(|(name, cell)| (name.clone(), cell.to_json())).collect()
    }

    /// What a scorer in another language is given.
    #[doc(hidden)]
    pub fn case_for_scorer(&self, answer: &Answer) -> Value {
        json!({
            "id": self.id, "question": self.question(), "answer": answer, "reference": self.reference_as_written(),
            "row": self.row(),
        })
    }

    /// Its right answer as the table has it, where [`reference`](Self::reference) may be only one of several.
    pub fn reference_as_written(&self) -> Value {
        match self.source.as_deref() {
            _ if self.reference.is_empty() => Value::Null,
            Some(SourceRow { row, answer: Some(column), .. }) => row.cell(*column).to_json(),
            Some(_) => serde_json::from_str(&self.reference).unwrap_or_default(),
            None => self.reference.as_str().into(),
        }
    }

    /// Equal for items that their dataset knows to be related.
    #[doc(hidden)]
    pub fn cluster(&self) -> u64 {
        self.cluster.unwrap_or_else(|| hash_texts([&self.id]))
    }

    /// The forms that the dataset has it in.
    #[doc(hidden)]
    pub fn forms(&self) -> impl Iterator<Item = GraphForm> {
        self.given().iter().map(|given| given.form).chain(self.item_graph.is_none().then_some(GraphForm::Original))
    }

    /// The id of the item in one form, by which replies name it.
    #[doc(hidden)]
    pub fn id_in(&self, form: GraphForm) -> String {
        let own = self.given().iter().find(|given| given.form == form).and_then(|given| given.id.as_deref());
        match (own, form) {
            (Some(id), _) => id.into(),
            (None, GraphForm::In(representation)) => format!("{}/{}", self.id, representation.name()),
            (None, _) => self.id.clone(),
        }
    }

    /// What a strategy is asked. It never holds the answer.
    #[doc(hidden)]
    pub fn question_in(&self, form: GraphForm) -> Result<Question, String> {
        let Some(ItemGraph { graph, task, shape, given }) = &self.item_graph else {
            let mut question = Question::new(&self.words);
            for (name, text) in &self.documents {
                question = question.context(name, text);
            }
            return Ok(question);
        };
        let problem = GraphProblem {
            graph: graph.clone(),
            wording: self.words.clone(),
            task: *task,
            shape: shape.unwrap_or_else(|| graph.shape()),
            representation: if let GraphForm::In(representation) = form { representation } else { Representation::Nl },
        };
        let text = match given.iter().find(|given| given.form == form).and_then(|given| given.prompt.as_deref()) {
            Some(prompt) => prompt.into(),
            None => problem.text(problem.representation).map_err(|error| error.to_string())?,
        };
        Ok(Question::new(text).attach(problem))
    }

    /// The whole question as one text, documents first.
    #[doc(hidden)]
    pub fn prompt(&self, form: GraphForm) -> Result<String, String> {
        let documents = self.documents.iter().map(|(_, text)| text.to_string());
        Ok(documents.chain([self.question_in(form)?.text()]).collect::<Vec<_>>().join("\n\n"))
    }

    /// Scores a reply by the dataset's own rule, which a scorer of your own can build on.
    pub fn mark(&self, reply: &str) -> Score {
        self.key.mark(&self.words, reply)
    }

    /// Changes if the question or its answer does.
    pub(crate) fn fingerprint(&self) -> u64 {
        let graph = self.item_graph.as_ref().and_then(|item_graph| render(&item_graph.graph, Representation::Sl).ok());
        let documents = self.documents.iter().map(|(_, text)| &**text);
        hash_texts([self.words.as_str(), &self.reference].into_iter().chain(graph.as_deref()).chain(documents))
    }

    /// The same for one question about one graph, whatever its id, its dataset and the order of its edges.
    #[doc(hidden)]
    pub fn content(&self) -> String {
        let Some(ItemGraph { graph, .. }) = &self.item_graph else { return format!("{:016x}", self.fingerprint()) };
        let edge = |(at, &[from, to]): (usize, &[_; 2])| {
            let ends = if graph.is_directed() || from <= to { [from, to] } else { [to, from] };
            let columns = [graph.weights(), graph.capacities()].into_iter().filter_map(|values| values.column());
            columns.fold(format!("{} {}", ends[0], ends[1]), |text, column| format!("{text} {}", column.get(at)))
        };
        let mut texts: Vec<_> = graph.edges().iter().enumerate().map(edge).collect();
        texts.sort_unstable();
        format!("{:016x}", hash_texts(texts.iter().chain([&graph.order().to_string(), &self.words])))
    }

    pub(crate) fn record(&self) -> QuestionRecord<'_> {
        QuestionRecord {
            name: &self.id,
            fingerprint: self.fingerprint() as i64,
            cluster: self.cluster() as i64,
            task: self.task,
            graph_type: self.shape(),
            split: self.split.as_deref(),
            size: self.item_graph.as_ref().map(|shown| shown.graph.order() as i64),
            excerpt: excerpt(&self.words, 200),
            reference: &self.reference,
            is_commonest: self.is_commonest,
            content: self.content(),
            columns: self.source.as_ref().map(|_| self.short_cells().to_string()),
        }
    }

    fn cells(&self) -> impl Iterator<Item = (&String, &Cell)> {
        self.source
            .iter()
            .flat_map(|source| source.names.iter().enumerate().map(|(at, name)| (name, source.row.cell(at))))
    }

    /// The start of each cell, which is enough to group results by.
    fn short_cells(&self) -> Value {
        self.cells().map(|(name, cell)| (name.clone(), excerpt(cell.text(), 60))).collect()
    }

    pub(crate) fn shape(&self) -> Option<&'static str> {
        Some(self.item_graph.as_ref()?.shape?.name())
    }

    fn given(&self) -> &[GivenForm] {
        self.item_graph.as_ref().map_or(&[], |item_graph| &item_graph.given)
    }
}
