//! MaAS (Zhang et al., 2025): a controller learns, by policy gradient, which operators to run for each question.

use serde_json::json;
use thoughtloom_strategies::Embedding;
use thoughtloom_strategies::workflow::{Controller, Route, WorkflowFile};

use crate::candidate::Candidate;
use crate::evaluator::{Evaluator, Halt, Part, Rollout};
use crate::search::Search;

const PASSES: usize = 4;
const BATCH: usize = 4;
const ROUTES_FOR_A_QUESTION: usize = 4;
const LEARNING_RATE: f32 = 0.01;

/// How much a route's share of the tokens counts against its share of the score.
const COST_PENALTY: f64 = 0.01;

const SCRIPT: &str = r#"
candidates = []
for layer in route():
    for operator in layer:
        if operator == "direct":
            candidates.append(strategy("io"))
        elif operator == "chain":
            candidates += generate("solve")
        elif operator == "chains":
            candidates += generate("solve", n=3)
        elif operator == "program":
            candidates.append(program())
        elif operator == "refine":
            candidates.append(revise("refine", candidates[-1]))
        elif operator == "choose":
            candidates = [choose(candidates)]
result = choose(candidates) if len(candidates) > 1 else candidates[0]"#;

const PROMPTS: [(&str, &str); 2] =
    [("solve", "Solve the problem."), ("refine", "Check the attempt for mistakes, and solve the problem again.")];

pub(crate) async fn search(search: &mut Search<impl Evaluator>) -> Result<(), Halt> {
    let mut controller = Controller::random(&mut search.rng);
    let mut optimiser = Adam::new(controller.weights.len());
    let mut parent = 0;
    for pass in 1..=PASSES {
        let mut steps = 0;
        // Enough is kept back to score what has been learnt.
        while steps < search.problem.training.len().div_ceil(BATCH)
            && search.budget_left >= BATCH * ROUTES_FOR_A_QUESTION + search.problem.validation.len()
        {
            let gradient = gradient(search, &controller).await?;
            optimiser.ascend(&mut controller.weights, &gradient);
            steps += 1;
        }
        if steps == 0 {
            break;
        }
        let mut file = WorkflowFile::of_script(SCRIPT, &PROMPTS);
        file.controller = Some(controller.clone());
        parent = search.validate(Candidate::new(file, &[parent], format!("the controller after pass {pass}"))).await?;
    }
    Ok(())
}

/// Draws routes for a batch of questions, and runs each as a workflow of its own.
async fn gradient(search: &mut Search<impl Evaluator>, controller: &Controller) -> Result<Vec<f32>, Halt> {
    let mut draws = Vec::<(usize, Embedding, Route, WorkflowFile)>::new();
    for item in search.next_training_items(BATCH) {
        let question = Embedding::of(&search.problem.training[item].question);
        for _ in 0..ROUTES_FOR_A_QUESTION {
            let route = controller.draw(&question, &mut search.rng);
            let script = SCRIPT.replace("route()", &json!(route.operators()).to_string());
            let file = WorkflowFile::of_script(&script, &PROMPTS);
            draws.push((item, question.clone(), route, file));
        }
    }
    let tries: Vec<_> = draws.iter().map(|(item, .., file)| (file, *item)).collect();
    let rollouts = search.run_each(Part::Training, &tries).await?;

    let mut gradient = vec![0.0; controller.weights.len()];
    let weights = rollouts.chunks(ROUTES_FOR_A_QUESTION).flat_map(route_weights);
    for ((_, question, route, _), weight) in draws.iter().zip(weights) {
        controller.add_gradient(question, route, weight as f32, &mut gradient);
    }
    Ok(gradient)
}

/// Each route's share of one question's scores, less a little for its share of the tokens.
fn route_weights(rollouts: &[Rollout]) -> Vec<f64> {
    let share = |rollout: &Rollout, amount: fn(&Rollout) -> f64| {
        let total: f64 = rollouts.iter().map(amount).sum();
        if total > 0.0 { amount(rollout) / total } else { 0.0 }
    };
    let weight = |it| share(it, |it| it.score) - COST_PENALTY * share(it, |it| it.usage.total_tokens() as f64);
    rollouts.iter().map(weight).collect()
}

struct Adam {
    /// The running means of each weight's gradient, and of its square.
    moments: Vec<[f32; 2]>,
    steps: i32,
}

impl Adam {
    const DECAYS: [f32; 2] = [0.9, 0.999];

    fn new(weights: usize) -> Self {
        Self { moments: vec![[0.0; 2]; weights], steps: 0 }
    }

    fn ascend(&mut self, weights: &mut [f32], gradient: &[f32]) {
        self.steps += 1;
        let [first, second] = Self::DECAYS;
        let corrections = Self::DECAYS.map(|decay| 1.0 - decay.powi(self.steps));
        for ((weight, [mean, square]), slope) in weights.iter_mut().zip(&mut self.moments).zip(gradient) {
            *mean = first * *mean + (1.0 - first) * slope;
            *square = second * *square + (1.0 - second) * slope * slope;
            *weight += LEARNING_RATE * (*mean / corrections[0]) / ((*square / corrections[1]).sqrt() + 1e-8);
        }
    }
}
