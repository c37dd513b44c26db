//! The elementary and special functions. None is the system's, so every machine gives the same bits.

use gort_runtime::Extern;

use crate::binding::quick;
use crate::elementary;

macro_rules! from {
    ($module:ident: $($name:ident)*) => { vec![$(quick(stringify!($name), $module::$name)),*] };
}

pub fn externs() -> Vec<Extern> {
    let mut externs = from! {
        libm: acosh asinh atanh cbrt cosh erf erfc exp2 expm1 fma fmod j0 j1 jn lgamma_r log log1p pow
        remainder scalbn sinh tanh tgamma y0 y1 yn
    };
    externs.extend(from!(elementary: acos asin atan atan2 cos exp sin sincos tan));
    externs.push(quick("divide_wide", |high: u64, low: u64, divisor: u64| {
        ((u128::from(high) << 64 | u128::from(low)) / u128::from(divisor)) as u64
    }));
    externs
}
