//! The elementary and special functions. They come from `libm`, so every machine gives the same bits.

use gort_runtime::Extern;

use crate::binding::quick;

macro_rules! from_libm {
    ($($name:ident)*) => { vec![$(quick(stringify!($name), libm::$name)),*] };
}

pub fn externs() -> Vec<Extern> {
    let mut externs = from_libm! {
        acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp2 expm1 fma fmod j0 j1 jn
        lgamma_r log log1p pow remainder scalbn sin sincos sinh tan tanh tgamma y0 y1 yn
    };
    externs.push(quick("divide_wide", |high: u64, low: u64, divisor: u64| {
        ((u128::from(high) << 64 | u128::from(low)) / u128::from(divisor)) as u64
    }));
    externs.push(quick("power_of_ten", |n: i64| match n {
        0..32 => 10u128.pow(n as u32) as f64,
        _ => format!("1e{n}").parse().unwrap_or(f64::NAN),
    }));
    externs
}
