//! Replies as models write them, against each kind of reference.

mod common;

use common::{check, load, only, try_load};
use proptest::prelude::*;
use serde_json::json;
use thoughtloom_eval::{GraphForm, Item, LoadOptions};
use thoughtloom_runner::Grade;

fn custom(answer: &str) -> Item {
    only(json!({"question": "?", "answer": answer}).to_string())
}

fn multihop(kind: &str, answer: &str) -> Item {
    only(json!([{"_id": "1", "question": "?", "answer": answer, "context": [], "answer_type": kind}]).to_string())
}

fn nlgraph(question: &str, answer: &str) -> Item {
    only(json!({"0": {"question": format!("{question}\nA:"), "answer": answer, "difficulty": "easy"}}).to_string())
}

const DECLINED: [&str; 5] =
    ["", "I cannot determine that from 4 vertices.", "<think>The answer is 4", "Is it 4?", "I'm not sure."];

#[test]
fn a_number_is_the_one_that_the_reply_ends_on() {
    check(
        &custom("4"),
        &[
            "4",
            "4.0",
            "**Four**.",
            "$\\frac{8}{2}$",
            "The answer is 3. No: the answer is 4.",
            "The maximum flow from node 0 to node 5 is 4.",
            "The answer is: the flow from node 0 to node 5 is 4",
            "There are 4 triangles in this graph of 12 vertices.",
            "The graph with 12 vertices has 4 bridges (edges 1-2 and 3-4 among them).\n\nHope this helps!",
            "Answer: 1 + 3 = 4",
            "Answer: 4, which is 2 times 2.",
            "The count is 4 because vertex 7 has 2 neighbours.",
            "The centroid is vertex 4.",
            "There are four bridges.",
            "4 bridges",
        ],
        &[
            "-4",
            "40",
            "4.5",
            "14",
            "4/5",
            "The answer is 4. On reflection, the answer is 5.",
            "It starts at 4.\nThe total is 9.",
        ],
        &[
            "4 or 5",
            "The answer is not 4.",
            "It is more than 4.",
            "Let me start by looking at the 4 vertices in the graph",
            "No one knows",
        ],
    );
    check(&custom("4"), &[], &[], &DECLINED);
    check(&custom("1,234.5"), &["1234.50", "$1,234.5", "1.2345e3", "\\boxed{1{,}234.5}"], &["1.2345", "1234"], &[]);
    check(&custom("0.30000000000000004"), &["0.3", ".3", "0,3", "3/10"], &["0.31"], &[]);
    check(
        &custom("-123456789012345678901"),
        &["−123,456,789,012,345,678,901"],
        &["-123456789012345678900", "123456789012345678901"],
        &[],
    );
}

#[test]
fn a_number_keeps_what_changes_its_value_and_can_be_taken_back() {
    check(
        &custom("7"),
        &[
            "The answer is 8.\n\nWait, I made a mistake. Recounting gives **7**.",
            "Step 3: there are 7 bridges.",
            "7 km",
        ],
        &[
            "The answer is 7 million.",
            "\\boxed{\\sqrt{7}}",
            "\\boxed{7\\pi}",
            "Answer: 7 1/2",
            "Answer: negative 7",
            "The answer is 7. Wait, no, that's wrong. It is 8.",
        ],
        &[
            "I can't work this out. The graph has 7 vertices.",
            "The answer isn't 7.",
            "Answer: 7:30",
            "Vertex 3 has 7 neighbours, so we next look at",
            "Step 6: list the edges.\nStep 7:",
        ],
    );
    check(&custom("1500000"), &["1.5 million"], &[], &[]);
    check(&custom("\\frac{15}{2}"), &["\\boxed{\\frac{15}{2}}", "7.5", "7 1/2"], &["7"], &[]);
}

