//! `cargo test` builds the examples beside the tests.

use std::process::{Command, Output};

use serde_json::{Value, json};

fn run(example: &str, variables: &[(&str, &str)], arguments: &[&str]) -> Output {
    let program = std::env::current_exe().unwrap().with_file_name("../examples").join(example);
    let output =
        Command::new(program).env_clear().envs(variables.iter().copied()).args(arguments).output();
    output.expect("the examples should be built: run `cargo build --examples`")
}

fn text(example: &str, variables: &[(&str, &str)], arguments: &[&str]) -> String {
    let output = run(example, variables, arguments);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// These fields of each row.
fn rows(example: &str, variables: &[(&str, &str)], fields: &[&str]) -> Value {
    let row = |line| serde_json::from_str::<Value>(line).unwrap();
    let pick = |row: Value| fields.iter().map(|&field| row[field].clone()).collect::<Value>();
    text(example, variables, &["--json"]).lines().map(row).map(pick).collect()
}

#[test]
fn hotsplit_counts_its_segments_and_copies() {
    let expected = json!([
        ["untouched", "segmented", 1_000_000, 0],
        ["untouched", "contiguous", 0, 2],
        ["zeroed", "segmented", 1_000_000, 0],
        ["zeroed", "contiguous", 0, 2],
        ["opaque", "segmented", 1_000_000, 0],
        ["opaque", "contiguous", 1_000_000, 1],
    ]);
    assert_eq!(rows("hotsplit", &[], &["case", "strategy", "segments", "copies"]), expected);
    let only = rows("hotsplit", &[("GOCOPYSTACK", "1")], &["strategy"]);
    assert_eq!(only, json!([["contiguous"], ["contiguous"], ["contiguous"]]));
}

#[test]
fn a_bad_toggle_stops_an_example_with_a_message() {
    let output = run("hotsplit", &[("GOCOPYSTACK", "maybe")], &[]);
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("GOCOPYSTACK accepts 0"));
}

#[test]
fn precise_gc_shows_both_edges_of_precision() {
    let fields = ["scan", "heap_mb"];
    for strategy in ["0", "1"] {
        let both = rows("precise_gc", &[("GOCOPYSTACK", strategy)], &fields);
        assert_eq!(both, json!([["conservative", 20], ["precise", 0]]));
    }
    assert_eq!(
        rows("precise_gc", &[("GOPRECISESTACK", "0")], &fields),
        json!([["conservative", 20]])
    );

    let table = text("precise_gc", &[], &[]);
    assert!(table.contains("slot forged of forge_a_pointer holds 0x2a"));
    let address =
        |after: &str| table.split(after).last().unwrap().split_whitespace().next().unwrap();
    assert_ne!(address("    in a pointer"), address("    in an integer"));
}

#[test]
fn gctrace_prints_a_line_for_each_collection() {
    let output =
        run("precise_gc", &[("GODEBUG", "gctrace=1"), ("GOPRECISESTACK", "1")], &["--json"]);
    let trace = String::from_utf8_lossy(&output.stderr);
    assert!(trace.starts_with("gc 1 ") && trace.contains("\ngc 2 "), "{trace}");
}

#[test]
fn stack_anatomy_splits_copies_and_shrinks() {
    let drawing = text("stack_anatomy", &[], &[]);
    assert!(drawing.contains("segments 1, copies 0, shrinks 0"));
    assert!(drawing.contains("(1024 bytes; segments 0, copies 1, shrinks 1)"));
}

/// A process of its own has no other thread that could hold the channels.
#[test]
fn goroutines_finds_its_answer_and_its_deadlock() {
    let output = text("goroutines", &[], &[]);
    assert!(output.contains("350  77031"), "{output}");
    assert!(
        output.contains("goroutine 1 [chan send, ")
            && output.contains("goroutine 2 [chan receive, ")
    );
}

#[test]
fn tinylang_gets_its_results_with_either_strategy() {
    let expected = json!([[12_500_002_500_000i64], [100_010_000_000i64], [100_000]]);
    for strategy in ["0", "1"] {
        assert_eq!(rows("tinylang", &[("GOCOPYSTACK", strategy)], &["result"]), expected);
    }
}

#[cfg(feature = "go")]
#[test]
fn plugin_host_outlasts_each_bad_plugin() {
    let text = text("plugin_host", &[], &[]);
    for part in [
        "time limit exceeded (2s)",
        "in eater.Handle, line 8; the instance has ended",
        "in recurser.count, line 4; the instance is still usable",
        "in panicker.Handle, line 5; the instance is still usable",
        " costs 8\n",
    ] {
        assert!(text.contains(part), "{text}");
    }
}
