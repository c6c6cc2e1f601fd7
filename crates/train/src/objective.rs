//! The two losses, and their gradients over a batch.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::pack::PackedBatch;
use crate::{Example, Llama, Updates};

/// A policy that equals its reference has margins below this, of either sign, and prefers nothing.
const ROUNDING: f64 = 1e-4;

/// What is minimised.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Objective {
    /// The mean surprise at each token of the replies. Prompts do not count.
    Sft,
    /// `-log σ(margin)`, where the margin is `beta` times how much more the chosen reply has gained than the rejected.
    Dpo {
        /// The higher, the less the policy strays from its reference.
        beta: f64,
    },
}

/// How a model does on some examples.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Metrics {
    /// The loss.
    pub loss: f64,
    /// For DPO, the mean margin.
    pub margin: Option<f64>,
    /// For DPO, the share of pairs whose margin is above zero.
    pub accuracy: Option<f64>,
}

impl Objective {
    /// For DPO, how much likelier each pair's chosen reply is than its rejected one, in nats.
    pub fn references(model: &Llama, examples: &[&Example]) -> Result<Vec<f64>> {
        let scores = PackedBatch::all(examples).iter().map(|pack| model.score(pack)).collect::<Result<Vec<_>, _>>()?;
        Ok(scores.concat().chunks(2).map(|pair| pair[0] - pair[1]).collect())
    }

    /// Measures some examples. For DPO, `references` has one for each.
    pub fn measure(self, model: &Llama, examples: &[&Example], references: &[f64]) -> Result<Metrics> {
        self.go_through(model, examples, references, None)
    }

    /// Measures a batch, and gives the loss's gradient with respect to the model's adapter.
    pub fn gradient(self, model: &Llama, examples: &[&Example], references: &[f64]) -> Result<(Metrics, Updates)> {
        let mut gradient = Updates::new();
        Ok((self.go_through(model, examples, references, Some(&mut gradient))?, gradient))
    }

    fn go_through(
        self,
        model: &Llama,
        examples: &[&Example],
        references: &[f64],
        mut gradient: Option<&mut Updates>,
    ) -> Result<Metrics> {
        let packs = PackedBatch::all(examples);
        let mut references = references.iter();
        let tokens = packs.iter().map(|pack| pack.targets.len()).sum::<usize>() as f64;
        let pairs = examples.len() as f64;
        let mut total = Metrics::default();
        let mut slopes_at = |scores: &[f64]| match self {
            Self::Sft => {
                total.loss -= scores.iter().sum::<f64>() / tokens;
                vec![-1.0 / tokens; scores.len()]
            }
            Self::Dpo { beta } => {
                let slopes = |(pair, reference): (&[f64], &f64)| {
                    let margin = beta * (pair[0] - pair[1] - reference);
                    total.loss += ((-margin).max(0.0) + (-margin.abs()).exp().ln_1p()) / pairs;
                    *total.margin.get_or_insert_default() += margin / pairs;
                    *total.accuracy.get_or_insert_default() += f64::from(margin > ROUNDING) / pairs;
                    let slope = beta / (1.0 + margin.exp()) / pairs;
                    [-slope, slope]
                };
                scores.chunks(2).zip(&mut references).flat_map(slopes).collect()
            }
        };
        for pack in &packs {
            match &mut gradient {
                Some(gradient) => {
                    let pass = model.forward(pack)?;
                    let slopes = slopes_at(&pass.log_probabilities);
                    pass.backward(&slopes, gradient)?;
                }
                None => drop(slopes_at(&model.score(pack)?)),
            }
        }
        Ok(total)
    }
}
