//! GT Bench (Xu et al., 2026): 24 tasks in 44 settings, each instance in four representations.
//!
//! Each setting draws from a random stream of its own, so the same seed gives the same bytes on any machine, with any
//! number of threads and whichever other settings are chosen.

mod balanced;
mod draft;
mod generator;
mod options;
mod paper;
mod record;
mod rng;
mod setting;
mod twins;

use std::io::{self, Write};

use foldhash::HashSet;
use rayon::prelude::*;

pub use self::generator::{BenchError, Instance};
use self::generator::{InstanceGenerator, fingerprint};
pub use self::options::{Benchmark, Profile, SIZES};
pub use self::record::VERSION;
use self::rng::SeededRng;
pub use self::setting::Setting;

impl Benchmark {
    /// One setting's instances. A smaller `per_setting` gives the first of a larger one's.
    pub fn instances(&self, setting: Setting) -> impl Iterator<Item = Result<Instance, BenchError>> + use<> {
        let own_sizes = setting.usual_size() - 1..=setting.usual_size() + 1;
        let mut generator = InstanceGenerator {
            setting,
            sizes: self.sizes.clone().unwrap_or(own_sizes),
            rng: SeededRng::new(self.seed, setting.stream()),
            seen: HashSet::default(),
            tries: 0,
            wasted_steps: 0,
        };
        let profile = self.profile;
        let mut balance = balanced::AnswerBalancer::default();
        let next = move |_| {
            generator.tries = 0;
            generator.wasted_steps = 0;
            let instance = match profile {
                Profile::Balanced => balance.next(&mut generator)?,
                Profile::Paper => generator.until_new(paper::draw)?,
            };
            generator.seen.insert(fingerprint(&instance));
            Ok(instance)
        };
        (0..self.per_setting).map(next)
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
