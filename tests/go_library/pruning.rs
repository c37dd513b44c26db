//! Copies a package's tests from Go's tree, without the declarations that need its internals.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use gort_golang::{Loader, TestFailure};

/// Fills `folder` with tests that are all external, and that compile against gort's package.
pub fn copy_tests(package: &str, from: &Path, folder: &Path) {
    let loader = Loader { check_library: true, ..gort_golang_lower::loader() };
    let mut can_import =
        BTreeMap::from(["internal/testenv", crate::NUMBERS].map(|path| (path.to_owned(), true)));
    fs::create_dir_all(folder).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if name == "testdata" {
            std::os::unix::fs::symlink(entry.path(), folder.join(name)).unwrap();
        } else if entry.path().is_dir() {
            // Some tests list the package's own folder.
            fs::create_dir_all(folder.join(name)).unwrap();
        } else if !name.ends_with("_test.go") {
            fs::write(folder.join(name), "//go:build ignore\n\npackage p\n").unwrap();
        } else if !name.starts_with("export_") {
            let own = package.rsplit('/').next().unwrap();
            let source = fs::read_to_string(entry.path()).unwrap();
            let source = source.replace("\"internal/strconv\"", &format!("{:?}", crate::NUMBERS));
            let lines = source.lines().map(|line| match imported(line) {
                _ if line == format!("package {own}") => {
                    format!("package {own}_test; import . {package:?}\n")
                }
                // A function with no body is linked to one of the runtime's.
                _ if line.starts_with("func ")
                    && !line.contains('{')
                    && !line.ends_with(['(', ',']) =>
                {
                    "\n".into()
                }
                Some(path) => {
                    let is_there = || loader.load_import(path).is_ok();
                    let keep = *can_import.entry(path.into()).or_insert_with(is_there);
                    format!("{}\n", if keep { line } else { "" })
                }
                None => format!("{line}\n"),
            });
            fs::write(folder.join(name), lines.collect::<String>()).unwrap();
        }
    }
    // Dropping one declaration breaks those that use it, and may leave an import unused.
    while let Err(TestFailure::Setup(errors) | TestFailure::Build(errors)) =
        loader.load_tests(package, &[folder])
    {
        let places = errors.0.iter().filter_map(|error| error.location.as_ref());
        let dropped = places.filter(|place| {
            let file = folder.join(Path::new(&*place.file).file_name().unwrap());
            file.exists() && drop_declaration(&file, place.line as usize - 1)
        });
        if dropped.count() == 0 {
            break; // The command reports any other error.
        }
    }
}

/// The path, if the line is an import as gofmt leaves one.
fn imported(line: &str) -> Option<&str> {
    let rest = line.strip_prefix('\t').or(line.strip_prefix("import "))?;
    let (name, path) = rest.split(" //").next()?.strip_suffix('"')?.split_once('"')?;
    let is_path = path.bytes().all(|c| c.is_ascii_alphanumeric() || b"/.".contains(&c));
    let is_name = name.trim_end().bytes().all(|c| c.is_ascii_alphabetic() || b"_.".contains(&c));
    (is_path && is_name && name != "return ").then_some(path)
}

/// Blanks the lines of the declaration that has this one, and says whether there were any.
fn drop_declaration(file: &Path, line: usize) -> bool {
    let source = fs::read_to_string(file).unwrap();
    let mut lines: Vec<_> = source.lines().collect();
    let starts = |line: &&str| {
        ["func ", "var ", "const ", "type ", "import "].iter().any(|word| line.starts_with(word))
    };
    if lines[line].is_empty() {
        return false;
    } else if let Some((clause, _)) = lines[line].split_once("; import . ") {
        lines[line] = clause;
    } else if imported(lines[line]).is_some() {
        lines[line] = "";
    } else if let Some(start) = lines[..=line].iter().rposition(starts) {
        let rest = lines[line + 1..].iter().position(starts);
        let end = rest.map_or(lines.len(), |rest| line + 1 + rest);
        lines[start..end].fill("");
    } else {
        return false;
    }
    fs::write(file, lines.join("\n") + "\n").unwrap();
    true
}
