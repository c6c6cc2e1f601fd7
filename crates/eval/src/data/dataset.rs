//! Questions that are ready to be asked, and how their answers are scored.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde_json::Value;
use thoughtloom_core::{Question, StrategyInfo};
use thoughtloom_graphs::bench::Benchmark;
use thoughtloom_graphs::{Representation, find_in_text};
use thoughtloom_hints::Hint;
use thoughtloom_runner::{DatasetRecord, RegisteredDataset, Registrar, Result, RunError, Scope, Setting};

use super::loaded::LoadedItems;
use super::options::{DatasetKind, LoadOptions, ScoringRule};
use super::{bbh, custom, detect, gpqa, gracore, gsm8k, gtbench, hybridqa, multihop, nlgraph, puzzles, sample};
use crate::framing::{Framing, Prompts, QUESTION};
use crate::item::{GraphForm, Item};
use crate::score::AnswerKey;
use crate::scorer::{AnyScorer, BuiltInScorer, Judge, Scorer, Scoring};

/// Questions that are ready to be asked.
#[derive(Debug, Clone)]
pub struct Dataset {
    /// A benchmark's name, or that of the user's file.
    pub name: String,
    /// Its format.
    pub kind: DatasetKind,
    /// The chosen items, in a seeded order in which any first few are a fair sample.
    pub items: Vec<Item>,
    /// Judgements made in reading it.
    pub notes: Vec<String>,
    /// How the user chose to have its answers compared.
    pub rule: Option<ScoringRule>,
    pub(crate) scoring: Scoring,
    /// There is at least one.
    pub(crate) framings: Vec<Framing>,
    /// The options that change what is asked or how it is marked.
    settings: Vec<(Setting, Value)>,
    /// The ids of the items that were not chosen. `None` if they are named by their content, so that any may come and go.
    pub(crate) left_out: Option<HashSet<String>>,
}

impl Dataset {
    /// Reads a file, or a folder that holds a dataset.
    pub fn load(path: &Path, options: &LoadOptions) -> Result<Self> {
        let (kind, path) = detect::locate(path, options.kind)?;
        let loaded = match kind {
            DatasetKind::GtBench => gtbench::load(&path)?,
            DatasetKind::NlGraph => nlgraph::load(&path)?.into(),
            DatasetKind::GraCoRe => gracore::load(&path, options)?.into(),
            DatasetKind::Gpqa => gpqa::load(&path, options)?,
            DatasetKind::HotpotQa | DatasetKind::MoreHopQa => multihop::load(&path)?.into(),
            DatasetKind::HybridQa => hybridqa::load(&path)?.into(),
            DatasetKind::Game24 => puzzles::load_game24(&path)?,
            DatasetKind::Crosswords => puzzles::load_crosswords(&path)?.into(),
            DatasetKind::Gsm8k => gsm8k::load(&path)?.into(),
            DatasetKind::Bbh => bbh::load(&path)?.into(),
            DatasetKind::Custom => custom::load(&path, options)?,
        };
        let stem = path.file_stem().filter(|_| kind == DatasetKind::Custom).map(|stem| stem.to_string_lossy());
        let mut dataset = Self::new(stem.as_deref().unwrap_or(kind.name()), kind, loaded, options)
            .map_err(|problem| RunError::in_file(&path, problem))?;
        if kind == DatasetKind::HybridQa {
            hybridqa::attach_tables(&path, &mut dataset.items)?;
        }
        Ok(dataset)
    }

    /// Makes GT Bench without a file.
    pub fn generate(benchmark: &Benchmark, options: &LoadOptions) -> Result<Self> {
        Self::new(DatasetKind::GtBench.name(), DatasetKind::GtBench, gtbench::generate(benchmark)?.into(), options)
            .map_err(RunError::Input)
    }

