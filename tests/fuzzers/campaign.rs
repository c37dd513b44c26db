//! Runs a test's seeds in child processes, so that a crash or a hang is one failure among the others.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

const SEEDS: &str = "GORT_FUZZ_SEEDS";
const CHILD: &str = "GORT_FUZZ_CHILD";
/// A child that takes longer has hung. It needs a few seconds on an idle machine.
const PATIENCE: Duration = Duration::from_secs(300);

/// How often each thing was [counted](count).
pub type Counts = BTreeMap<String, u64>;

pub fn count(what: &str, times: u64) {
    println!("\ncount {times} {what}");
}

/// A folder for one child's files. A child that fails leaves them there.
pub fn folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fuzzers").join(name);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

/// Has children do the `work` of the test of that name, `share` seeds each, and fails if any does.
pub fn run(test: &str, quick: Range<u64>, share: u64, work: impl FnOnce(Range<u64>)) -> Counts {
    let seeds = std::env::var(SEEDS).map_or(quick, |text| {
        let (from, to) = text.split_once("..").expect("GORT_FUZZ_SEEDS is a range such as 0..5000");
        from.parse().unwrap()..to.parse().unwrap()
    });
    if std::env::var_os(CHILD).is_some() {
        std::thread::spawn(|| {
            std::thread::sleep(PATIENCE);
            eprintln!("it hangs");
            std::process::exit(1);
        });
        work(seeds);
        std::process::exit(0);
    }

    let (mut counts, mut failures) = (Counts::new(), Vec::new());
    for from in seeds.clone().step_by(share as usize) {
        let range = format!("{from}..{}", seeds.end.min(from + share));
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args([test, "--exact", "--nocapture"]).env(CHILD, "1").env(SEEDS, &range);
        // No mutant is to find the user's own modules or settings.
        child.env("GOMODCACHE", folder("no-modules")).env("GOENV", "off");
        let output = child.output().unwrap();
        for line in String::from_utf8_lossy(&output.stdout).lines() {
            if let Some((times, what)) =
                line.strip_prefix("count ").and_then(|rest| rest.split_once(' '))
            {
                *counts.entry(what.into()).or_default() += times.parse::<u64>().unwrap();
            }
        }
        if !output.status.success() {
            let errors = String::from_utf8_lossy(&output.stderr);
            let lines: Vec<_> = errors.lines().collect();
            // Of the seeds that it announced, only those that came before a message matter.
            let runs = lines.chunk_by(|a, b| a.starts_with("seed ") && b.starts_with("seed "));
            let last: Vec<_> = runs.rev().filter_map(|run| run.last()).take(30).collect();
            eprintln!("FAILED {test} {SEEDS}={range}: {}", output.status);
            last.iter().rev().for_each(|line| eprintln!("    {line:.300}"));
            failures.push(range.clone());
        }
        eprintln!("{test} after {range}: {counts:?}");
    }
    assert!(failures.is_empty(), "these seeds failed: {failures:?}");
    assert!(!counts.is_empty(), "no child ran {test}");
    counts
}
