//! The library has the exported names that Go's `api` folder lists.

use std::collections::BTreeSet;
use std::fs;

use gort_golang::{SourceFile, library_packages};

/// Each line is a package, and names of it that gort lacks. A type stands for its members too.
const LACKING: &str = include_str!("lacking.txt");

/// `Name`, or `Type.Member`.
fn name_in(feature: &str) -> Option<String> {
    let mut words = feature.split([' ', '(', ')', '[', '*']).filter(|word| !word.is_empty());
    let (kind, name) = (words.next()?, words.next()?);
    let member = match kind {
        "method" => feature.split_once(") "),
        "type" => feature.split_once(" struct, ").or(feature.split_once(" interface, ")),
        _ => None,
    };
    match member.and_then(|(_, rest)| rest.split([' ', '(']).next()) {
        Some("embedded" | "unexported") => None,
        Some(member) => Some(format!("{name}.{member}")),
        None => Some(name.into()),
    }
}

#[test]
fn the_library_has_go_s_names_except_those_that_are_listed() {
    let Some(root) = crate::goroot() else { return };
    let files = root.join("api").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files = files.filter(|path| path.file_name().unwrap().to_string_lossy().starts_with("go1"));
    let api: String = files.map(|path| fs::read_to_string(path).unwrap()).collect();
    let mut missing = Vec::new();
    // Nearly all of `syscall` is raw system calls and their constants.
    for package in library_packages().into_iter().filter(|&package| package != "syscall") {
        let prefixes = [format!("pkg {package}, "), format!("pkg {package} (linux-amd64), ")];
        let features = api
            .lines()
            .filter_map(|line| prefixes.iter().find_map(|start| line.strip_prefix(start)));
        let names = Vec::from_iter(features.filter_map(name_in).collect::<BTreeSet<_>>());
        let uses = names.iter().map(|name| match name.split_once('.') {
            Some((owner, member)) if api.contains(&format!("{package}, type {owner}[$0 ")) => {
                format!("var _ = (*new(p.{owner}[int])).{member}\n")
            }
            Some((owner, member)) => format!("var _ = (*new(p.{owner})).{member}\n"),
            None => format!("var _ = p.{name}\n"),
        });
        let source = format!("package names; import p {package:?}\n{}", uses.collect::<String>());
        let loaded =
            gort_golang_lower::loader().load_sources(vec![SourceFile::new("a.go", source)]);
        let lacking = LACKING.lines().filter_map(|line| line.strip_prefix(&format!("{package} ")));
        let lacking: Vec<_> = lacking.flat_map(str::split_whitespace).collect();
        // The other errors only say that a type or a generic function is no value.
        for error in loaded.err().into_iter().flat_map(|errors| errors.0) {
            if error.message.contains("undefined") {
                let name = &names[error.location.unwrap().line as usize - 2];
                if !lacking.contains(&name.split('.').next().unwrap()) {
                    missing.push(format!("{package}.{name}"));
                }
            }
        }
    }
    assert!(missing.is_empty(), "{missing:?}");
}
