//! Follows imports depth first, so that each package is added after those that it imports.

use std::path::PathBuf;

use foldhash::HashMap;

use super::constraint::{NATIVE, Tags};
use super::finder::{Failure, Finder, Found, looks_standard};
use super::{NO_IMPORT_PATH, SourceFile, below, embed, goroot};
use crate::diagnostic::Checked;
use crate::name::Name;
use crate::object::{File, Package, PackageId, Provenance};
use crate::program::Program;
use crate::source::{MAX_SOURCE_BYTES, Span};
use crate::syntax::{Decl, ExprId, ParsedFile, Parser, literal};
use crate::version::Version;

/// The oldest language version that a `//go:build` line can ask for.
const OLDEST_FILE_VERSION: Version = Version(21);

pub(super) struct ParsedSource {
    pub syntax: ParsedFile,
    pub is_test: bool,
    version: Version,
    is_patch: bool,
}

/// A package whose imports are still to be loaded.
pub(super) struct ParsedPackage {
    pub files: Vec<ParsedSource>,
    pub dir: Option<PathBuf>,
    pub provenance: Provenance,
    pub need: Option<&'static str>,
}

pub(super) struct Importer<'a> {
    pub finder: Finder<'a>,
    pub program: Program,
    pub loaded: HashMap<String, Result<PackageId, Failure>>,
    /// The package under test, which may be imported even if it is a program.
    pub tested: Option<PackageId>,
    /// The packages that are being loaded, outermost first.
    chain: Vec<String>,
}

impl<'a> Importer<'a> {
    pub fn new(finder: Finder<'a>) -> Self {
        let (program, loaded) = Default::default();
        Importer { finder, program, loaded, tested: None, chain: Vec::new() }
    }

    pub fn load_root(&mut self, path: &str, root: Found) -> Result<(), Failure> {
        for path in &self.finder.loader.always_import {
            self.import(path, true)?;
        }
        let root = self.parse(root).and_then(|parsed| self.link(path, parsed))?;
        let name = self.program[root].name;
        if name == Name::MAIN || path == NO_IMPORT_PATH && self.finder.loader.names_root {
            self.program.packages[root].path = self.program.text(name).into();
        }
        Ok(())
    }

    pub fn import(&mut self, path: &str, from_library: bool) -> Result<PackageId, Failure> {
        if let Some(start) = self.chain.iter().position(|importer| importer == path) {
            let cycle = self.chain[start..].join(" imports ");
            return Err(format!("import cycle not allowed: {cycle} imports {path}").into());
        }
        if !self.loaded.contains_key(path) {
            let parsed = self.finder.find(path, from_library).and_then(|found| self.parse(found));
            let result = parsed.and_then(|parsed| self.link(path, parsed));
            self.loaded.insert(path.into(), result);
        }
        self.loaded[path].clone()
    }

    /// Loads the package that `importer` names with the literal `at`.
    fn import_literal(
        &mut self,
        at: ExprId,
        importer: &str,
        is_library: bool,
    ) -> Result<PackageId, Failure> {
        let path = literal::string(self.program.source_text(self.program[at].span))?;
        let path = String::from_utf8_lossy(&path);
        let is_illegal =
            |c: char| c.is_control() || "!\"#$%&'()*,:;<=>?[\\]^`{|} \u{fffd}".contains(c);
        if path.contains(is_illegal) || path.split('/').any(|part| matches!(part, "" | "." | ".."))
        {
            return Err(format!("invalid import path {path:?}").into());
        }
        let resolved = match is_library {
            true if looks_standard(&path) => path.to_string(),
            true => format!("vendor/{path}"),
            false => self.finder.workspace.resolve(&path, importer),
        };
        let package = self.import(&resolved, is_library)?;
        let importer = match self.tested {
            Some(_) => importer.strip_suffix("_test").unwrap_or(importer),
            None => importer,
        };
        let is_visible = match format!("/{resolved}/").rfind("/internal/") {
            None => true,
            Some(_) if self.program[package].is_library => is_library,
            Some(end) => end == 0 || below(importer, &resolved[..end - 1]).is_some(),
        };
        if !is_visible {
            return Err(format!("use of internal package {path} not allowed").into());
        } else if self.program[package].name == Name::MAIN && self.tested != Some(package) {
            return Err(format!("import {path:?} is a program, not an importable package").into());
        }
        Ok(package)
    }

    pub fn parse(&mut self, found: Found) -> Result<ParsedPackage, Failure> {
        let Found { files: sources, dir, version, provenance, mut need } = found;
        let mut files = Vec::new();
        for file in sources {
            match self.parse_file(file, version, provenance)? {
                // As in Go without cgo, the other files may stand in for this one.
                Ok(file) if imports(&self.program, &file.syntax, "C") => need = Some(goroot::CGO),
                Ok(file) => files.push(file),
                Err(_) => {}
            }
        }
        Ok(ParsedPackage { files, dir, provenance, need })
    }

