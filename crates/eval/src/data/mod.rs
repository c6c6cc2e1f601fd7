//! Datasets, from their official formats: a module for each.

mod bbh;
mod custom;
mod detect;
mod download;
mod file;
mod gpqa;
mod gracore;
mod gsm8k;
mod gtbench;
mod hybridqa;
mod multihop;
mod nlgraph;
mod puzzles;
mod sample;
mod table;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::str::FromStr;

use serde_json::Value;
use thoughtloom_graphs::bench::Benchmark;
use thoughtloom_graphs::{Representation, find_in_text};
use thoughtloom_hints::Hint;
use thoughtloom_strategies::BuiltIn;

pub(crate) use self::bbh::key as bbh_key;
pub use self::custom::{Columns, Scorer};
pub use self::download::{Mirrors, download, is_downloadable};
pub(crate) use self::table::Table;
use crate::error::Result;
use crate::item::Form;
use crate::store::Setting;
use crate::{EvalError, Item, score};

/// A dataset's format.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is its benchmark's name")]
pub enum Kind {
    GtBench,
    NlGraph,
    GraCoRe,
    Gpqa,
    HotpotQa,
    MoreHopQa,
    HybridQa,
    Game24,
    Crosswords,
    Gsm8k,
    Bbh,
    /// The user's own questions.
    Custom,
}

const KINDS: [(&str, Kind); 12] = [
    ("gtbench", Kind::GtBench),
    ("nlgraph", Kind::NlGraph),
    ("gracore", Kind::GraCoRe),
    ("gpqa", Kind::Gpqa),
    ("hotpotqa", Kind::HotpotQa),
    ("morehopqa", Kind::MoreHopQa),
    ("hybridqa", Kind::HybridQa),
    ("game24", Kind::Game24),
    ("crosswords", Kind::Crosswords),
    ("gsm8k", Kind::Gsm8k),
    ("bbh", Kind::Bbh),
    ("custom", Kind::Custom),
];

impl Kind {
    /// Its name in results and on the command line.
    pub fn name(self) -> &'static str {
        KINDS[self as usize].0
    }
}

impl FromStr for Kind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        by_name(&KINDS, name)
    }
}

fn by_name<T: Copy>(known: &[(&str, T)], name: &str) -> Result<T, String> {
    let found = known.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
    let names = || known.iter().map(|&(name, _)| name).collect::<Vec<_>>().join(", ");
    found.map(|&(_, value)| value).ok_or_else(|| format!("choose one of {}", names()))
}

/// What a user can say about a dataset.
#[derive(Debug, Clone, Default)]
pub struct LoadOptions {
    /// Its format, if that is not to be detected.
    pub kind: Option<Kind>,
    /// Seeds the order of options, and the sample that a limit takes.
    pub seed: u64,
    /// Leaves options in the file's order, where the right one is always first.
    pub is_unshuffled: bool,
    /// For the Game of 24: only this many puzzles, those that the fewest people solved.
    pub hardest: Option<usize>,
    /// Only these tasks, if any are named.
    pub tasks: Vec<String>,
    /// Only the items with these ids, if any are given.
    pub ids: HashSet<String>,
    /// Only a sample of this many items. A larger sample holds every smaller one.
    pub limit: Option<usize>,
    /// The hashes of instances that have been trained on, which are left out before the limit is taken.
    pub excluded: HashSet<String>,
    /// For the user's own questions: the columns.
    pub columns: Columns,
    /// For the user's own questions: how answers are compared.
    pub scorer: Option<Scorer>,
    /// Whether a judge model has the last word on answers in words.
    pub is_judged: bool,
}

/// What a loader found.
#[derive(Default)]
struct Loaded {
    items: Vec<Item>,
    notes: Vec<String>,
}

impl From<Vec<Item>> for Loaded {
    fn from(items: Vec<Item>) -> Self {
        Self { items, notes: Vec::new() }
    }
}

/// Questions that are ready to be asked.
#[derive(Debug, Clone)]
pub struct Dataset {
    /// A benchmark's name, or that of the user's file.
    pub name: String,
    /// Its format.
    pub kind: Kind,
    /// The chosen items, in a seeded order in which any first few are a fair sample.
    pub items: Vec<Item>,
    /// Judgements made in reading it.
    pub notes: Vec<String>,
    /// The primary one first.
    pub(crate) metrics: Vec<&'static str>,
    /// The options that change what is asked or how it is marked.
    pub(crate) settings: Vec<(Setting, Value)>,
    /// The ids of the items that were not chosen.
    pub(crate) left_out: HashSet<String>,
}

