//! Replies as models write them, against each type of reference.

use thoughtloom_answers::{Options, Reference, StatedAnswer};

/// Checks replies that are right, wrong, and no answer.
#[track_caller]
fn check_asked(question: &str, reference: &Reference, right: &[&str], wrong: &[&str], unparsed: &[&str]) {
    let mut misses = Vec::new();
    for (expected, replies) in [(Some(true), right), (Some(false), wrong), (None, unparsed)] {
        for reply in replies {
            let mark = reference.mark(question, reply);
            if mark.as_ref().map(|mark| mark.is_right) != expected {
                misses.push(format!("{reply:?} is {mark:?}"));
            }
        }
    }
    assert!(misses.is_empty(), "against {reference:?}:\n{}", misses.join("\n"));
}

#[track_caller]
fn check(reference: &str, right: &[&str], wrong: &[&str], unparsed: &[&str]) {
    check_asked("?", &Reference::new(reference), right, wrong, unparsed);
}

#[test]
fn a_letter_is_an_option_however_it_is_dressed() {
    check(
        "B",
        &["(B)", "b", "B) Apple", "The answer is (B).", "答案：B", "Die Antwort ist B."],
        &["A", "(C) Stone"],
        &[],
    );
    check("(B)", &["B"], &["A"], &[]);
    check("E. coli", &["e. coli"], &["E", "E. faecalis"], &[]);
}

#[test]
fn a_fraction_keeps_its_sign() {
    check(r"-\frac{3}{4}", &[r"\boxed{-\frac{3}{4}}", r"-\frac{3}{4}", "-3/4"], &["3/4"], &[]);
    check(r"\frac{3}{4}", &["3 / 4"], &[r"\boxed{-\frac{3}{4}}", r"-\frac{3}{4}"], &[]);
    check("-0.75", &[r"\boxed{\frac{-3}{4}}"], &[], &[]);
}

#[test]
fn part_of_a_larger_value_earns_nothing() {
    let boxes = [r"\boxed{(3, 4)}", r"\boxed{3, 5, 7}", r"\boxed{x < 3}", r"\boxed{3 + x}", "3 / 4", r"\boxed{3,0}"];
    check("3", &[], &boxes, &[r"\boxed{3 \bmod 5}", "It is the square root of 3.", "Answer: 3 squared", "3 or more"]);
    check("3", &[], &["The point is (3, 4).", "So we get 3 + x.", "It holds for x < 3.", "Answer: 3万"], &[]);
    check("2", &[], &[r"\boxed{\frac{\pi}{2}}", r"\boxed{\ln 2}", r"\boxed{2n+1}", r"\boxed{2\frac{1}{2}}", "2½"], &[]);
    check("2", &["2 m"], &[r"\boxed{2m}", "2²", "2k"], &[]);
    check("4", &[], &[r"\boxed{4 + \sqrt{2}}"], &[]);
    check("5", &[], &["The answer is ±5", r"\boxed{5!}"], &[]);
    check("7", &[r"So \boxed{7}, and \boxed{7}"], &[r"The roots are \boxed{3}, \boxed{5}, \boxed{7}"], &[]);
    check("2.5", &[r"\boxed{2\frac{1}{2}}", "two and a half", "2,5"], &[], &[]);
}

#[test]
fn dates_are_read_in_their_columns_order() {
    let day_first = Reference::new("03/04/2024").day_first(Some(true));
    check_asked("?", &day_first, &["03/04/2024", "03.04.2024", "3 April 2024", "2024-04-03"], &["04/03/2024"], &[]);
    let right = ["The answer is 10 May 1900, one week after 3 May 1900.", "It was on May 10th, 1900.", "1900年5月10日"];
    check("1900-05-10", &right, &["3 May 1900"], &["10 May 1900 or 11 May 1900", "31 April 1900"]);
    check("1900-05-03", &[], &right, &[]);
}

