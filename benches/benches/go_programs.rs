//! The Go programs of `tests/go/programs/bench`, as whole processes on gort and on the Go that is on
//! the PATH. gort's time includes compiling; Go's is that of the built binary. Name some to run only those.

use gort_benches::peers::{race, time, wanted};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

const ROUNDS: usize = 3;

fn output(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn checked_time(command: &mut Command, expected: &[u8]) -> Duration {
    time(|| assert!(output(command) == expected, "{command:?} prints something else"))
}

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    output(Command::new(env!("CARGO")).args(["build", "--release"]).current_dir(&root));
    let (gort, built_by_go) = (scratch.join("../release/gort"), scratch.join("built_by_go"));

    let folder = root.join("tests/go/programs/bench").read_dir().expect("the programs are there");
    let mut sources: Vec<PathBuf> = folder.map(|entry| entry.expect("a file").path()).collect();
    sources.retain(|path| path.extension().is_some_and(|extension| extension == "go"));
    sources.sort();

    println!("program                gort ms    Go ms  ratio");
    for source in sources {
        let name = source.file_stem().expect("a name").to_string_lossy();
        if !wanted(&name) {
            continue;
        }
        let expected = std::fs::read(source.with_extension("out")).expect("its output is there");
        output(Command::new("go").args(["build", "-o"]).args([&built_by_go, &source]));
        let mut ours = || checked_time(Command::new(&gort).arg("run").arg(&source), &expected);
        let mut theirs = || checked_time(&mut Command::new(&built_by_go), &expected);
        let [ours, theirs] = race(ROUNDS, [&mut ours, &mut theirs]);
        println!("{name:<21} {:>8.0} {:>8.0} {:>6.2}", ours * 1e3, theirs * 1e3, theirs / ours);
    }
}
