//! `strconv.AppendFloat`: `ryu` finds the shortest digits, and Rust's formatter rounds exactly.

use std::io::Write;

use gort_runtime::Extern;

use crate::binding::quick;

/// No float has a non-zero digit further than this after its point.
const MOST_DIGITS: usize = 1100;

pub fn externs() -> Vec<Extern> {
    vec![quick("format_float", format)]
}

/// Text that goes to a buffer while it fits, and is measured in any case.
struct Sink<'a> {
    buffer: &'a mut [u8],
    len: usize,
}

impl Sink<'_> {
    fn push(&mut self, bytes: &[u8]) {
        if let Some(room) = self.buffer.get_mut(self.len..self.len + bytes.len()) {
            room.copy_from_slice(bytes);
        }
        self.len += bytes.len();
    }

    fn zeros(&mut self, count: usize) {
        if let Some(room) = self.buffer.get_mut(self.len..self.len + count) {
            room.fill(b'0');
        }
        self.len += count;
    }

    fn print(&mut self, text: std::fmt::Arguments) {
        self.write_fmt(text).expect("a sink takes everything");
    }

    /// The digits, then zeros to make `count`, with a point before them if there are any.
    fn fraction(&mut self, leading_zeros: usize, digits: &[u8], count: usize) {
        if count > 0 {
            self.push(b".");
            self.zeros(leading_zeros);
            self.push(digits);
            self.zeros(count - leading_zeros - digits.len());
        }
    }

    fn exponent(&mut self, letter: u8, exponent: i64) {
        self.push(&[letter, if exponent < 0 { b'-' } else { b'+' }]);
        self.zeros((exponent.abs() < 10).into());
        self.push(itoa::Buffer::new().format(exponent.abs()).as_bytes());
    }
}

impl Write for Sink<'_> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.push(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// `0.digits` times ten to the `point`, with no zero at either end of the digits.
struct Decimal<'a> {
    digits: &'a [u8],
    point: i64,
}

impl<'a> Decimal<'a> {
    /// Reads `12.5` or `1.25e-7`, and leaves the digits in the same place.
    fn parse(text: &'a mut [u8]) -> Self {
        let end = text.iter().position(|&byte| byte == b'e').unwrap_or(text.len());
        let exponent = text.get(end + 1..).and_then(|text| str::from_utf8(text).ok()?.parse().ok());
        let dot = text[..end].iter().position(|&byte| byte == b'.');
        if let Some(dot) = dot {
            text.copy_within(dot + 1..end, dot);
        }
        let digits = &text[..end - usize::from(dot.is_some())];
        let is_significant = |&digit: &u8| digit != b'0';
        let Some(first) = digits.iter().position(is_significant) else {
            return Self { digits: &[], point: 1 };
        };
        let last = digits.iter().rposition(is_significant).unwrap_or(first);
        let point = dot.unwrap_or(end) as i64 - first as i64 + exponent.unwrap_or(0);
        Self { digits: &digits[first..=last], point }
    }

    fn scientific(&self, sink: &mut Sink, letter: u8, places: usize) {
        let (first, rest) = self.digits.split_first().unwrap_or((&b'0', &[]));
        sink.push(&[*first]);
        sink.fraction(0, rest, places.max(rest.len()));
        sink.exponent(letter, self.point - 1);
    }

    fn plain(&self, sink: &mut Sink) {
        let whole = self.point.max(0) as usize;
        let (before, after) = self.digits.split_at(whole.min(self.digits.len()));
        sink.push(before);
        sink.zeros(whole.max(1) - before.len());
        let zeros = (-self.point).max(0) as usize;
        sink.fraction(zeros, after, zeros + after.len());
    }
}

/// A negative precision asks for the fewest digits that identify it.
fn format(buffer: &mut [u8], number: f64, verb: u8, precision: i64, bits: i64) -> usize {
    let mut sink = Sink { buffer, len: 0 };
    let special: &[u8] = match number {
        f64::INFINITY => b"+Inf",
        f64::NEG_INFINITY => b"-Inf",
        _ if number.is_nan() => b"NaN",
        _ if !b"gfeEGbxX".contains(&verb) => &[b'%', verb],
        _ => b"",
    };
    if !special.is_empty() {
        sink.push(special);
        return sink.len;
    }
    if number.is_sign_negative() {
        sink.push(b"-");
    }
    let (number, precision) = (number.abs(), usize::try_from(precision).ok());
    match (verb, precision) {
        (b'b', _) => {
            let (mantissa, exponent) = split(number, bits);
            sink.print(format_args!("{mantissa}p{exponent:+}"));
        }
        (b'x' | b'X', _) => hexadecimal(&mut sink, split(number, bits), verb, precision),
        (b'f', Some(places)) if let Some(scaled) = scale(number, places) => {
            let mut printer = itoa::Buffer::new();
            let digits = printer.format(scaled).as_bytes();
            let (whole, fraction) = digits.split_at(digits.len().saturating_sub(places));
            sink.push(if whole.is_empty() { b"0" } else { whole });
            sink.fraction(places - fraction.len(), fraction, places);
        }
        (b'f', Some(places)) => {
            sink.print(format_args!("{number:.*}", places.min(MOST_DIGITS)));
            sink.zeros(places.saturating_sub(MOST_DIGITS));
        }
        (_, None) => {
            let (mut printer, mut text) = (ryu::Buffer::new(), [0; 24]);
            let shortest = match bits {
                32 => printer.format_finite(number as f32),
                _ => printer.format_finite(number),
            };
            // Here, `ryu` and Go both write no exponent.
            let plain = 1e-4..if verb == b'f' { 1e12 } else { 1e6 };
            if plain.contains(&number) && !verb.eq_ignore_ascii_case(&b'e') {
                sink.push(shortest.strip_suffix(".0").unwrap_or(shortest).as_bytes());
                return sink.len;
            }
            let text = &mut text[..shortest.len()];
            text.copy_from_slice(shortest.as_bytes());
            decimal(&mut sink, Decimal::parse(text), verb, None);
        }
        (_, Some(precision)) => {
            let places = precision.saturating_sub(verb.eq_ignore_ascii_case(&b'g').into());
            if let Some((scaled, point)) = leading_digits(number, places) {
                let mut printer = itoa::Buffer::new();
                let digits = printer.format(scaled).trim_end_matches('0').as_bytes();
                decimal(&mut sink, Decimal { digits, point }, verb, Some(places));
                return sink.len;
            }
            let mut text = format!("{number:.*e}", places.min(MOST_DIGITS)).into_bytes();
            decimal(&mut sink, Decimal::parse(&mut text), verb, Some(places));
        }
    }
    sink.len
}

