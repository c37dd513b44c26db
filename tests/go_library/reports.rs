//! Package `testing` prints what Go's does. Each `.out` file is from `go test`, without its times.

use std::path::Path;
use std::process::{Command, Output};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/golang/tests/programs/testing");

fn report(flags: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gort"));
    let Output { stdout, stderr, .. } =
        command.arg("test").args(flags.split_whitespace()).current_dir(FOLDER).output().unwrap();
    let text = String::from_utf8([stdout, stderr].concat()).unwrap();
    let lines = text.lines().filter(|line| !line.starts_with("cpu: "));
    let lines = lines.map(|line| match line.rsplit_once(['(', '\t']) {
        Some((start, time)) if time.trim_end_matches(['s', ')']).parse::<f32>().is_ok() => start,
        _ => line,
    });
    lines.flat_map(|line| [line.trim_end(), "\n"]).collect()
}

#[test]
fn tests_and_benchmarks_are_reported_as_on_go() {
    for (name, flags) in [
        ("plain", "-skip=Crash"),
        ("verbose", "-v -skip=Crash"),
        ("chosen", "-v -run=Names/a.b/none|Names/^#|Logs -skip=Logs -count=2"),
        ("benchmarks", "-run=none -bench=. -benchtime=10x -cpu=1,2"),
    ] {
        let expected = std::fs::read_to_string(Path::new(FOLDER).join(name).with_extension("out"));
        assert_eq!(report(flags), expected.unwrap(), "{flags}");
    }
}

#[test]
fn a_panic_is_reported_with_the_logs_and_its_place() {
    let text = report("-run=Crash");
    let start = "--- FAIL: TestCrash\n    --- FAIL: TestCrash/inner\n        reports_test.go:";
    assert!(
        text.starts_with(start) && text.contains("cleaned up\npanic: lost [recovered"),
        "{text}"
    );
    assert!(text.contains("reports.TestCrash.func2"), "{text}");
}
