//! The trait that every scorer implements.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use thoughtloom_core::{Answer, Context, Failure};

use crate::item::Item;
use crate::score::Score;

/// A rule for scoring answers, in place of a dataset's own.
///
/// ```
/// # mod thoughtloom { pub use thoughtloom_core::*; pub use thoughtloom_eval::*; }
/// use thoughtloom::{Answer, Context, Failure, Item, Score, Scorer};
///
/// struct Mentions;
///
/// impl Scorer for Mentions {
///     fn name(&self) -> String {
///         "mentions".into()
///     }
///
///     async fn score(&self, item: &Item, answer: &Answer, _: &Context) -> Result<Score, Failure> {
///         Ok(Score::correct_if(answer.to_string().contains(&item.reference)))
///     }
/// }
/// ```
pub trait Scorer: Send + Sync {
    /// The name of its metric in reports.
    fn name(&self) -> String;

    /// Raise it with any change to how answers are scored. A run file never mixes versions.
    fn version(&self) -> u32 {
        1
    }

    /// Whether it may call a model. If no scorer does, stored answers are scored without starting one.
    fn calls_model(&self) -> bool {
        true
    }

    /// Whatever else decides its scores, such as a pattern. A run file refuses a change to it.
    fn settings(&self) -> String {
        String::new()
    }

    /// The names of any further metrics that its scores of these items have. An error refuses them before any call is made.
    fn more_metrics(&self, items: &[Item]) -> Result<Vec<String>, String> {
        let _ = items;
        Ok(Vec::new())
    }

    /// Scores one answer. Calls through the context go to the judge's model, and are counted apart.
    ///
    /// A fatal failure stops the run, and an outage leaves the item to be run again. Any other makes it `unparsed`.
    fn score(&self, item: &Item, answer: &Answer, cx: &Context) -> impl Future<Output = Result<Score, Failure>> + Send;
}

/// [`Scorer`] in the shape that a trait object needs.
trait DynScorer: Send + Sync {
    fn name(&self) -> String;
    fn version(&self) -> u32;
    fn calls_model(&self) -> bool;
    fn settings(&self) -> String;
    fn more_metrics(&self, items: &[Item]) -> Result<Vec<String>, String>;
    fn score<'a>(
        &'a self,
        item: &'a Item,
        answer: &'a Answer,
        cx: &'a Context,
    ) -> BoxFuture<'a, Result<Score, Failure>>;
}

impl<S: Scorer> DynScorer for S {
    fn name(&self) -> String {
        Scorer::name(self)
    }

    fn version(&self) -> u32 {
        Scorer::version(self)
    }

    fn calls_model(&self) -> bool {
        Scorer::calls_model(self)
    }

    fn settings(&self) -> String {
        Scorer::settings(self)
    }

    fn more_metrics(&self, items: &[Item]) -> Result<Vec<String>, String> {
        Scorer::more_metrics(self, items)
    }

    fn score<'a>(
        &'a self,
        item: &'a Item,
        answer: &'a Answer,
        cx: &'a Context,
    ) -> BoxFuture<'a, Result<Score, Failure>> {
        Box::pin(Scorer::score(self, item, answer, cx))
    }
}

/// A scorer of any type. Cloning is cheap.
#[derive(Clone)]
pub struct AnyScorer(Arc<dyn DynScorer>);

impl AnyScorer {
    /// Hides a scorer's type.
    pub fn new(scorer: impl Scorer + 'static) -> Self {
        Self(Arc::new(scorer))
    }

    /// Its name, version and settings, by which run files and workers know it.
    pub fn identity(&self) -> String {
        let settings = self.0.settings();
        let colon = if settings.is_empty() { "" } else { ": " };
        format!("{}, version {}{colon}{settings}", self.0.name(), self.0.version())
    }
}

impl Scorer for AnyScorer {
    fn name(&self) -> String {
        self.0.name()
    }

    fn version(&self) -> u32 {
        self.0.version()
    }

    fn calls_model(&self) -> bool {
        self.0.calls_model()
    }

    fn settings(&self) -> String {
        self.0.settings()
    }

    fn more_metrics(&self, items: &[Item]) -> Result<Vec<String>, String> {
        self.0.more_metrics(items)
    }

    async fn score(&self, item: &Item, answer: &Answer, cx: &Context) -> Result<Score, Failure> {
        self.0.score(item, answer, cx).await
    }
}

impl std::fmt::Debug for AnyScorer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("AnyScorer").field(&self.0.name()).finish()
    }
}
