//! The functions that give the same bits as Go's on amd64, where `libm`'s would differ in the last.
//!
//! The order of the operations is therefore part of the contract. The coefficients of the circular
//! functions are from Stephen L. Moshier's Cephes library.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, LOG2_E, PI, SQRT_2};

const SINE: [f64; 6] = [
    1.5896230157654656e-10,
    -2.5050747762857807e-08,
    2.7557313621385722e-06,
    -0.0001984126982958954,
    0.008333333333322118,
    -0.1666666666666663,
];
const COSINE: [f64; 6] = [
    -1.1358536521387682e-11,
    2.087570084197473e-09,
    -2.755731417929674e-07,
    2.4801587288851704e-05,
    -0.0013888888888873056,
    0.041666666666666595,
];
const TANGENT_ABOVE: [f64; 3] = [-13093.693918138379, 1153516.6483858742, -17956525.197648488];
const TANGENT_BELOW: [f64; 5] =
    [1.0, 13681.296347069296, -1320892.3444021097, 25008380.18233579, -53869575.592945464];
const ARC_ABOVE: [f64; 5] = [
    -0.8750608600031904,
    -16.157537187333652,
    -75.00855792314705,
    -122.88666844901361,
    -64.85021904942025,
];
const ARC_BELOW: [f64; 6] = [
    1.0,
    24.858464901423062,
    165.02700983169885,
    432.88106049129027,
    485.3903996359137,
    194.5506571482614,
];
/// Terms whose sum is π/4, and the like for ln 2. The leading ones have few bits, so multiples are exact.
const EIGHTH_TURN: [f64; 3] = [0.7853981256484985, 3.774894707930798e-08, 2.6951514290790595e-15];
const LN_2: [f64; 2] = [0.693147180559663, 2.8235290563031577e-13];
/// What rounding takes from π/2.
const QUARTER_TURN_REST: f64 = 6.123233995736766e-17;

fn polynomial(coefficients: &[f64], x: f64) -> f64 {
    coefficients.iter().fold(0.0, |sum, coefficient| sum * x + coefficient)
}

/// The nearest count of quarter turns in `|x|`, and what is left. Huge angles need more of π.
fn quarter_turns(x: f64) -> Option<(u32, f64)> {
    (x.abs() < f64::from(1 << 29)).then(|| {
        let turns = ((x.abs() * (2.0 * FRAC_2_PI)) as u32).div_ceil(2);
        (turns, EIGHTH_TURN.iter().fold(x.abs(), |rest, term| rest - f64::from(2 * turns) * term))
    })
}

fn sine_after(turns: u32, angle: f64) -> f64 {
    let square = angle * angle;
    let size = match turns % 2 {
        0 => angle + angle * square * polynomial(&SINE, square),
        _ => 1.0 - 0.5 * square + square * square * polynomial(&COSINE, square),
    };
    if turns % 4 < 2 { size } else { -size }
}

pub fn sin(x: f64) -> f64 {
    let Some((turns, angle)) = quarter_turns(x) else { return libm::sin(x) };
    x.signum() * sine_after(turns, angle)
}

pub fn cos(x: f64) -> f64 {
    let Some((turns, angle)) = quarter_turns(x) else { return libm::cos(x) };
    sine_after(turns + 1, angle)
}

pub fn sincos(x: f64) -> (f64, f64) {
    (sin(x), cos(x))
}

pub fn tan(x: f64) -> f64 {
    let Some((turns, angle)) = quarter_turns(x) else { return libm::tan(x) };
    let square = angle * angle;
    let excess = square * polynomial(&TANGENT_ABOVE, square) / polynomial(&TANGENT_BELOW, square);
    let slope = if square > 1e-14 { angle + angle * excess } else { angle };
    x.signum() * if turns % 2 == 0 { slope } else { -1.0 / slope }
}

pub fn atan(x: f64) -> f64 {
    let near_zero = |x: f64| {
        let square = x * x;
        x * (square * polynomial(&ARC_ABOVE, square) / polynomial(&ARC_BELOW, square)) + x
    };
    let angle = match x.abs() {
        slope if slope <= 0.66 => near_zero(slope),
        slope if slope > 1.0 + SQRT_2 => FRAC_PI_2 - near_zero(1.0 / slope) + QUARTER_TURN_REST,
        slope => FRAC_PI_4 + near_zero((slope - 1.0) / (slope + 1.0)) + 0.5 * QUARTER_TURN_REST,
    };
    angle.copysign(x)
}

pub fn atan2(y: f64, x: f64) -> f64 {
    if [x, y].iter().any(|side| *side == 0.0 || !side.is_finite()) {
        return libm::atan2(y, x);
    }
    if x > 0.0 { atan(y / x) } else { atan(y / x) + PI.copysign(y) }
}

pub fn asin(x: f64) -> f64 {
    let (sine, cosine) = (x.abs(), (1.0 - x * x).sqrt());
    let angle = if sine > 0.7 { FRAC_PI_2 - atan(cosine / sine) } else { atan(sine / cosine) };
    angle.copysign(x)
}

pub fn acos(x: f64) -> f64 {
    FRAC_PI_2 - asin(x)
}

pub fn exp(x: f64) -> f64 {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("fma") {
        /// Otherwise each fused multiplication is a call.
        #[target_feature(enable = "fma")]
        fn in_line(x: f64) -> f64 {
            exp_by_series(x)
        }
        // SAFETY: the processor has the feature.
        return unsafe { in_line(x) };
    }
    exp_by_series(x)
}

/// A Taylor series for a sixteenth of what is left over a power of two, squared four times.
#[inline(always)]
fn exp_by_series(x: f64) -> f64 {
    if !(-708.0..709.0).contains(&x) {
        return libm::exp(x);
    }
    let doublings = (x * LOG2_E).round_ties_even();
    let small = LN_2.iter().fold(x, |rest, term| term.mul_add(-doublings, rest)) / 16.0;
    let factorials = [40320.0, 5040.0, 720.0, 120.0, 24.0, 6.0, 2.0, 1.0];
    let series =
        factorials.iter().fold(0.0, |sum: f64, factorial| sum.mul_add(small, 1.0 / factorial));
    // Squaring the excess over one, and not the value, keeps its low bits.
    let excess = (0..3).fold(small * series, |excess, _| excess * (excess + 2.0));
    libm::scalbn(excess.mul_add(excess + 2.0, 1.0), doublings as i32)
}
