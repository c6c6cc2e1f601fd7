//! Picking a token by its score.

use llama_cpp_2::token::LlamaToken;
use rand::SeedableRng;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand_chacha::ChaCha8Rng;
use thoughtloom_core::Request;

const TOP_K: usize = 40;
/// A token less likely than this share of the likeliest is never picked. One such slip spoils a whole calculation.
const MIN_P: f32 = 0.05;
const DEFAULT_TEMPERATURE: f64 = 0.7;

pub(super) type Candidate = (LlamaToken, f32);

pub(super) struct Sampler {
    temperature: f32,
    random: ChaCha8Rng,
}

impl Sampler {
    pub fn new(request: &Request) -> Self {
        let seed = u64::from(request.sampling_seed()) << 32 | request.estimated_input_tokens();
        let temperature = request.temperature.unwrap_or(DEFAULT_TEMPERATURE) as f32;
        Self { temperature, random: ChaCha8Rng::seed_from_u64(seed) }
    }

    /// `None` if there are no candidates, or their scores are no numbers.
    pub fn sample(&mut self, candidates: impl Iterator<Item = Candidate>) -> Option<LlamaToken> {
        let best = best_first(candidates);
        let &(likeliest, highest) = best.first()?;
        if self.temperature <= 0.0 {
            return Some(likeliest);
        }
        let weights = best.iter().map(|(_, logit)| ((logit - highest) / self.temperature).exp());
        let weights = WeightedIndex::new(weights.take_while(|&weight| weight >= MIN_P)).ok()?;
        Some(best[weights.sample(&mut self.random)].0)
    }
}

/// The [`TOP_K`] best, in one pass over a vocabulary. Of equals, the earlier comes first.
fn best_first(candidates: impl Iterator<Item = Candidate>) -> Vec<Candidate> {
    let mut best = Vec::<Candidate>::with_capacity(TOP_K + 1);
    let mut threshold = f32::NEG_INFINITY;
    for (token, logit) in candidates {
        if logit > threshold {
            best.insert(best.partition_point(|&(_, better)| better >= logit), (token, logit));
            best.truncate(TOP_K);
            threshold = best.get(TOP_K - 1).map_or(threshold, |&(_, worst)| worst);
        }
    }
    best
}

/// Picks one of some whole replies by their log-probabilities, as a token would be picked.
pub(crate) fn pick(scores: impl IntoIterator<Item = f32>, request: &Request) -> Option<usize> {
    Sampler::new(request).sample((0..).map(LlamaToken).zip(scores)).map(|picked| picked.0 as usize)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(thoughtloom_testkit::seeded(64))]

        #[test]
        fn one_pass_finds_what_a_sort_would(scores in prop::collection::vec(-50_i8..50, 0..200)) {
            let mut all: Vec<_> = (0..).map(LlamaToken).zip(scores.into_iter().map(f32::from)).collect();
            let found = best_first(all.iter().copied());
            all.sort_by(|a, b| b.1.total_cmp(&a.1));
            all.truncate(TOP_K);
            prop_assert_eq!(found, all);
        }
    }
}
