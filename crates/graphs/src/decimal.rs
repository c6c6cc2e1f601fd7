//! Exact numbers. Weights are scaled to integers, so that 0.1 + 0.2 ties with 0.3.

use std::fmt;

use num_bigint::{BigInt, Sign};

/// A number of any size with finitely many decimals.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Decimal {
    units: BigInt,
    scale: u32,
}

impl Decimal {
    /// `units / 10^scale`.
    pub fn new(units: impl Into<BigInt>, mut scale: u32) -> Self {
        let mut units = units.into();
        while scale > 0 && (&units % 10_u8).sign() == Sign::NoSign {
            units /= 10_u8;
            scale -= 1;
        }
        Self { units, scale }
    }

    pub(crate) fn plus(&self, other: &Self) -> Self {
        let scale = self.scale.max(other.scale);
        let units = |number: &Self| &number.units * BigInt::from(10).pow(scale - number.scale);
        Self::new(units(self) + units(other), scale)
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.scale == 0 {
            return self.units.fmt(f);
        }
        let decimals = self.scale as usize;
        let digits = format!("{:0>1$}", self.units.magnitude().to_string(), decimals + 1);
        let (whole, fraction) = digits.split_at(digits.len() - decimals);
        write!(f, "{}{whole}.{fraction}", if self.units.sign() == Sign::Minus { "-" } else { "" })
    }
}

/// A JSON number with every digit.
impl serde::Serialize for Decimal {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        serde_json::value::RawValue::from_string(self.to_string()).map_err(serde::ser::Error::custom)?.serialize(to)
    }
}

/// Reads `-12.5` or `1.25e3` as its digits and the power of ten that divides them.
pub(crate) fn parse_plain(text: &str) -> Option<(i128, i32)> {
    if let Ok(whole) = text.parse::<i64>() {
        return Some((whole.into(), 0));
    }
    let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let exponent: i16 = exponent.parse().ok()?;
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let is_sound = fraction.bytes().all(|byte| byte.is_ascii_digit()) && fraction.len() < 400;
    let digits = format!("{whole}{fraction}").parse().ok().filter(|_| is_sound)?;
    Some((digits, fraction.len() as i32 - i32::from(exponent)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_print_with_no_needless_digit() {
        assert_eq!(
            [(-50, 3), (1200, 2), (0, 4)].map(|(units, scale)| Decimal::new(units, scale).to_string()),
            ["-0.05", "12", "0"]
        );
    }

    #[test]
    fn plain_numbers_are_read_exactly() {
        assert_eq!(["-.5", "+3.", "1.25E3", "2e-2"].map(parse_plain), [(-5, 1), (3, 0), (125, -1), (2, 2)].map(Some));
        assert_eq!(["", ".", "-", "e5", "1.-2", ".-2", "NaN", "1,5"].map(parse_plain), [None; 8]);
    }
}