    pub(super) fn new(
        name: &str,
        kind: DatasetKind,
        loaded: LoadedItems,
        options: &LoadOptions,
    ) -> Result<Self, String> {
        let LoadedItems { mut items, mut notes, template_columns, has_field_columns } = loaded;
        if items.is_empty() {
            return Err("it holds no questions; check the file".into());
        }
        if kind != DatasetKind::Custom {
            check_templates(&items, &options.prompts)?;
        }
        notes.extend(name_items(&mut items)?);
        sample::mark_commonest(&mut items);

        let hardest = options.hardest.filter(|_| kind == DatasetKind::Game24);
        let (mut items, mut left_out) = sample::choose(items, options, hardest)?;
        if !options.excluded.is_empty() {
            let chosen = items.len();
            left_out.extend(items.extract_if(.., |item| options.excluded.contains(&item.content())));
            if items.is_empty() {
                return Err(format!(
                    "all of its questions have been trained on; take others, as with another {}",
                    Hint::Seed
                ));
            }
            if items.len() < chosen {
                notes.push(format!("{} of its questions have been trained on, and are left out", chosen - items.len()));
            }
        }
        left_out.extend(items.drain(options.limit.unwrap_or(usize::MAX).min(items.len())..));

        let mut settings = vec![(Setting::DatasetKind, kind.name().into())];
        match kind {
            DatasetKind::Custom => {
                settings.push((Setting::Scorer, options.rule.unwrap_or_default().stored_name().into()));
            }
            DatasetKind::Gpqa | DatasetKind::GraCoRe => {
                settings.push((Setting::Unshuffled, options.is_unshuffled.into()));
            }
            _ => {}
        }
        let metrics = own_metrics(kind, options.rule).iter().map(|&name| name.into()).collect();
        let mut dataset = Self {
            name: name.into(),
            kind,
            items,
            notes,
            rule: options.rule,
            scoring: Scoring { metrics, scorers: Vec::new() },
            framings: options.prompts.framings(template_columns.as_deref())?,
            settings,
            left_out: Some(left_out.into_iter().map(|item| item.id).collect()),
        };
        if has_field_columns && options.rule.is_none() {
            dataset.use_scorers(&[AnyScorer::new("fields".parse::<BuiltInScorer>()?)])?;
        }
        Ok(dataset)
    }

    /// Questions that have no right answers, and are asked in their order.
    pub(crate) fn unscored(name: &str, items: Vec<Item>, framing: Framing) -> Self {
        Self {
            name: name.into(),
            kind: DatasetKind::Custom,
            items,
            notes: Vec::new(),
            rule: None,
            scoring: Scoring { metrics: Vec::new(), scorers: Vec::new() },
            framings: vec![framing],
            settings: Vec::new(),
            left_out: None,
        }
    }

    /// Gives a judge the last word on its answers, if they are in words.
    pub fn use_judge(&mut self) {
        use DatasetKind::{Custom, HotpotQa, HybridQa, MoreHopQa};
        if matches!(self.kind, HotpotQa | MoreHopQa | HybridQa | Custom) && !self.has_scorer() {
            self.scoring.metrics.insert(0, Judge.name());
            self.scoring.scorers.push(AnyScorer::new(Judge));
        }
    }

    /// Has these score its answers, in place of its own rule. The first gives the grade.
    pub fn use_scorers(&mut self, scorers: &[AnyScorer]) -> Result<(), String> {
        let mut metrics = Vec::new();
        for scorer in scorers {
            let name = scorer.name();
            let more = scorer.more_metrics(&self.items).map_err(|problem| {
                format!("the scorer {name} cannot score {}: {problem}; mend that, or choose another", self.name)
            })?;
            for metric in [name].into_iter().chain(more) {
                if metric.is_empty() || metric.contains(',') {
                    return Err(format!("{metric:?} cannot name a scorer; use a word with no comma"));
                }
                if metrics.contains(&metric) {
                    return Err(format!("two scorers are called {metric}; give one a name, as in NAME={metric}:…"));
                }
                metrics.push(metric);
            }
        }
        let identities: Vec<_> = scorers.iter().map(AnyScorer::identity).collect();
        self.settings.retain(|(setting, _)| *setting != Setting::OwnScorer);
        self.settings.push((Setting::OwnScorer, identities.join("; ").into()));
        self.scoring = Scoring { metrics, scorers: scorers.into() };
        Ok(())
    }

    /// Whether a judge or other scorers score its answers.
    pub fn has_scorer(&self) -> bool {
        !self.scoring.scorers.is_empty()
    }

    /// Whether any of those may call a model.
    pub fn calls_judge(&self) -> bool {
        self.scoring.scorers.iter().any(Scorer::calls_model)
    }

    /// Whether it has metrics, but nothing to score by.
    pub fn lacks_answers(&self) -> bool {
        !self.scoring.metrics.is_empty() && self.items.iter().any(|item| matches!(item.key, AnswerKey::Missing))
    }

    /// Whether it has an item with this id, chosen or not.
    pub fn has_id(&self, id: &str) -> bool {
        self.has_left_out(id) || self.items.iter().any(|item| item.id == id)
    }

    pub(crate) fn has_left_out(&self, id: &str) -> bool {
        self.left_out.as_ref().is_some_and(|ids| ids.contains(id))
    }

