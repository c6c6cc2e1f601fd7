//! What a strategy is asked.

use std::any::Any;
use std::sync::Arc;

use crate::{Image, Message, Part, Role, Schema};

/// A conversation that ends in a request, with any documents, pictures and the shape its answer must take.
///
/// A plain string converts into one. Cloning is cheap.
#[derive(Debug, Clone)]
pub struct Question {
    earlier: Vec<Message>,
    documents: Vec<Document>,
    request: Vec<Part>,
    schema: Option<Schema>,
    attachments: Vec<Arc<dyn Any + Send + Sync>>,
}

/// A text that a question is to be answered from.
#[derive(Debug, Clone)]
pub struct Document {
    /// Often that of its file.
    pub name: Arc<str>,
    /// With the tags that prompts put around it.
    tagged: Arc<str>,
}

impl Document {
    /// Its text.
    pub fn text(&self) -> &str {
        let (_, text) = self.tagged.split_once('\n').expect("its opening tag is one line");
        &text[..text.len() - CLOSING_TAG.len()]
    }
}

const CLOSING_TAG: &str = "\n</document>";

/// The question of a whole conversation, whose last turn is the request.
pub fn question_of(mut turns: Vec<Message>) -> Question {
    let empty = Question::new("");
    let request = turns.pop().map(|last| last.parts).filter(|parts| !parts.is_empty()).unwrap_or(empty.request);
    Question { earlier: turns, request, ..empty }
}

impl Question {
    /// A question of one turn.
    pub fn new(text: impl AsRef<str>) -> Self {
        let request = vec![Part::Text(text.as_ref().into())];
        Self { earlier: Vec::new(), documents: Vec::new(), request, schema: None, attachments: Vec::new() }
    }

    /// Adds standing instructions, which every call sees.
    #[must_use]
    pub fn system(self, text: impl AsRef<str>) -> Self {
        self.earlier_turn(Role::System, text.as_ref())
    }

    /// Adds an earlier exchange of the conversation. Add them oldest first.
    #[must_use]
    pub fn exchange(self, user: impl AsRef<str>, assistant: impl AsRef<str>) -> Self {
        self.earlier_turn(Role::User, user.as_ref()).earlier_turn(Role::Assistant, assistant.as_ref())
    }

    /// Adds a document to answer from.
    #[must_use]
    pub fn context(mut self, name: impl AsRef<str>, text: impl AsRef<str>) -> Self {
        let name = name.as_ref();
        let text = text.as_ref().trim_end();
        let tagged = format!("<document name={name:?}>\n{text}{CLOSING_TAG}").into();
        self.documents.push(Document { name: name.into(), tagged });
        self
    }

    /// Adds a picture, such as one of media type `image/png`.
    #[must_use]
    pub fn image(mut self, media_type: &str, bytes: &[u8]) -> Self {
        self.request.push(Part::Image(Image::from_bytes(media_type, bytes)));
        self
    }

    /// Adds a picture that the provider fetches.
    #[must_use]
    pub fn image_url(mut self, url: &str) -> Self {
        self.request.push(Part::Image(Image::from_url(url)));
        self
    }

    /// Requires the final answer to fit a schema. Without one the answer is text.
    #[must_use]
    pub fn answer_schema(mut self, schema: Schema) -> Self {
        self.schema = Some(schema);
        self
    }

    /// Attaches a value for strategies that know its type. Models never see it.
    #[must_use]
    pub fn attach(mut self, value: impl Any + Send + Sync) -> Self {
        self.attachments.push(Arc::new(value));
        self
    }

    /// The attached value of this type, if there is one.
    pub fn attachment<T: Any>(&self) -> Option<&T> {
        self.attachments.iter().rev().find_map(|value| value.downcast_ref())
    }

    /// The same question with other words for its request. Its documents, pictures, turns and schema stay.
    #[must_use]
    pub fn restated(&self, text: impl AsRef<str>) -> Self {
        let pictures = self.request.iter().filter(|part| part.as_text().is_none()).cloned();
        Self { request: [Part::Text(text.as_ref().into())].into_iter().chain(pictures).collect(), ..self.clone() }
    }

    /// The words of the request, without documents or earlier turns.
    pub fn text(&self) -> String {
        Message { role: Role::User, parts: self.request.clone() }.text()
    }

    /// The schema that the final answer must fit, if any.
    pub fn schema(&self) -> Option<&Schema> {
        self.schema.as_ref()
    }

    /// Its documents.
    #[doc(hidden)]
    pub fn documents(&self) -> &[Document] {
        &self.documents
    }

    /// The same question with only the documents that are wanted.
    #[doc(hidden)]
    #[must_use]
    pub fn keeping_documents(mut self, is_wanted: impl Fn(&Document) -> bool) -> Self {
        self.documents.retain(is_wanted);
        self
    }

    pub(crate) fn without_schema(self) -> Self {
        Self { schema: None, ..self }
    }

    fn earlier_turn(mut self, role: Role, text: &str) -> Self {
        self.earlier.push(Message::new(role, text));
        self
    }

    pub(crate) fn earlier(&self) -> &[Message] {
        &self.earlier
    }

    /// Documents lead, so that several questions about them share a prefix.
    pub(crate) fn last_turn(&self) -> Message {
        let documents = self.documents.iter().map(|document| Part::Text(document.tagged.clone()));
        Message { role: Role::User, parts: documents.chain(self.request.iter().cloned()).collect() }
    }
}

impl From<&str> for Question {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl From<String> for Question {
    fn from(text: String) -> Self {
        Self::new(text)
    }
}
