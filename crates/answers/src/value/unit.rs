//! What a number counts or measures.

use std::collections::{BTreeMap, BTreeSet};

use crate::{is_among, pattern};

/// Each unit's names, the base unit that it is a multiple of, and that multiple as a fraction. Plurals are not listed.
#[rustfmt::skip]
const UNITS: [(&str, &str, Factor); 51] = [
    ("% percent pct", "%", (1, 1)), ("° degree deg", "°", (1, 1)), ("rad radian", "rad", (1, 1)),
    ("°C", "°C", (1, 1)), ("°F", "°F", (1, 1)), ("am AM a.m", "am", (1, 1)), ("pm PM p.m", "pm", (1, 1)),
    ("$ dollar USD", "$", (1, 1)), ("¢ cent", "$", (1, 100)), ("€ euro EUR", "€", (1, 1)), ("£ GBP", "£", (1, 1)),
    ("¥ yen", "¥", (1, 1)), ("₹ rupee", "₹", (1, 1)),
    ("m metre meter", "m", (1, 1)), ("km kilometre kilometer", "m", (1000, 1)),
    ("cm centimetre centimeter", "m", (1, 100)), ("mm millimetre millimeter", "m", (1, 1000)),
    ("inch inches", "m", (127, 5000)), ("ft foot feet", "m", (381, 1250)), ("yd yard", "m", (1143, 1250)),
    ("mi mile", "m", (201_168, 125)),
    ("g gram", "g", (1, 1)), ("kg kilogram kilo", "g", (1000, 1)), ("mg milligram", "g", (1, 1000)),
    ("oz ounce", "oz", (1, 1)), ("lb pound", "oz", (16, 1)),
    ("L l litre liter", "L", (1, 1)), ("mL ml millilitre milliliter", "L", (1, 1000)), ("gal gallon", "gal", (1, 1)),
    ("s sec second", "s", (1, 1)), ("ms millisecond", "s", (1, 1000)), ("min minute", "s", (60, 1)),
    ("h hr hour", "s", (3600, 1)), ("day", "s", (86_400, 1)), ("week", "s", (604_800, 1)),
    ("month", "month", (1, 1)), ("yr year", "month", (12, 1)),
    ("N newton", "N", (1, 1)), ("J joule", "J", (1, 1)), ("kJ kilojoule", "J", (1000, 1)), ("W watt", "W", (1, 1)),
    ("kW kilowatt", "W", (1000, 1)), ("V volt", "V", (1, 1)), ("A amp ampere", "A", (1, 1)), ("Ω ohm", "Ω", (1, 1)),
    ("K kelvin", "K", (1, 1)), ("Hz hertz", "Hz", (1, 1)), ("Pa pascal", "Pa", (1, 1)), ("mol mole", "mol", (1, 1)),
    ("MB megabyte", "MB", (1, 1)), ("GB gigabyte", "MB", (1000, 1)),
];

pub(super) const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '₹'];

/// After a number, these start a remark about it.
const REMARKS: &str = "a an the in on at of for to from with by per each every total overall altogether left";

/// After a number, these make it part of something else.
const OPERATORS: &str =
    "or and but not plus minus over point squared cubed factorial pi mod modulo divided root than repeating recurring";

pub(crate) type Factor = (i64, i64);

#[derive(Debug, Clone)]
pub(crate) enum Unit {
    /// The power of each base unit, and how many of that product it is.
    Measure(BTreeMap<&'static str, i32>, Factor),
    /// The words for what is counted, in the singular.
    Count(BTreeSet<String>),
}

impl Unit {
    /// Reads the words after a number. `Some(None)` is a remark that names no unit, and `None` is no unit at all.
    pub fn parse(text: &str) -> Option<Option<Self>> {
        let text = pattern!(r"\A(?:more|extra|additional) ").replace(text, "");
        let text = text.replace("mph", "mi/h").replace("per cent", "percent").replace("° ", "°");
        let text = pattern!(r"(?:degrees? |°)(?:([CF])(?:elsius|ahrenheit)?)\b").replace(&text, "°$1");
        let (unit, rest) = measure(&text).map_or((None, &*text), |(unit, rest)| (Some(unit), rest));
        let words: Vec<_> = rest.split([' ', '/']).filter(|word| !word.is_empty()).collect();
        let is_plain = |word: &&str| pattern!(r"\A\p{L}[\p{L}'-]*\z").is_match(word) && !is_among(word, OPERATORS);
        if !words.iter().all(is_plain) || words.iter().any(|word| crate::math::is_function(word)) {
            return None;
        }
        match words.first() {
            Some(first) if unit.is_none() && is_among(first, REMARKS) => {
                (words.len() > 1 || first.len() > 2).then_some(None)
            }
            // Capitals make a name, as in `12 Monkeys`, and a letter or two make variables.
            Some(first) if unit.is_none() => {
                let nouns = words.iter().take_while(|word| !is_among(word, REMARKS)).map(|word| singular(word));
                (first.len() > 2 && !first.starts_with(char::is_uppercase)).then(|| Some(Self::Count(nouns.collect())))
            }
            _ => Some(unit),
        }
    }

