//! One arm's results, summed up from a run file.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use thoughtloom_core::Usage;
use thoughtloom_runner::{Grade, MET_OUTAGE, Result, RunFile};

use super::baseline::Change;
use super::calibration::Calibration;
use super::confusion::Confusion;
use super::repeats::PassRates;
use super::stats::{self, Cluster};

/// How one strategy did with one model and representation on one dataset. Its fields are those of the report's JSON.
#[derive(Debug, Clone, Default, Serialize)]
pub(super) struct Summary {
    pub dataset: String,
    pub strategy: String,
    pub model: Option<String>,
    pub representation: Option<String>,
    /// The name of the user's prompt.
    pub prompt: Option<String>,
    /// The release that began it.
    pub release: String,
    pub prompt_version: u32,
    /// What tells it from the dataset's other arms.
    pub label: String,
    pub items: u64,
    pub correct: u64,
    pub wrong: u64,
    pub unparsed: u64,
    pub truncated: u64,
    pub failed: u64,
    /// Planned, and not yet answered.
    pub pending: u64,
    /// Of those, the ones that met an outage.
    pub outages: u64,
    /// Answers from a run that did less than its method asks, by why it stopped.
    pub cut_short: BTreeMap<String, u64>,
    pub metrics: BTreeMap<String, f64>,
    pub primary_metric: String,
    pub interval: [f64; 2],
    pub constant_guess: f64,
    pub usage: Usage,
    pub judge_usage: Usage,
    /// Whether it could run tools or programs.
    pub has_tools: bool,
    pub tool_calls: u64,
    /// If its strategy states a confidence.
    pub confidence: Option<Calibration>,
    pub median_ms: u64,
    pub p95_ms: u64,
    pub nodes_per_item: f64,
    /// Of the nodes that were classified.
    pub complex_share: Option<f64>,
    pub tasks: BTreeMap<String, Slice>,
    pub splits: BTreeMap<String, Slice>,
    pub sizes: BTreeMap<u32, Slice>,
    /// By the columns that were asked for.
    pub columns: BTreeMap<String, BTreeMap<String, Slice>>,
    pub pass: Vec<PassRates>,
    pub confusion: Vec<Confusion>,
    pub baseline: Option<Change>,
    /// Whether its strategy has other prompts today.
    #[serde(skip)]
    pub has_old_prompts: bool,
    #[serde(skip)]
    pub origin: ArmLocation,
    /// Each item's mean score over its repeats, in the order of [`ItemIndex`].
    #[serde(skip)]
    pub scores: Vec<(u32, f64)>,
}

/// Where an arm is stored.
#[derive(Debug, Clone, Default)]
pub(super) struct ArmLocation {
    pub file: usize,
    pub arm: i64,
    pub rival: Option<i64>,
    pub configuration: Option<String>,
}

/// Some of an arm's items.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub(super) struct Slice {
    pub items: u64,
    pub score: f64,
}

impl Slice {
    pub fn add(&mut self, Self { items, score }: Self) {
        self.items += items;
        self.score += (score - self.score) * items as f64 / self.items as f64;
    }
}

/// Numbers the items of all files, so that the same question has the same number in each.
#[derive(Debug, Default)]
pub(super) struct ItemIndex {
    numbers: HashMap<(u64, i64), u32>,
    /// Each item's cluster, by that of its items which came first.
    pub clusters: Vec<u32>,
    first_of_cluster: HashMap<i64, u32>,
}

impl ItemIndex {
    fn number(&mut self, name: &str, fingerprint: i64, cluster: i64) -> u32 {
        *self.numbers.entry((thoughtloom_core::hash_texts([name]), fingerprint)).or_insert_with(|| {
            let next = self.clusters.len() as u32;
            self.clusters.push(*self.first_of_cluster.entry(cluster).or_insert(next));
            next
        })
    }

