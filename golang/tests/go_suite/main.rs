//! Checks Go's own tests and Go's own library, which are read from the Go 1.26 on the PATH.
//! Without one, these tests are skipped.

mod audit;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use gort_golang::{Loader, SourceFile};

/// The output of the `go` command, if that is Go 1.26.
fn go(arguments: &[&str]) -> Option<String> {
    let run = |arguments: &[&str]| {
        let mut command = Command::new("go");
        let output = command.args(arguments).env("CGO_ENABLED", "0").output().ok()?;
        String::from_utf8(output.stdout).ok()
    };
    run(&["env", "GOVERSION"]).filter(|version| version.starts_with("go1.26"))?;
    run(arguments)
}

/// A loader that takes the whole library from Go, and Go's test folder.
fn installed() -> Option<(Loader, PathBuf)> {
    let goroot = go(&["env", "GOROOT"]).map(|path| PathBuf::from(path.trim()));
    let Some(goroot) = goroot.filter(|goroot| goroot.join("test").is_dir()) else {
        eprintln!("skipped: no Go 1.26 with its test folder is on the PATH");
        return None;
    };
    let tests = goroot.join("test");
    Some((Loader { goroot: Some(goroot), goroot_only: true, ..Loader::default() }, tests))
}

fn names(list: &str) -> impl Iterator<Item = &str> {
    list.lines().filter(|line| !line.starts_with('#'))
}

fn assert_none(failures: impl Iterator<Item = String>) {
    let failures: Vec<_> = failures.collect();
    assert!(failures.is_empty(), "{}\n{} failed", failures.join("\n"), failures.len());
}

#[test]
fn programs_that_run_are_accepted_and_fully_described() {
    let Some((loader, tests)) = installed() else { return };
    let failure = |name| match loader.load_paths(&[tests.join(name)]) {
        Ok(mut program) => audit::first_gap(&mut program, |package| !package.is_library),
        Err(errors) => Some(errors.to_string()),
    };
    assert_none(names(include_str!("run.txt")).filter_map(failure));
}

/// What is wrong with the way in which a file is rejected.
fn misjudged(loader: &Loader, path: &Path) -> Option<String> {
    let Err(errors) = loader.load_paths(&[path]) else {
        return Some(format!("{}: accepted", path.display()));
    };
    let text = fs::read_to_string(path).unwrap();
    let line = errors.0[0].location.as_ref().and_then(|at| text.lines().nth(at.line as usize - 1));
    let is_marked =
        line.is_some_and(|line| line.contains("// ERROR") || line.contains("// GC_ERROR"));
    (!is_marked).then(|| errors.0[0].to_string())
}

#[test]
fn the_first_error_of_a_wrong_program_is_on_a_marked_line() {
    let Some((loader, tests)) = installed() else { return };
    let names = names(include_str!("errors.txt"));
    assert_none(names.filter_map(|name| misjudged(&loader, &tests.join(name))));
}

#[test]
fn all_of_the_standard_library_is_accepted() {
    let Some((loader, _)) = installed() else { return };
    let format = "{{if .GoFiles}}{{.ImportPath}}{{end}}";
    let listing = go(&["list", "-tags=purego,math_big_pure_go", "-f", format, "std"]).unwrap();
    let paths = listing.split_whitespace().filter(|path| !path.starts_with("vendor/"));
    let always_import: Vec<_> = paths.map(String::from).collect();
    assert!(always_import.len() > 200, "{always_import:?}");
    let loader = Loader { always_import, check_library: true, ..loader };
    let mut program = loader
        .load_sources(vec![SourceFile::new("a.go", "package a")])
        .unwrap_or_else(|errors| panic!("{errors}"));
    assert_eq!(audit::first_gap(&mut program, |_| true), None);
}
