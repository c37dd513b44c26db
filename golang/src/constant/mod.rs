//! The values of constants, and exact arithmetic on them.

mod real;

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::{ToPrimitive, Zero};
pub use real::Real;

use crate::syntax::BinaryOp;
use crate::types::{Basic, Class};

/// The most bits that an integer constant may have, as in Go.
const MAX_INTEGER_BITS: u64 = 512;
/// The longest constant string, in bytes.
const MAX_STRING_BYTES: usize = 64 << 20;

/// The value of a constant.
///
/// One of a basic type has that type's variant, and is rounded to it. One whose type is a type
/// parameter keeps its exact value: convert it with [`Constant::represent`] for each instance.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Constant {
    /// A boolean.
    Bool(bool),
    /// The bytes of a string.
    String(Arc<[u8]>),
    /// An integer or a rune.
    Int(BigInt),
    /// A floating-point number.
    Float(Arc<Real>),
    /// The real and imaginary parts of a complex number.
    Complex(Arc<(Real, Real)>),
}

impl Constant {
    pub(crate) fn float(value: Real) -> Self {
        Constant::Float(Arc::new(value))
    }

    pub(crate) fn complex(real: Real, imaginary: Real) -> Self {
        Constant::Complex(Arc::new((real, imaginary)))
    }

    /// The real and imaginary parts of any number.
    pub fn parts(&self) -> Option<(Real, Real)> {
        match self {
            Constant::Int(value) => Some((value.clone().into(), Real::default())),
            Constant::Float(value) => Some(((**value).clone(), Real::default())),
            Constant::Complex(parts) => Some((**parts).clone()),
            Constant::Bool(_) | Constant::String(_) => None,
        }
    }

    /// The value of a number that has no imaginary part.
    pub fn to_real(&self) -> Option<Real> {
        self.parts().filter(|(_, imaginary)| imaginary.is_zero()).map(|(real, _)| real)
    }

    pub(crate) fn to_integer(&self) -> Option<BigInt> {
        match self {
            Constant::Int(value) => Some(value.clone()),
            _ => self.to_real()?.to_integer(),
        }
    }

    /// The value of a whole number. That of any typed integer fits.
    pub fn to_i128(&self) -> Option<i128> {
        self.to_integer()?.to_i128()
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.parts().is_some_and(|(real, imaginary)| real.is_zero() && imaginary.is_zero())
    }

    /// The value as one of type `basic`, if it is representable there.
    pub fn represent(&self, basic: Basic) -> Option<Constant> {
        let round = |real: Real| match basic {
            Basic::UntypedFloat | Basic::UntypedComplex => Some(real),
            _ => real.round_to_float(matches!(basic, Basic::Float32 | Basic::Complex64)),
        };
        if basic.is(Class::INTEGER) {
            let value = self.to_integer()?;
            let bits = 8 * basic.size();
            let range = match basic.is(Class::UNSIGNED) {
                _ if basic.is(Class::UNTYPED) => return Some(Constant::Int(value)),
                true => 0..1i128 << bits,
                false => -1 << (bits - 1)..1 << (bits - 1),
            };
            range.contains(&value.to_i128()?).then_some(Constant::Int(value))
        } else if basic.is(Class::FLOAT) {
            round(self.to_real()?).map(Constant::float)
        } else if basic.is(Class::COMPLEX) {
            let (real, imaginary) = self.parts()?;
            Some(Constant::complex(round(real)?, round(imaginary)?))
        } else {
            match self {
                Constant::Bool(_) if basic.is(Class::BOOLEAN) => Some(self.clone()),
                Constant::String(_) if basic.is(Class::STRING) => Some(self.clone()),
                _ => None,
            }
        }
    }