    /// The known unit that the text starts with. A letter alone is more likely an article or a variable.
    pub fn starting(text: &str) -> Option<Self> {
        measure(text).filter(|_| !pattern!(r"\A\p{L}(?: |\z)").is_match(text)).map(|(unit, _)| unit)
    }

    pub fn is_percent(&self) -> bool {
        matches!(self, Self::Measure(powers, _) if powers.keys().eq(&["%"]))
    }

    /// What to multiply an amount of each by, to compare them. `None` if they measure different things.
    pub fn factors(&self, other: &Self) -> Option<[Factor; 2]> {
        match (self, other) {
            (Self::Measure(ours, one), Self::Measure(theirs, other)) => {
                let is_temperature = |powers: &BTreeMap<&str, i32>| powers.keys().all(|base| base.starts_with('°'));
                let is_vague = [ours, theirs].iter().any(|powers| powers.contains_key("°"));
                (ours == theirs || (is_vague && is_temperature(ours) && is_temperature(theirs)))
                    .then_some([*one, *other])
            }
            (Self::Count(ours), Self::Count(theirs)) => {
                (ours.is_subset(theirs) || theirs.is_subset(ours)).then_some([(1, 1); 2])
            }
            _ => None,
        }
    }
}

/// The known unit that the text starts with, such as `km/h`, `m s^-2` or `square feet`, and the rest.
fn measure(text: &str) -> Option<(Unit, &str)> {
    let (base, power, mut factor, mut rest) = simple_measure(text)?;
    let mut powers = BTreeMap::from([(base, power)]);
    // A price is seldom given with its `per day`, so that is only a remark.
    let is_price = base.starts_with(CURRENCIES);
    while let Some(sign) = pattern!(r"\A(?: ?[/*] ?| per | an? | )").find(rest).filter(|_| !is_price) {
        let Some((base, power, (above, below), after)) = simple_measure(&rest[sign.end()..]) else { break };
        let (power, (above, below)) = match sign.as_str().trim() {
            // After a space alone, only a power shows that the next word is part of the unit.
            "" if !rest[..rest.len() - after.len()].contains('^') && !after.contains('^') => break,
            "" | "*" => (power, (above, below)),
            _ => (-power, (below, above)),
        };
        *powers.entry(base).or_default() += power;
        factor = (factor.0.checked_mul(above)?, factor.1.checked_mul(below)?);
        rest = after;
    }
    Some((Unit::Measure(powers, factor), rest))
}

fn simple_measure(text: &str) -> Option<(&'static str, i32, Factor, &str)> {
    let form = pattern!(
        r"\A(?<shape>(?:square|sq\.?|cubic) )?(?<name>[ap]\.m|°?\p{L}+|\S)\.?(?:\^\(?(?<power>[23]|-[123])\)?)?"
    );
    let found = form.captures(text)?;
    let name = if text == "in" || (&found["name"] == "in" && found[0].len() > 2) { "inch" } else { &found["name"] };
    let is_named = |names: &str| is_among(name, names) || (name.len() > 2 && is_among(&singular(name), names));
    let &(_, base, (above, below)) = UNITS.iter().find(|(names, ..)| is_named(names))?;
    let power: i32 = match (found.name("shape"), found.name("power")) {
        (Some(shape), _) if shape.as_str() == "cubic " => 3,
        (Some(_), _) => 2,
        (None, power) => power.and_then(|power| power.as_str().parse().ok()).unwrap_or(1),
    };
    let (above, below) = if power < 0 { (below, above) } else { (above, below) };
    let factor = (above.checked_pow(power.unsigned_abs())?, below.checked_pow(power.unsigned_abs())?);
    Some((base, power, factor, &text[found[0].len()..]))
}

/// Enough of a word to tell whether two are forms of one noun.
pub(crate) fn singular(word: &str) -> String {
    pattern!(r"(x|ch|sh|ss)es\z|([^s])s\z").replace(word, "$1$2").into()
}