impl Dataset {
    /// Reads a file, or a folder that holds a dataset.
    pub fn load(path: &Path, options: &LoadOptions) -> Result<Self> {
        let (kind, path) = detect::locate(path, options.kind)?;
        let loaded = match kind {
            Kind::GtBench => gtbench::load(&path)?,
            Kind::NlGraph => nlgraph::load(&path)?.into(),
            Kind::GraCoRe => gracore::load(&path, options)?.into(),
            Kind::Gpqa => gpqa::load(&path, options)?,
            Kind::HotpotQa | Kind::MoreHopQa => multihop::load(&path)?.into(),
            Kind::HybridQa => hybridqa::load(&path)?.into(),
            Kind::Game24 => puzzles::load_game24(&path)?,
            Kind::Crosswords => puzzles::load_crosswords(&path)?.into(),
            Kind::Gsm8k => gsm8k::load(&path)?.into(),
            Kind::Bbh => bbh::load(&path)?.into(),
            Kind::Custom => custom::load(&path, options)?,
        };
        let stem = path.file_stem().filter(|_| kind == Kind::Custom).map(|stem| stem.to_string_lossy());
        let mut dataset = Self::new(stem.as_deref().unwrap_or(kind.name()), kind, loaded, options)
            .map_err(|problem| EvalError::in_file(&path, problem))?;
        if kind == Kind::HybridQa {
            hybridqa::attach_tables(&path, &mut dataset.items)?;
        }
        Ok(dataset)
    }

    /// Makes GT Bench without a file.
    pub fn generate(benchmark: &Benchmark, options: &LoadOptions) -> Result<Self> {
        Self::new(Kind::GtBench.name(), Kind::GtBench, gtbench::generate(benchmark)?.into(), options)
            .map_err(EvalError::Input)
    }

    fn new(
        name: &str,
        kind: Kind,
        Loaded { mut items, mut notes }: Loaded,
        options: &LoadOptions,
    ) -> Result<Self, String> {
        if items.is_empty() {
            return Err("it holds no questions; check the file".into());
        }
        notes.extend(name_items(&mut items)?);
        sample::mark_commonest(&mut items);
        let mut metrics = match (kind, options.scorer) {
            (Kind::HotpotQa | Kind::MoreHopQa | Kind::HybridQa, _) | (Kind::Custom, Some(Scorer::Exact)) => {
                vec!["exact_match", "f1"]
            }
            (Kind::Custom, Some(Scorer::F1)) => vec!["f1", "exact_match"],
            (Kind::Crosswords, _) => vec!["letters", "words", "games"],
            _ => vec!["accuracy"],
        };
        let is_in_words = matches!(kind, Kind::HotpotQa | Kind::MoreHopQa | Kind::HybridQa | Kind::Custom);
        metrics.splice(..0, (options.is_judged && is_in_words).then_some(score::judge::METRIC));
        let mut settings =
            vec![(Setting::DatasetKind, kind.name().into()), (Setting::Metrics, metrics.join(",").into())];
        settings.extend(
            (kind == Kind::Custom).then(|| (Setting::Scorer, options.scorer.unwrap_or_default().name().into())),
        );
        settings.extend(
            matches!(kind, Kind::Gpqa | Kind::GraCoRe).then(|| (Setting::Unshuffled, options.is_unshuffled.into())),
        );
        let (mut items, mut left_out) =
            sample::choose(items, options, options.hardest.filter(|_| kind == Kind::Game24))?;
        let chosen = items.len();
        left_out.extend(
            items.extract_if(.., |item| !options.excluded.is_empty() && options.excluded.contains(&item.content())),
        );
        if items.is_empty() {
            return Err(format!(
                "all of its questions have been trained on; take others, as with another {}",
                Hint::Seed
            ));
        }
        notes.extend(
            (items.len() < chosen)
                .then(|| format!("{} of its questions have been trained on, and are left out", chosen - items.len())),
        );
        left_out.extend(items.drain(options.limit.unwrap_or(usize::MAX).min(items.len())..));
        Ok(Self {
            name: name.into(),
            kind,
            items,
            notes,
            metrics,
            settings,
            left_out: left_out.into_iter().map(|item| item.id).collect(),
        })
    }

    /// Whether it has an item with this id, chosen or not.
    pub fn has_id(&self, id: &str) -> bool {
        self.left_out.contains(id) || self.items.iter().any(|item| item.id == id)
    }

    /// The forms that its items come in, in the order they first appear.
    pub fn forms(&self) -> Vec<Form> {
        let mut seen = HashSet::new();
        self.items.iter().flat_map(Item::forms).filter(|&form| seen.insert(form)).collect()
    }

    /// Whether its items have graphs that can be written in any representation.
    pub fn has_graphs(&self) -> bool {
        self.items.iter().any(|item| item.item_graph.is_some())
    }

    /// The forms in which a strategy is asked, if the user has chosen these representations or none.
    pub fn forms_for(&self, strategy: &BuiltIn, chosen: &[Representation]) -> Vec<Form> {
        match (self.has_graphs(), chosen) {
            (true, _) if strategy.picks_representation() => vec![Form::Chosen],
            (true, [_, ..]) => chosen.iter().copied().map(Form::In).collect(),
            (false, _)
                if strategy.needs_graph() && self.items.iter().all(|item| find_in_text(&item.words).is_none()) =>
            {
                Vec::new()
            }
            _ => self.forms(),
        }
    }

    /// Whether a judge has the last word on its answers.
    pub fn is_judged(&self) -> bool {
        self.metrics[0] == score::judge::METRIC
    }
}

/// Names the items that have no id by their content, and checks that ids are unique.
fn name_items(items: &mut [Item]) -> Result<Option<String>, String> {
    let (mut copies, mut repeats) = (HashMap::<u64, usize>::new(), 0);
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
