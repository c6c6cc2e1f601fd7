//! One question of a dataset, with what it takes to mark an answer.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use thoughtloom_core::Question;
use thoughtloom_graphs::{Graph, Representation, Shape, Task, render};
use thoughtloom_strategies::GraphProblem;

use crate::digest;
use crate::score::{AnswerKey, Score};

/// How a question's graph is put to a strategy.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Form {
    /// In the dataset's own words. It is the only form of a question with no graph.
    Original,
    /// In one representation.
    In(Representation),
    /// In whichever the strategy picks.
    Chosen,
}

impl Form {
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
    #[serde(skip)]
    pub task: Option<&'static str>,
    /// The dataset's own division, such as easy and hard.
    pub split: Option<Box<str>>,
    /// A reply that is right.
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
    pub form: Form,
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
            given: vec![GivenForm { form: Form::Original, id: None, prompt: Some(prompt.into()) }],
        }
    }
}

impl Item {
    /// An item that is named by its content until it is given an id.
    pub(crate) fn new(words: impl Into<String>, key: AnswerKey, reference: impl Into<String>) -> Self {
        let (id, task, split, cluster, documents, item_graph, is_commonest) = Default::default();
        Self {
            id,
            task,
            split,
            reference: reference.into(),
            cluster,
            words: words.into(),
            documents,
            item_graph,
            key,
            is_commonest,
        }
    }

    /// The forms that the dataset has it in.
    pub fn forms(&self) -> impl Iterator<Item = Form> {
        self.given().iter().map(|given| given.form).chain(self.item_graph.is_none().then_some(Form::Original))
    }

    /// The id of the item in one form, by which replies name it.
    pub fn id_in(&self, form: Form) -> String {
        let own = self.given().iter().find(|given| given.form == form).and_then(|given| given.id.as_deref());
        match (own, form) {
            (Some(id), _) => id.into(),
            (None, Form::In(representation)) => format!("{}/{}", self.id, representation.name()),
            (None, _) => self.id.clone(),
        }
    }

    /// What a strategy is asked. It never holds the answer.
    pub fn question(&self, form: Form) -> Result<Question, String> {
        let Some(ItemGraph { graph, task, shape, given }) = &self.item_graph else {
            return Ok(self
                .documents
                .iter()
                .fold(Question::new(&self.words), |question, (name, text)| question.context(&**name, text)));
        };
        let problem = GraphProblem {
            graph: graph.clone(),
            wording: self.words.clone(),
            task: *task,
            shape: shape.unwrap_or_else(|| graph.shape()),
            representation: if let Form::In(representation) = form { representation } else { Representation::Nl },
        };
        match given.iter().find(|given| given.form == form).and_then(|given| given.prompt.as_deref()) {
            Some(prompt) => Ok(Question::new(prompt).attach(problem)),
            None => problem.into_question().map_err(|error| error.to_string()),
        }
    }

    /// The whole question as one text, documents first.
    pub fn prompt(&self, form: Form) -> Result<String, String> {
        let documents = self.documents.iter().map(|(_, text)| text.to_string());
        Ok(documents.chain([self.question(form)?.text()]).collect::<Vec<_>>().join("\n\n"))
    }

    /// Marks a reply.
    pub fn mark(&self, reply: &str) -> Score {
        self.key.mark(&self.words, reply)
    }

    /// Changes if the question or its answer does.
    pub(crate) fn fingerprint(&self) -> u64 {
        let graph = self.item_graph.as_ref().and_then(|item_graph| render(&item_graph.graph, Representation::Sl).ok());
        let documents = self.documents.iter().map(|(_, text)| &**text);
        digest([self.words.as_str(), &self.reference].into_iter().chain(graph.as_deref()).chain(documents))
    }

    /// The same for one question about one graph, whatever its id, its dataset and the order of its edges.
    pub(crate) fn content(&self) -> String {
        let Some(ItemGraph { graph, .. }) = &self.item_graph else { return format!("{:016x}", self.fingerprint()) };
        let edge = |(at, &[from, to]): (usize, &[_; 2])| {
            let ends = if graph.is_directed() || from <= to { [from, to] } else { [to, from] };
            let columns = [graph.weights(), graph.capacities()].into_iter().filter_map(|values| values.column());
            columns.fold(format!("{} {}", ends[0], ends[1]), |text, column| format!("{text} {}", column.get(at)))
        };
        let mut texts: Vec<_> = graph.edges().iter().enumerate().map(edge).collect();
        texts.sort_unstable();
        format!("{:016x}", digest(texts.iter().chain([&graph.order().to_string(), &self.words])))
    }

    pub(crate) fn shape(&self) -> Option<&'static str> {
        Some(self.item_graph.as_ref()?.shape?.name())
    }

    fn given(&self) -> &[GivenForm] {
        self.item_graph.as_ref().map_or(&[], |item_graph| &item_graph.given)
    }
}
