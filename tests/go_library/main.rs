//! Go's own tests of the packages that gort has rewritten. They are read from the Go 1.26 on the
//! PATH, and without one, this is skipped.
//!
//! `GORT_PACKAGES` may name the packages to test. The copies stay in
//! `target/tmp/go_library`, where `gort test -bench` can time them.

mod names;
mod pruning;
mod reports;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

/// Each line is a package and a test, and then why that fails.
const DIFFERENCES: &str = include_str!("differences.txt");

/// Go has moved the tests of strconv's numbers to an internal package. Here they test `numbers.go`.
const NUMBERS: &str = "strconv/numbers";

/// Where the tests of package time take themselves to be.
const ZONE: &str = "America/Los_Angeles";

fn goroot() -> Option<PathBuf> {
    let output = Command::new("go").args(["env", "GOVERSION", "GOROOT"]).output().ok()?;
    let text = String::from_utf8(output.stdout).ok()?;
    let (version, root) = text.trim().split_once('\n')?;
    version.starts_with("go1.26").then(|| root.into())
}

/// Runs the tests that are not listed, and gives how many passed, or what they printed.
fn run(package: &str, folder: &Path) -> Result<usize, String> {
    let listed = DIFFERENCES.lines().filter_map(|line| line.strip_prefix(&format!("{package} ")));
    let names = listed.filter_map(|rest| rest.split_whitespace().next());
    let skip: Vec<_> = names.map(|name| format!("^{}$", name.replace('/', "$/^"))).collect();
    let output = Command::new(env!("CARGO_BIN_EXE_gort"))
        .args(["test", "-short", "-v", "-timeout=2m", &format!("-skip={}", skip.join("|"))])
        .env("TZ", ZONE)
        .current_dir(folder)
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let is_routine = |line: &&str| line.starts_with("===") || line.contains("--- PASS");
    match text.lines().filter(|line| line.starts_with("--- PASS")).count() {
        passed @ 1.. if output.status.success() => Ok(passed),
        _ => Err(text.lines().filter(|line| !is_routine(line)).collect::<Vec<_>>().join("\n")),
    }
}

/// Copies and runs the tests of a package, as [`run`] does.
fn test(package: &str, root: &Path, scratch: &Path) -> Result<usize, String> {
    // A folder's own files go, and the packages below it stay.
    let folder = scratch.join(package);
    fs::create_dir_all(&folder).unwrap();
    folder.read_dir().unwrap().for_each(|old| _ = fs::remove_file(old.unwrap().path()));
    let mut original = package;
    if package == NUMBERS {
        original = "internal/strconv";
        fs::write(folder.join("numbers.go"), include_str!("numbers.go")).unwrap();
    }
    pruning::copy_tests(package, &root.join("src").join(original), &folder);
    // Some wait for a timer or a finalizer, and may give up on a busy machine.
    let outcome =
        (0..2).fold(run(package, &folder), |last, _| last.or_else(|_| run(package, &folder)));
    outcome.inspect(|passed| println!("{package}: {passed} pass"))
}

#[test]
fn go_s_tests_of_the_library_pass_except_those_that_are_listed() {
    let Some(root) = goroot() else { return eprintln!("skipped: no Go 1.26 is on the PATH") };
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join("go_library");
    fs::create_dir_all(scratch.join("internal/testenv")).unwrap();
    fs::write(scratch.join("internal/testenv/testenv.go"), include_str!("testenv.go")).unwrap();
    fs::write(scratch.join("go.mod"), "module std\n\ngo 1.26\n").unwrap();

    let choice = std::env::var("GORT_PACKAGES").ok();
    let is_tested = |&package: &&str| match (&choice, package) {
        (Some(names), _) => names.split_whitespace().any(|name| name == package),
        // The tests of these are about Go's own runtime and compiler, or there are none.
        (_, "embed" | "hash" | "runtime" | "syscall" | "unsafe") => false,
        (_, "time") => Path::new("/usr/share/zoneinfo").join(ZONE).exists(),
        _ => !package.contains("internal"),
    };
    let packages = gort_golang::library_packages().into_iter().chain([NUMBERS]);
    // The slowest are late in the alphabet.
    let packages = Mutex::new(packages.filter(is_tested).rev());
    let work = || -> Vec<_> {
        let taken = std::iter::from_fn(|| packages.lock().unwrap().next());
        taken.map(|package| (package, test(package, &root, &scratch))).collect()
    };
    let outcomes = std::thread::scope(|scope| {
        let other = scope.spawn(work);
        [work(), other.join().unwrap()].concat()
    });
    let (mut passed, mut failures) = (0, String::new());
    for (package, outcome) in outcomes {
        match outcome {
            Ok(count) => passed += count,
            Err(text) => failures += &format!("{package}:\n{text}\n\n"),
        }
    }
    assert!(failures.is_empty(), "{failures}");
    // A fault that made good declarations fail to compile would otherwise only drop their tests.
    assert!(choice.is_some() || passed >= 1700, "only {passed} tests were left");
}
