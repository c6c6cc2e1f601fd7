//! AdamW with clipping, and the schedule of its learning rate. candle's AdamW cannot save its state.

use std::f64::consts::PI;

use thoughtloom_local::LoraUpdate;

use crate::{Settings, Updates};

const BETAS: [f64; 2] = [0.9, 0.999];
const EPSILON: f32 = 1e-8;

/// The running means of the gradient and of its square, in the order of [`matrices`].
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct AdamW {
    pub moments: [Vec<f32>; 2],
}

pub(crate) fn matrices(updates: &Updates) -> impl Iterator<Item = &Vec<f32>> {
    updates.values().flat_map(|LoraUpdate { a, b }| [a, b])
}

pub(crate) fn matrices_mut(updates: &mut Updates) -> impl Iterator<Item = &mut Vec<f32>> {
    updates.values_mut().flat_map(|LoraUpdate { a, b }| [a, b])
}

pub(crate) fn norm(updates: &Updates) -> f64 {
    matrices(updates).flatten().map(|&value| f64::from(value).powi(2)).sum::<f64>().sqrt()
}

/// It rises in a line, and falls along a cosine. `step` counts from 0, and neither end wastes a step at a rate of zero.
pub(crate) fn learning_rate(settings: &Settings, step: usize, steps: usize) -> f64 {
    let warming = (settings.warmup * steps as f64).ceil() as usize;
    let share = match step.checked_sub(warming) {
        None => (step + 1) as f64 / (warming + 1) as f64,
        Some(since) => (1.0 + (PI * since as f64 / (steps - warming) as f64).cos()) / 2.0,
    };
    settings.learning_rate * share
}

impl AdamW {
    pub fn new(weights: &Updates) -> Self {
        let zeros = vec![0.0; matrices(weights).map(Vec::len).sum()];
        Self { moments: [zeros.clone(), zeros] }
    }

    /// Takes the step that is numbered `step`, from 0.
    pub fn step(&mut self, weights: &mut Updates, gradient: &Updates, step: usize, rate: f64, settings: &Settings) {
        let clip = (settings.max_grad_norm / (norm(gradient) + 1e-6)).min(1.0) as f32;
        let [first_share, second_share] = BETAS.map(|beta| (1.0 - beta) as f32);
        let [first_bias, second_bias] = BETAS.map(|beta| (1.0 - beta.powf(step as f64 + 1.0)) as f32);
        let kept = (1.0 - rate * settings.weight_decay) as f32;
        let rate = rate as f32;
        let [firsts, seconds] = &mut self.moments;
        let slopes = matrices_mut(weights).flatten().zip(matrices(gradient).flatten());
        for ((weight, slope), (first, second)) in slopes.zip(firsts.iter_mut().zip(seconds)) {
            let slope = slope * clip;
            *first += first_share * (slope - *first);
            *second += second_share * (slope * slope - *second);
            *weight = *weight * kept - rate * (*first / first_bias) / ((*second / second_bias).sqrt() + EPSILON);
        }
    }
}

#[cfg(test)]
mod tests {
    use thoughtloom_local::Projection;

    use super::*;

    #[test]
    fn the_rate_warms_up_and_then_follows_a_cosine() {
        let settings = Settings { learning_rate: 3.0, warmup: 0.4, ..Settings::default() };
        let rates: Vec<_> = (0..5).map(|step| format!("{:.2}", learning_rate(&settings, step, 5))).collect();
        assert_eq!(rates, ["1.00", "2.00", "3.00", "2.25", "0.75"]);
    }

    /// The expected weights are those of PyTorch's `AdamW` after `clip_grad_norm_`.
    #[test]
    fn two_clipped_steps_match_pytorch() {
        let of = |a, b| Updates::from([((0, Projection::Up), LoraUpdate { a: vec![a], b: vec![b] })]);
        let mut weights = of(1.0, -2.0);
        let settings = Settings { weight_decay: 0.1, ..Settings::default() };
        let mut optimizer = AdamW::new(&weights);
        for (step, gradient) in [of(3.0, 4.0), of(-0.1, 0.2)].iter().enumerate() {
            optimizer.step(&mut weights, gradient, step, 0.1, &settings);
        }
        let shown: Vec<_> = matrices(&weights).map(|matrix| format!("{:.5}", matrix[0])).collect();
        assert_eq!(shown, ["0.82725", "-2.14226"]);
    }
}
