//! Choosing how the executor is shown the graph.

use schemars::JsonSchema;
use serde::Deserialize;
use thoughtloom_core::{Message, Prompt, Question};
use thoughtloom_graphs::GraphProblem;
use thoughtloom_graphs::Representation::{self, Al, Am, Nl, Sl};
use thoughtloom_graphs::Shape::{self, Dense, Sparse, Tree};
use thoughtloom_graphs::Task::{self, *};

use crate::graph_problem;

/// All that every call shares comes first, so that training reads it once for a whole batch.
const SYSTEM: &str = "Choose the form of graph that a solver without code will find easiest: nl (sentences), sl (a table of \
    edges), al (adjacency lists) or am (an adjacency matrix). Reply as {\"representation\": FORM}.";

/// How the Graph Theory Agent picks a representation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Selector {
    /// By the paper's table.
    Heuristic,
    /// A model picks.
    Prompted,
    /// The question's own stays.
    None,
}

impl Selector {
    pub const NAMES: [(&str, Self); 3] =
        [("heuristic", Self::Heuristic), ("prompted", Self::Prompted), ("none", Self::None)];
}

/// The best representation for each setting in the paper's §4.1 and appendix C.
pub fn heuristic(task: Option<Task>, shape: Shape) -> Representation {
    // The paper asks its other tasks of sparse and dense graphs only, and a tree is sparse.
    let density = if shape == Dense { Dense } else { Sparse };
    match task.map(|task| (task, density)) {
        Some((Mst, Sparse) | (SecondMst, _)) => Sl,
        Some((task, _)) if task.needs_tree() => Sl,
        Some((Bipartite | BridgeCount | MinCycle | MaxClique | TriangleCount, Sparse)) => Nl,
        Some((EulerianPath | MaxIndependentSet, _) | (CycleCount, Sparse)) => Am,
        Some((MaxClique | Connectivity | Bipartite | MaxFlow, Dense)) => Am,
        Some((HamiltonianPath | HamiltonianCircuit | ShortestPath, _) | (BridgeCount, Dense)) => Al,
        Some((Connectivity | MaxFlow | MinCut | MinCostMaxFlow, Sparse)) => Al,
        _ => match shape {
            Tree => Sl,
            Dense => Am,
            Sparse => Nl,
        },
    }
}

/// It holds the task and the graph's statistics alone, so that it is short enough to train on a CPU.
pub(super) fn prompt(question: &Question, problem: &GraphProblem) -> Prompt {
    let GraphProblem { graph, wording, task, shape, .. } = problem;
    let task = task.map_or(wording.as_str(), |task| task.name());
    let kind = if graph.is_directed() { ", directed" } else { "" };
    let summary = format!(
        "Task: {task}\nGraph: {}{kind}, {} vertices, {} edges",
        shape.name(),
        graph.order(),
        graph.edges().len()
    );
    Prompt::new("selector", &question.restated(summary), "").system(SYSTEM).showing_shape()
}

/// What a model is sent to pick a representation for a question, if that has a graph.
pub fn selector_prompt(question: &Question) -> Option<Vec<Message>> {
    Some(thoughtloom_core::conversation(&prompt(question, &graph_problem::of(question).ok()?)))
}

/// The reply that picks a representation.
pub fn selector_reply(representation: Representation) -> String {
    format!(r#"{{"representation": "{}"}}"#, representation.name())
}

#[derive(Debug, Deserialize, JsonSchema)]
pub(super) struct Choice {
    representation: RepresentationName,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum RepresentationName {
    Nl,
    Sl,
    Al,
    Am,
}

impl Choice {
    pub fn representation(self) -> Representation {
        Representation::EACH[self.representation as usize]
    }
}

#[cfg(test)]
mod tests {
    use thoughtloom_graphs::bench::Setting;

    use super::*;

    #[test]
    fn each_of_the_44_settings_has_the_papers_representation() {
        let row = |shape| {
            let settings = Setting::all().filter(|setting| setting.shape == shape);
            settings.map(|setting| heuristic(Some(setting.task), shape).name()).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(row(Sparse), "al nl nl nl am am nl al al nl nl nl am nl al sl sl al al al");
        assert_eq!(row(Dense), "am am am am am am am al al am al am am am al am sl am am am");
        assert_eq!(row(Tree), "sl sl sl sl");
        assert_eq!([Tree, Dense, Sparse].map(|shape| heuristic(None, shape)), [Sl, Am, Nl]);
    }
}
