//! GT Bench (Xu et al., 2026): 24 tasks in 44 settings, each instance in four representations.
//!
//! Each setting draws from a random stream of its own, so the same seed gives the same bytes on any machine, with any
//! number of threads and whichever other settings are chosen.

mod balanced;
mod draft;
mod paper;
mod record;
mod rng;
mod setting;
mod twins;

use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::str::FromStr;

use foldhash::HashSet;
use rayon::prelude::*;

pub use self::record::VERSION;
use self::rng::SeededRng;
pub use self::setting::Setting;
use crate::{Graph, Query, Representation, Value};

/// The vertex counts that may be asked for.
pub const SIZES: RangeInclusive<usize> = 6..=1000;

/// After this many draws that are all repeats, a setting is taken to have too few graphs.
const TRIES_FOR_A_NEW_INSTANCE: usize = 200;
/// After this many steps in searches that gave up, a size is taken to be beyond the solver.
const MOST_WASTED_STEPS: u64 = 600_000_000;
const MOST_TRIES: usize = 200_000;

/// Which instances a benchmark holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Profile {
    /// Ours: answers are spread, and a graph's size and degrees do not give them away.
    #[default]
    Balanced,
    /// The authors' distribution, in which most yes/no tasks have one answer.
    Paper,
}

impl Profile {
    /// Its name in files and on the command line.
    pub fn name(self) -> &'static str {
        ["balanced", "paper"][self as usize]
    }
}

impl FromStr for Profile {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        crate::by_name(&[Self::Balanced, Self::Paper], Self::name, name)
    }
}

/// What to generate.
#[derive(Debug, Clone)]
pub struct Benchmark {
    /// The settings, in the order they are written.
    pub settings: Vec<Setting>,
    /// The representations in which each instance is written.
    pub representations: Vec<Representation>,
    /// Instances in each setting.
    pub per_setting: usize,
    /// Vertex counts within [`SIZES`], or `None` for each task's own.
    pub sizes: Option<RangeInclusive<usize>>,
    /// The distribution.
    pub profile: Profile,
    /// The seed.
    pub seed: u64,
}

impl Default for Benchmark {
    fn default() -> Self {
        let (settings, representations) = (Setting::all().collect(), Representation::EACH.into());
        Self { settings, representations, per_setting: 600, sizes: None, profile: Profile::default(), seed: 0 }
    }
}

/// A graph, a question about it, and the exact answer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Instance {
    /// The graph.
    pub graph: Graph,
    /// The question.
    pub query: Query,
    /// The answer.
    pub answer: Value,
}

/// Why a benchmark could not be made.
#[derive(Debug, thiserror::Error)]
pub enum BenchError {
    /// A setting has no instances of the sizes asked for that can be built and solved.
    #[error("{0} could not be built and solved exactly at these sizes; choose smaller ones, or leave the task out")]
    Unreachable(Setting),
    /// The output failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Benchmark {
    /// One setting's instances. A smaller `per_setting` gives the first of a larger one's.
    pub fn instances(&self, setting: Setting) -> impl Iterator<Item = Result<Instance, BenchError>> + use<> {
        let own_sizes = setting.usual_size() - 1..=setting.usual_size() + 1;
        let mut maker = InstanceGenerator {
            setting,
            sizes: self.sizes.clone().unwrap_or(own_sizes),
            rng: SeededRng::new(self.seed, setting.stream()),
            seen: HashSet::default(),
            tries: 0,
            wasted_steps: 0,
        };
        let (profile, mut balance) = (self.profile, balanced::Balance::default());
        let next = move |_| {
            (maker.tries, maker.wasted_steps) = (0, 0);
            let instance = match profile {
                Profile::Balanced => balance.next(&mut maker)?,
                Profile::Paper => maker.until_new(paper::draw)?,
            };
            maker.seen.insert(fingerprint(&instance));
            Ok(instance)
        };
        (0..self.per_setting).map(next)
    }

    /// The id of a setting's instance, counted from 0.
    pub fn instance_id(&self, setting: Setting, number: usize) -> String {
        let sizes = self.sizes.as_ref().map(|sizes| format!("-n{}-{}", sizes.start(), sizes.end())).unwrap_or_default();
        format!("{}-{}{sizes}/{setting}/{number}", self.profile.name(), self.seed)
    }

    /// Writes every example as a line of JSON, and says how many there were.
    pub fn write(&self, mut output: impl Write + Send) -> Result<usize, BenchError> {
        // A window of settings is built while the one before it is written.
        let build = |settings: &[Setting]| -> Result<Vec<Vec<_>>, _> {
            settings
                .par_iter()
                .map(|&setting| self.instances(setting).collect())
                .collect::<Vec<_>>()
                .into_iter()
                .collect()
        };
        let mut ready = Vec::new();
        for window in self.settings.chunks(2 * rayon::current_num_threads()).chain([&[][..]]) {
            let write_ready = || {
                ready.iter().try_for_each(|(setting, instances): &(Setting, Vec<Instance>)| {
                    self.write_setting(*setting, instances, &mut output)
                })
            };
            let (written, built) = rayon::join(write_ready, || build(window));
            written?;
            ready = window.iter().copied().zip(built?).collect();
        }
        output.flush()?;
        Ok(self.settings.len() * self.per_setting * self.representations.len())
    }

    fn write_setting(&self, setting: Setting, instances: &[Instance], output: &mut impl Write) -> io::Result<()> {
        const BATCH: usize = 64;
        for (batch, instances) in instances.chunks(BATCH).enumerate() {
            let lines = instances
                .par_iter()
                .enumerate()
                .map(|(at, instance)| record::lines(self, setting, batch * BATCH + at, instance));
            lines.collect::<Vec<_>>().into_iter().try_for_each(|lines| output.write_all(&lines?))?;
        }
        Ok(())
    }
}

/// What one setting's instances are drawn with.
struct InstanceGenerator {
    setting: Setting,
    sizes: RangeInclusive<usize>,
    rng: SeededRng,
    seen: HashSet<u64>,
    /// Draws, and steps in searches that gave up, since the last instance.
    tries: usize,
    wasted_steps: u64,
}

impl InstanceGenerator {
    /// Draws until there is an instance that has not been used, or else one that has.
    fn until_new(&mut self, mut draw: impl FnMut(&mut Self) -> Option<Instance>) -> Result<Instance, BenchError> {
        let mut repeats = 0;
        while self.tries < MOST_TRIES && self.wasted_steps < MOST_WASTED_STEPS {
            self.tries += 1;
            let Some(instance) = draw(self) else { continue };
            repeats += 1;
            if repeats > TRIES_FOR_A_NEW_INSTANCE || !self.seen.contains(&fingerprint(&instance)) {
                return Ok(instance);
            }
        }
        Err(BenchError::Unreachable(self.setting))
    }
}

/// The same for instances that differ only in the order of their edges. It does not depend on the machine.
fn fingerprint(Instance { graph, query, .. }: &Instance) -> u64 {
    let mix = |hash: u64, word: u64| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ (product as u64).rotate_left(23)
    };
    let of_edge = |edge| {
        let ([from, to], [weight, capacity]) = graph.identity(edge);
        [from.into(), to.into(), weight as u64, capacity as u64].into_iter().fold(0x243f_6a88_85a3_08d3, mix)
    };
    let [a, b] = query.pair.unwrap_or_default();
    [graph.order as u64, a.min(b).into(), a.max(b).into()]
        .into_iter()
        .fold((0..graph.edges.len()).map(of_edge).fold(0, u64::wrapping_add), mix)
}
