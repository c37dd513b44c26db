//! Loads a package with its tests, under a generated package main that hands them to `testing`.

use std::fmt::Write;
use std::path::Path;

use super::finder::{Failure, Found};
use super::importer::{Importer, ParsedPackage, ParsedSource};
use super::workspace::Workspace;
use super::{Loader, SourceFile, folder_of};
use crate::diagnostic::{Diagnostic, Errors};
use crate::object::Provenance;
use crate::program::Program;
use crate::syntax::{Decl, Expr, Func, FuncId, example_output};

/// The prefix of each kind of function, the type of `testing` that it takes, and that of its entry.
const KINDS: [(&str, &str, &str); 4] = [
    ("Test", "T", "InternalTest"),
    ("Benchmark", "B", "InternalBenchmark"),
    ("Fuzz", "F", "InternalFuzzTarget"),
    ("Example", "", "InternalExample"),
];

/// Why a package's tests do not compile, as `go test` tells the stages apart.
#[derive(Debug)]
pub enum TestFailure {
    /// The package, an import or the list of tests could not be found.
    Setup(Errors),
    /// The code is wrong.
    Build(Errors),
}

/// What the test files declare, as Go source.
#[derive(Default)]
struct Tests {
    /// The entries of each kind.
    entries: [String; KINDS.len()],
    test_main: Option<String>,
}

impl Loader {
    /// Loads a program that runs the tests of a folder or of some files. It gives `None` for a
    /// package that compiles and has no test files.
    ///
    /// Imports are found from the current folder if it is in a module that does not hold the
    /// package, as for a dependency's tests.
    pub fn load_tests(
        &self,
        path: &str,
        paths: &[impl AsRef<Path>],
    ) -> Result<Option<Program>, TestFailure> {
        let paths: Vec<_> = paths.iter().map(AsRef::as_ref).collect();
        let provides = |workspace: &Workspace| {
            let found = workspace.find(path).ok().flatten();
            found.is_some_and(|(dir, _)| dir.canonicalize().is_ok_and(|dir| paths == [&dir]))
        };
        let current = Workspace::around(Path::new("")).ok().filter(provides);
        let workspace = current.map_or_else(|| folder_of(&paths).and_then(Workspace::around), Ok);
        let (mut has_tests, mut is_set_up) = (false, false);
        let program = self.load(workspace, |importer| {
            let (own_path, mut found) = importer.finder.root(&paths, true)?;
            let mut path = path;
            match importer.finder.workspace.find(path) {
                Ok(Some((_, version))) => found.version = version,
                _ => path = &own_path,
            }
            has_tests = found.files.iter().any(|file| file.name.ends_with("_test.go"));
            importer.load_tests(path, found)?;
            is_set_up = importer.program.errors.is_empty();
            Ok(())
        });
        let program = program.map_err(|errors| {
            // Go parses the other files only when it builds them.
            let is_in_build = |error: &Diagnostic| {
                let file = error.location.as_ref().map_or("", |at| &at.file);
                error.message.starts_with("syntax error") && !file.ends_with("_test.go")
            };
            match is_set_up || errors.0.iter().all(is_in_build) {
                true => TestFailure::Build(errors),
                false => TestFailure::Setup(errors),
            }
        })?;
        Ok(has_tests.then_some(program))
    }
}

impl Importer<'_> {
    fn load_tests(&mut self, path: &str, found: Found) -> Result<(), Failure> {
        let mut own = self.parse(found)?;
        if !own.files.iter().any(|file| file.is_test) {
            return self.link(path, own).map(drop);
        }
        let program = &self.program;
        let name = |file: &ParsedSource| program.text(program.name_of(file.syntax.package_name));
        let plain = own.files.iter().find(|file| !file.is_test).map(name);
        let is_external = |file: &mut ParsedSource| {
            file.is_test && name(file).ends_with("_test") && Some(name(file)) != plain
        };
        let files = own.files.extract_if(.., is_external).collect();
        let external = ParsedPackage { files, dir: own.dir.clone(), need: None, ..own };
        // Go's tests from inside a package cannot reach into gort's own version of it.
        if own.provenance == Provenance::Go && self.finder.built_in(path).is_some() {
            own.files.clear();
        }

        let (mut tests, mut imports) = (Tests::default(), String::new());
        for (alias, path, parsed) in
            [("_test", path.into(), own), ("_xtest", format!("{path}_test"), external)]
        {
            if !parsed.files.is_empty() {
                tests.gather(&mut self.program, &parsed, alias);
                let package = self.link(&path, parsed)?;
                self.tested.get_or_insert(package);
                self.loaded.extend([(path, Ok(package)), (alias.into(), Ok(package))]);
                imports += &format!("import {alias} {alias:?}\n");
            }
        }
        let main = SourceFile::new("_testmain.go", tests.main(path, &imports));
        self.load_root(&format!("{path}.test"), Found::given(vec![main], Provenance::Gort))
    }
}

