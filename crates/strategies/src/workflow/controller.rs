//! The controller of MaAS (Zhang et al., 2025), which draws layers of operators for each question.
//!
//! The paper maps each operator's description, and that of the one before it, through a learnt matrix. The descriptions are
//! few and fixed, so their images are learnt directly here, which is the same family of functions.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::embedding::{Embedding, dot, unit};

/// The first three make candidates.
const OPERATORS: [&str; 7] = ["direct", "chain", "chains", "choose", "program", "refine", "exit"];
const GENERATORS: usize = 3;
const EXIT: usize = 6;

const LAYERS: usize = 4;
const WIDTH: usize = 32;

/// A layer's weights are rows of `WIDTH`: one for each dimension of a question, a bias, one for each operator, and one for
/// each operator as the first of the layer before.
const BIAS_ROW: usize = Embedding::DIMENSIONS;
const OPERATOR_ROWS: usize = BIAS_ROW + 1;
const PREVIOUS_ROWS: usize = OPERATOR_ROWS + OPERATORS.len();
const ROWS: usize = PREVIOUS_ROWS + OPERATORS.len();

/// Bare cosines would cap any operator at a probability of 0.55.
const SCALE: f32 = 4.0;

/// A layer draws operators until their probabilities total this.
const ENOUGH: f32 = 0.3;

/// Learnt weights.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "StoredController", into = "StoredController")]
pub struct Controller {
    /// In the order of [`add_gradient`](Self::add_gradient).
    pub weights: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredController {
    embedder: String,
    /// Little-endian floats, in Base64.
    weights: String,
}

/// The operators that were drawn for each layer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Route(Vec<Vec<usize>>);

/// One layer's work on a question. Each vector is a direction and a length.
struct Scores {
    question: (Vec<f32>, f32),
    operators: Vec<(Vec<f32>, f32)>,
    probabilities: Vec<f32>,
}

impl Controller {
    /// One that has learnt nothing.
    pub fn random(rng: &mut impl Rng) -> Self {
        Self { weights: (0..LAYERS * ROWS * WIDTH).map(|_| rng.random_range(-0.1..0.1)).collect() }
    }

    /// Draws a route for a question.
    pub fn draw(&self, question: &Embedding, rng: &mut impl Rng) -> Route {
        let mut layers = Vec::<Vec<usize>>::new();
        while layers.len() < LAYERS && layers.last().is_none_or(|last| !last.contains(&EXIT)) {
            let mut left = self.score(layers.len(), question, layers.last().map(|last| last[0])).probabilities;
            let (mut drawn, mut total) = (Vec::new(), 0.0);
            while total < ENOUGH {
                let mut point = rng.random::<f32>() * (1.0 - total);
                let has_point = |probability: &f32| {
                    point -= probability;
                    point < 0.0
                };
                let operator = left.iter().position(has_point).unwrap_or(EXIT);
                total += std::mem::take(&mut left[operator]);
                drawn.push(operator);
            }
            layers.push(drawn);
        }
        Route(layers)
    }

    /// Adds `weight` times the gradient of the sum of the log-probabilities of a route's operators.
    pub fn add_gradient(&self, question: &Embedding, route: &Route, weight: f32, gradient: &mut [f32]) {
        for (layer, drawn, previous) in route.layers() {
            let Scores { question: (query, query_length), operators, probabilities } =
                self.score(layer, question, previous);
            let mut add = |row: usize, factor: f32, vector: &[f32]| {
                let slots = &mut gradient[(layer * ROWS + row) * WIDTH..][..WIDTH];
                slots.iter_mut().zip(vector).for_each(|(slot, value)| *slot += factor * value);
            };
            let mut by_query = [0.0; WIDTH];
            for (operator, (key, key_length)) in operators.iter().enumerate() {
                let by_logit = f32::from(drawn.contains(&operator)) - drawn.len() as f32 * probabilities[operator];
                let by_cosine = weight * SCALE * by_logit;
                let cosine = dot(&query, key);
                let mut by_key = [0.0; WIDTH];
                for at in 0..WIDTH {
                    by_query[at] += by_cosine * (key[at] - cosine * query[at]) / query_length;
                    by_key[at] = by_cosine * (query[at] - cosine * key[at]) / key_length;
                }
                key_rows(operator, previous).for_each(|(row, factor)| add(row, factor, &by_key));
            }
            query_rows(question).for_each(|(row, factor)| add(row, factor, &by_query));
        }
    }

    fn score(&self, layer: usize, question: &Embedding, previous: Option<usize>) -> Scores {
        let question = self.combine(layer, query_rows(question));
        let operators: Vec<_> =
            (0..OPERATORS.len()).map(|operator| self.combine(layer, key_rows(operator, previous))).collect();
        let odds: Vec<_> = operators.iter().map(|(key, _)| (SCALE * dot(&question.0, key)).exp()).collect();
        let total: f32 = odds.iter().sum();
        Scores { question, operators, probabilities: odds.iter().map(|odds| odds / total).collect() }
    }

