//! The solvers against brute force, known values and the published instances.

mod brute_force;

use std::collections::BTreeSet;

use brute_force::Small;
use proptest::prelude::*;
use thoughtloom_graphs::{Attribute, Graph, Query, SearchLimit, Solution, SolveError, Task, Value, Witness, solve};

fn query(task: Task, pair: [u32; 2]) -> Query {
    Query { root: Some(0), ..Query::new(task, task.takes_pair().then_some(pair)) }
}

fn answer(graph: &Graph, task: Task) -> Result<String, SolveError> {
    solve(graph, &query(task, [0, graph.order() as u32 - 1]), &SearchLimit::steps(200_000_000))
        .map(|solution| solution.value.text(graph))
}

fn small(
    orders: std::ops::RangeInclusive<usize>,
    most_edges: usize,
    least_weight: i64,
) -> impl Strategy<Value = (Small, [u32; 2])> {
    orders.prop_flat_map(move |order| {
        let edges = prop::collection::vec((0..order, 0..order, least_weight..4, 0..3_i64), 0..=most_edges);
        (
            (edges, any::<bool>()).prop_map(move |(edges, is_directed)| Small { order, edges, is_directed }),
            [0..order as u32, 0..order as u32],
        )
    })
}

/// Checks that the witness is what it claims to be, and shows the answer.
fn check_witness(small: &Small, query: &Query, Solution { value, witness, .. }: &Solution) {
    let (graph, task) = (small.graph(), query.task);
    let joins = |a: &u32, b: &u32| small.joins(*a as usize, *b as usize);
    let number = value.text(&graph).parse::<usize>().ok();
    match witness {
        Some(Witness::Path { vertices }) => {
            // The path between two vertices of a directed tree first climbs against its edges.
            let may_step = |a, b| joins(a, b) || (task == Task::TreeLca && joins(b, a));
            assert!(vertices.windows(2).all(|step| may_step(&step[0], &step[1])), "{task}");
            let (steps, distinct, is_closed) =
                (vertices.len() - 1, BTreeSet::from_iter(vertices).len(), vertices.first() == vertices.last());
            assert!(match task {
                Task::Bipartite => is_closed && steps % 2 == 1,
                Task::MinCycle => is_closed && Some(steps) == number && distinct == steps,
                Task::EulerianPath | Task::EulerianCircuit =>
                    steps == small.edges.len() && (is_closed || task == Task::EulerianPath),
                Task::HamiltonianPath => distinct == small.order && steps + 1 == distinct,
                Task::HamiltonianCircuit => distinct == small.order && steps == distinct && is_closed,
                Task::TreeDiameter => Some(steps) == number && distinct == steps + 1,
                _ => Some([vertices[0], vertices[steps]]) == query.pair,
            });
        }
        Some(Witness::Set { vertices }) if task != Task::Connectivity && task != Task::TreeCentroid => {
            assert_eq!(Some(vertices.len()), number);
            assert!(
                vertices.iter().all(|a| vertices.iter().all(|b| a == b || joins(a, b) == (task == Task::MaxClique)))
            );
        }
        Some(Witness::Groups { groups }) if task == Task::Bipartite => {
            assert!(groups.iter().all(|side| side.iter().all(|a| side.iter().all(|b| !joins(a, b)))));
        }
        Some(Witness::Edges { edges }) if task == Task::MinCut => {
            let (cut, left): (Vec<_>, Vec<_>) =
                small.edges.iter().partition(|edge| edges.contains(&[edge.0 as u32, edge.1 as u32]));
            assert_eq!(Some(cut.iter().map(|edge: &(_, _, _, i64)| edge.3 as usize).sum()), number);
            assert_eq!(
                Small { edges: left, ..small.clone() }.answer(&Query { task: Task::Connectivity, ..*query }).unwrap(),
                "no"
            );
        }
        Some(Witness::Edges { edges }) if task != Task::BridgeCount => {
            assert_eq!(answer(&Graph::numbered(small.order, edges.clone()), Task::SpanningTreeCount).unwrap(), "1");
        }
        Some(Witness::Flow { flows }) => {
            let inflow = |vertex: u32| {
                flows
                    .iter()
                    .map(|(from, to, amount)| {
                        amount.to_string().parse::<i64>().unwrap()
                            * (i64::from(*to == vertex) - i64::from(*from == vertex))
                    })
                    .sum::<i64>()
            };
            assert!((0..small.order as u32).all(|vertex| query.pair.unwrap().contains(&vertex) || inflow(vertex) == 0));
            assert_eq!(
                small.answer(&Query { task: Task::MaxFlow, ..*query }),
                Some(inflow(query.pair.unwrap()[1]).to_string())
            );
        }
        _ => {}
    }
}

