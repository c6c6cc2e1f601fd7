//! What a benchmark is made from.

use std::ops::RangeInclusive;
use std::str::FromStr;

use strum::{IntoStaticStr, VariantArray};

use super::setting::Setting;
use crate::Representation;

/// The vertex counts that may be asked for.
pub const SIZES: RangeInclusive<usize> = 6..=1000;

/// Which instances a benchmark holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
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
        self.into()
    }
}

impl FromStr for Profile {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        crate::names::by_name(name)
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

impl Benchmark {
    /// The id of a setting's instance, counted from 0.
    pub fn instance_id(&self, setting: Setting, number: usize) -> String {
        let sizes = self.sizes.as_ref().map(|sizes| format!("-n{}-{}", sizes.start(), sizes.end())).unwrap_or_default();
        format!("{}-{}{sizes}/{setting}/{number}", self.profile.name(), self.seed)
    }
}

impl Default for Benchmark {
    fn default() -> Self {
        let settings = Setting::all().collect();
        let representations = Representation::EACH.into();
        Self { settings, representations, per_setting: 600, sizes: None, profile: Profile::default(), seed: 0 }
    }
}