    fn combine(&self, layer: usize, rows: impl Iterator<Item = (usize, f32)>) -> (Vec<f32>, f32) {
        let mut sum = [0.0; WIDTH];
        for (row, factor) in rows {
            let weights = &self.weights[(layer * ROWS + row) * WIDTH..][..WIDTH];
            sum.iter_mut().zip(weights).for_each(|(slot, weight)| *slot += factor * weight);
        }
        unit(&sum)
    }
}

/// The rows whose sum is a question's vector, each with its factor.
fn query_rows(question: &Embedding) -> impl Iterator<Item = (usize, f32)> {
    question.0.iter().copied().enumerate().filter(|&(_, value)| value != 0.0).chain([(BIAS_ROW, 1.0)])
}

/// The same for an operator's vector.
fn key_rows(operator: usize, previous: Option<usize>) -> impl Iterator<Item = (usize, f32)> {
    [OPERATOR_ROWS + operator]
        .into_iter()
        .chain(previous.map(|previous| PREVIOUS_ROWS + previous))
        .map(|row| (row, 1.0))
}

impl Route {
    /// The names of the operators to run. The first layer starts with one that makes a candidate, or is a direct answer.
    pub fn operators(&self) -> Vec<Vec<&'static str>> {
        let mut layers = self.0.clone();
        layers[0].sort_by_key(|&operator| operator >= GENERATORS);
        if layers[0][0] >= GENERATORS || layers[0].contains(&EXIT) {
            layers[0] = vec![0];
        }
        let names = |layer: Vec<usize>| layer.into_iter().filter(|&it| it != EXIT).map(|it| OPERATORS[it]).collect();
        layers.into_iter().map(names).filter(|layer: &Vec<_>| !layer.is_empty()).collect()
    }

    /// Each layer's number, its operators, and the first operator of the one before.
    fn layers(&self) -> impl Iterator<Item = (usize, &[usize], Option<usize>)> {
        let previous = |layer: usize| Some(self.0[layer.checked_sub(1)?][0]);
        self.0.iter().enumerate().map(move |(layer, drawn)| (layer, &drawn[..], previous(layer)))
    }
}

impl From<Controller> for StoredController {
    fn from(controller: Controller) -> Self {
        let bytes: Vec<_> = controller.weights.iter().flat_map(|weight| weight.to_le_bytes()).collect();
        Self { embedder: Embedding::NAME.into(), weights: STANDARD.encode(bytes) }
    }
}

impl TryFrom<StoredController> for Controller {
    type Error = String;

    fn try_from(StoredController { embedder, weights }: StoredController) -> Result<Self, String> {
        if embedder != Embedding::NAME {
            return Err(format!("this build has no embedder {embedder:?}; upgrade Thoughtloom"));
        }
        let bytes = STANDARD.decode(weights).unwrap_or_default();
        let weights: Vec<_> = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        if weights.len() != LAYERS * ROWS * WIDTH || !weights.iter().all(|weight| weight.abs() < 1e6) {
            return Err("the controller's weights are damaged; copy them again from what `tune` wrote".into());
        }
        Ok(Self { weights })
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;

    use super::*;

    fn log_probability(controller: &Controller, question: &Embedding, route: &Route) -> f32 {
        let of_layer = |(layer, drawn, previous): (_, &[usize], _)| {
            let probabilities = controller.score(layer, question, previous).probabilities;
            drawn.iter().map(|&operator| probabilities[operator].ln()).sum::<f32>()
        };
        route.layers().map(of_layer).sum()
    }

    #[test]
    fn the_gradient_agrees_with_finite_differences() {
        let rng = &mut ChaCha8Rng::seed_from_u64(1);
        let question = Embedding::of("How many legs have three spiders?");
        let route = Route(vec![vec![1, 4], vec![5], vec![3, 6]]);
        let controller = Controller::random(rng);
        let mut gradient = vec![0.0; controller.weights.len()];
        controller.add_gradient(&question, &route, 1.0, &mut gradient);
        for _ in 0..5 {
            let direction = Controller::random(rng).weights;
            let moved = |step: f32| {
                let weights =
                    controller.weights.iter().zip(&direction).map(|(weight, by)| weight + step * by).collect();
                log_probability(&Controller { weights }, &question, &route)
            };
            let slope = (moved(0.01) - moved(-0.01)) / 0.02;
            assert!((slope - dot(&gradient, &direction)).abs() < 0.02, "{slope}");
        }
    }

    #[test]
    fn a_route_starts_with_a_candidate_and_ends_at_its_exit() {
        let operators = |layers: &[&[usize]]| Route(layers.iter().map(|layer| layer.to_vec()).collect()).operators();
        assert_eq!(operators(&[&[5, 1], &[4, 6]]), [vec!["chain", "refine"], vec!["program"]]);
        assert_eq!(operators(&[&[3], &[6]]), [["direct"]]);
        assert_eq!(operators(&[&[2, 6]]), [["direct"]]);
    }
}
