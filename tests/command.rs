//! The command `gort`, as a user runs it.

use std::fs;
use std::path::Path;
use std::process::Command;

/// The exit status and standard error of `gort check`, in a folder that holds one file.
fn check(name: &str, source: &str, arguments: &[&str]) -> (Option<i32>, String) {
    let dir = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::create_dir_all(&dir).unwrap();
    fs::write(dir.join(name), source).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_gort"));
    let output = command.arg("check").args(arguments).current_dir(dir).output().unwrap();
    assert_eq!(output.stdout, b"");
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn check_is_silent_about_a_good_package() {
    assert_eq!(check("good.go", "package p\n\nfunc F() {}\n", &[]), (Some(0), String::new()));
}

#[test]
fn check_shows_the_place_and_line_of_an_error() {
    let source = "package main\r\n\r\nfunc main() {\r\n\tprintln(größe)\r\n}\r\n";
    let expected = "bäd.go:4:10: undefined: größe\n    \tprintln(größe)\n    \t        ^\n";
    assert_eq!(check("bäd.go", source, &["bäd.go"]), (Some(1), expected.into()));
}

#[test]
fn check_names_a_file_that_is_missing() {
    let expected = "absent.go: no such file or folder\n";
    assert_eq!(check("other.go", "package p\n", &["absent.go"]), (Some(1), expected.into()));
}
