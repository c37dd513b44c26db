//! The packages that come from an installed Go.

use std::fs::Permissions;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::{MODES, assert_outputs, assert_prints, assert_refused, folder, goroot, gort, outcome};

const MAIN: (&str, &str) = (
    "main.go",
    "package main\nimport (\"extra\"; \"fmt\")\nfunc main() { fmt.Println(extra.Count()) }",
);
const VERSION: (&str, &str) = ("go/VERSION", "go1.26.1\ntime 2026\n");
const EXTRA: (&str, &str) = (
    "go/src/extra/extra.go",
    "package extra
    var count int
    var _, unused = add(1), add(10)
    var costly = supplied()
    func init() { add(100) }
    func add(n int) int { count += n; return count }
    func supplied() int
    func Count() int { return count }",
);

#[test]
fn programs_that_use_them_print_what_they_do_on_go() {
    let Some(root) = goroot() else { return eprintln!("skipped: no Go 1.26 is on the PATH") };
    for mode in &MODES[..2] {
        assert_outputs(
            "tests/go/programs/installed",
            &[mode[0], ("GOROOT", root.to_str().unwrap())],
        );
    }
}

#[test]
fn every_standard_package_starts_or_says_what_it_needs() {
    let Some(root) = goroot() else { return eprintln!("skipped: no Go 1.26 is on the PATH") };
    let (_, listing, _) = outcome(std::process::Command::new("go").args(["list", "std"]));
    let paths = listing.lines().filter(|path| !path.contains("internal") && !path.contains('.'));
    let program = |paths: &[&str]| {
        let imports: String = paths.iter().map(|path| format!("import _ {path:?}\n")).collect();
        let source = format!("package main\n{imports}func main() {{}}");
        let mut command = gort(&["run", "main.go"]);
        command.env("GOROOT", &root).current_dir(folder("standard", &[("main.go", &source)]));
        command
    };
    let mut paths: Vec<_> = paths.collect();
    // Only so many errors are shown at a time.
    while let (1, _, errors) = outcome(&mut program(&paths)) {
        let before = paths.len();
        let chains = errors.replace(')', " ");
        paths.retain(|path| !chains.contains(&format!("(command-line-arguments imports {path} ")));
        assert!(paths.len() < before, "{errors}");
    }
    assert!(paths.len() >= 145, "{paths:?}");
    assert_prints(&mut program(&paths), "");
}

#[test]
fn go_is_found_by_name_by_goroot_and_through_a_link_or_a_wrapper_on_the_path() {
    let wrapper = ("wrapped/go", "#!/bin/sh\necho \"${0%/*}/../go\"");
    let dir =
        folder("finding", &[MAIN, VERSION, EXTRA, ("go/bin/go", ""), wrapper, ("linked/x", "")]);
    symlink("../go/bin/go", dir.join("linked/go")).unwrap();
    std::fs::set_permissions(dir.join("wrapped/go"), Permissions::from_mode(0o755)).unwrap();
    // Initialisers that have effects run, and one that has none is not even compiled.
    assert_prints(gort(&["run", "--goroot", "go", "main.go"]).current_dir(&dir), "111\n");
    for (name, value) in [("GOROOT", "go"), ("PATH", "linked"), ("PATH", "wrapped")] {
        assert_prints(gort(&["run", "."]).current_dir(&dir).env(name, dir.join(value)), "111\n");
    }
}

#[test]
fn without_the_right_go_the_error_says_what_is_needed() {
    let dir = folder("no go", &[MAIN, ("old/VERSION", "go1.21.0"), EXTRA]);
    assert_refused(gort(&["run", "."]).current_dir(&dir), "installed Go 1.26, but none was found");
    assert_refused(gort(&["run", "."]).current_dir(&dir).env("GOROOT", "old"), "old has go1.21.0");
    assert_refused(gort(&["run", "."]).current_dir(&dir).env("GOROOT", "go"), "is not a GOROOT");

    let random = "package main\nimport \"crypto/rand\"\nfunc main() { rand.Read(make([]byte, 8)) }";
    assert_prints(gort(&["run", "."]).current_dir(folder("random", &[("a.go", random)])), "");
}

#[test]
fn what_needs_the_network_cgo_or_assembly_shows_its_import_chain() {
    let main = ("main.go", "package main\nimport \"m/a\"\nfunc main() { a.F() }");
    let stub = ("a/a_amd64.go", "package a\nfunc F()");
    let refuses = |files: &[_], expected| {
        let served = ("go/src/served/served.go", "package served\nimport _ \"net/http\"");
        let dir =
            folder("chains", &[&[("go.mod", "module m"), main, VERSION, served], files].concat());
        assert_refused(gort(&["run", "."]).current_dir(dir).env("GOROOT", "go"), expected);
    };
    refuses(
        &[("a/a.go", "package a\nimport _ \"served\"")],
        "a/a.go:2:10: package net/http needs the network, which gort does not support \
         (m imports m/a imports served imports net/http)",
    );
    let cgo = ("a/c.go", "package a\nimport \"C\"\nfunc F() {}");
    refuses(&[cgo], "m/a needs cgo, which gort does not support (m imports m/a)");
    refuses(&[cgo, ("a/b.go", "package a")], "undefined: a.F: package m/a needs cgo");
    refuses(
        &[stub, ("a/a_amd64.s", "")],
        "needs assembly, which gort does not support (m imports m/a)",
    );

    let portable = ("a/other.go", "//go:build !amd64\n\npackage a\nfunc F() {}");
    let dir =
        folder("portable", &[("go.mod", "module m"), main, stub, ("a/a_amd64.s", ""), portable]);
    assert_prints(gort(&["run", "."]).current_dir(dir), "");
}