#[test]
fn number_words_are_read_whole() {
    for (reply, value, part) in [
        ("3 hundredths", "0.03", "300"),
        ("Answer: 5 thousandths", "0.005", "5000"),
        ("Answer: 2 millionaires", "2", "2000000"),
        ("3 hundred thousand", "300000", "300"),
        ("Answer: 3 hundred and fifty", "350", "300"),
        ("There are twenty-one bridges in this graph of 12 vertices.", "21", "12"),
        ("It costs 3 * 0.5 = $1.5 million.", "1500000", "1.5"),
        ("two million three hundred thousand and five", "2300005", "2"),
        ("Two thirds.", "2/3", "2"),
        ("She has 3 quarters.", "3", "0.75"),
    ] {
        check(value, &[reply], &[], &[]);
        check(part, &[], &[reply], &[]);
    }
}

#[test]
fn a_value_in_a_sentence_is_the_one_that_was_asked_for() {
    for (question, reply, answer, other) in [
        ("How much did Ann spend?", "Ann spent $243 on books.", "243", "1"),
        ("How much did Ann spend?", "After 3 days, Ann had spent $243 on 12 books.", "243", "12"),
        ("How many pens did Tom buy?", "Tom bought 5 blue pens because 10 / 2 = 5", "5", "10"),
        ("How many bridges are there?", "There are no bridges in the graph.", "0", "1"),
        ("How many eggs go into 4 cakes?", "She needs 12 eggs to make 4 cakes.", "12", "4"),
        ("How many pears?", "He has 5 apples and 3 pears.", "3", "5"),
        ("What is the minimum cost?", "Final answer: the minimum cost is 187 for a maximum flow of 9.", "187", "9"),
        ("What is the total?", "The total is $118 000.", "118000", "118"),
        ("How many are left?", "He sold 4 boxes x 3 pens/box = <<4*3=12>>12 pens, so 8 are left.", "8", "12"),
        ("What is owed?", "He owes 1200+120 = $1,320.00", "1320", "320"),
        ("What is her pay?", "Pay:12 / 6 hours = $2/hour", "2", "12"),
        ("How many?", "He has 600, so B gets the rest which is 600-407 = 193 papers", "193", "600"),
        ("What is the capital?", "It is Paris.", "Paris", "Lyon"),
        ("What is the capital of France?", "Paris is the capital of France.", "Paris", "France"),
        ("What is the derivative?", "The derivative is 2x + 1.", "1+2x", "1"),
        ("Find the roots.", "The roots are 3, 5 and 7.", "7, 5, 3", "3, 5"),
    ] {
        check_asked(question, &Reference::new(answer), &[reply], &[], &[]);
        check_asked(question, &Reference::new(other), &[], &[reply], &[]);
    }
    check("0", &[], &[], &["There is no way to know.", "The cost is 0 and the flow is 9."]);
    check("Paris", &[], &["The wrong answer was Paris.", "It is not Paris.", "It is Paris or Lyon."], &[]);
}

#[test]
fn a_remark_after_the_answer_does_not_replace_it() {
    let replies = [
        "\\boxed{42}\n\nThis answer is reasonable since 42 / 6 = 7.",
        "The answer is 42.\n\nNote: the answer is rounded to 7 places.",
        "The answer is 42. A common wrong answer is 7.",
        "**Answer: 42**\n\nTo check the answer is right, 42 / 6 = 7.",
        "\\boxed{42}\n\nThe answer is an integer, as expected.",
        "It has **42** sides. Each of them is 7 long.",
        "She has 42 eggs left.\n\n(She started with 7.)",
        "**42**\n\nCheck: 42 / 6 = 7",
        "42\nConfidence: 7%",
        "Answer: 42 (with Bessel's correction, n = 7)",
        "Answer: 42\n\nNo correction is needed.",
    ];
    check("42", &replies, &[], &[]);
    check("7", &[], &replies, &[]);
}

#[test]
fn a_later_conclusion_replaces_the_answer() {
    let replies = [
        "The answer is 7. No, the answer is actually 42.",
        "The answer is 7. Rather, the answer is forty-two.",
        "**Answer:**\n\nShe sells 7 eggs.\nSo she makes $42.",
        "She sells **7** eggs. So she makes $42.",
        "7\nThat is for one day. So she makes 42.",
        "Answer: 7\nCorrection: it is 42.",
    ];
    check("42", &replies, &[], &[]);
    check("7", &[], &replies, &[]);
}

