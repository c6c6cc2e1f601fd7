//! Numbers in digits: `1,234.5`, `118 000`, `1.234,5`, `3e-5`, `2 1/2`, and `0.3` with a line over the 3.

use num_bigint::BigInt;
use num_rational::BigRational;

use super::number::Number;
use crate::pattern;

/// A decimal with this many digits was printed from a float, so its last ones are noise.
const FLOAT_DIGITS: usize = 16;

/// The numeral that `text` starts with, and its length.
pub(super) fn numeral_at(text: &str) -> Option<(Number, usize)> {
    if let Some(mixed) = pattern!(r"\A([0-9]{1,9}) +([0-9]{1,9})/([0-9]{1,9})").captures(text) {
        let [whole, above, below] = mixed.extract().1.map(|digits: &str| Number::ratio(digits.parse().unwrap_or(0), 1));
        return Some((whole + above / below, mixed[0].len()));
    }
    let continental = pattern!(r"\A(?<whole>[1-9][0-9]{0,2}(?:[. ][0-9]{3})+),(?<decimals>[0-9]+)");
    let usual = pattern!(
        r"(?x)\A
        (?<whole> [1-9][0-9]{0,2} (?:[,'\ ][0-9]{3})+ \b | [1-9][0-9]? (?:,[0-9]{2})+ ,[0-9]{3} \b | [0-9]*)
        (?: \. (?: (?<fixed>[0-9]*) (?<repeating>(?:[0-9]\u{305})+) | (?<decimals>[0-9]+) ) )?
        (?: [eE] (?<power>[-+]?[0-9]{1,3}) \b )?"
    );
    let parts = continental.captures(text).or_else(|| usual.captures(text))?;
    let digits = |name: &str| -> String {
        parts.name(name).into_iter().flat_map(|part| part.as_str().chars()).filter(char::is_ascii_digit).collect()
    };
    let decimals = digits("decimals") + &digits("fixed");
    let repeating = digits("repeating");
    let significand = digits("whole") + &decimals;
    let mut value = BigRational::from_integer(format!("{significand}{repeating}").parse().ok()?);
    if !repeating.is_empty() {
        value -= BigRational::from_integer(significand.parse().unwrap_or_default());
        value /= ten_to(repeating.len() as i32) - BigInt::from(1);
    }
    let power = parts.name("power").and_then(|power| power.as_str().parse().ok()).unwrap_or(0);
    let value = Number::from(value * ten_to(power - decimals.len() as i32));
    let is_float = !decimals.is_empty() && significand.trim_matches('0').len() >= FLOAT_DIGITS;
    Some((if is_float { Number::Float(value.float()) } else { value }, parts[0].len()))
}

fn ten_to(power: i32) -> BigRational {
    BigRational::from_integer(10.into()).pow(power)
}
