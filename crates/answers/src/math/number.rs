//! A complex number that is exact for as long as it can be.

use std::ops::{Add, Div, Mul, Neg, Sub};

use num_complex::{Complex, Complex64};
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};

/// A larger number is undefined, which bounds the work that an expression can ask for.
const MOST_BITS: u64 = 2048;
/// The relative error that a few operations on floats may leave.
const NOISE: f64 = 1e-13;

#[derive(Debug, Clone)]
pub(super) enum Number {
    Exact(Complex<BigRational>),
    /// Not finite where the value is undefined.
    Float(Complex64),
}

impl Number {
    pub const UNDEFINED: Self = Self::Float(Complex64::new(f64::NAN, 0.0));

    pub fn ratio(numerator: i64, denominator: i64) -> Self {
        BigRational::new(numerator.into(), denominator.into()).into()
    }

    pub fn real(value: f64) -> Self {
        Self::Float(value.into())
    }

    fn exact(value: Complex<BigRational>) -> Self {
        if bits(&value) <= MOST_BITS { Self::Exact(value) } else { Self::UNDEFINED }
    }

    pub fn float(&self) -> Complex64 {
        let float = |part: &BigRational| part.to_f64().unwrap_or(f64::NAN);
        match self {
            Self::Exact(value) => Complex64::new(float(&value.re), float(&value.im)),
            Self::Float(value) => *value,
        }
    }

    pub fn is_defined(&self) -> bool {
        matches!(self, Self::Exact(_)) || self.float().is_finite()
    }

    pub fn equals(&self, other: &Self) -> bool {
        if let (Self::Exact(one), Self::Exact(other)) = (self, other) {
            return one == other;
        }
        let [one, other] = [self, other].map(Self::float);
        one.is_finite() && other.is_finite() && (one - other).norm() <= NOISE * one.norm().max(other.norm())
    }

    fn rational(&self) -> Option<&BigRational> {
        match self {
            Self::Exact(value) if value.im.is_zero() => Some(&value.re),
            _ => None,
        }
    }

    fn integer(&self) -> Option<i32> {
        self.rational().filter(|value| value.is_integer())?.to_i32()
    }

    /// Applies a function whose zeros, such as that of `sin π`, floats miss by a little.
    pub fn map(&self, function: fn(Complex64) -> Complex64) -> Self {
        Self::Float(snapped(function(self.float()), self.float().norm().min(1.0)))
    }

    pub fn pow(self, exponent: Self) -> Self {
        match (&self, exponent.integer()) {
            (_, Some(power)) if power < 0 => Self::ratio(1, 1) / self.pow(-exponent),
            (Self::Exact(base), Some(power)) if bits(base).saturating_sub(1) * power as u64 <= MOST_BITS => {
                Self::exact(base.powu(power.unsigned_abs()))
            }
            (Self::Exact(_), Some(_)) => Self::UNDEFINED,
            (_, Some(power)) => Self::Float(self.float().powi(power)),
            _ => Self::Float(self.float().powc(exponent.float())),
        }
    }

    /// An odd root of a negative number is the real one.
    pub fn root(self, degree: Self) -> Self {
        let is_real = degree.integer().is_some_and(|degree| degree % 2 == 1) && self.float().im == 0.0;
        let exponent = Self::ratio(1, 1) / degree;
        if is_real && self.float().re < 0.0 { -(-self).pow(exponent) } else { self.pow(exponent) }
    }

    pub fn abs(&self) -> Self {
        self.rational().map_or_else(|| Self::real(self.float().norm()), |value| value.abs().into())
    }

    pub fn floor(&self) -> Self {
        self.rational().map_or_else(|| Self::real(self.float().re.floor()), |value| value.floor().into())
    }

    pub fn factorial(&self) -> Self {
        self.falling_product(self)
    }

    pub fn choose(&self, count: &Self) -> Self {
        self.falling_product(count) / count.factorial()
    }

    /// `n (n - 1) (n - 2) …`, with `count` factors.
    fn falling_product(&self, count: &Self) -> Self {
        let Some(count @ 0..=300) = count.integer() else { return Self::UNDEFINED };
        (0..count).map(|step| self.clone() - Self::ratio(step.into(), 1)).fold(Self::ratio(1, 1), Mul::mul)
    }
}

fn bits(value: &Complex<BigRational>) -> u64 {
    [&value.re, &value.im].map(|part| part.numer().bits().max(part.denom().bits())).into_iter().max().unwrap_or(0)
}

/// Zero for each part that is only noise at this scale. That also keeps a real number off a branch cut's wrong side.
fn snapped(value: Complex64, scale: f64) -> Complex64 {
    let snap = |part: f64| if part.abs() <= NOISE / 10.0 * scale { 0.0 } else { part };
    Complex64::new(snap(value.re), snap(value.im))
}

impl From<BigRational> for Number {
    fn from(value: BigRational) -> Self {
        Self::exact(value.into())
    }
}

impl Add for Number {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        match (self, other) {
            (Self::Exact(one), Self::Exact(other)) => Self::exact(one + other),
            (one, other) => Self::Float(snapped(one.float() + other.float(), one.float().norm())),
        }
    }
}

impl Mul for Number {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        match (self, other) {
            (Self::Exact(one), Self::Exact(other)) => Self::exact(one * other),
            (one, other) => Self::Float(snapped(one.float() * other.float(), 0.0)),
        }
    }
}

impl Div for Number {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        match (self, other) {
            (_, Self::Exact(other)) if other.is_zero() => Self::UNDEFINED,
            (Self::Exact(one), Self::Exact(other)) => Self::exact(one / other),
            (one, other) => Self::Float(snapped(one.float() / other.float(), 0.0)),
        }
    }
}

impl Neg for Number {
    type Output = Self;

    fn neg(self) -> Self {
        self * Self::Exact(-Complex::<BigRational>::one())
    }
}

impl Sub for Number {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.add(other.neg())
    }
}