#[test]
fn an_option_that_is_ruled_out_is_not_chosen() {
    let options = Options::new(["Stone", "Apple", "Iron", "Glass"]);
    let chosen = |reply| options.chosen_in(&StatedAnswer::in_reply(reply));
    for reply in [
        "**B) Apple**\n\n- (A) Stone: a rock\n- (C) Iron: a metal\n- (D) Glass: man-made",
        "(B) Apple\n\n(A) is a rock, so it does not qualify.",
        "The correct option is **(B) Apple**. (A), (C) and (D) are not fruits.",
        "The answer is B. A common wrong answer is A.",
        "(A) Stone\n(B) Apple\n\nOnly one grows on trees, and it is (B).",
    ] {
        assert_eq!(chosen(reply), Some(1), "{reply}");
    }
    for reply in
        ["The answer is not (B).", "The answer isn't (B).", "It cannot be (B).", "Answer: (B) Iron", "Answer: B+"]
    {
        assert_eq!(chosen(reply), None, "{reply}");
    }
}

#[test]
fn a_value_in_several_parts_is_read_whole() {
    let replies = ["Answer: 3 hours 30 minutes", "It takes 3 hours and 30 minutes.", "Answer: 3 h 30 min"];
    check("3.5", &replies, &[], &[]);
    check("210 minutes", &replies, &[], &[]);
    let unparsed = ["Answer: 3 remainder 2", "The answer is 3 out of 4.", "Answer: 3 to the power of 10"];
    check("3", &[], &replies, &unparsed);
    check("0.3", &[], &[], &["Answer: 0.3 repeating"]);
    check("42", &[], &[], &["The answer is between 40 and 42."]);
    check("2024-04-03", &[], &[], &["It was before April 3, 2024."]);
}

#[test]
fn an_exact_value_and_its_rounding_both_count() {
    let replies = [r"The answer is $2\sqrt{3} \approx 3.46$.", r"\boxed{x = \sqrt{12} \approx 3.46}"];
    check(r"2\sqrt{3}", &replies, &["3.46"], &[]);
    check("3.46", &replies, &[], &[]);
    check("1/3", &["Answer: 1/3 ≈ 0.33", r"The probability is $\frac{1}{3} \approx 0.333$."], &["1/3 ≈ 0.5"], &[]);
}

#[test]
fn a_bullet_is_no_minus_sign() {
    check(
        "5",
        &["Answer:\n- 5", "**Answer:**\n- 5 apples"],
        &["Answer:\n-5", "Answer:\n- 5\n- 7", r"\boxed{- 5}"],
        &[],
    );
    check("Paris", &["**Answer:**\n- Paris"], &["Answer:\n- Paris\n- Lyon"], &[]);
}

#[test]
fn opposite_directions_do_not_match() {
    check("20% increase", &["20%", "20% rise"], &["20% decrease"], &[]);
    check("5 km north", &["5000 m north"], &["5 km south"], &[]);
    check("$5 profit", &["5"], &["$5 loss"], &[]);
}

#[test]
fn words_are_found_in_a_plain_statement() {
    for (question, reply, answer, other) in [
        ("What is the capital of France?", "The capital of France is Paris. It lies on the Seine.", "Paris", "Seine"),
        ("What is the capital?", "The capital is Canberra, not Sydney.", "Canberra", "Sydney"),
        ("Who wrote Hamlet?", "Hamlet was written by William Shakespeare.", "William Shakespeare", "Hamlet"),
        ("What is its sentiment?", "Sentiment: positive", "positive", "negative"),
        ("In what year was it?", "It happened on July 20, 1969.", "1969", "20"),
    ] {
        check_asked(question, &Reference::new(answer), &[reply], &[], &[]);
        check_asked(question, &Reference::new(other), &[], &[reply], &[]);
    }
}

#[test]
fn the_questions_own_sum_is_no_answer_to_it() {
    check_asked("What is 17 * 23?", &Reference::new(391), &["391", "17 * 23 = 391"], &["17*23"], &[]);
}