fn check(small: &Small, pair: [u32; 2], tasks: &[Task]) {
    let graph = small.graph();
    for query in tasks.iter().map(|&task| query(task, pair)) {
        let solved = solve(&graph, &query, &SearchLimit::default());
        let expected = (!small.is_directed || query.task.allows_direction()).then(|| small.answer(&query)).flatten();
        assert_eq!(solved.as_ref().ok().map(|solution| solution.value.text(&graph)), expected, "{}", query.task);
        solved.iter().for_each(|solution| check_witness(small, &query, solution));
    }
}

proptest! {
    #![proptest_config(thoughtloom_testkit::seeded(300))]

    #[test]
    fn every_task_agrees_with_brute_force((small, pair) in small(1..=5, 7, 0)) {
        check(&small, pair, Task::GT_BENCH);
    }

    #[test]
    fn the_searches_agree_with_brute_force_on_larger_graphs((mut small, pair) in small(6..=8, 26, 0)) {
        let mut seen = BTreeSet::new();
        small.edges.retain(|&(a, b, ..)| a != b && seen.insert(if small.is_directed { (a, b) } else { (a.min(b), a.max(b)) }));
        use Task::*;
        check(&small, pair, &[HamiltonianPath, HamiltonianCircuit, MaxClique, MaxIndependentSet, MinCycle, CycleCount, MinCut]);
    }

    #[test]
    fn trees_agree_with_brute_force(parents in prop::collection::vec(any::<prop::sample::Index>(), 1..10), pair: [prop::sample::Index; 2], spare: [prop::sample::Index; 2]) {
        let order = parents.len() + 1;
        let edges = parents.iter().zip(1..).map(|(parent, child)| (child - 1 - parent.index(child.min(3)), child, parent.index(1000) as i64 % 3, 1)).collect();
        let mut tree = Small { order, edges, is_directed: false };
        check(&tree, pair.map(|vertex| vertex.index(order) as u32), &Task::GT_BENCH[20..]);
        tree.edges.push((spare[0].index(order), spare[1].index(order), 2, 1));
        check(&tree, [0, 0], &[Task::SecondMst]);
    }

    #[test]
    fn negative_weights_get_the_right_answer_or_a_refusal((small, pair) in small(2..=5, 6, -2)) {
        check(&small, pair, &[Task::Mst, Task::SecondMst]);
        let is_acyclic = small.is_directed && small.answer(&query(Task::MinCycle, pair)).unwrap() == "-1";
        for task in [Task::ShortestPath, Task::MinCostMaxFlow] {
            if is_acyclic || solve(&small.graph(), &query(task, pair), &SearchLimit::default()).is_ok() {
                check(&small, pair, &[task]);
            }
        }
    }
}

fn where_joined(order: u32, joins: impl Fn(u32, u32) -> bool) -> Graph {
    Graph::numbered(
        order as usize,
        (0..order).flat_map(|b| (0..b).map(move |a| [a, b])).filter(|&[a, b]| joins(a, b)).collect(),
    )
}

#[test]
fn the_second_tree_looks_past_a_tie() {
    let triangle = where_joined(3, |_, _| true).with_values(Attribute::of([1, 2, 2]), Attribute::Absent);
    assert_eq!(answer(&triangle, Task::SecondMst).unwrap(), "4");
}

