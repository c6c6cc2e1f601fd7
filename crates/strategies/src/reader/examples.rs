//! Worked readings. A small model names the first task whatever it is asked, unless it has just seen a similar question.

use std::collections::BTreeSet;

use thoughtloom_graphs::Task::{self, *};

/// A question of each task, and other words that such questions use.
fn example(task: Task) -> (&'static str, &'static str) {
    match task {
        Connectivity => {
            ("Is there any way to get from SOURCE to TARGET?", "connected reachable linked route exists component")
        }
        Bipartite => {
            ("Can the nodes be split into two sides with no edge inside a side?", "colourable colorable teams odd")
        }
        MinCycle => ("How long is the smallest cycle?", "girth fewest loop ring circuit"),
        MaxClique => ("How big is the biggest clique?", "complete subgraph mutual everyone pairwise adjacent"),
        MaxIndependentSet => {
            ("How many nodes can be picked with no two adjacent?", "stable independence strangers none")
        }
        EulerianPath => ("Is there a trail along every edge once?", "euler stroke pen street road cross"),
        EulerianCircuit => {
            ("Is there a closed trail along every edge once?", "euler cycle tour back home begin street road")
        }
        HamiltonianPath => ("Is there a route through each node once?", "hamilton traceable city"),
        HamiltonianCircuit => {
            ("Is there a round trip through each node once?", "hamilton cycle loop back home salesman city")
        }
        BiconnectedComponents => ("How many blocks has the graph?", "articulation 2-connected pieces"),
        BridgeCount => ("How many links are bridges?", "cut edges critical failure split isthmus"),
        TriangleCount => ("How many triangles are there?", "three triples trios triads 3"),
        CycleCount => ("How many different cycles are there?", "loops simple distinct total"),
        SpanningTreeCount => ("How many different spanning trees are there?", "kirchhoff ways"),
        ShortestPath => ("How long is the shortest way from SOURCE to TARGET?", "far fastest quickest dijkstra travel"),
        Mst => ("What does a minimum spanning tree weigh?", "kruskal prim cheapest cable wire cost"),
        SecondMst => ("What does the second lightest spanning tree weigh?", "next runner-up minimum"),
        MaxFlow => {
            ("How much can be sent at most from SOURCE to TARGET?", "maximum throughput bandwidth pump water units")
        }
        MinCut => ("What is the minimum cut between SOURCE and TARGET?", "disconnect sever isolate"),
        MinCostMaxFlow => ("What does the cheapest maximum flow from SOURCE to TARGET cost?", "minimum ship price pay"),
        TreeDiameter => ("What is the tree's diameter?", "farthest furthest apart leaves"),
        TreeCentroid => ("Which node is the tree's centroid?", "centre center balance remove half subtree"),
        TreeLca => ("Which ancestor of both SOURCE and TARGET is deepest?", "shared nearest parent manager"),
        TreeMaxIndependentSet => ("How many nodes of the tree can be picked with no two adjacent?", "parent child"),
    }
}

/// The starts of a text's words, which is enough to match `cycles` with `cycle`.
fn stems(text: &str) -> BTreeSet<String> {
    let stem = |word: &str| word.to_lowercase().trim_end_matches('s').chars().take(5).collect();
    let is_filler = |stem: &String| {
        ["", "a", "an", "the", "i", "of", "what", "thi", "graph", "doe", "in", "that", "it", "be"]
            .contains(&stem.as_str())
    };
    text.split(|c: char| !c.is_alphanumeric()).map(stem).filter(|stem| !is_filler(stem)).collect()
}

/// The `count` examples that share the rarest words with a question, the closest last.
pub(super) fn closest(question: &str, count: usize) -> Vec<(Task, &'static str)> {
    let vocabulary =
        Task::ALL.map(|task| stems(&[task.name(), task.summary(), example(task).0, example(task).1].join(" ")));
    let rarity = |stem: &String| (25.0 / vocabulary.iter().filter(|words| words.contains(stem)).count() as f64).ln();
    let asked = stems(question);
    let closeness = |task: Task| {
        let words = &vocabulary[task as usize];
        words.intersection(&asked).map(rarity).sum::<f64>() / (words.len() as f64).powf(0.25)
    };
    let mut tasks = Task::ALL;
    tasks.sort_by(|&a, &b| closeness(b).total_cmp(&closeness(a)));
    tasks[..count].iter().rev().map(|&task| (task, example(task).0)).collect()
}
