//! Unicode 15.0's classes and cases, from the tables of `regex-syntax` and of Rust's `char`.

use std::sync::OnceLock;

use gort_runtime::Extern;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

use crate::binding::{give, quick};

/// The major classes, in the order of their bits in Go's `internal/ucd`.
const CLASSES: [&str; 11] = ["Lu", "Ll", "Lt", "L", "M", "Nd", "N", "P", "S", "Zs", "Cn"];
const TITLE: usize = 2;
const UNASSIGNED: usize = 10;

pub fn externs() -> Vec<Extern> {
    vec![
        quick("unicode_facts", facts),
        quick("unicode_ranges", |buffer: &mut [u32], name: &[u8]| {
            give(buffer, ranges(&String::from_utf8_lossy(name)).as_flattened())
        }),
    ]
}

/// Five words for each rune from `first` on: its classes, and the distances to its other cases.
fn facts(words: &mut [i32], first: u32) {
    let mappings: [fn(char) -> char; 4] = [upper, lower, title, fold];
    for (rune, [classes, distances @ ..]) in (first..).zip(words.as_chunks_mut::<5>().0) {
        let Some(letter) = char::from_u32(rune) else { continue };
        *classes = (0..UNASSIGNED).map(|class| i32::from(is(letter, class)) << class).sum();
        *distances = mappings.map(|mapping| mapping(letter) as i32 - rune as i32);
    }
}

/// The ranges of a property. With `~` before it, those of what lacks it but has it in another case.
fn ranges(name: &str) -> Vec<[u32; 2]> {
    let mut found = class(name.trim_start_matches('~'));
    if name.starts_with('~') {
        let exact = found.clone();
        found.case_fold_simple();
        found.difference(&exact);
    }
    let mut ranges: Vec<_> =
        found.iter().map(|range| [range.start(), range.end()].map(u32::from)).collect();
    // A `char` is never a surrogate.
    if matches!(name, "gc=C" | "gc=Cs") {
        ranges.push([0xd800, 0xdfff]);
        ranges.sort();
    }
    ranges
}

/// The characters that have a property, such as `Lu` or `sc=Greek`. An unknown one has none.
fn class(name: &str) -> ClassUnicode {
    match regex_syntax::parse(&format!(r"\p{{{name}}}")).map(|pattern| pattern.into_kind()) {
        Ok(HirKind::Class(Class::Unicode(class))) => class,
        Ok(HirKind::Literal(only)) => {
            ClassUnicode::new(String::from_utf8_lossy(&only.0).chars().map(single))
        }
        _ => ClassUnicode::empty(),
    }
}

fn single(letter: char) -> ClassUnicodeRange {
    ClassUnicodeRange::new(letter, letter)
}

fn is(letter: char, index: usize) -> bool {
    static TABLES: [OnceLock<ClassUnicode>; CLASSES.len()] = [const { OnceLock::new() }; _];
    let ranges = TABLES[index].get_or_init(|| class(CLASSES[index])).ranges();
    let at = ranges.partition_point(|range| range.end() < letter);
    ranges.get(at).is_some_and(|range| range.start() <= letter)
}

/// The characters that differ from this one only in case, and itself, in order.
fn orbit(letter: char) -> Vec<char> {
    let mut class = ClassUnicode::new([single(letter)]);
    class.case_fold_simple();
    class.iter().flat_map(|range| range.start()..=range.end()).collect()
}

fn fold(letter: char) -> char {
    let orbit = orbit(letter);
    orbit.iter().copied().find(|&other| other > letter).unwrap_or(orbit[0])
}

/// Rust's Unicode is newer, so a mapping counts only if both its ends are in ours.
fn known(from: char, to: char) -> char {
    if from == to || is(from, UNASSIGNED) || is(to, UNASSIGNED) { from } else { to }
}

fn lower(letter: char) -> char {
    known(letter, letter.to_lowercase().next().unwrap_or(letter))
}

fn upper(letter: char) -> char {
    let mut full = letter.to_uppercase();
    match (full.next(), full.next()) {
        (Some(only), None) => known(letter, only),
        _ => titlecase_form(letter).unwrap_or(letter),
    }
}

fn title(letter: char) -> char {
    // Georgian has capitals, but starts no word with one.
    let is_georgian = ('\u{10d0}'..='\u{10ff}').contains(&letter);
    if is_georgian { letter } else { titlecase_form(letter).unwrap_or_else(|| upper(letter)) }
}

fn titlecase_form(letter: char) -> Option<char> {
    orbit(letter).into_iter().find(|&other| is(other, TITLE))
}