#[test]
fn latex_is_seen_through() {
    for (reference, replies) in [
        (r"25\%", &[r"\boxed{25\%}"][..]),
        (r"\left( 3, 5 \right)", &[r"\boxed{\left( 3, 5 \right)}"]),
        (r"\$18", &[r"\boxed{18}"]),
        (r"1,\!200", &[r"\boxed{1200}"]),
        ("60", &[r"\boxed{60^\circ}", "60°"]),
        (r"\frac34", &[r"\boxed{\frac{3}{4}}"]),
        (r"2\sqrt{3}", &[r"\boxed{2\sqrt3}", r"\boxed{2 \sqrt{3}}", "2√3"]),
        ("x^2 - 1", &[r"\boxed{x^2-1}"]),
        ("x^2-1", &[r"\boxed{x^{2}-1}"]),
        ("3.2e-5", &[r"\boxed{3.2 \times 10^{-5}}"]),
        ("7", &[r"We have 3 and 4, so \fbox{7}"]),
    ] {
        check(reference, replies, &[], &[]);
    }
}

#[test]
fn replies_may_be_in_other_languages() {
    let right = ["答案是18。", "答えは18です。", "１８", "الإجابة هي ١٨", "Par conséquent, la réponse finale est 18."];
    check("18", &right, &[], &[]);
    check("9", &[], &["16 - 7 = 9\n所以答案是18。"], &[]);
    check("70000", &["Réponse : 70 000", "答案是7万。"], &[], &[]);
    check("70", &[], &["Réponse : 70 000"], &[]);
    check("1234.5", &["Die Antwort lautet 1.234,50 €."], &[], &[]);
    check("Paris", &["Antwort: Paris"], &[], &[]);
    check("yes", &["Respuesta: sí"], &["Réponse : non"], &[]);
}

#[test]
fn a_unit_may_be_left_out_but_not_changed() {
    let right = ["12cm", "12.0 cm", r"\boxed{12\,\text{cm}}", "12", "0.12 m", "The side is 12 centimetres long."];
    check("12 cm", &right, &["12 m", "12 cm²", "The side is 12 metres long.", "12 apples"], &[]);
    check("0.28", &["28%", "28 percent"], &["0.28%", "28"], &[]);
    check("5 pens", &["5 blue pens", "five"], &["5 apples"], &[]);
    let any_of = |answers: [&str; 2]| Reference::any_of(answers.map(String::from).into());
    check_asked("?", &any_of(["0.6", "60%"]), &["ANSWER: 0.60"], &["6"], &[]);
    check_asked("?", &any_of(["0.5", "1/2"]), &[r"\boxed{\frac{1}{2}}"], &[], &[]);
}

#[test]
fn names_and_codes_are_not_arithmetic() {
    check("2-1", &["2-1"], &["1", "3-2"], &[]);
    check("AC/DC", &["ac/dc"], &["A/D"], &[]);
    check("12 Angry Men", &["12 angry men"], &["12", "12 Monkeys"], &[]);
    check("007", &["007"], &["7"], &[]);
    check("A B C", &["a b c"], &["B C"], &[]);
    check("dog", &["A dog."], &[], &[]);
}

#[test]
fn the_order_of_a_list_matters_unless_the_question_asks_for_all_of_something() {
    let list = Reference::new("2, 9, 11");
    check_asked("Sort these.", &list, &["2,9,11", "[2, 9, 11]"], &["11, 9, 2"], &[]);
    check_asked("Find all such n.", &list, &["11, 9, 2"], &["2, 9"], &[]);
}

