//! What the host passes to an exported function, and gets back.

use std::fmt;
use std::sync::Arc;

use super::abi::{Param, Scalar, Type};
use crate::Channel;
use crate::wait::channel::RawChannel;

/// A number that goes to or comes from compiled code.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Value {
    I8(i8),
    I16(i16),
    I32(i32),
    I64(i64),
    F32(f32),
    F64(f64),
}

/// An argument of [`Instance::call`](super::Instance::call). It is made `from` a number, a
/// [`Value`], or a reference to a [`Channel`] of plain data.
#[derive(Clone)]
pub struct Argument(pub(super) Kind);

#[derive(Clone)]
pub(super) enum Kind {
    Number(Value),
    Channel(Option<Arc<RawChannel>>, usize),
}

macro_rules! numbers {
    ($($variant:ident $type:ty),*) => {
        impl Value {
            /// Its type.
            pub fn ty(self) -> Type {
                match self { $(Self::$variant(_) => Type::$variant),* }
            }

            /// Its bits, with zeros above them.
            pub fn to_bits(self) -> u64 {
                let word = match self { $(Self::$variant(number) => Scalar::to_word(number)),* };
                word & u64::MAX >> (64 - 8 * self.ty().size())
            }

            /// The value of type `ty` that is at the low end of `bits`. An address is an `I64`.
            pub fn from_bits(ty: Type, bits: u64) -> Self {
                match ty {
                    $(Type::$variant => Self::$variant(Scalar::from_word(bits)),)*
                    Type::Ptr => Self::I64(bits as i64),
                }
            }
        }

        impl fmt::Display for Value {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                match self { $(Self::$variant(number) => number.fmt(f)),* }
            }
        }

        $(
            impl From<$type> for Value {
                fn from(number: $type) -> Self {
                    Self::$variant(number)
                }
            }

            impl From<$type> for Argument {
                fn from(number: $type) -> Self {
                    Value::from(number).into()
                }
            }

            impl TryFrom<Value> for $type {
                type Error = crate::Error;

                fn try_from(value: Value) -> Result<Self, crate::Error> {
                    let Value::$variant(number) = value else {
                        let wanted = Type::$variant;
                        return Err(crate::Error::BadCall(format!("{value} is an {}, not an {wanted}", value.ty())));
                    };
                    Ok(number)
                }
            }
        )*
    };
}

numbers!(I8 i8, I16 i16, I32 i32, I64 i64, F32 f32, F64 f64);

impl From<Value> for Argument {
    fn from(value: Value) -> Self {
        Self(Kind::Number(value))
    }
}

/// Compiled code may send any bits, which is why the values must be plain data.
impl<T: bytemuck::Pod> From<&Channel<T>> for Argument {
    fn from(channel: &Channel<T>) -> Self {
        Self(Kind::Channel(channel.raw.clone(), size_of::<T>()))
    }
}

impl Argument {
    pub(super) fn param(&self) -> Param {
        match self.0 {
            Kind::Number(value) => Param::Number(value.ty()),
            Kind::Channel(_, size) => Param::Channel(size),
        }
    }
}

impl fmt::Display for Param {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(ty) => ty.fmt(f),
            Self::Channel(size) => write!(f, "channel of {size}-byte values"),
        }
    }
}
