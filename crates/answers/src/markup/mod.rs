//! Taking Markdown, LaTeX and typographic variants out of a text. Operators stay, so an expression keeps its meaning.

mod latex;

use regex::Captures;
use unicode_normalization::UnicodeNormalization;

pub(crate) use self::latex::group;
use crate::pattern;

/// The text without Markdown and LaTeX.
pub(crate) fn plain(text: &str) -> String {
    let mut text = latex::to_plain(text);
    for (markup, plain) in [
        // GSM8K's solutions, and models trained on them, repeat each sum for a calculator.
        (pattern!(r"<<[^<>\n]*=[^<>\n]*>>"), ""),
        (pattern!(r"(?m)^[ \t]*(?:```\w*$|#{1,6} |> )"), ""),
        // The stop after a German day ends no sentence.
        (
            pattern!(r"(\d)\. ((?:Januar|Februar|März|April|Mai|Ju[nl]i|August|Oktober|(?:Sept|Nov|Dez)ember) \d{4})"),
            "$1 $2",
        ),
        // Between two operands, stars are a power.
        (pattern!(r"([\d)]) ?\*\* ?([\d(])"), "$1^$2"),
        (pattern!(r"\*\*+|`|\$\$"), ""),
        (pattern!(r"(?m)(^|\s)(?:\*([^\s*][^*\n]*)\*|__?([^\s_][^_\n]*)__?)($|[\s.,!])"), "$1$2$3$4"),
        (pattern!(r"(?m)\$([^$\n]*)\$($|[^\d.]|\.(?:\D|$))"), "$1$2"),
    ] {
        text = markup.replace_all(&text, plain).into();
    }
    text.trim().into()
}

/// The text with one spelling for each digit, sign and operator.
pub(crate) fn normalised(text: &str) -> String {
    // Unicode's own folding would turn both 2² and 2½ into other numbers.
    let text = pattern!("[⁻⁰¹²³⁴-⁹]+").replace_all(text, "^($0)");
    let text = pattern!(r"(\d)([万萬亿億千百만])").replace_all(&text, "$1 $2 ");
    let text = pattern!("[¼-¾⅐-⅞]").replace_all(&text, " $0");
    let text = pattern!(r"[\d&&[^0-9]]").replace_all(&text, |digit: &Captures<'_>| ascii_digit(&digit[0]).to_string());
    let folded = text.replace('º', "°").nfkc().map(one_spelling).collect::<String>();
    folded.replace("->", "→").replace("<=", "≤").replace(">=", "≥").replace("!=", "≠").replace("+/-", "±")
}

fn one_spelling(character: char) -> char {
    match character {
        '−' | '–' | '‐' => '-',
        '⁄' | '÷' => '/',
        '×' | '·' | '⋅' => '*',
        '٫' => '.',
        '٬' | '、' => ',',
        '’' => '\'',
        other => other,
    }
}

/// Unicode keeps each script's digits in runs of ten that start at zero.
fn ascii_digit(digit: &str) -> usize {
    let code = digit.chars().next().map_or(0, u32::from);
    let is_digit = |earlier: &char| pattern!(r"\d").is_match(earlier.encode_utf8(&mut [0; 4]));
    (0..code).rev().map_while(char::from_u32).take_while(is_digit).count() % 10
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operators_and_money_are_not_markup() {
        assert_eq!(plain("2*3*4 and 2 * 3 * 4 and 2**3"), "2*3*4 and 2 * 3 * 4 and 2^3");
        assert_eq!(plain("$5 or $6 or $.50 for a_b_c"), "$5 or $6 or $.50 for a_b_c");
        assert_eq!(plain("$\\frac{8}{3 - \\frac{8}{3}} \\times 1$"), "(8/(3 - (8/3))) × 1");
        assert_eq!(plain(r#"C:\new {"a": 1}"#), r#"C:\new {"a": 1}"#);
    }

    #[test]
    fn digits_of_any_script_are_read() {
        assert_eq!(normalised("１８ ١٨ १९ 2² 2½"), "18 18 19 2^(2) 2 1/2");
    }
}