#[test]
fn an_answer_is_found_among_courtesies_and_checks() {
    check(
        &custom("Paris"),
        &[
            "The capital is **Paris**.",
            "**Paris**\n\nThe second passage says so.",
            "Paris\n\nLet me know if you need more!",
        ],
        &["**Paris** or **Lyon**"],
        &[],
    );
    check(
        &custom("no"),
        &["No, we cannot reach it from there."],
        &[],
        &["We need to check whether this is true.", "Yes, I can help."],
    );
    check(
        &only("q,a,b,answer\n?,x,y,B"),
        &["The answer is (B); the others are incorrect."],
        &[],
        &["Consider option B first, which"],
    );
    check(&only("Rank,Puzzles,Solved rate\n1,3 3 6 6,9%"), &["3 * (6 + 6/3)\nCheck: 6 + 2 = 8\n3 * 8 = 24"], &[], &[]);
    let tour = nlgraph("numbered from 0 to 2: (0,1) (1,2)\nQ: A path that visits every node?", "0,1,2");
    check(
        &tour,
        &["2 → 1 → 0\nSo the answer is yes.", "The order is 0, 1, and 2."],
        &["0, 1, 2 fails, so the answer is no."],
        &[],
    );
}

#[test]
fn yes_or_no_must_be_said() {
    check(
        &custom("false"),
        &[
            "No",
            "**No.** There is no such path.",
            "no, it is not",
            "False",
            "Yes, 1 reaches 2.\nBut 2 is a dead end. So the answer is no.",
            "Bipartite: no",
        ],
        &["Yes", "No vertex has odd degree, so yes.", "Yes it is."],
        &["Yes or no", "No vertex is isolated.", "The answer is yes/no.", "Not known", "Nobody can say"],
    );
    check(&custom("no"), &[], &[], &DECLINED);
}

#[test]
fn a_choice_is_a_letter_or_an_options_words() {
    check(
        &only("question,A,B,C,D,answer\n?,A protein,Vitamin C,I do,None,B"),
        &[
            "B",
            "(b)",
            "**B.**",
            "B) Vitamin C",
            "vitamin c",
            "Option B",
            "The answer is (B) because A is too slow.",
            "A protein fails. So it must be B.",
            "\\boxed{\\text{B}}",
            "Answer: B, not A",
        ],
        &["A", "A protein", "I choose C.", "The answer is B. Actually, the answer is D."],
        &["B or C", "A, B", "E", "A mixture of things", "I think so", "Option B is wrong.", "The answer is not B."],
    );
}

#[test]
fn words_are_compared_as_the_official_scripts_do() {
    let beatles = multihop("person", "The Beatles' manager");
    check(
        &beatles,
        &["beatles manager.", "Answer: **the Beatles manager**. He died in 1967.", "<answer>Beatles' Manager</answer>"],
        &["manager"],
        &["I don't know."],
    );
    assert_eq!(beatles.mark("a manager of bands").metric("f1"), 0.4);
    assert_eq!(multihop("string", "yes").mark("yes it is").metric("f1"), 0.0);
    check(&multihop("letter", "a"), &["A", "The answer is \"a\"."], &["the", "."], &[""]);
    check(&multihop("string", "1100010"), &["1100010"], &["01100010", "1100010.0"], &[]);
    check(&multihop("number", "324.0"), &["324"], &["3240", "-324"], &[]);
    check(
        &multihop("date", "1982-05-22"),
        &["May 22, 1982", "It was on 22nd of May 1982.", "5/22/1982", "22.05.1982"],
        &["1982-05-23", "1982-05-22 10:30"],
        &["1982"],
    );
    check(&custom("C++"), &["c++."], &["C"], &[]);
    check(&custom("007"), &["007"], &["7"], &[]);
}

#[test]
fn twenty_four_takes_each_number_once_in_exact_arithmetic() {
    check(
        &only("Rank,Puzzles,Solved rate\n1,3 3 8 8,20%"),
        &[
            "8/(3-8/3)",
            "Answer: 8 ÷ (3 − 8 ÷ 3) = 24",
            "24 = 8 / [3 - (8 / 3)]",
            "$\\frac{8}{3 - \\frac{8}{3}}$",
            "Try 3 * 8 = 24.\nBut all four are needed:\n8/(3-8/3) = 24!",
        ],
        &["3*8", "3 * 8 * 3 / 3", "3+3+8+8 = 24", "8/(3-3)*8", "8/(3-8/3)!", "3*8*(8/8)^3", "8/(3-8/3", "33-8-8"],
        &["24", "It is impossible."],
    );
    check(
        &only("Rank,Puzzles,Solved rate\n1,1 2 3 4,99%"),
        &["1 x 2 x 3 x 4", "4(1+2+3)", "- (1 + 3) × (2 + 4) (done)"],
        &["1**2*3*4"],
        &[],
    );
}

