//! Numbers that are near enough.

use std::str::FromStr;

use thoughtloom_answers::Reference;

use crate::item::Item;
use crate::score::Score;

/// In floats, 1.1 is a little more than 0.1 from 1.
const ROUNDING: f64 = 1.0 + 1e-9;

#[derive(Debug, Clone, Copy)]
pub(super) enum Tolerance {
    Absolute(f64),
    /// A share of the right answer.
    Relative(f64),
}

impl FromStr for Tolerance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let amount = text.trim_end_matches('%').trim().parse().ok().filter(|amount| (0.0..f64::MAX).contains(amount));
        let amount = amount.ok_or("write a tolerance as 0.01 or as 1%")?;
        Ok(if text.ends_with('%') { Self::Relative(amount / 100.0) } else { Self::Absolute(amount) })
    }
}

impl Tolerance {
    pub fn check(items: &[Item]) -> Result<(), String> {
        match items.iter().find(|item| !Reference::new(&item.reference).is_number()) {
            Some(item) => Err(format!("the answer {:?} of item {:?} is not a number", item.reference, item.id)),
            None => Ok(()),
        }
    }

    pub fn score(self, item: &Item, answer: &str) -> Score {
        let reference = Reference::new(&item.reference);
        let distance = match self {
            Self::Absolute(distance) => distance,
            Self::Relative(share) => share * reference.number().unwrap_or_default().abs(),
        };
        let mark = reference.within(distance * ROUNDING).mark(&item.words, answer);
        mark.map_or_else(Score::unparsed, |mark| Score::correct_if(mark.is_right).extracted(mark.answer))
    }
}
