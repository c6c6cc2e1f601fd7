//! Which answers a vote takes for the same.

use serde_json::{Value, json};
use thoughtloom_answers::AnswerComparer;

/// The winning answer, and its votes.
fn winner(question: &str, answers: &[&str]) -> (String, usize) {
    let values: Vec<Value> = answers.iter().map(|&answer| answer.into()).collect();
    let groups = AnswerComparer::new(question).groups(&values.iter().collect::<Vec<_>>());
    (answers[groups[0][0]].into(), groups[0].len())
}

#[test]
fn the_majority_wins_however_it_is_spelt() {
    for (answers, answer, votes) in [
        (&["B C", "A B C", "A B C"][..], "A B C", 2),
        (&["C", "C", "A -> B", "A->B", "A -> B"], "A -> B", 3),
        (&["A minor", "minor", "minor"], "minor", 2),
        (&["3", "1/2", "0.5", r"\frac{1}{2}", "3"], "1/2", 3),
        (&["20", "$18", "18", "18 dollars", "20"], "$18", 3),
        (&["A", "C", "C. blue", "C) blue", "A"], "C", 3),
        (&["20", "20", "18", "She makes $18 a day.", "It comes to 9 * 2 = 18"], "18", 3),
        (&["12", "12 m", "12 cm", "7", "7", "7"], "7", 3),
        (&["Apollo 11", "Luna 11", "Luna 11"], "Luna 11", 2),
        (&["Lyon", "It is Paris.", "Paris"], "It is Paris.", 2),
        (&["yes", "No, it is not.", "False"], "No, it is not.", 2),
    ] {
        assert_eq!(winner("?", answers), (answer.into(), votes), "{answers:?}");
    }
}

#[test]
fn an_option_agrees_with_its_words() {
    let question = "Which is a fruit?\n(A) Stone\n(B) Apple";
    assert_eq!(winner(question, &["A", "(A)", "Apple", "B", "The fruit is (B) Apple."]), ("Apple".into(), 3));
}

#[test]
fn spellings_of_one_answer_agree_and_different_answers_do_not() {
    let groups = [
        json!(["1200", "1,200.", "**1200.00**", "The answer is $\\boxed{1200}$.", 1200.0]),
        json!(["-1200"]),
        json!(["1,2"]),
        json!(["12"]),
        json!(["0101"]),
        json!(["B", "(B)", "b)", "B."]),
        json!(["The Nile", "\"nile\""]),
        json!(["A B C"]),
        json!(["a b"]),
        json!(["B C"]),
        json!(["(1 + 2) * 8", "(1+2)*8"]),
        json!(["1 + 2 * 8"]),
        json!([{"a": 1, "b": "X"}, {"b": "x", "a": 1.0}]),
    ];
    let groups = groups.iter().map(|group| group.as_array().unwrap());
    let answers: Vec<_> = groups.clone().flatten().collect();
    let mut found: Vec<Vec<_>> = AnswerComparer::new("?").groups(&answers);
    found.sort();
    assert!(found.iter().map(Vec::len).eq(groups.map(Vec::len)), "{found:?}");
}