#[test]
fn counts_go_past_64_bits() {
    assert_eq!(
        answer(&where_joined(30, |_, _| true), Task::SpanningTreeCount).unwrap(),
        format!("{}{}", 3_u64.pow(28), "0".repeat(28))
    );
    assert_eq!(answer(&where_joined(12, |_, _| true), Task::CycleCount).unwrap(), "59740609");
}

#[test]
fn dense_graphs_without_a_tour_are_settled_without_trying_every_path() {
    let three_cliques_on_two_hubs = where_joined(60, |a, b| a < 2 || a % 3 == b % 3);
    assert_eq!(answer(&where_joined(61, |a, _| a < 30), Task::HamiltonianCircuit).unwrap(), "no");
    assert_eq!(answer(&three_cliques_on_two_hubs, Task::HamiltonianCircuit).unwrap(), "no");
    assert_eq!(answer(&three_cliques_on_two_hubs, Task::HamiltonianPath).unwrap(), "yes");
}

#[test]
fn a_clique_is_found_among_vertices_of_low_degree() {
    let graph = where_joined(900, |a, b| a >= 895 || (b < 895 && (b - a) % 2 == 1 && b - a < 20));
    assert_eq!(answer(&graph, Task::MaxClique).unwrap(), "5");
}

#[test]
fn depth_does_not_overflow_the_stack() {
    let order = 200_000;
    let path = Graph::numbered(order, (1..order as u32).map(|vertex| [vertex - 1, vertex]).collect());
    let path = path.with_values(Attribute::of(vec![2; order - 1]), Attribute::of(vec![3; order - 1]));
    let expected =
        "yes yes -1 2 100000 yes no ? no 199999 199999 0 0 1 399998 399998 -1 3 3 1199994 199999 100000 1 100000";
    assert_eq!(
        Task::GT_BENCH.iter().map(|&task| answer(&path, task).unwrap_or("?".into())).collect::<Vec<_>>().join(" "),
        expected
    );
}

#[test]
fn a_search_stops_at_its_limit() {
    for task in [Task::CycleCount, Task::MaxClique, Task::MaxIndependentSet, Task::SpanningTreeCount] {
        let graph = where_joined(200, |a, b| (a * b * (a + 7 * b)) % 211 < 100);
        assert_eq!(
            solve(&graph, &query(task, [0, 0]), &SearchLimit::time(std::time::Duration::ZERO)),
            Err(SolveError::OutOfTime),
            "{task}"
        );
    }
}

#[test]
#[ignore = "reads public data"]
fn the_220_published_instances_have_their_textbook_answers() {
    let titles = "Connectivity,Bipartite,Minimum Cycle,Maximum Clique,Maximum Independent Set,Eulerian Path,Eulerian Circuit,\
        Hamiltonian Path,Hamiltonian Circuit,Biconnected Components,Bridge Count,Triangle Count,Cycle Count,Spanning Tree Count,\
        Shortest Path,Minimum Spanning Tree,Second MST,Maximum Flow,Minimum Cut,Min Cost Max Flow,Tree Diameter,Tree Centroid,\
        Tree LCA,Tree Max Independent Set";
    let facts = std::fs::read_to_string(thoughtloom_testkit::public_data("gtbench/facts.jsonl")).unwrap();
    assert_eq!(facts.lines().count(), 220);
    for line in facts.lines() {
        let fact: serde_json::Value = serde_json::from_str(line).unwrap();
        let task = Task::ALL[titles.split(',').position(|title| fact["task"] == title).unwrap()];
        let graph = thoughtloom_graphs::read(line, &Default::default()).unwrap().graph;
        let pair = task.takes_pair().then(|| [0, 1].map(|end| graph.find(&fact["vertices"][end].to_string()).unwrap()));
        let value: Value = solve(&graph, &Query::new(task, pair), &SearchLimit::default()).unwrap().value;
        assert_eq!(
            serde_json::to_string(&value.named(&graph)).unwrap(),
            fact["independent_answer"].to_string(),
            "{line}"
        );
    }
}
