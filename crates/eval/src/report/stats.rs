//! Intervals and tests for scores from 0 to 1, where items in one cluster are not independent.

use statrs::distribution::{ContinuousCDF, Normal};

/// The chance of calling equal arms different, over all of a dataset's comparisons together.
pub const ALPHA: f64 = 0.05;
/// The chance of showing a difference, with the number of items that is said to be needed.
pub const POWER: f64 = 0.8;

/// The values of the items that belong together.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Cluster {
    /// Their sum.
    pub sum: f64,
    /// How many there are.
    pub size: f64,
}

impl Cluster {
    /// Adds one item's value.
    pub fn add(&mut self, value: f64) {
        self.sum += value;
        self.size += 1.0;
    }
}

fn quantile(probability: f64) -> f64 {
    Normal::standard().inverse_cdf(probability)
}

/// The count of items, their mean, and the mean's cluster-robust variance with no small-sample correction.
fn moments(clusters: impl Iterator<Item = Cluster> + Clone) -> (f64, f64, f64) {
    let count: f64 = clusters.clone().map(|cluster| cluster.size).sum();
    let mean = clusters.clone().map(|cluster| cluster.sum).sum::<f64>() / count;
    (count, mean, clusters.map(|cluster| (cluster.sum - cluster.size * mean).powi(2)).sum::<f64>() / (count * count))
}

/// Wilson's 95% interval for the mean, at the sample size that independent right-or-wrong items would need for the
/// variance that was seen. For such items it is Wilson's interval exactly.
pub fn interval(clusters: &[Cluster]) -> [f64; 2] {
    if clusters.is_empty() {
        return [0.0, 1.0];
    }
    let (count, mean, variance) = moments(clusters.iter().copied());
    let groups = clusters.len() as f64;
    let corrected = variance * groups / (groups - 1.0) * (count - 1.0) / count;
    let is_right_or_wrong = clusters.iter().all(|cluster| cluster.sum.fract() == 0.0);
    let size = match corrected > 1e-12 {
        true if is_right_or_wrong => (mean * (1.0 - mean) / corrected).min(count),
        true => mean * (1.0 - mean) / corrected,
        false => groups,
    };
    let z = quantile(1.0 - ALPHA / 2.0);
    let centre = (mean + z * z / (2.0 * size)) / (1.0 + z * z / size);
    let reach = z * (mean * (1.0 - mean) / size + z * z / (4.0 * size * size)).sqrt() / (1.0 + z * z / size);
    [(centre - reach).clamp(0.0, mean), (centre + reach).clamp(mean, 1.0)]
}

/// How two arms differ on the same items.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Difference {
    /// The mean difference.
    pub mean: f64,
    /// Its 95% interval, for this pair alone.
    pub interval: [f64; 2],
    /// The chance of so large a difference between equal arms, for this pair alone.
    pub p: f64,
    /// The variance that one item adds to a sum of differences.
    variance_per_item: f64,
}

impl Difference {
    /// From each cluster's differences. There must be some.
    ///
    /// The test is McNemar's, on the clusters' sums. The interval is Bonett and Price's, which adds one win for each side.
    pub fn new(clusters: &[Cluster]) -> Self {
        let (count, mean, _) = moments(clusters.iter().copied());
        let squares: f64 = clusters.iter().map(|cluster| cluster.sum.powi(2)).sum();
        let p = if squares < 1e-12 { 1.0 } else { 2.0 * Normal::standard().sf((mean * count).abs() / squares.sqrt()) };
        let (padded, centre, variance) =
            moments(clusters.iter().copied().chain([1.0, -1.0].map(|sum| Cluster { sum, size: 1.0 })));
        let reach = quantile(1.0 - ALPHA / 2.0) * variance.sqrt();
        Self {
            mean,
            interval: [(centre - reach).max(-1.0), (centre + reach).min(1.0)],
            p,
            variance_per_item: variance * padded,
        }
    }

    /// About how many items would show a true difference of this size, among so many comparisons.
    pub fn items_needed(&self, size: f64, comparisons: usize) -> f64 {
        self.variance_per_item * ((quantile(1.0 - ALPHA / 2.0 / comparisons as f64) + quantile(POWER)) / size).powi(2)
    }
}

/// Holm's correction for making several tests.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<_> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let mut corrected = vec![0.0; p_values.len()];
    let mut highest = 0.0_f64;
    for (rank, &test) in order.iter().enumerate() {
        highest = highest.max(p_values[test] * (p_values.len() - rank) as f64);
        corrected[test] = highest.min(1.0);
    }
    corrected
}