#[test]
fn a_record_is_marked_field_by_field() {
    let record = r#"{"category": "bug", "amount": 12.5}"#;
    let right = [
        r#"{"amount":12.50,"category":"bug"}"#,
        "It is a fault {of sorts}.\n```json\n{\"category\": \"Bug\", \"amount\": \"12.5\"}\n```",
        r#"{"reasoning": "r", "answer": {"category": "bug", "amount": 12.5}}"#,
    ];
    let wrong =
        [r#"{"category": "bug", "amount": 125}"#, r#"{"category": "bug", "amount": -12.5}"#, r#"{"category": "bug"}"#];
    check(record, &right, &wrong, &["bug, 12.5"]);
    assert!(wrong.iter().all(|reply| Reference::new(record).mark("?", reply).unwrap().fields == Some(0.5)));
}

#[test]
fn no_wrong_answer_among_the_mathematical_pairs_is_credited() {
    let pairs =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../benchmarks/answers/pairs.tsv")).unwrap();
    let mut misses = Vec::new();
    for line in pairs.lines().skip(1) {
        let [question, reference, answer, label] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let mark = Reference::new(reference).mark(question, &format!("So it is $\\boxed{{{answer}}}$."));
        if mark.as_ref().is_some_and(|mark| mark.is_right) != (label == "right") {
            misses.push(format!("{label}: {reference} | {answer} {mark:?}"));
        }
    }
    assert!(misses.iter().all(|miss| miss.starts_with("right")) && misses.len() <= 3, "{}", misses.join("\n"));
}

#[test]
fn a_bare_reference_is_in_the_unit_that_the_question_asks_for() {
    let fifty = Reference::new("50");
    check_asked("How many dollars is it?", &fifty, &["$50", "50", "5000 cents"], &["50 cents"], &[]);
    check_asked("A hat costs $25. How much do two cost?", &fifty, &["50 dollars"], &["50 cents", "50¢"], &[]);
    check_asked("A pen costs $0.25. What do two cost, in cents?", &fifty, &["50 cents", "$0.50"], &["$50"], &[]);
    check_asked("How many minutes does it take?", &fifty, &["50 min", "3000 seconds"], &["50 hours"], &[]);
    check_asked("How many miles does he run in a day?", &fifty, &["50 miles", "50 miles per day"], &["50 km"], &[]);
    check_asked("It rose by $5. What percent is that?", &fifty, &["50%"], &[], &[]);
}

#[test]
fn a_unit_may_be_a_product_of_powers() {
    check("9.8 m/s^2", &["9.8 m s^-2", "9.8 m·s⁻²", r"\boxed{9.8\,\mathrm{m\,s^{-2}}}"], &["9.8 m s^-1", "9.8 m"], &[]);
    check("36 km h^-1", &["10 m/s", "36 km per hour"], &["36 m/s"], &[]);
}

#[test]
fn a_time_of_day_is_read_on_either_clock() {
    for reference in ["3:00 PM", "3 pm", "15:00"] {
        check(reference, &["3 PM", "It starts at 3:00 p.m.", "Answer: 15:00"], &["3 AM", "3:30 PM", "03:00"], &[]);
    }
    check("12:30 am", &["00:30"], &["12:30 pm"], &[]);
    check("3:45", &["3:45"], &["15:45"], &[]);
    check("3", &["3 pm"], &[], &[]);
}

#[test]
fn months_are_known_in_other_languages() {
    let right = ["1er août 2024", "Die Antwort ist 1. August 2024.", "1 de agosto de 2024", "1 августа 2024"];
    check("2024-08-01", &right, &["1er juin 2024"], &[]);
}

#[test]
fn two_quoted_decimals_are_compared_as_they_are_written() {
    check(r#"{"version": "1.10"}"#, &[r#"{"version": "1.10"}"#], &[r#"{"version": "1.1"}"#], &[]);
}

#[test]
fn members_make_one_answer_only_where_a_list_is_asked_for() {
    let joined = |question, members: &[&str]| {
        Reference::joined(question, &members.iter().map(ToString::to_string).collect::<Vec<_>>())
    };
    let sorted = Reference::new(joined("Sort these words: pear, fig.", &["fig", "pear"]).unwrap());
    check_asked("Sort these words: pear, fig.", &sorted, &["fig, pear", "fig pear"], &["fig", "pear, fig"], &[]);
    let colours = Reference::new(joined("List the colours.", &["red", "blue"]).unwrap());
    check_asked("List the colours.", &colours, &["blue, red", "Answer: red and blue"], &["red"], &[]);
    assert_eq!(joined("What is the capital?", &["Oslo", "Christiania"]), None);
    assert_eq!(joined("List the colours.", &["red, blue", "red and blue"]), None);
}

#[test]
fn short_words_before_a_negative_number_are_no_product() {
    check("-196.5", &["It is -196.5", "So we get -196.5.", "x is -196.5", "The sum was -196.5"], &["It is 196.5"], &[]);
    check("2by + at", &["at + 2by"], &["at - 2by"], &[]);
}