#[test]
fn a_crossword_earns_letters_words_and_the_game() {
    let puzzle = only(json!([[vec!["clue"; 10], Vec::from_iter("ABCDEFGHIJKLMNOPQRSTUVWXY".chars())]]).to_string());
    check(
        &puzzle,
        &[
            "Grid:\n```\nA B C D E\nF G H I J\nK L M N O\nP Q R S T\nU V W X Y\n```\nI hope that this helps.",
            "1. abcde\n2. fghij\n3. klmno\n4. pqrst\n5. uvwxy",
            "[\"ABCDE\",\"FGHIJ\",\"KLMNO\",\"PQRST\",\"UVWXY\"]",
            "Across:\nABCDE\nFGHIJ\nKLMNO\nPQRST\nUVWXY\nDown:\nAFKPU\nBGLQV\nCHMRW\nDINSX\nEJOTY",
        ],
        &[],
        &["I give up on this one.", "Sorry"],
    );
    let marks = puzzle.mark("A B C D E\nF G H I J\nK L M N O\nP Q R S T\nU V W");
    assert_eq!(["letters", "words", "games"].map(|name| marks.metric(name)), [0.92, 0.7, 0.0]);
}

#[test]
fn any_right_path_order_or_matching_counts_and_near_misses_do_not() {
    let square = "The nodes are numbered from 0 to 3, and the edges are: (0,1) (1,2) (2,3) (3,0)";
    let tour = nlgraph(&format!("{square}\nQ: Is there a path that visits every node once?"), "Yes. 0,1,2,3");
    check(
        &tour,
        &["2 -> 1 -> 0 -> 3", "Yes: node 1, node 2, node 3, node 0. The edge (3,0) ends it."],
        &["0,1,2,1", "0,1,2,3,0", "0,2,1,3", "No."],
        &["Yes."],
    );

    let weighted: String = [(0, 1, 1), (1, 3, 2), (0, 2, 2), (2, 3, 1), (0, 3, 9)]
        .map(|(a, b, weight)| format!("\nan edge between node {a} and node {b} with weight {weight},"))
        .concat();
    let path = nlgraph(
        &format!("The nodes are numbered from 0 to 3:{weighted}\nQ: Give the shortest path from node 0 to node 3."),
        "0,1,3 with a total weight of 3",
    );
    check(
        &path,
        &[
            "0,2,3",
            "The shortest path from node 0 to node 3 is 0 → 2 → 3, with total weight 2 + 1 = 3.",
            "0,2,3, 3",
            "0, 2, 3\n3",
        ],
        &["0,3", "0,1,3 with a weight of 4", "0,1", "0,2,3, 4"],
        &["3"],
    );

    let order = nlgraph(
        "4 nodes numbered from 0 to 3:\nnode 2 should be visited before node 0\nQ: Can all the nodes be visited?",
        "2,0,1,3",
    );
    check(&order, &["3, 1, 2, 0"], &["2,0,1", "0,2,1,3", "2,0,1,1"], &[]);

    let wants: String = [(0, 0), (0, 1), (1, 0), (1, 1)]
        .map(|(applicant, job)| format!("\nApplicant {applicant} is interested in job {job}."))
        .concat();
    let jobs = nlgraph(
        &format!("There are 2 job applicants numbered from 0 to 1, and 2 jobs.{wants}\nQ: Assign them."),
        "2 applicants can.",
    );
    check(
        &jobs,
        &["applicant 0: job 1\napplicant 1: job 0", "Applicant 0 -> Job 0, Applicant 1 -> Job 1"],
        &["applicant 0: job 1\napplicant 1: job 1", "applicant 0: job 0"],
        &["2"],
    );

    let vectors = nlgraph(
        "The nodes are numbered from 0 to 1, with an embedding.\nnode 0: [1,0]\nnode 1: [0,2]\n(0,1)\nQ: After two layers?",
        "node 0: [1,0]\nnode 1: [0,2]",
    );
    check(
        &vectors,
        &["node 0: [0,2]\nnode 1: [1,0]\nThen:\nnode 0: [0,0] + [1,0] = [1.001, 0]\nnode 1: (0, 2)"],
        &["node 0: [1,0]"],
        &["[1,0]"],
    );
}

