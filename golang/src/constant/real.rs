//! The numbers behind floating-point constants: exact fractions while they stay small, and
//! binary floating point with a long mantissa beyond that.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive, Zero};

/// A fraction is kept exact while both its parts have at most this many bits.
const EXACT_BITS: u64 = 4096;
/// The mantissa that a larger fraction is cut to.
const ROUNDED_BITS: u64 = 512;

/// A real number of arbitrary precision.
///
/// It is `numerator / denominator * 2^exponent`, in lowest terms, with both parts odd (or
/// `0 / 1 * 2^0`). So equal numbers have equal fields.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Real {
    numerator: BigInt,
    denominator: BigInt,
    exponent: i64,
}

impl Default for Real {
    fn default() -> Self {
        Real { numerator: BigInt::ZERO, denominator: BigInt::one(), exponent: 0 }
    }
}

impl From<BigInt> for Real {
    fn from(integer: BigInt) -> Self {
        Real::new(integer, BigInt::one(), 0)
    }
}

impl Real {
    /// `denominator` must be odd and positive.
    fn new(mut numerator: BigInt, mut denominator: BigInt, exponent: i64) -> Real {
        let Some(zeros) = numerator.trailing_zeros() else { return Real::default() };
        numerator >>= zeros;
        if !denominator.is_one() {
            let common = numerator.gcd(&denominator);
            (numerator, denominator) = (numerator / &common, denominator / common);
        }
        let real = Real { numerator, denominator, exponent: exponent + zeros as i64 };
        if real.numerator.bits().max(real.denominator.bits()) > EXACT_BITS {
            return real.round(ROUNDED_BITS, i64::MIN);
        }
        real
    }

    pub(crate) fn power_of_two(exponent: i64) -> Real {
        Real::new(BigInt::one(), BigInt::one(), exponent)
    }

    pub(crate) fn power_of_ten(exponent: i64) -> Real {
        let (one, ten) = (Real::power_of_two(0), Real::from(BigInt::from(10)));
        let (mut power, count) = (one.clone(), exponent.unsigned_abs());
        for bit in (0..u64::BITS - count.leading_zeros()).rev() {
            power = power.mul(&power);
            if count >> bit & 1 == 1 {
                power = power.mul(&ten);
            }
        }
        if exponent < 0 { one.div(&power) } else { power }
    }

    /// Whether this is 0.
    pub fn is_zero(&self) -> bool {
        self.numerator.is_zero()
    }

    /// The binary logarithm of the absolute value, give or take one.
    pub(crate) fn magnitude(&self) -> i64 {
        self.numerator.bits() as i64 - self.denominator.bits() as i64 + self.exponent
    }

    pub(crate) fn neg(&self) -> Real {
        Real { numerator: -&self.numerator, ..self.clone() }
    }

    pub(crate) fn add(&self, other: &Real) -> Real {
        let (lead, negligible) = (self.magnitude() - other.magnitude(), 3 * EXACT_BITS as i64);
        if other.is_zero() || !self.is_zero() && lead > negligible {
            return self.clone();
        } else if self.is_zero() || lead < -negligible {
            return other.clone();
        }
        let exponent = self.exponent.min(other.exponent);
        let part = |a: &Real, b: &Real| (&a.numerator * &b.denominator) << (a.exponent - exponent);
        Real::new(
            part(self, other) + part(other, self),
            &self.denominator * &other.denominator,
            exponent,
        )
    }

    pub(crate) fn sub(&self, other: &Real) -> Real {
        self.add(&other.neg())
    }

    pub(crate) fn mul(&self, other: &Real) -> Real {
        let denominator = &self.denominator * &other.denominator;
        Real::new(&self.numerator * &other.numerator, denominator, self.exponent + other.exponent)
    }

    /// `other` must not be zero.
    pub(crate) fn div(&self, other: &Real) -> Real {
        self.mul(&Real {
            numerator: &other.denominator * other.numerator.signum(),
            denominator: other.numerator.abs(),
            exponent: -other.exponent,
        })
    }

    pub(crate) fn compare(&self, other: &Real) -> Ordering {
        self.sub(other).numerator.cmp(&BigInt::ZERO)
    }

    pub(crate) fn to_integer(&self) -> Option<BigInt> {
        let is_integer = self.denominator.is_one() && (0..=1 << 16).contains(&self.exponent);
        is_integer.then(|| &self.numerator << self.exponent)
    }

    /// The nearest number with a mantissa of `bits` bits, none of them worth less than
    /// `2^lowest`. Ties go to even.
    fn round(&self, bits: u64, lowest: i64) -> Real {
        if self.is_zero() || self.magnitude() + 2 < lowest {
            return Real::default();
        }
        let mut unit = (self.magnitude() - bits as i64).max(lowest);
        loop {
            let shift = self.exponent - unit;
            let divisor = &self.denominator << (-shift).max(0);
            let (quotient, rest) = (self.numerator.abs() << shift.max(0)).div_rem(&divisor);
            if quotient.bits() <= bits {
                let half = (rest << 1u8).cmp(&divisor);
                let up = half.is_gt() || half.is_eq() && quotient.is_odd();
                let mantissa = (quotient + u8::from(up)) * self.numerator.signum();
                return Real::new(mantissa, BigInt::one(), unit);
            }
            unit += 1;
        }
    }

    /// The nearest `float32` or `float64`, unless that is infinite.
    pub(crate) fn round_to_float(&self, single: bool) -> Option<Real> {
        let (bits, lowest, limit) = if single { (24, -149, 128) } else { (53, -1074, 1024) };
        Some(self.round(bits, lowest)).filter(|rounded| rounded.magnitude() < limit)
    }

    /// The nearest `f64`.
    pub fn to_f64(&self) -> f64 {
        self.to_float(false)
    }

    /// The nearest `f32`.
    pub fn to_f32(&self) -> f32 {
        self.to_float(true) as f32
    }

    fn to_float(&self, single: bool) -> f64 {
        let Some(Real { numerator, exponent, .. }) = self.round_to_float(single) else {
            return if self.numerator.is_negative() { f64::NEG_INFINITY } else { f64::INFINITY };
        };
        // Two steps, because a subnormal's exponent is out of range for one.
        let power = |exponent: i64| f64::from_bits(((exponent + 1023) as u64) << 52);
        numerator.to_f64().unwrap_or_default()
            * power(exponent / 2)
            * power(exponent - exponent / 2)
    }
}
