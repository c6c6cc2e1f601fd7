//! What must hold of the comparison for any values.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;
use thoughtloom_answers::{AnswerComparer, Reference};

/// One value in several spellings, and some values that are nearly it.
#[derive(Debug, Clone)]
struct Family {
    spellings: Vec<String>,
    near_misses: Vec<String>,
}

fn family<const S: usize, const N: usize>(spellings: [String; S], near_misses: [String; N]) -> Family {
    Family { spellings: spellings.into(), near_misses: near_misses.into() }
}

fn families() -> impl Strategy<Value = Family> {
    let integer = (1..1000_u32, 0..1000_u32).prop_map(|(high, low)| {
        let whole = high * 1000 + low;
        family(
            [format!("{whole}"), format!("{high},{low:03}"), format!(r"{high},\!{low:03}"), format!("{whole}.0")],
            [format!("-{whole}"), format!("{}", whole + 1), format!("{high}.{low:03}"), format!("{whole}0")],
        )
    });
    let fraction = (1..99_u32, 2..99_u32).prop_map(|(above, below)| {
        family(
            [
                format!("-{above}/{below}"),
                format!(r"-\frac{{{above}}}{{{below}}}"),
                format!(r"\dfrac{{-{}}}{{{}}}", 2 * above, 2 * below),
            ],
            [format!("{above}/{below}"), format!("-{above}/{}", below + 1), format!("-{above}")],
        )
    });
    let measure = (
        1..999_u32,
        prop::sample::select(vec![["cm", "centimetres", "mm"], ["kg", "kilograms", "km"], ["h", "hours", "min"]]),
    );
    let measure = measure.prop_map(|(size, [symbol, name, other])| {
        family(
            [format!("{size} {symbol}"), format!(r"{size}\,\text{{{symbol}}}"), format!("{size}.0 {name}")],
            [format!("{size} {other}"), format!("{} {symbol}", size + 1), format!("-{size} {name}")],
        )
    });
    let polynomial = (1..30_u32, 2..30_u32).prop_map(|(a, b)| {
        family(
            [
                format!("(x+{a})({b}x-1)"),
                format!("{b}x^{{2}} + {}x - {a}", a * b - 1),
                format!(r"({b}x - 1) \cdot ({a} + x)"),
            ],
            [format!("(x-{a})({b}x-1)"), format!("(y+{a})({b}y-1)"), format!("(x+{a})({b}x-2)")],
        )
    });
    let date = (1900..2100_u32, 1..=12_usize, 1..28_u32).prop_map(|(year, month, day)| {
        let name = "January February March April May June July August September October November December";
        let name = name.split(' ').nth(month - 1).unwrap();
        family(
            [format!("{year}-{month:02}-{day:02}"), format!("{day} {name} {year}"), format!("{name} {day}, {year}")],
            [format!("{} {name} {year}", day + 1), format!("{}-{month:02}-{day:02}", year + 1)],
        )
    });
    let option = prop::char::range('A', 'Y').prop_map(|letter| {
        let next = char::from(letter as u8 + 1);
        family(
            [format!("{letter}"), format!("({letter})"), format!(r"\text{{{letter}}}")],
            [format!("{next}"), format!("({next})")],
        )
    });
    let tuple = (1..500_u32, 500..999_u32).prop_map(|(x, y)| {
        family(
            [format!("({x},{y})"), format!(r"\left( {x}, {y}.0 \right)")],
            [format!("({y}, {x})"), format!("({x}, -{y})"), format!("[{x}, {y})"), format!("{x}")],
        )
    });
    prop_oneof![integer, fraction, measure, polynomial, date, option, tuple]
}

fn is_right(reference: &str, reply: &str) -> bool {
    Reference::new(reference).mark("?", reply).is_some_and(|mark| mark.is_right)
}

fn replies(answer: &str) -> [String; 3] {
    [answer.into(), format!("Of 2 ways, take 1.\n\n**Final answer:** {answer}"), format!(r"So $\boxed{{{answer}}}$.")]
}

fn agree(one: &str, other: &str) -> bool {
    AnswerComparer::new("?").groups(&[&Value::from(one), &Value::from(other)]).len() == 1
}

const NOISE: &str = r"([0-9 ,.()\[\]{}\n*/=<^_|!%é²½−$±xAB-]|\\boxed\{|\\frac|\\sqrt|\\begin\{pmatrix\}|Answer: | or | is |cm|sin|one |million|1e999|万){0,12}";

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_reference_matches_itself_in_each_spelling(family in families(), picks: [prop::sample::Index; 2]) {
        let [reference, answer] = picks.map(|pick| pick.get(&family.spellings));
        prop_assert!(agree(reference, answer), "{reference} and {answer}");
        for reply in replies(answer) {
            prop_assert!(is_right(reference, &reply), "{reference} and {reply}");
        }
    }

    #[test]
    fn a_changed_sign_digit_unit_or_option_never_matches(family in families(), picks: [prop::sample::Index; 2]) {
        let pair = [picks[0].get(&family.spellings), picks[1].get(&family.near_misses)];
        for [reference, answer] in [pair, [pair[1], pair[0]]] {
            prop_assert!(!agree(reference, answer), "{reference} and {answer}");
            prop_assert!(!replies(answer).iter().any(|reply| is_right(reference, reply)), "{reference} and {answer}");
        }
    }

    #[test]
    fn agreement_is_symmetric_and_any_text_is_right_for_itself(one in NOISE, other in NOISE) {
        prop_assert_eq!(agree(&one, &other), agree(&other, &one));
        prop_assert!(is_right(&one, &one));
        for reference in ["7", "(1, 2)", "2024-01-31", "B"] {
            Reference::new(reference).mark("How many?", &format!("{one} {other}"));
        }
    }
}
