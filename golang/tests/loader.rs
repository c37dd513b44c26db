//! Finding packages: modules, vendor folders, build constraints and language versions.

use std::fs;

use gort_golang::syntax::Body;
use gort_golang::{Errors, Loader, ObjectKind, Program, SourceFile};
use tempfile::TempDir;

const MODULE: (&str, &str) = ("go.mod", "module example.com/m // ours\r\n\r\ngo 1.21.3\r\n");

fn folder(files: &[(&str, &str)]) -> TempDir {
    let dir = tempfile::Builder::new().prefix("größe ").tempdir().unwrap();
    for (name, text) in files {
        let path = dir.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    dir
}

fn load(files: &[(&str, &str)]) -> Result<Program, Errors> {
    Loader::default().load_paths(&[folder(files).path()])
}

fn assert_error(files: &[(&str, &str)], expected: &str) {
    let errors = load(files).err().expect(expected);
    assert!(errors.0.len() == 1 && errors.0[0].message.contains(expected), "{errors}");
}

#[test]
fn packages_come_from_the_module_and_its_vendor_folder() {
    let program = load(&[
        MODULE,
        ("main.go", "package main\nimport (_ \"example.com/m/internal/a\"; . \"example.com/m/b\")\nvar _ = B"),
        ("internal/a/a.go", "package a\nimport _ \"other.org/v\""),
        ("b/b.go", "package b\nconst B = 1"),
        ("vendor/modules.txt", "# other.org/v v1.0.0\n## explicit; go 1.22\nother.org/v\n"),
        ("vendor/other.org/v/v.go", "package v\nfunc f() { for range 3 {} }"),
    ])
    .unwrap_or_else(|errors| panic!("{errors}"));
    let order: Vec<_> =
        program.packages_in_init_order().iter().map(|&it| &*program[it].path).collect();
    assert_eq!(order, ["example.com/m/b", "other.org/v", "example.com/m/internal/a", "main"]);
}

#[test]
fn names_and_constraints_choose_the_files() {
    let program = load(&[
        ("linux.go", "package p; const A = 1"),
        ("b_linux_amd64.go", "package p; const B = 1"),
        ("c.go", "/* x */\n//go:build !windows && (go1.21 || cgo)\n\npackage p; const C = 1"),
        ("d.go", "//go:build ignore\n\nwrong"),
        ("e.go", "// +build darwin linux,386\n\nwrong"),
        ("f.go", "//go:build go1.99\n\nwrong"),
        ("cgo.go", "package p\nimport \"C\"\nconst D = 1"),
        ("h.go", "//go:build purego\n\nwrong"),
        ("g_windows.go", "wrong"),
        ("g_linux_arm64.go", "wrong"),
        ("g_test.go", "wrong"),
        ("_g.go", "wrong"),
    ])
    .unwrap_or_else(|errors| panic!("{errors}"));
    assert_eq!(program[program.root()].objects.len(), 3);
}

#[test]
fn each_file_has_a_language_version() {
    let counting = "package p\nfunc f() { for range 3 {} }";
    assert_error(&[MODULE, ("a.go", counting)], "requires go1.22 or later (this file has go1.21)");
    assert!(load(&[MODULE, ("a.go", &format!("//go:build go1.22\n\n{counting}"))]).is_ok());
    assert_error(&[("a.go", "//go:build go1.25\n\npackage p\nvar _ = new(1)")], "requires go1.26");
    assert_error(&[("go.mod", "module m"), ("a.go", "package p\nvar _ any")], "requires go1.18");
    assert_error(&[("go.mod", "module m\ngo 1.99"), ("a.go", "package p")], "needs go1.99");
    let dir = folder(&[MODULE, ("a.go", counting)]);
    assert!(Loader::default().load_paths(&[dir.path().join("a.go")]).is_ok());
}

#[test]
fn wrong_packages_are_named() {
    let imports_a = ("main.go", "package main\nimport _ \"example.com/m/a\"");
    let cycle = ("a/a.go", "package a\nimport _ \"example.com/m/a\"");
    assert_error(&[MODULE, imports_a, cycle], "import cycle not allowed");
    assert_error(&[MODULE, imports_a], "the module has no package example.com/m/a");
    assert_error(&[MODULE, imports_a, ("a/a.go", "package main")], "is a program");
    assert_error(&[MODULE, imports_a, ("a/a.go", "package a\nfunc {")], "syntax error");
    assert_error(&[imports_a], "there is no go.mod");
    let prying = ("main.go", "package main\nimport _ \"example.com/m/a/internal/b\"");
    assert_error(&[MODULE, prying, ("a/internal/b/b.go", "package b")], "internal package");
    assert_error(&[("a.go", "package a"), ("b.go", "package b")], "expected package a");
    assert_error(&[("a.go", "package a\nimport \"../b\"")], "invalid import path");
    assert_error(&[("a.go", "//go:build a &&\n\npackage a")], "malformed //go:build");
    assert_error(&[("notes.txt", "")], "no Go files");
}

#[test]
fn a_byte_that_is_not_utf8_has_a_place() {
    let dir = folder(&[]);
    fs::write(dir.path().join("a.go"), b"package a\n// caf\xe9\n").unwrap();
    let errors = Loader::default().load_paths(&[dir.path()]).err().unwrap();
    assert!(errors.to_string().contains("a.go:2:7: invalid UTF-8 encoding"), "{errors}");
}

#[test]
fn library_bodies_wait_until_they_are_asked_for() {
    let library = "package lazy\nfunc Good() string { return \"}\" + `{` /* } */ }\nfunc Bad() { nothing() }\nfunc Supplied()";
    let goroot = folder(&[("VERSION", "go1.26.0\n"), ("src/lazy/lazy.go", library)]);
    let packages =
        vec![("host".into(), vec![SourceFile::new("host.go", "package host\nconst N = 1")])];
    let loader = Loader { goroot: Some(goroot.path().into()), packages, ..Loader::default() };
    let main = vec![SourceFile::new(
        "a.go",
        "package main\nimport (\"host\"; \"lazy\")\nvar _, _ = lazy.Bad, host.N",
    )];
    let mut program = loader.load_sources(main.clone()).unwrap_or_else(|errors| panic!("{errors}"));
    let [good, bad, supplied] = ["Good", "Bad", "Supplied"].map(|name| {
        let object = program.member(program.package("lazy").unwrap(), name).unwrap();
        let ObjectKind::Func(func) = program[object].kind else { panic!("{name} is no function") };
        func
    });
    assert!(matches!(program[good].kind.body, Body::Skipped(_)));
    assert!(program.check_body(good).unwrap().body.is_some());
    assert!(program.check_body(supplied).unwrap().body.is_none());
    assert_eq!(program.check_body(bad).unwrap_err().0[0].message, "undefined: nothing");
    assert!(Loader { check_library: true, ..loader }.load_sources(main).is_err());
}

#[test]
fn another_version_of_go_is_refused() {
    let goroot = folder(&[("VERSION", "go1.25.4\n")]);
    let loader = Loader { goroot: Some(goroot.path().into()), ..Loader::default() };
    assert!(loader.load_import("unsafe").is_ok());
    let errors = loader.load_import("regexp").err().unwrap().to_string();
    assert!(errors.contains("installed Go 1.26") && errors.contains("has go1.25.4"), "{errors}");
}
