//! Go programs, through the command.

mod command;
mod debugging;
mod embed;
mod faults;
mod installed;
mod modules;
mod suite;
mod testing;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

const MODES: [[(&str, &str); 2]; 4] = [
    [("GOCOPYSTACK", "1"), ("GOPRECISESTACK", "1")],
    [("GOCOPYSTACK", "0"), ("GOPRECISESTACK", "1")],
    [("GOCOPYSTACK", "1"), ("GOPRECISESTACK", "0")],
    [("GOCOPYSTACK", "0"), ("GOPRECISESTACK", "0")],
];

fn gort(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gort"));
    command.args(arguments).env_clear();
    command
}

/// That of the Go 1.26 on the PATH.
fn goroot() -> Option<PathBuf> {
    let output = Command::new("go").args(["env", "GOVERSION", "GOROOT"]).output().ok()?;
    let text = String::from_utf8(output.stdout).ok()?;
    let (version, root) = text.trim().split_once('\n')?;
    version.starts_with("go1.26").then(|| root.into())
}

/// A new folder that has these files.
fn folder(name: &str, files: &[(&str, &str)]) -> PathBuf {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
    _ = std::fs::remove_dir_all(&folder);
    for (path, text) in files {
        std::fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
        std::fs::write(folder.join(path), text).unwrap();
    }
    folder
}

/// The status and both streams.
fn outcome(command: &mut Command) -> (i32, String, String) {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, err)
}

#[track_caller]
fn assert_prints(command: &mut Command, expected: &str) {
    assert_eq!(outcome(command), (0, expected.into(), String::new()));
}

#[track_caller]
fn assert_refused(command: &mut Command, expected: &str) {
    let (status, _, errors) = outcome(command);
    assert!(status == 1 && errors.contains(expected), "{status}, and not {expected:?}: {errors}");
}

/// The Go files of a folder of the repository.
fn programs(folder: &str) -> Vec<PathBuf> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).read_dir().unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let programs: Vec<_> = paths.filter(|path| path.extension() == Some("go".as_ref())).collect();
    assert!(!programs.is_empty(), "{folder} has no programs");
    programs
}

/// Runs each program, and compares what it prints with the `.out` file beside it.
fn assert_outputs(folder: &str, variables: &[(&str, &str)]) {
    for path in programs(folder) {
        let Output { status, stdout, stderr } =
            gort(&["run"]).arg(&path).envs(variables.iter().copied()).output().unwrap();
        let context =
            format!("{} with {variables:?}\n{}", path.display(), String::from_utf8_lossy(&stderr));
        assert!(status.success(), "{status}: {context}");
        let expected = std::fs::read(path.with_extension("out")).unwrap();
        assert!(stdout == expected, "{context}\nIt printed:\n{}", String::from_utf8_lossy(&stdout));
    }
}

#[test]
fn behaviour_programs_print_what_they_do_on_go_in_every_mode() {
    MODES.iter().for_each(|mode| assert_outputs("tests/go/programs/behaviour", mode));
}

#[test]
fn behaviour_programs_survive_stress() {
    assert_outputs("tests/go/programs/behaviour", &[("GODEBUG", "stackstress=1009,gcstress=4999")]);
}

#[test]
fn benchmark_programs_print_what_they_do_on_go() {
    assert_outputs("tests/go/programs/bench", &[]);
}

#[test]
fn language_programs_survive_a_move_at_every_call_and_a_collection_at_every_allocation() {
    for mode in MODES {
        assert_outputs(
            "tests/go/programs/language",
            &[mode[0], mode[1], ("GODEBUG", "stackstress=1,gcstress=1")],
        );
    }
}

#[test]
fn library_programs_print_what_they_do_on_go() {
    assert_outputs("golang/tests/programs", &[]);
}

#[test]
fn the_examples_run() {
    for path in programs("examples/go") {
        let output = gort(&["run"]).arg(&path).output().unwrap();
        assert!(
            output.status.success() && !output.stdout.is_empty(),
            "{}: {output:?}",
            path.display()
        );
    }
}
