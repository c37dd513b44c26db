//! The values of literals.

use num_bigint::BigInt;

use crate::constant::{Constant, Real};

/// The longest number that is read, in bytes. Reading takes quadratic time.
const MAX_NUMBER_LENGTH: usize = 10_000;

pub(crate) fn number(text: &str) -> Result<Constant, String> {
    if let Some(small) = text.parse::<u64>().ok().filter(|&n| n == 0 || !text.starts_with('0')) {
        return Ok(Constant::Int(small.into()));
    }
    if text.len() > MAX_NUMBER_LENGTH {
        return Err(format!("number is longer than {MAX_NUMBER_LENGTH} characters"));
    }
    let malformed = |why: &str| format!("malformed number {text}: {why}");
    let lower = text.to_ascii_lowercase();
    let real = lower.trim_end_matches('i');
    let is_imaginary = real.len() < lower.len();
    let (mut radix, body) = match real.get(..2) {
        Some("0x") => (16, &real[2..]),
        Some("0o") => (8, &real[2..]),
        Some("0b") => (2, &real[2..]),
        _ => (10, real),
    };
    let is_digit = |c: char| c.is_digit(radix.max(10));
    for (at, _) in body.match_indices('_') {
        if !(at == 0 || body[..at].ends_with(is_digit)) || !body[at + 1..].starts_with(is_digit) {
            return Err(malformed("'_' must separate successive digits"));
        }
    }
    let body = body.replace('_', "");
    let (mantissa, exponent) = match body.split_once(if radix == 16 { 'p' } else { 'e' }) {
        Some((mantissa, exponent)) => (mantissa, Some(exponent)),
        None => (&*body, None),
    };
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let is_float = exponent.is_some() || mantissa.contains('.');
    match radix {
        2 | 8 if is_float => return Err(malformed("it must be an integer in this base")),
        16 if is_float && exponent.is_none() => return Err(malformed("it needs a 'p' exponent")),
        10 if !is_float && !is_imaginary && whole.starts_with('0') => radix = 8,
        _ => {}
    }
    let digits = BigInt::parse_bytes([whole, fraction].concat().as_bytes(), radix)
        .ok_or_else(|| malformed(&format!("it needs digits of base {radix}")))?;
    if !is_float && !is_imaginary {
        return Ok(Constant::Int(digits));
    }
    let exponent = exponent.map_or(Ok(0), str::parse::<i32>);
    let exponent = i64::from(exponent.map_err(|_| malformed("its exponent is missing or huge"))?);
    let scale = match radix {
        16 => Real::power_of_two(exponent - 4 * fraction.len() as i64),
        _ => Real::power_of_ten(exponent - fraction.len() as i64),
    };
    let value = Real::from(digits).mul(&scale);
    Ok(if is_imaginary {
        Constant::complex(Real::default(), value)
    } else {
        Constant::float(value)
    })
}

enum Unit {
    Byte(u8),
    Char(char),
}

/// Reads one character or escape from the inside of a literal in `quote`s.
fn unit(rest: &mut std::str::Chars, quote: char) -> Result<Option<Unit>, String> {
    match rest.next() {
        Some('\\') => {}
        other => return Ok(other.map(Unit::Char)),
    }
    let mut digits = rest.clone();
    let (count, radix) = match rest.next().unwrap_or(' ') {
        '0'..='7' => (3, 8),
        'x' => (2, 16),
        'u' => (4, 16),
        'U' => (8, 16),
        c if c == quote || c == '\\' => return Ok(Some(Unit::Char(c))),
        c => {
            let index = "abtnvfr".find(c).ok_or(format!("unknown escape sequence \\{c}"))?;
            return Ok(Some(Unit::Byte(7 + index as u8)));
        }
    };
    if radix == 16 {
        digits.next();
    }
    let mut value = 0;
    for _ in 0..count {
        let digit = digits.next().and_then(|c| c.to_digit(radix));
        value = value * radix + digit.ok_or(format!("escape sequence needs {count} digits"))?;
    }
    *rest = digits;
    Ok(Some(match count {
        2 | 3 => Unit::Byte(value.try_into().map_err(|_| "octal escape is above 255")?),
        _ => Unit::Char(char::from_u32(value).ok_or("escape is not a Unicode code point")?),
    }))
}

pub(crate) fn rune(text: &str) -> Result<Constant, String> {
    let mut rest = text[1..text.len() - 1].chars();
    let value = match unit(&mut rest, '\'')?.ok_or("empty rune literal")? {
        Unit::Byte(byte) => u32::from(byte),
        Unit::Char(c) => u32::from(c),
    };
    match rest.next() {
        None => Ok(Constant::Int(value.into())),
        Some(_) => Err("more than one character in rune literal".into()),
    }
}

pub(crate) fn string(text: &str) -> Result<Vec<u8>, String> {
    let inside = &text[1..text.len() - 1];
    if text.starts_with('`') {
        return Ok(inside.bytes().filter(|&byte| byte != b'\r').collect());
    }
    let (mut rest, mut bytes) = (inside.chars(), Vec::with_capacity(inside.len()));
    while let Some(unit) = unit(&mut rest, '"')? {
        match unit {
            Unit::Byte(byte) => bytes.push(byte),
            Unit::Char(c) => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    Ok(bytes)
}

/// Takes a quoted string off the front of `text`, or else its first `bare` bytes.
pub(crate) fn take_word(text: &mut &str, bare: usize) -> Option<String> {
    let (length, word) = match text.chars().next()? {
        quote @ ('"' | '`') => {
            let mut is_escaped = false;
            let closes = |c| {
                let closes = c == quote && !is_escaped;
                is_escaped = c == '\\' && quote == '"' && !is_escaped;
                closes
            };
            let length = text[1..].find(closes)? + 2;
            (length, String::from_utf8(string(&text[..length]).ok()?).ok()?)
        }
        _ => (bare, text[..bare].into()),
    };
    *text = &text[length..];
    Some(word)
}
