//! How well a strategy's confidence predicts that it is right.

use serde::Serialize;

/// What an arm's confidences are worth.
#[derive(Debug, Clone, Serialize)]
pub(super) struct Calibration {
    /// The chance that a right answer has a higher confidence than a wrong one. `None` unless there are both.
    pub auroc: Option<f64>,
    /// The mean squared difference between confidence and score.
    pub brier: f64,
    /// From answering everything to answering only the surest.
    pub abstaining: Vec<Threshold>,
}

/// What comes of answering only where the confidence is at least so high.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(super) struct Threshold {
    pub confidence: f64,
    /// The share of all items that are answered.
    pub answered: f64,
    /// The mean score of those.
    pub accuracy: f64,
}

/// One result's confidence and score.
pub(super) type Prediction = (f64, f64);

impl Calibration {
    /// `items` also counts those with no confidence, which are abstained from at any threshold.
    pub fn of(predictions: &[Prediction], items: u64) -> Option<Self> {
        if predictions.is_empty() {
            return None;
        }
        let squares = predictions.iter().map(|(confidence, score)| (confidence - score).powi(2));
        Some(Self {
            auroc: auroc(predictions),
            brier: squares.sum::<f64>() / predictions.len() as f64,
            abstaining: thresholds(predictions, items),
        })
    }
}

/// Each tenth at which the answered items change.
fn thresholds(predictions: &[Prediction], items: u64) -> Vec<Threshold> {
    let mut thresholds = Vec::<Threshold>::new();
    for confidence in (0..10).map(|tenths| f64::from(tenths) / 10.0) {
        let scores: Vec<_> =
            predictions.iter().filter(|&&(own, _)| own >= confidence).map(|&(_, score)| score).collect();
        let answered = scores.len() as f64 / items as f64;
        if scores.is_empty() {
            break;
        }
        thresholds.pop_if(|lower| lower.answered == answered);
        thresholds.push(Threshold { confidence, answered, accuracy: scores.iter().sum::<f64>() / scores.len() as f64 });
    }
    thresholds
}

/// Ties count half, and only a full score is right.
fn auroc(predictions: &[Prediction]) -> Option<f64> {
    let mut sorted = predictions.to_vec();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut right = 0.0;
    let mut wrong = 0.0;
    let mut ordered_pairs = 0.0;
    for tied in sorted.chunk_by(|a, b| a.0 == b.0) {
        let right_here = tied.iter().filter(|&&(_, score)| score == 1.0).count() as f64;
        let wrong_here = tied.len() as f64 - right_here;
        ordered_pairs += right_here * (wrong + wrong_here / 2.0);
        right += right_here;
        wrong += wrong_here;
    }
    (right * wrong > 0.0).then(|| ordered_pairs / (right * wrong))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn confidence_is_judged_by_its_order_and_by_what_abstaining_gains() {
        let found = Calibration::of(&[(0.9, 1.0), (0.9, 1.0), (0.5, 1.0), (0.5, 0.0), (0.25, 0.0)], 10).unwrap();
        assert_eq!(found.auroc, Some(5.5 / 6.0));
        assert!((found.brier - 0.5825 / 5.0).abs() < 1e-12);
        let rows: Vec<_> = found.abstaining.iter().map(|row| (row.confidence, row.answered, row.accuracy)).collect();
        assert_eq!(rows, [(0.2, 0.5, 0.6), (0.5, 0.4, 0.75), (0.9, 0.2, 1.0)]);
        assert_eq!(Calibration::of(&[(0.9, 1.0)], 1).unwrap().auroc, None);
    }
}
