//! Questions that are ready to be asked, and how their answers are scored.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde_json::Value;
use thoughtloom_core::StrategyInfo;
use thoughtloom_graphs::bench::Benchmark;
use thoughtloom_graphs::{Representation, find_in_text};
use thoughtloom_hints::Hint;
use thoughtloom_runner::{DatasetRecord, RegisteredDataset, Registrar, Result, RunError, Scope, Setting};

use super::loaded::LoadedItems;
use super::options::{DatasetKind, LoadOptions, ScoringRule};
use super::{bbh, custom, detect, gpqa, gracore, gsm8k, gtbench, hybridqa, multihop, nlgraph, puzzles, sample};
use crate::item::{GraphForm, Item};
use crate::scorer::{AnyScorer, Judge, Scorer, Scoring};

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
    /// The options that change what is asked or how it is marked.
    settings: Vec<(Setting, Value)>,
    /// The ids of the items that were not chosen.
    pub(crate) left_out: HashSet<String>,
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
        let LoadedItems { mut items, mut notes } = loaded;
        if items.is_empty() {
            return Err("it holds no questions; check the file".into());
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
        Ok(Self {
            name: name.into(),
            kind,
            items,
            notes,
            rule: options.rule,
            scoring: Scoring { metrics, scorer: None },
            settings,
            left_out: left_out.into_iter().map(|item| item.id).collect(),
        })
    }

    /// Gives a judge the last word on its answers, if they are in words.
    pub fn use_judge(&mut self) {
        use DatasetKind::{Custom, HotpotQa, HybridQa, MoreHopQa};
        if matches!(self.kind, HotpotQa | MoreHopQa | HybridQa | Custom) && !self.has_scorer() {
            self.scoring.metrics.insert(0, Judge.name());
            self.scoring.scorer = Some(AnyScorer::new(Judge));
        }
    }

    /// Has a user's scorer score its answers, in place of its own rule.
    pub fn use_scorer(&mut self, scorer: AnyScorer) {
        self.settings.push((Setting::OwnScorer, scorer.identity().into()));
        self.scoring = Scoring { metrics: vec![scorer.name()], scorer: Some(scorer) };
    }

    /// Whether a judge or a user's scorer scores its answers.
    pub fn has_scorer(&self) -> bool {
        self.scoring.scorer.is_some()
    }

    /// Whether it has an item with this id, chosen or not.
    pub fn has_id(&self, id: &str) -> bool {
        self.left_out.contains(id) || self.items.iter().any(|item| item.id == id)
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
        let scope = Scope { dataset: &self.name, ..Scope::default() };
        let metrics = &self.scoring.metrics;
        for (setting, value) in &self.settings {
            registrar.pin(*setting, scope, value)?;
        }
        registrar.pin(Setting::Metrics, scope, &metrics.join(",").into())?;
        let questions = self.items.iter().map(Item::record).collect();
        registrar.dataset(&DatasetRecord { name: &self.name, metrics, questions, left_out: &self.left_out })
    }
}

/// The primary one first.
fn own_metrics(kind: DatasetKind, rule: Option<ScoringRule>) -> &'static [&'static str] {
    match (kind, rule) {
        (DatasetKind::HotpotQa | DatasetKind::MoreHopQa | DatasetKind::HybridQa, _) => &["exact_match", "f1"],
        (DatasetKind::Custom, Some(ScoringRule::Exact)) => &["exact_match", "f1"],
        (DatasetKind::Custom, Some(ScoringRule::F1)) => &["f1", "exact_match"],
        (DatasetKind::Crosswords, _) => &["letters", "words", "games"],
        _ => &["accuracy"],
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