    /// Whether the value is past the limits on constants.
    pub(crate) fn is_too_large(&self) -> bool {
        let is_extreme = |real: &Real| i32::try_from(real.magnitude()).is_err();
        match self {
            Constant::Bool(_) => false,
            Constant::String(bytes) => bytes.len() > MAX_STRING_BYTES,
            Constant::Int(value) => value.bits() > MAX_INTEGER_BITS,
            Constant::Float(value) => is_extreme(value),
            Constant::Complex(parts) => is_extreme(&parts.0) || is_extreme(&parts.1),
        }
    }

    /// The order of two strings or two real numbers.
    pub(crate) fn compare(&self, other: &Constant) -> Option<Ordering> {
        match (self, other) {
            (Constant::Int(a), Constant::Int(b)) => Some(a.cmp(b)),
            (Constant::String(a), Constant::String(b)) => Some(a.cmp(b)),
            _ => Some(self.to_real()?.compare(&other.to_real()?)),
        }
    }

    /// Applies any operator but a shift to two values of one variant. There is no result if the
    /// operator does not apply to them, or divides by zero.
    pub(crate) fn binary(&self, op: BinaryOp, other: &Constant) -> Option<Constant> {
        use BinaryOp::*;
        use Constant::{Bool, Int};
        Some(match (self, op, other) {
            (_, Eq, _) => Bool(self == other),
            (_, Ne, _) => Bool(self != other),
            (_, Lt, _) => Bool(self.compare(other)?.is_lt()),
            (_, Le, _) => Bool(self.compare(other)?.is_le()),
            (_, Gt, _) => Bool(self.compare(other)?.is_gt()),
            (_, Ge, _) => Bool(self.compare(other)?.is_ge()),
            (Bool(a), LogicalAnd, Bool(b)) => Bool(*a && *b),
            (Bool(a), LogicalOr, Bool(b)) => Bool(*a || *b),
            (Constant::String(a), Add, Constant::String(b)) => {
                Constant::String([&**a, &**b].concat().into())
            }
            (Int(a), _, Int(b)) => Int(match op {
                Add => a + b,
                Sub => a - b,
                Mul => a * b,
                Div if !b.is_zero() => a / b,
                Rem if !b.is_zero() => a % b,
                And => a & b,
                Or => a | b,
                Xor => a ^ b,
                AndNot => a & !b,
                _ => return None,
            }),
            (Constant::Float(a), _, Constant::Float(b)) => Constant::float(match op {
                Add => a.add(b),
                Sub => a.sub(b),
                Mul => a.mul(b),
                Div if !b.is_zero() => a.div(b),
                _ => return None,
            }),
            _ => {
                let ((a, b), (c, d)) = (self.parts()?, other.parts()?);
                let (real, imaginary) = match op {
                    Add => (a.add(&c), b.add(&d)),
                    Sub => (a.sub(&c), b.sub(&d)),
                    Mul => (a.mul(&c).sub(&b.mul(&d)), b.mul(&c).add(&a.mul(&d))),
                    Div if !other.is_zero() => {
                        let norm = c.mul(&c).add(&d.mul(&d));
                        (a.mul(&c).add(&b.mul(&d)).div(&norm), b.mul(&c).sub(&a.mul(&d)).div(&norm))
                    }
                    _ => return None,
                };
                Constant::complex(real, imaginary)
            }
        })
    }

    pub(crate) fn negate(&self) -> Constant {
        match self {
            Constant::Bool(value) => Constant::Bool(!value),
            Constant::Int(value) => Constant::Int(-value),
            Constant::Float(value) => Constant::float(value.neg()),
            Constant::Complex(parts) => Constant::complex(parts.0.neg(), parts.1.neg()),
            Constant::String(_) => self.clone(),
        }
    }
}

impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Constant::Bool(value) => value.fmt(f),
            Constant::String(bytes) => write!(f, "{:?}", String::from_utf8_lossy(bytes)),
            Constant::Int(value) => value.fmt(f),
            Constant::Float(value) => write!(f, "{:?}", value.to_f64()),
            Constant::Complex(parts) => {
                write!(f, "({:?} + {:?}i)", parts.0.to_f64(), parts.1.to_f64())
            }
        }
    }
}
