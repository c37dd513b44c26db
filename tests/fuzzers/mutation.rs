//! Small random changes to a text. Most swap a token for a like one, so that many mutants still parse.

use fastrand::Rng;

const NUMBERS: &str = "0 1 -1 7 8 63 64 255 256 4096 65536 2147483647 2147483648 4294967296 \
    1099511627776 9223372036854775807 -9223372036854775808 18446744073709551615 \
    99999999999999999999999 0x 0x7ff8 1e999 1e9999999999 0.5 1_";
const ODDITIES: [&[u8]; 12] = [
    b"\0",
    b"\r",
    b"\r\n",
    b"\xff",
    b"\xef\xbb\xbf",
    b"\xc3\xa9",
    b"\xe2\x80\xa8",
    b"\\",
    b"\"",
    b"'",
    b"`",
    b"/*",
];

#[derive(PartialEq)]
enum Class {
    Word,
    Number,
    Space,
    Operator,
    Other,
}

fn class(token: &[u8]) -> Class {
    match token[0] {
        b'0'..=b'9' => Class::Number,
        b'a'..=b'z' | b'A'..=b'Z' | b'_' | 128.. => Class::Word,
        b' ' | b'\t' | b'\n' => Class::Space,
        b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'<' | b'>' | b'!' => {
            Class::Operator
        }
        _ => Class::Other,
    }
}

fn tokens(text: &[u8]) -> Vec<&[u8]> {
    let is_word = |&byte: &u8| matches!(class(&[byte]), Class::Word | Class::Number);
    text.chunk_by(|a, b| is_word(a) && is_word(b) || a == b && class(&[*a]) != Class::Other)
        .collect()
}

/// `words` are more tokens to use, with spaces between.
pub fn mutate(rng: &mut Rng, text: &[u8], words: &str) -> Vec<u8> {
    let mut text = text.to_vec();
    for _ in 0..rng.choice([1, 1, 1, 1, 1, 2, 2, 5]).unwrap() {
        if !text.is_empty() {
            text = if rng.u8(..4) == 0 {
                change_line(rng, &text)
            } else {
                change_token(rng, &text, words)
            };
        }
    }
    text
}

fn near(rng: &mut Rng, at: usize, reach: usize, count: usize) -> usize {
    rng.usize(at.saturating_sub(reach)..count.min(at + reach))
}

fn change_line(rng: &mut Rng, text: &[u8]) -> Vec<u8> {
    let mut lines: Vec<_> = text.split_inclusive(|&byte| byte == b'\n').collect();
    let at = rng.usize(..lines.len());
    let other = near(rng, at, 12, lines.len());
    match rng.u8(..3) {
        0 => _ = lines.remove(at),
        1 => lines.swap(at, other),
        _ => lines.insert(at, lines[other]),
    }
    lines.concat()
}

fn change_token(rng: &mut Rng, text: &[u8], words: &str) -> Vec<u8> {
    let mut tokens = tokens(text);
    let count = tokens.len();
    let at = (rng.usize(..count)..count).find(|&at| class(tokens[at]) != Class::Space).unwrap_or(0);
    let one_of =
        |rng: &mut Rng, list| rng.choice(str::split_whitespace(list).collect::<Vec<_>>()).unwrap();
    let span = tokens[at..count.min(at + rng.usize(1..8))].to_vec();
    match rng.u8(..28) {
        0 => _ = tokens.drain(at..at + span.len()),
        1 => tokens.truncate(at),
        2 => tokens.insert(at, rng.choice(ODDITIES).unwrap()),
        3 => _ = tokens.splice(at..at, span.repeat(rng.choice([1, 2, 40, 3000]).unwrap())),
        4 => {
            let to = near(rng, at, 200, count);
            tokens.splice(to..=to, span);
        }
        5 => _ = tokens.splice(at..at, [one_of(rng, words).as_bytes(), b" "]),
        6..10 => tokens[at] = one_of(rng, words).as_bytes(),
        10..13 => {
            let at = (at..count).find(|&at| class(tokens[at]) == Class::Number).unwrap_or(at);
            tokens[at] = one_of(rng, NUMBERS).as_bytes();
        }
        13..15 => {
            let mut others = (0..50).map(|_| tokens[near(rng, at, 150, count)]);
            let like =
                others.find(|other| class(other) == class(tokens[at]) && *other != tokens[at]);
            tokens[at] = like.unwrap_or_default();
        }
        // A word that follows the same two tokens somewhere else is likely to fit.
        _ => {
            let at = (at..count).find(|&at| class(tokens[at]) == Class::Word).unwrap_or(at);
            let before = |at: usize| &tokens[at.saturating_sub(2)..at];
            let mut others = (0..400).map(|tried| near(rng, at, 30 + tried, count));
            let like =
                others.find(|&other| before(other) == before(at) && tokens[other] != tokens[at]);
            tokens[at] = tokens[like.unwrap_or(at / 2)];
        }
    }
    tokens.concat()
}
