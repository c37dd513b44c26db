//! Requirements, found as the `go` command finds them.

use std::process::Command;

use crate::{assert_prints, assert_refused, folder, gort};

/// A package whose `V` is its own file's path.
fn package(path: &str) -> (String, String) {
    (path.into(), format!("package p\nconst V = {path:?}"))
}

/// A run in `app` of a program that prints the `V` of a package. The cache is in `go/pkg/mod`.
fn printing(name: &str, import: &str, packages: &[&str], files: &[(&str, &str)]) -> Command {
    let main =
        format!("package main\nimport (\"fmt\"; p {import:?})\nfunc main() {{ fmt.Print(p.V) }}");
    let packages: Vec<_> = packages.iter().map(|path| package(path)).collect();
    let packages = packages.iter().map(|(path, text)| (&**path, &**text));
    let all: Vec<_> = packages.chain([("app/main.go", &*main)]).chain(files.to_vec()).collect();
    let (dir, mut command) = (folder(name, &all), gort(&["run", "."]));
    command.current_dir(dir.join("app")).env("HOME", dir);
    command
}

#[test]
fn a_requirement_is_found_in_the_cache_under_its_escaped_name() {
    let manifest = "\u{feff}module \"app\" // ours\r\ngo 1.22.0\r\ntoolchain go1.26.0\r\nretract [v1.0.0, v1.1.0]\r\n\
                    require(\r\n\ta.org/Big/v2 v2.1.0-RC1 // indirect\r\n\ta.org/Big v1.0.0\r\n)\r\n";
    let [old, new] =
        ["go/pkg/mod/a.org/!big@v1.0.0/sub/p.go", "go/pkg/mod/a.org/!big/v2@v2.1.0-!r!c1/sub/p.go"];
    let run = |import| printing("cache", import, &[old, new], &[("app/go.mod", manifest)]);
    assert_prints(&mut run("a.org/Big/v2/sub"), new);
    assert_prints(&mut run("a.org/Big/sub"), old);
    assert_prints(run("a.org/Big/sub").env_remove("HOME").env("GOPATH", "../go:/none"), old);
    assert_prints(run("a.org/Big/sub").env_remove("HOME").env("GOMODCACHE", "../go/pkg/mod"), old);
    assert_refused(run("a.org/Big/sub").env("GOMODCACHE", "/none"), "run `go mod download`");
    assert_refused(&mut run("b.org/x"), "no required module provides package b.org/x");

    let saved = (".config/go/env", "GOPATH=/none\nGOMODCACHE=../moved\n");
    let moved = "moved/a.org/!big@v1.0.0/p.go";
    assert_prints(
        &mut printing("saved", "a.org/Big", &[moved], &[("app/go.mod", manifest), saved]),
        moved,
    );
}

#[test]
fn replacements_name_a_folder_or_another_release() {
    let [fork, local] = ["go/pkg/mod/b.org/fork@v1.5.0/p.go", "my lib/p.go"];
    let run = |replace: &str| {
        let manifest =
            format!("module app\ngo 1.21\nrequire a.org/x v1.0.0\nreplace (\n{replace}\n)");
        printing("replace", "a.org/x", &[fork, local], &[("app/go.mod", &manifest)])
    };
    assert_prints(&mut run("a.org/x => \"../my lib\""), local);
    assert_prints(&mut run("a.org/x => ../none\na.org/x v1.0.0 => b.org/fork v1.5.0"), fork);
    assert_refused(&mut run("a.org/x v0.9.0 => `../my lib`"), "needs a.org/x v1.0.0");
    assert_refused(&mut run("a.org/x => ../none"), "replaced by ../none, which is missing");
    assert_refused(&mut run("a.org/x ../none"), "go.mod:5: expected replace");
}

#[test]
fn an_old_module_gets_the_highest_version_that_anything_requires() {
    let releases = ["go/pkg/mod/c.org/c@v1.9.0/p.go", "go/pkg/mod/c.org/c@v1.10.0/p.go"];
    let run = |more: &str| {
        let manifest =
            format!("module app\nrequire a.org/a v1.0.0\nrequire c.org/c v1.9.0\n{more}");
        let files = [
            ("app/go.mod", &*manifest),
            ("go/pkg/mod/a.org/a@v1.0.0/go.mod", "module a.org/a\nrequire b.org/b v0.1.0"),
            (
                "go/pkg/mod/cache/download/b.org/b/@v/v0.1.0.mod",
                "require c.org/c v1.10.0\nrequire a.org/a v1.0.0",
            ),
        ];
        printing("selection", "c.org/c", &releases, &files)
    };
    assert_prints(&mut run(""), releases[1]);
    assert_prints(&mut run("exclude c.org/c v1.10.0"), releases[0]);
}

#[test]
fn a_dependency_has_its_own_language_version() {
    let run = |version| {
        let theirs = format!("module a.org/x\ngo {version}");
        let files = [
            ("app/go.mod", "module app\ngo 1.26\nrequire a.org/x v1.0.0"),
            ("go/pkg/mod/a.org/x@v1.0.0/go.mod", &theirs),
            ("go/pkg/mod/a.org/x@v1.0.0/p.go", "package p\nvar V = min(2, 1)"),
        ];
        printing("language", "a.org/x", &[], &files)
    };
    assert_prints(&mut run("1.21"), "1");
    assert_refused(&mut run("1.20"), "requires go1.21");
    assert_refused(&mut run("1.99"), "module a.org/x needs go1.99");
}

#[test]
fn a_nested_module_is_not_part_of_the_one_around_it_unless_a_workspace_joins_them() {
    let [inner, cached] = ["app/inner/p.go", "go/pkg/mod/a.org/app/inner@v1.0.0/p.go"];
    let modules = [
        ("app/go.mod", "module a.org/app\nrequire a.org/app/inner v1.0.0"),
        ("app/inner/go.mod", "module a.org/app/inner"),
        ("go.work", "go 1.26\nuse (\n./app\n./app/inner\n)"),
    ];
    let run = || printing("nested", "a.org/app/inner", &[inner, cached], &modules);
    assert_prints(&mut run(), inner);
    assert_prints(run().env("GOWORK", "off"), cached);
}

#[test]
fn without_modules_imports_are_found_under_gopath() {
    let (plain, vendored) = ("go/src/a.org/x/sub/p.go", "go/src/b.org/y/vendor/a.org/x/sub/p.go");
    let files = [
        ("go/src/a.org/x/go.mod", "module a.org/x/v2"),
        ("go/src/b.org/y/z/z.go", "package z\nimport p \"a.org/x/sub\"\nconst V = p.V"),
    ];
    let run = |import| {
        let mut command = printing("gopath", import, &[plain, vendored], &files);
        command.env("GO111MODULE", "off");
        command
    };
    assert_prints(&mut run("a.org/x/sub"), plain);
    assert_prints(&mut run("a.org/x/v2/sub"), plain);
    assert_prints(&mut run("b.org/y/z"), vendored);
    assert_refused(&mut run("c.org/none"), "is not in any folder of GOPATH");
}