    /// What a strategy is asked of an item, under each of the user's prompts.
    pub fn questions<'d>(
        &'d self,
        item: &'d Item,
        form: GraphForm,
    ) -> impl Iterator<Item = Result<Question, String>> + 'd {
        self.framings.iter().map(move |framing| framing.question(item, form))
    }

    /// Some of its items, by their positions, as a dataset of another name.
    #[must_use]
    pub fn part(&self, name: String, positions: &[usize]) -> Self {
        let items = positions.iter().map(|&at| self.items[at].clone()).collect();
        Self { name, items, left_out: Some(HashSet::new()), ..self.clone() }
    }

    /// How many prompts each item is asked under.
    pub fn prompt_count(&self) -> usize {
        self.framings.len()
    }

    /// The forms that its items come in, in the order they first appear.
    pub fn forms(&self) -> Vec<GraphForm> {
        let mut seen = HashSet::new();
        self.items.iter().flat_map(Item::forms).filter(|&form| seen.insert(form)).collect()
    }

    /// Whether its items have graphs that can be written in any representation.
    pub fn has_graphs(&self) -> bool {
        self.items.iter().any(|item| item.item_graph.is_some())
    }

    /// The forms in which a strategy is asked, if the user has chosen these representations or none.
    pub fn forms_for(&self, strategy: &StrategyInfo, chosen: &[Representation]) -> Vec<GraphForm> {
        if !self.has_graphs() {
            let is_idle = strategy.needs_graph && self.items.iter().all(|item| find_in_text(&item.words).is_none());
            return if is_idle { Vec::new() } else { self.forms() };
        }
        match chosen {
            _ if strategy.picks_representation => vec![GraphForm::Chosen],
            [] => self.forms(),
            _ => chosen.iter().copied().map(GraphForm::In).collect(),
        }
    }

    /// Checks its settings and its questions against a run file, and enters what is new.
    pub(crate) fn register(&self, registrar: &Registrar<'_>) -> Result<RegisteredDataset> {
        self.pin_scoring(registrar)?;
        for framing in self.framings.iter().filter(|framing| !framing.name.is_empty()) {
            let scope = Scope { dataset: &self.name, agent: &framing.name, ..Scope::default() };
            registrar.pin(Setting::Prompt, scope, &framing.hash().into())?;
        }
        let questions = self.items.iter().map(Item::record).collect();
        let metrics = &self.scoring.metrics;
        registrar.dataset(&DatasetRecord { name: &self.name, metrics, questions, left_out: self.left_out.as_ref() })
    }

    /// Records the settings that say how it is marked.
    pub(crate) fn pin_scoring(&self, registrar: &Registrar<'_>) -> Result {
        let scope = Scope { dataset: &self.name, ..Scope::default() };
        for (setting, value) in &self.settings {
            registrar.pin(*setting, scope, value)?;
        }
        registrar.pin(Setting::Metrics, scope, &self.scoring.metrics.join(",").into())
    }
}

/// The primary one first.
fn own_metrics(kind: DatasetKind, rule: Option<ScoringRule>) -> &'static [&'static str] {
    match kind {
        DatasetKind::HotpotQa | DatasetKind::MoreHopQa | DatasetKind::HybridQa => &["exact_match", "f1"],
        DatasetKind::Custom => rule.unwrap_or_default().metrics(),
        DatasetKind::Crosswords => &["letters", "words", "games"],
        _ => &["accuracy"],
    }
}

/// Refuses the templates that a benchmark cannot fill.
fn check_templates(items: &[Item], prompts: &Prompts) -> Result<(), String> {
    if !prompts.templates.is_empty() && items.iter().any(|item| item.item_graph.is_some()) {
        return Err(format!("strategies word its graphs for themselves; leave {} out", Hint::Prompt));
    }
    match prompts.names().find(|name| !name.eq_ignore_ascii_case(QUESTION)) {
        Some(name) => {
            Err(format!("a benchmark has no column {name:?}; its prompts may name only {{{{ {QUESTION} }}}}"))
        }
        None => Ok(()),
    }
}

/// Names the items that have no id by their content, and checks that ids are unique.
fn name_items(items: &mut [Item]) -> Result<Option<String>, String> {
    let mut copies = HashMap::<u64, usize>::new();
    let mut repeats = 0;
    for item in items.iter_mut().filter(|item| item.id.is_empty()) {
        let hash = item.fingerprint();
        let copy = copies.entry(hash).and_modify(|copies| *copies += 1).or_insert(1);
        item.id = if *copy == 1 { format!("{hash:016x}") } else { format!("{hash:016x}-{copy}") };
        item.cluster = item.cluster.or(Some(hash));
        repeats += usize::from(*copy > 1);
    }
    let mut ids = HashSet::new();
    match items.iter().find(|item| !ids.insert(&item.id)) {
        Some(item) => Err(format!("two questions have the id {:?}; give each its own", item.id)),
        None => Ok((repeats > 0).then(|| format!("{repeats} of the questions repeat earlier ones, and are kept"))),
    }
}