impl Tests {
    fn gather(&mut self, program: &mut Program, package: &ParsedPackage, alias: &str) {
        let test_files = package.files.iter().filter(|file| file.is_test);
        for decl in test_files.flat_map(|file| file.syntax.decls) {
            if let Decl::Func(func) = program[decl].kind
                && let Err(why) = self.add(program, func, alias)
            {
                program.report(func, why);
            }
        }
    }

    fn add(&mut self, program: &Program, func: FuncId, alias: &str) -> Result<(), String> {
        let Func { receiver: None, name: Some(name), .. } = program[func].kind else {
            return Ok(());
        };
        let name = program.text(program.name_of(name));
        if name == "TestMain" && !takes(program, func, "T") {
            expect_signature(program, func, name, "M")?;
            let earlier = self.test_main.replace(format!("{alias}.TestMain"));
            return earlier.map_or(Ok(()), |_| Err("multiple definitions of TestMain".into()));
        }
        for ((prefix, parameter, _), entries) in KINDS.iter().zip(&mut self.entries) {
            if name.strip_prefix(prefix).is_none_or(|rest| rest.starts_with(char::is_lowercase)) {
                continue;
            } else if !parameter.is_empty() {
                expect_signature(program, func, name, parameter)?;
                _ = writeln!(entries, "{{\"{name}\", {alias}.{name}}},");
            } else if takes(program, func, "")
                && let Some((output, is_unordered)) =
                    example_output(&program.sources, program[func].span)
            {
                let output = quoted(&output);
                _ = writeln!(entries, "{{\"{name}\", {alias}.{name}, {output}, {is_unordered}}},");
            }
        }
        Ok(())
    }

    fn main(&self, path: &str, imports: &str) -> String {
        let lists = KINDS.iter().zip(&self.entries);
        let lists: String =
            lists.map(|((.., ty), entries)| format!("[]testing.{ty}{{\n{entries}}},\n")).collect();
        let path = quoted(path);
        let run = match &self.test_main {
            Some(test_main) => format!("{test_main}(m)\nos.Exit(testmain.ExitCode)"),
            None => "os.Exit(m.Run())".into(),
        };
        format!(
            "package main\nimport (\"internal/testmain\"; \"os\"; \"testing\")\n{imports}\
             func main() {{\ntestmain.ImportPath = {path}\n\
             m := testing.MainStart(nil,\n{lists})\n{run}\n}}\n"
        )
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.bytes().map(|byte| format!("\\x{byte:02x}")).collect::<String>())
}

/// Whether a function has no results, and takes a pointer to the type `wanted`, or nothing if that
/// is empty.
fn takes(program: &Program, func: FuncId, wanted: &str) -> bool {
    let Func { signature, type_params, .. } = program[func].kind;
    let Expr::FuncType { params, results } = program[signature].kind else { return false };
    let pointees = params.iter().map(|param| match program[program[param].kind.ty].kind {
        Expr::Star(ty) => program.source_text(program[ty].span).rsplit('.').next(),
        _ => None,
    });
    let expected = (!wanted.is_empty()).then_some(Some(wanted));
    results.is_empty() && type_params.is_empty() && pointees.eq(expected)
}

fn expect_signature(program: &Program, func: FuncId, name: &str, ty: &str) -> Result<(), String> {
    let parameter = ty.to_lowercase();
    (takes(program, func, ty).then_some(())).ok_or(format!(
        "wrong signature for {name}, must be: func {name}({parameter} *testing.{ty})"
    ))
}
