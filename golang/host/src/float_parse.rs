//! `strconv.ParseFloat`, once Go code has checked the syntax and removed the underscores.

use gort_runtime::Extern;

use crate::binding::quick;

pub fn externs() -> Vec<Extern> {
    vec![quick("parse_decimal", decimal), quick("parse_hexadecimal", hexadecimal)]
}

fn decimal(text: &[u8], bits: i64) -> f64 {
    let text = str::from_utf8(text).unwrap_or_default();
    if bits == 32 { text.parse::<f32>().map(f64::from) } else { text.parse() }.unwrap_or(f64::NAN)
}

/// The float nearest to `digits`, which may have a point, times two to the `exponent`.
fn hexadecimal(digits: &[u8], mut exponent: i64, bits: i64) -> f64 {
    let (mut mantissa, mut after_point) = (0u64, false);
    for &byte in digits {
        let Some(digit) = char::from(byte).to_digit(16) else {
            after_point = true;
            continue;
        };
        if mantissa >> 60 == 0 {
            mantissa = mantissa << 4 | u64::from(digit);
        } else {
            // What does not fit matters only for breaking a tie.
            mantissa |= u64::from(digit != 0);
            exponent += 4;
        }
        exponent -= 4 * i64::from(after_point);
    }
    let (width, least) = if bits == 32 { (24, -149) } else { (53, -1074) };
    let excess = (64 - i64::from(mantissa.leading_zeros()) - width).max(least - exponent).max(0);
    let (wide, unit) = (u128::from(mantissa), 1u128 << excess.min(100));
    let rounded = (2 * wide + unit - 1 + u128::from(wide & unit != 0)) / (2 * unit);
    let number = libm::scalbn(rounded as f64, (exponent + excess).min(2000) as i32);
    if bits == 32 { f64::from(number as f32) } else { number }
}