/// The number times ten to the `places`, rounded exactly, if integers are enough to find that.
fn scale(number: f64, places: usize) -> Option<u64> {
    let (mantissa, exponent) = split(number, 64);
    let shift = u32::try_from(-exponent).ok().filter(|shift| (1..120).contains(shift))?;
    let exact = u128::from(mantissa) * u128::from(10u64.checked_pow(places.try_into().ok()?)?);
    ((exact + (1 << (shift - 1)) - 1 + (exact >> shift & 1)) >> shift).try_into().ok()
}

/// The first digit and `places` more, rounded, with the place of the point, if [`scale`] finds them.
fn leading_digits(number: f64, places: usize) -> Option<(u64, i64)> {
    let limit = 10u64.checked_pow(u32::try_from(places).ok()?.checked_add(1)?)?;
    // The decimal exponent is this or one more.
    let least = ((split(number, 64).1 + 52) as f64 * std::f64::consts::LOG10_2).floor() as i64;
    let at = |exponent: i64| {
        Some((scale(number, (places as i64 - exponent).try_into().ok()?)?, exponent + 1))
    };
    at(least).and_then(|found| if found.0 < limit { Some(found) } else { at(least + 1) })
}

fn decimal(sink: &mut Sink, number: Decimal, verb: u8, places: Option<usize>) {
    let plain_exponents = -4..places.map_or(6, |places| places as i64 + 1);
    match verb {
        b'e' | b'E' => number.scientific(sink, verb, places.unwrap_or(0)),
        b'g' if !plain_exponents.contains(&(number.point - 1)) => number.scientific(sink, b'e', 0),
        b'G' if !plain_exponents.contains(&(number.point - 1)) => number.scientific(sink, b'E', 0),
        _ => number.plain(sink),
    }
}

/// The integer and the power of two whose product a float of that many bits stores.
fn split(number: f64, bits: i64) -> (u64, i64) {
    let (word, width, least) = match bits {
        32 => ((number as f32).to_bits().into(), 23, -149),
        _ => (number.to_bits(), 52, -1074),
    };
    match (word >> width) as i64 {
        0 => (word, least),
        biased => (word & ((1 << width) - 1) | 1 << width, least + biased - 1),
    }
}

fn hexadecimal(sink: &mut Sink, (mantissa, exponent): (u64, i64), verb: u8, places: Option<usize>) {
    // The leading one goes to bit 60, with 15 digits after it.
    let shift = mantissa.leading_zeros() - 3;
    let mut exponent = if mantissa == 0 { 0 } else { exponent + 60 - i64::from(shift) };
    let mut mantissa = mantissa << shift;
    if let Some(places @ ..15) = places {
        let unit = 1 << (60 - 4 * places);
        mantissa = (mantissa + unit / 2 - 1 + u64::from(mantissa & unit != 0)) & !(unit - 1);
        if mantissa >> 61 != 0 {
            (mantissa, exponent) = (mantissa >> 1, exponent + 1);
        }
    }
    let text = if verb == b'x' { format!("{mantissa:016x}") } else { format!("{mantissa:016X}") };
    let digits = text[1..].trim_end_matches('0').as_bytes();
    sink.push(&[b'0', verb, text.as_bytes()[0]]);
    sink.fraction(0, digits, places.unwrap_or(digits.len()));
    sink.exponent(if verb == b'x' { b'p' } else { b'P' }, exponent);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_round_as_the_exact_formatter_does() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut found = 0;
        for _ in 0..20_000 {
            let power = 10f64.powi(random.i32(-20..20));
            let tie = f64::from(random.u16(1..)) / 64.0;
            let number = [power * random.f64(), power, power.next_down(), tie][random.usize(..4)];
            let places = random.usize(..20);
            let Some((digits, point)) = leading_digits(number, places) else { continue };
            let exact = format!("{number:.places$e}").replace('.', "");
            assert_eq!(format!("{digits}e{}", point - 1), exact, "{number:e} to {places} places");
            found += 1;
        }
        assert!(found > 5_000);
    }
}