    /// Loads a package's imports, and adds it to the program.
    pub fn link(&mut self, path: &str, parsed: ParsedPackage) -> Result<PackageId, Failure> {
        let ParsedPackage { files: parsed, dir, provenance, need } = parsed;
        let gap = need.map(|need| Failure::unmet(path, need));
        let name = match parsed.first() {
            Some(first) => self.program.name_of(first.syntax.package_name),
            // The errors are reported, and importers need add nothing to them.
            None if !self.program.errors.is_empty() => Name::BLANK,
            None => {
                let empty = format!("package {path} has no Go files for linux/amd64");
                return Err(gap.unwrap_or(empty.into()));
            }
        };
        let is_library = provenance != Provenance::User;
        self.chain.push(path.into());
        let imported = parsed.iter().map(|file| self.imports(&file.syntax, path, is_library));
        let imported = imported.collect::<Result<Vec<_>, _>>();
        self.chain.pop();
        let imported = imported?;

        let program = &mut self.program;
        let (package, mut imports, mut files) =
            (program.packages.next_id(), imported.concat(), vec![]);
        imports.sort();
        imports.dedup();
        for (file, imported) in parsed.into_iter().zip(imported) {
            let ParsedSource { syntax, version, is_patch, .. } = file;
            let own = program.name_of(syntax.package_name);
            if own == Name::BLANK {
                program.report(syntax.package_name, "invalid package name _");
            } else if own != name {
                let (own, name) = (program.text(own), program.text(name));
                program
                    .report(syntax.package_name, format!("package {own}; expected package {name}"));
            }
            embed::gather(program, &syntax, dir.as_deref());
            let (scope, imports) = Default::default();
            let file = File { syntax, package, version, is_patch, imported, scope, imports };
            files.push(program.files.push(file));
        }
        Ok(program.packages.push(Package {
            path: path.into(),
            name,
            imports,
            objects: Vec::new(),
            init_functions: Vec::new(),
            is_library,
            provenance,
            gap: gap.map(|gap| gap.explain(&self.chain)),
            files,
            scope: HashMap::default(),
        }))
    }

    /// A failure inside the library is passed up, to be shown at an import of the user's.
    fn imports(
        &mut self,
        file: &ParsedFile,
        importer: &str,
        is_library: bool,
    ) -> Result<Vec<PackageId>, Failure> {
        let mut packages = Vec::new();
        for decl in file.imports {
            let Decl::Import { path, .. } = self.program[decl].kind else { continue };
            match self.import_literal(path, importer, is_library) {
                Ok(package) => packages.push(package),
                Err(mut failure) if is_library && !failure.chain.is_empty() => {
                    failure.chain.insert(0, importer.into());
                    return Err(failure);
                }
                Err(failure) => self.program.report(path, failure.explain(&self.chain)),
            }
        }
        Ok(packages)
    }

    /// Parses a file and finds its language version.
    fn parse_file(
        &mut self,
        file: SourceFile,
        version: Version,
        provenance: Provenance,
    ) -> Result<Checked<ParsedSource>, String> {
        let verdict = Tags { extra: &[], machine: NATIVE }.evaluate(&file.text);
        let flaw = if provenance == Provenance::User { flaw(&file) } else { None };
        let (program, is_test) = (&mut self.program, file.name.ends_with("_test.go"));
        let source = program.sources.add(&file.name, file.text);
        let source = source.ok_or(format!("the source is larger than {MAX_SOURCE_BYTES} bytes"))?;
        let source = program.sources.get(source);
        let at =
            |offset| Span { start: source.base + offset as u32, end: source.base + offset as u32 };
        let version = match (flaw, verdict) {
            (Some((offset, why)), _) => return Ok(program.fail(at(offset), why)),
            (_, Err(offset)) => return Ok(program.fail(at(offset), "malformed //go:build line")),
            (_, Ok(verdict)) => verdict.version.map_or(version, |v| v.max(OLDEST_FILE_VERSION)),
        };
        if version > Version::LATEST {
            return Ok(program.fail(at(0), format!("file requires newer Go version {version}")));
        }
        let parser = Parser::new(source, source.base, &mut program.tree, &mut program.names);
        Ok(match parser.file(provenance != Provenance::User) {
            Ok(syntax) => Ok(ParsedSource { syntax, is_test, version, is_patch: file.is_patch }),
            Err(error) => program.fail(error.span, error.message),
        })
    }
}

pub(super) fn imports(program: &Program, file: &ParsedFile, wanted: &str) -> bool {
    file.imports.iter().any(|decl| match program[decl].kind {
        Decl::Import { path, .. } => {
            program.source_text(program[path].span).trim_matches(['"', '`']) == wanted
        }
        _ => false,
    })
}

/// Finds something that Go allows nowhere in a file, not even in a comment.
fn flaw(file: &SourceFile) -> Option<(usize, &'static str)> {
    let late_mark = || file.text.rfind('\u{feff}').filter(|&at| at > 0);
    (file.invalid_at.map(|at| (at, "invalid UTF-8 encoding")))
        .or_else(|| Some((file.text.find('\0')?, "invalid NUL character")))
        .or_else(|| Some((late_mark()?, "invalid byte order mark in the middle of the file")))
}
