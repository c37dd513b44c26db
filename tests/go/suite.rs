//! Runs Go's own tests, which are read from the Go 1.26 on the PATH. Without one, this is skipped.

use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

const NAMES: &str = include_str!("../../golang/tests/go_suite/run.txt");
/// Each line is a test's name, and then why it fails.
const KNOWN_FAILURES: &str = include_str!("known_failures.txt");

/// A test passes if it exits with 0, having printed its `.out` file or nothing.
fn passes(tests: &Path, name: &str) -> bool {
    // Both streams go to one pipe, so that their order is kept.
    let script = r#"exec timeout 30 "$0" run "$1" 2>&1"#;
    let output = Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_gort"), name])
        .current_dir(tests)
        .output()
        .unwrap();
    output.status.success()
        && output.stdout
            == std::fs::read(tests.join(name).with_extension("out")).unwrap_or_default()
}

#[test]
fn go_s_own_tests_pass_except_those_that_are_listed() {
    let Some(tests) = crate::goroot().map(|root| root.join("test")).filter(|tests| tests.is_dir())
    else {
        return eprintln!("skipped: no Go 1.26 with its test folder is on the PATH");
    };
    let is_known = |name: &str| {
        KNOWN_FAILURES.lines().any(|line| line.split_whitespace().next() == Some(name))
    };
    let names = Mutex::new(NAMES.lines().filter(|name| !name.starts_with('#') && !is_known(name)));
    // Some wait for a finalizer or a timer, and may give up on a busy machine.
    let fails = |name: &&str| !(0..3).any(|_| passes(&tests, name));
    let work =
        || std::iter::from_fn(|| names.lock().unwrap().next()).filter(fails).collect::<Vec<_>>();
    let failures = std::thread::scope(|scope| {
        let other = scope.spawn(work);
        [work(), other.join().unwrap()].concat()
    });
    assert!(failures.is_empty(), "{failures:#?}");
}