    pub fn in_clusters(&self, values: impl Iterator<Item = (u32, f64)>) -> Vec<Cluster> {
        let mut clusters = vec![Cluster::default(); self.clusters.len()];
        for (item, value) in values {
            clusters[self.clusters[item as usize] as usize].add(value);
        }
        clusters.retain(|cluster| cluster.size > 0.0);
        clusters
    }
}

impl Summary {
    /// Every arm of a file, in the order they were entered.
    pub fn read_all(file: &RunFile, number: usize, items: &mut ItemIndex) -> Result<Vec<Self>> {
        let query =
            "SELECT arms.id, datasets.name, metrics, strategy, nullif(model, '') AS model, release, prompt_version,
                nullif(representation, '') AS representation, nullif(prompt, '') AS prompt, planned, matched_by, configuration,
                ('tools', strategy, model) IN (SELECT name, strategy, model FROM settings) AS has_tools
            FROM arms JOIN datasets ON datasets.id = dataset LEFT JOIN models ON models.name = model
            WHERE metrics != '' ORDER BY arms.id";
        let mut arms: Vec<Self> = file.with(|connection| {
            let summarise = |row: &rusqlite::Row<'_>| {
                let metrics: String = row.get("metrics")?;
                let planned: i64 = row.get("planned")?;
                let arm = row.get("id")?;
                let rival = row.get("matched_by")?;
                let configuration = row.get("configuration")?;
                let mut summary = Self {
                    dataset: row.get("name")?,
                    strategy: row.get("strategy")?,
                    model: row.get("model")?,
                    representation: row.get("representation")?,
                    prompt: row.get("prompt")?,
                    has_tools: row.get("has_tools")?,
                    release: row.get("release")?,
                    prompt_version: row.get("prompt_version")?,
                    primary_metric: metrics.split(',').take(1).collect(),
                    metrics: metrics.split(',').map(|name| (name.into(), 0.0)).collect(),
                    origin: ArmLocation { file: number, arm, rival, configuration },
                    ..Self::default()
                };
                summary.add_outcomes(connection, items)?;
                Ok(Self { pending: (planned as u64).saturating_sub(summary.items), ..summary })
            };
            connection.prepare(query)?.query_map([], summarise)?.collect()
        })?;
        for arm in &mut arms {
            arm.confusion = Confusion::of(file, arm.origin.arm)?;
        }
        Ok(arms)
    }

    fn add_outcomes(&mut self, connection: &rusqlite::Connection, items: &mut ItemIndex) -> rusqlite::Result<()> {
        let mut statement = connection.prepare(&format!(
            "SELECT {MET_OUTAGE} AS met_outage, name, fingerprint, cluster, task, split, size, is_commonest, coalesce(new_grade, grade) AS grade,
                coalesce(new_score, score) AS score, coalesce(new_metrics, metrics) AS metrics, calls, input_tokens,
                output_tokens, cached_tokens, thinking_tokens, cost, judge_usage, duration_ms, nodes, classified_nodes, complex_nodes,
                tool_calls, confidence,
                iif(answer IS NULL, NULL, nullif(stop, 'answered')) AS cut_short
            FROM outcomes JOIN questions ON questions.id = question LEFT JOIN remarks ON outcome = outcomes.id
            WHERE arm = ?1 ORDER BY question, repeat",
        ))?;
        let mut scores = Vec::new();
        let mut predictions = Vec::new();
        let mut durations = Vec::new();
        let mut guessed = 0;
        let mut nodes = 0;
        let mut classified_nodes = 0;
        let mut complex_nodes = 0;
        let mut rows = statement.query([self.origin.arm])?;
        while let Some(row) = rows.next()? {
            if row.get("met_outage")? {
                self.outages += 1;
                continue;
            }
            let count = |column: &str| row.get::<_, i64>(column).map(|count| count as u64);
            let score: f64 = row.get("score")?;
            let grade: String = row.get("grade")?;
            scores.push((
                items.number(&row.get::<_, String>("name")?, row.get("fingerprint")?, row.get("cluster")?),
                score,
            ));
            match grade.parse() {
                Ok(Grade::Correct) => self.correct += 1,
                Ok(Grade::Wrong) => self.wrong += 1,
                Ok(Grade::Unparsed) => self.unparsed += 1,
                Ok(Grade::Truncated) => self.truncated += 1,
                Ok(Grade::Failed | Grade::Unscored) | Err(_) => self.failed += 1,
            }
            for (name, score) in
                serde_json::from_str::<HashMap<String, f64>>(&row.get::<_, String>("metrics")?).unwrap_or_default()
            {
                self.metrics.entry(name).and_modify(|sum| *sum += score);
            }
            let mut usage = Usage::default();
            usage.calls = count("calls")?;
            usage.input_tokens = count("input_tokens")?;
            usage.output_tokens = count("output_tokens")?;
            usage.cached_tokens = count("cached_tokens")?;
            usage.thinking_tokens = count("thinking_tokens")?;
            usage.cost = row.get("cost")?;
            self.usage += usage;
            self.judge_usage += row
                .get::<_, Option<String>>("judge_usage")?
                .and_then(|usage| serde_json::from_str(&usage).ok())
                .unwrap_or_default();
            let slice = Slice { items: 1, score };
            if let Some(task) = row.get("task")? {
                self.tasks.entry(task).or_default().add(slice);
            }
            if let Some(split) = row.get("split")? {
                self.splits.entry(split).or_default().add(slice);
            }
            if let Some(size) = row.get("size")? {
                self.sizes.entry(size).or_default().add(slice);
            }
            if let Some(stop) = row.get("cut_short")? {
                *self.cut_short.entry(stop).or_default() += 1;
            }
            if let Some(confidence) = row.get("confidence")? {
                predictions.push((confidence, score));
            }
            self.tool_calls += count("tool_calls")?;
            durations.push(count("duration_ms")?);
            guessed += count("is_commonest")?;
            nodes += count("nodes")?;
            classified_nodes += count("classified_nodes")?;
            complex_nodes += count("complex_nodes")?;
        }
        self.items = scores.len() as u64;
        self.confidence = Calibration::of(&predictions, self.items);
        self.has_tools |= self.tool_calls > 0;
        let divisor = self.items.max(1) as f64;
        for sum in self.metrics.values_mut() {
            *sum /= divisor;
        }
        self.constant_guess = guessed as f64 / divisor;
        self.nodes_per_item = nodes as f64 / divisor;
        self.complex_share = (classified_nodes > 0).then(|| complex_nodes as f64 / classified_nodes as f64);
        self.interval = stats::interval(&items.in_clusters(scores.iter().copied()));
        durations.sort_unstable();
        [self.median_ms, self.p95_ms] =
            [50, 95].map(|percent| durations.get(durations.len() * percent / 100).copied().unwrap_or(0));
        let mean = |repeats: &[(u32, f64)]| {
            (repeats[0].0, repeats.iter().map(|(_, score)| score).sum::<f64>() / repeats.len() as f64)
        };
        let tries = |repeats: &[(u32, f64)]| {
            (repeats.len() as u32, repeats.iter().filter(|&&(_, score)| score == 1.0).count() as u32)
        };
        self.pass = PassRates::of(&scores.chunk_by(|a, b| a.0 == b.0).map(tries).collect::<Vec<_>>());
        self.scores = scores.chunk_by(|a, b| a.0 == b.0).map(mean).collect();
        self.scores.sort_by_key(|&(item, _)| item);
        Ok(())
    }

    /// Its lead on each item that both have answered.
    pub fn differences_from<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (u32, f64)> + 'a {
        let mut others = other.scores.iter().peekable();
        self.scores.iter().filter_map(move |&(item, score)| {
            while others.next_if(|(other, _)| *other < item).is_some() {}
            others.next_if(|(other, _)| *other == item).map(|(_, other)| (item, score - other))
        })
    }

    /// The primary metric.
    pub fn score(&self) -> f64 {
        self.metrics[&self.primary_metric]
    }

    pub fn per_item(&self, total: f64) -> f64 {
        total / self.items.max(1) as f64
    }
}