proptest! {
    #![proptest_config(thoughtloom_testkit::seeded(40))]

    #[test]
    fn no_reply_makes_a_scorer_panic(
        replies in prop::collection::vec(r#"([0-9 ,.()\[\]{}\n*/=é−$A-C-]|\\boxed\{|\\frac|Answer: |node |applicant |job |<think>|yes|1e999|9999999999999){0,25}"#, 50),
    ) {
        let puzzle = load(json!([[vec!["clue"; 10], vec!['A'; 25]]]).to_string()).items.swap_remove(0);
        let tour = nlgraph("numbered from 0 to 2: (0,1) (1,2)\nQ: A path that visits every node?", "0,1,2");
        let others = [custom("7"), custom("no"), custom("x"), multihop("date", "1982-05-22"), only("Rank,Puzzles,Solved rate\n1,1 2 3 4,9"), only("q,a,b,answer\n?,x,y,A")];
        for (item, reply) in [puzzle, tour].iter().chain(&others).flat_map(|item| replies.iter().map(move |reply| (item, reply))) {
            let marks = item.mark(reply);
            prop_assert_eq!(marks.extracted.is_none(), marks.grade == Grade::Unparsed);
        }
    }
}

#[test]
fn a_column_settles_what_its_cells_leave_open() {
    let second = |table: &str| {
        load(table).items.into_iter().find(|item| item.prompt(GraphForm::Original).unwrap() == "b?").unwrap()
    };
    let day_first = second("question,answer\na?,25/12/2024\nb?,03/04/2024");
    check(&day_first, &["03/04/2024", "03.04.2024", "3 April 2024"], &["04/03/2024"], &[]);
    check(&second("question,answer\na?,204\nb?,033\nc?,371"), &["33", "033"], &["330"], &[]);
    check(&second("question,answer\na?,1010\nb?,0110"), &["0110"], &["110"], &[]);
}

#[test]
fn a_list_in_a_cell_is_read_as_it_would_be_in_json() {
    check(
        &only("question,answer\n?,\"[\"\"Oslo\"\", \"\"Christiania\"\"]\""),
        &["Oslo", "Christiania"],
        &["Bergen"],
        &[],
    );
    check(&only("question,answer\n?,['70']"), &["70", "70.0"], &["7"], &[]);
    for choices in [
        "{'text': ['red', 'blue', 'grey'], 'label': ['A', 'B', 'C']}",
        "{'text': array(['red', 'blue', 'grey'], dtype=object), 'label': array(['A', 'B', 'C'], dtype=object)}",
    ] {
        check(&only(format!("question,choices,answer\n?,\"{choices}\",B")), &["blue"], &["grey"], &["D"]);
    }
}

#[test]
fn a_record_is_marked_as_one_under_any_scorer() {
    let table = json!({"question": "?", "answer": {"category": "bug", "amount": 12.5}}).to_string();
    for scorer in ["auto", "exact", "match"] {
        let options = LoadOptions { rule: scorer.parse().ok(), ..LoadOptions::default() };
        let item = try_load("data", &table, &options).unwrap().items.swap_remove(0);
        let wrong = [r#"{"category": "bug", "amount": 125}"#, r#"{"category": "bug", "amount": -12.5}"#];
        check(&item, &[r#"{"amount":12.50,"category":"bug"}"#], &wrong, &[]);
        assert_eq!(item.mark(wrong[0]).metric("f1"), 0.5);
    }
}

#[test]
fn an_option_in_the_question_is_named_by_its_letter_or_its_value() {
    let item = |options: &str, answer| {
        only(json!({"question": format!("Which?\nOptions:\n{options}"), "answer": answer}).to_string())
    };
    check(&item("(A) Stone\n(B) Apple", "(B)"), &["B", "The answer is (B) Apple.", "Apple"], &["Stone"], &[]);
    check(&item("(A) $\\frac{1}{3}$\n(B) $\\frac{1}{2}$", "B"), &["(B)", "$\\frac{1}{2}$", "0.5"], &["1/3"], &[]);
    check(&item("(A) One line\n(B) First line\nsecond line", "B"), &["First line\nsecond line"], &[], &[]);
}
