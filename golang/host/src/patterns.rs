//! The regular expressions that choose tests, which must work where Go's `regexp` is not installed.

use gort_runtime::Extern;
use regex_lite::Regex;

use crate::binding::{give, quick};

pub fn externs() -> Vec<Extern> {
    vec![
        quick("pattern_error", |buffer: &mut [u8], pattern: &[u8]| {
            compile(pattern).map_or_else(|error| give(buffer, error.to_string().as_bytes()), |_| 0)
        }),
        quick("pattern_matches", |pattern: &[u8], name: &[u8]| {
            compile(pattern).is_ok_and(|regex| regex.is_match(&String::from_utf8_lossy(name)))
        }),
    ]
}

/// In Go's syntax `\Q...\E` is literal, and so is a brace that does not start a count.
fn compile(pattern: &[u8]) -> Result<Regex, regex_lite::Error> {
    let special = Regex::new(r"\\Q(.*?)(?:\\E|$)|\\x\{|\\.|\{\d+,?\d*\}|(\{)")?;
    let literal = |found: &regex_lite::Captures| match found.get(1).or(found.get(2)) {
        Some(text) => regex_lite::escape(text.as_str()),
        None => found[0].into(),
    };
    Regex::new(&special.replace_all(&String::from_utf8_lossy(pattern), literal))
}
