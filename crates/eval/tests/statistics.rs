//! The statistics against scipy and statsmodels, and in simulation.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;
use thoughtloom_eval::stats::{ALPHA, Cluster, Difference, holm, interval};

const TRIALS: usize = 3000;

fn numbers(list: &Value) -> Vec<f64> {
    serde_json::from_value(list.clone()).unwrap()
}

fn cluster(values: impl IntoIterator<Item = f64>) -> Cluster {
    let mut cluster = Cluster::default();
    values.into_iter().for_each(|value| cluster.add(value));
    cluster
}

#[track_caller]
fn assert_near(ours: &[f64], theirs: &Value) {
    assert!(
        ours.len() == numbers(theirs).len()
            && ours.iter().zip(numbers(theirs)).all(|(ours, theirs)| (ours - theirs).abs() < 1e-9),
        "{ours:?} {theirs}"
    );
}

/// `benchmarks/statistics_cases.py` prints the cases.
#[test]
fn fixed_cases_match_scipy_and_statsmodels() {
    let cases: Value = serde_json::from_str(include_str!("fixtures/statistics.json")).unwrap();
    let clusters = |case: &Value| {
        case["clusters"].as_array().unwrap().iter().map(|values| cluster(numbers(values))).collect::<Vec<_>>()
    };
    for case in cases["intervals"].as_array().unwrap() {
        assert_near(&interval(&clusters(case)), &case["interval"]);
    }
    for case in cases["differences"].as_array().unwrap() {
        let difference = Difference::new(&clusters(case));
        assert_near(&difference.interval, &case["interval"]);
        assert_near(&[difference.p], &Value::from(vec![case["p"].clone()]));
    }
    assert_near(&holm(&numbers(&cases["holm"][0])), &cases["holm"][1]);
}

fn share(mut trial: impl FnMut(&mut ChaCha8Rng) -> bool) -> f64 {
    let mut dice = ChaCha8Rng::seed_from_u64(1);
    (0..TRIALS).filter(|_| trial(&mut dice)).count() as f64 / TRIALS as f64
}

/// An arm's scores on graphs of `size` questions each. It is good or bad at a whole graph, and right half the time.
fn arm(dice: &mut ChaCha8Rng, graphs: usize, size: usize) -> Vec<Cluster> {
    let of_graph = |_| {
        let ease = if dice.random() { 0.9 } else { 0.1 };
        cluster((0..size).map(|_| dice.random_bool(ease).into()))
    };
    (0..graphs).map(of_graph).collect()
}

fn differ(first: &[Cluster], second: &[Cluster]) -> Difference {
    Difference::new(
        &first.iter().zip(second).map(|(a, b)| Cluster { sum: a.sum - b.sum, size: a.size }).collect::<Vec<_>>(),
    )
}

#[test]
fn equal_strategies_are_called_different_about_one_time_in_twenty() {
    for (graphs, size) in [(30, 1), (200, 1), (40, 6)] {
        let called = share(|dice| differ(&arm(dice, graphs, size), &arm(dice, graphs, size)).p < ALPHA);
        let covered = share(|dice| matches!(interval(&arm(dice, graphs, size)), [..=0.5, 0.5..=1.0]));
        println!("{graphs} graphs of {size}: called different {called:.3}, covered {covered:.3}");
        assert!((0.035..0.065).contains(&called) && (0.93..0.975).contains(&covered), "{called} {covered}");
    }
}

#[test]
fn among_five_equal_strategies_any_pair_is_called_different_no_more_often() {
    let called = share(|dice| {
        let arms = [(); 5].map(|()| arm(dice, 60, 1));
        let pairs = (0..5).flat_map(|second| (0..second).map(move |first| (first, second)));
        holm(&pairs.map(|(first, second)| differ(&arms[first], &arms[second]).p).collect::<Vec<_>>())
            .iter()
            .any(|&p| p < ALPHA)
    });
    println!("five strategies: {called:.3}");
    assert!((0.02..0.06).contains(&called), "{called}");
}

#[test]
fn the_items_said_to_be_needed_show_the_difference_four_times_in_five() {
    let difference = |dice: &mut ChaCha8Rng, items: usize| {
        Difference::new(
            &(0..items)
                .map(|_| cluster([f64::from(dice.random_bool(0.65)) - f64::from(dice.random_bool(0.5))]))
                .collect::<Vec<_>>(),
        )
    };
    let needed = difference(&mut ChaCha8Rng::seed_from_u64(2), 5000).items_needed(0.15, 1) as usize;
    let shown = share(|dice| difference(dice, needed).p < ALPHA);
    assert!((0.75..0.85).contains(&shown), "{needed} {shown}");
}
