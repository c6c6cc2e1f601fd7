//! What holds for AGoT whatever a model replies, and whenever.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use proptest::prelude::*;
use serde_json::json;
use thoughtloom_core::{Budget, ModelError, Reply, Request, RunSettings, Trace};
use thoughtloom_strategies::Agot;
use thoughtloom_testkit::{Scripted, block_on_paused, fields, seeded};

/// A number below `bound` that depends on the request and the salt alone.
fn roll(request: &Request, salt: impl Hash, bound: u64) -> u64 {
    let mut hasher = DefaultHasher::new();
    (&request.messages, request.sample, salt).hash(&mut hasher);
    hasher.finish() % bound
}

/// Replies with too many thoughts or none, parents that cannot be, early finals, garbage and outages.
fn unruly_reply(request: &Request, seed: u64) -> Result<Reply, ModelError> {
    let roll = |salt: (&str, u64), bound| roll(request, (seed, salt), bound);
    let thought = |index| {
        let parents: Vec<_> =
            (0..roll(("parents", index), 4)).map(|n| roll(("parent", index * 9 + n), 12) as i64 - 2).collect();
        json!({"title": "t", "content": roll(("content", index), 999).to_string(), "parents": parents, "final": roll(("final", index), 8) == 0})
    };
    let reply = match (roll(("fault", 0), 16), fields(request).as_slice()) {
        (0, _) => return Err(ModelError::Failed("down".into())),
        (1, _) => json!("prose"),
        (2, _) => json!({"unexpected": true}),
        (_, ["complex"]) => json!({"complex": roll(("complex", 0), 2) == 0}),
        (_, [.., "thoughts"]) => {
            json!({"strategy": "s", "thoughts": (0..roll(("count", 0), 6)).map(thought).collect::<Vec<_>>()})
        }
        (_, [.., "parents"]) => thought(0),
        _ => json!(roll(("answer", 0), 999)),
    };
    Ok(Reply::new(reply.to_string()))
}

#[derive(Debug, Clone, Copy)]
struct Case {
    depth: usize,
    layers: usize,
    nodes: usize,
    budget: Budget,
    replies: u64,
}

prop_compose! {
    fn case()(
        (depth, layers, nodes) in (0..=2_usize, 1..=3_usize, 1..=3_usize),
        calls in proptest::option::of(1..80_u64),
        tokens in proptest::option::weighted(0.3, 500..60_000_u64),
        replies: u64,
    ) -> Case {
        let mut budget = Budget::default();
        (budget.max_calls, budget.max_total_tokens) = (calls, tokens);
        Case { depth, layers, nodes, budget, replies }
    }
}

/// The trace, and how many requests reached the model.
fn solve(case: Case, arrival_order: u64) -> (Trace, u64) {
    let model = Scripted::new(move |request| unruly_reply(request, case.replies))
        .taking(move |request| Duration::from_millis(roll(request, arrival_order, 1000)))
        .shared();
    let strategy = Agot::default().max_depth(case.depth).max_layers(case.layers).max_nodes(case.nodes);
    let trace = block_on_paused(
        RunSettings { budget: case.budget, ..RunSettings::new(model.clone()) }.solve(&strategy, &"Why?".into()),
    );
    (trace, model.requests().len() as u64)
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_replies_give_an_acyclic_graph_within_the_limits(case in case()) {
        let (trace, requests) = solve(case, 0);
        prop_assert_eq!(trace.usage.calls, requests);
        prop_assert!(requests <= case.budget.max_calls.unwrap_or(u64::MAX));
        prop_assert!(trace.usage.total_tokens() <= case.budget.max_total_tokens.unwrap_or(u64::MAX));
        for node in &trace.nodes {
            let (owner, layer) = (node.id.owner(), node.id.layer());
            prop_assert!(node.id.depth() <= case.depth + 1);
            prop_assert!(layer < case.layers || (layer == case.layers && node.is_final));
            prop_assert!(trace.graph(&owner).filter(|other| other.id.layer() == layer).count() <= case.nodes);
            for parent in &node.parents {
                prop_assert!(trace.node(parent).is_some() && parent.owner() == owner && parent.layer() < layer);
            }
        }
        prop_assert_eq!(Trace::from_json(&trace.to_json()).unwrap(), trace);
    }

    #[test]
    fn the_order_of_replies_changes_nothing(case in case(), first: u64, second: u64) {
        let outcome = |(trace, _): (Trace, u64)| (trace.nodes, trace.answer, trace.stop, trace.reason, trace.usage);
        prop_assert_eq!(outcome(solve(case, first)), outcome(solve(case, second)));
    }
}
