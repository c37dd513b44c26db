//! The tokens of one line of the text form.

use crate::{Operand, Type};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    /// A name, with its sigil, or a space if it has none.
    Name(char, String),
    Constant(Operand),
    Bytes(Vec<u8>),
    /// Punctuation. `->` is `>`.
    Mark(char),
}

pub(super) fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '.')
}

pub(super) fn tokens(mut rest: &str) -> Result<Vec<Token>, String> {
    let mut tokens = Vec::new();
    loop {
        rest = rest.trim_start();
        let Some(first) = rest.chars().next().filter(|&first| first != ';') else {
            return Ok(tokens);
        };
        let after = &rest[first.len_utf8()..];
        let token;
        (token, rest) = match first {
            '-' if after.starts_with('>') => (Token::Mark('>'), &after[1..]),
            '(' | ')' | '{' | '}' | '[' | ']' | ',' | ':' | '=' => (Token::Mark(first), after),
            '"' => bytes(after).map(|(bytes, rest)| (Token::Bytes(bytes), rest))?,
            '0'..='9' | '-' => {
                let end =
                    after.find(|c| !is_name_char(c) && c != '-').map_or(rest.len(), |end| end + 1);
                let word = &rest[..end];
                (
                    Token::Constant(
                        constant(word).ok_or(format!("{word} is not a number of its type"))?,
                    ),
                    &rest[end..],
                )
            }
            '@' | '$' | '#' | '%' => name(if first == '%' { ' ' } else { first }, after)?,
            _ if is_name_char(first) => match name(' ', rest)? {
                (Token::Name(_, name), rest) if name == "null" => {
                    (Token::Constant(Operand::NULL), rest)
                }
                other => other,
            },
            _ => return Err(format!("unexpected {first:?}")),
        };
        tokens.push(token);
    }
}

fn name(sigil: char, text: &str) -> Result<(Token, &str), String> {
    if let Some(quoted) = text.strip_prefix('"') {
        let (bytes, rest) = bytes(quoted)?;
        return Ok((Token::Name(sigil, String::from_utf8_lossy(&bytes).into()), rest));
    }
    match text.split_at(text.find(|c| !is_name_char(c)).unwrap_or(text.len())) {
        ("", _) => Err(format!("a name must follow {sigil}")),
        (name, rest) => Ok((Token::Name(sigil, name.into()), rest)),
    }
}

/// Reads what [`slice::escape_ascii`] writes, up to the closing quote.
fn bytes(text: &str) -> Result<(Vec<u8>, &str), String> {
    let (mut bytes, mut input) = (Vec::new(), text.bytes());
    loop {
        bytes.push(match input.next().ok_or("the string does not end")? {
            b'"' => return Ok((bytes, &text[text.len() - input.len()..])),
            b'\\' => match input.next() {
                Some(b'n') => b'\n',
                Some(b'r') => b'\r',
                Some(b't') => b'\t',
                Some(same @ (b'\\' | b'"' | b'\'')) => same,
                Some(b'x') => {
                    let mut digit =
                        || input.next().and_then(|digit| char::from(digit).to_digit(16));
                    digit()
                        .zip(digit())
                        .map(|(high, low)| (high * 16 + low) as u8)
                        .ok_or("\\x needs two hex digits")?
                }
                _ => return Err("the string has an unknown escape".into()),
            },
            byte => byte,
        });
    }
}

/// A number, with an optional type after an underscore. In hexadecimal it gives the bits.
fn constant(word: &str) -> Option<Operand> {
    let suffixed = |ty: Type| Some((word.strip_suffix(&format!("_{ty}"))?, Some(ty)));
    let (digits, ty) = Type::ALL.into_iter().find_map(suffixed).unwrap_or((word, None));
    let digits = digits.replace('_', "");
    let integer = match digits.strip_prefix("0x") {
        Some(hex) => Some(i128::from_str_radix(hex, 16).ok()?),
        None if ty.is_some_and(Type::is_float) => None,
        None => digits.parse().ok(),
    };
    let ty = ty.unwrap_or(if integer.is_some() { Type::I64 } else { Type::F64 });
    let width = 8 * ty.size();
    let bits = match (integer, ty) {
        (Some(integer), _) => {
            (-1 << (width - 1)..1 << width).contains(&integer).then_some(integer as u64)?
        }
        (None, Type::F32) => digits.parse::<f32>().ok()?.to_bits().into(),
        (None, Type::F64) => digits.parse::<f64>().ok()?.to_bits(),
        (None, _) => return None,
    };
    Some(Operand::constant(ty, bits))
}
