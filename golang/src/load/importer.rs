//! Follows imports depth first, so that each package is added after those that it imports.

use foldhash::HashMap;

use super::module::{Module, below};
use super::{Loader, SourceFile, constraint, library};
use crate::diagnostic::Checked;
use crate::name::Name;
use crate::object::{File, Package, PackageId};
use crate::program::Program;
use crate::source::{MAX_SOURCE_BYTES, Span};
use crate::syntax::{Decl, ExprId, ParsedFile, Parser, literal};
use crate::version::Version;

/// The oldest language version that a `//go:build` line can ask for.
const OLDEST_FILE_VERSION: Version = Version(21);

/// Where a package's files come from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Home {
    Embedded,
    Goroot,
    Folder,
    /// Given one by one, so build constraints leave none of them out.
    Listed,
}

impl Home {
    fn is_library(self) -> bool {
        matches!(self, Home::Embedded | Home::Goroot)
    }
}

pub(super) struct Found {
    pub files: Vec<SourceFile>,
    pub version: Version,
    pub home: Home,
}

pub(super) struct Importer<'a> {
    loader: &'a Loader,
    module: Option<Module>,
    pub program: Program,
    loaded: HashMap<String, Result<PackageId, String>>,
    /// The packages that are being loaded, outermost first.
    chain: Vec<String>,
}

impl<'a> Importer<'a> {
    pub fn new(loader: &'a Loader, module: Option<Module>) -> Self {
        let (program, loaded) = Default::default();
        Importer { loader, module, program, loaded, chain: Vec::new() }
    }

    pub fn load_root(&mut self, path: &str, root: Found) -> Result<(), String> {
        for path in &self.loader.always_import {
            self.import(path, true)?;
        }
        let root = self.load(path, root)?;
        if self.program[root].name == Name::MAIN {
            self.program.packages[root].path = "main".into();
        }
        Ok(())
    }

    pub fn find(&self, path: &str, from_library: bool) -> Result<Found, String> {
        let found = |files, home| Ok(Found { files, version: Version::LATEST, home });
        if let Some((_, files)) = self.loader.packages.iter().find(|(given, _)| given == path) {
            return found(files.clone(), Home::Listed);
        }
        let embedded = library::files(path);
        if !embedded.is_empty() && (!self.loader.goroot_only || path == "unsafe") {
            return found(embedded, Home::Embedded);
        }
        let looks_standard = !path.split('/').next().unwrap_or(path).contains('.');
        if let Some(goroot) = self.loader.goroot.as_ref().filter(|_| looks_standard || from_library)
        {
            let dir = goroot.join(if looks_standard { "src" } else { "src/vendor" }).join(path);
            if dir.is_dir() {
                return found(SourceFile::read_folder(&dir)?, Home::Goroot);
            }
        }
        let module = self.module.as_ref().filter(|_| !from_library);
        if let Some((dir, version)) = module.and_then(|module| module.find(path)) {
            return Ok(Found {
                files: SourceFile::read_folder(&dir)?,
                version,
                home: Home::Folder,
            });
        }
        Err(match module {
            _ if path == "C" => "gort does not support cgo".into(),
            Some(module) if module.owns(path) => format!("the module has no package {path}"),
            _ if looks_standard => format!("gort does not have the package {path} yet"),
            Some(_) => {
                format!("package {path} is not in the module's vendor folder; run `go mod vendor`")
            }
            None => format!("package {path} cannot be found, since there is no go.mod"),
        })
    }

    fn import(&mut self, path: &str, from_library: bool) -> Result<PackageId, String> {
        if let Some(start) = self.chain.iter().position(|importer| importer == path) {
            let cycle = self.chain[start..].join(" imports ");
            return Err(format!("import cycle not allowed: {cycle} imports {path}"));
        }
        if !self.loaded.contains_key(path) {
            let result = self.find(path, from_library).and_then(|found| self.load(path, found));
            self.loaded.insert(path.into(), result);
        }
        self.loaded[path].clone()
    }

    /// Loads the package that `importer` names with the literal `at`.
    fn import_literal(
        &mut self,
        at: ExprId,
        importer: &str,
        home: Home,
    ) -> Result<PackageId, String> {
        let path = literal::string(self.program.source_text(self.program[at].span))?;
        let path = String::from_utf8_lossy(&path);
        let is_illegal =
            |c: char| c.is_control() || "!\"#$%&'()*,:;<=>?[\\]^`{|} \u{fffd}".contains(c);
        if path.contains(is_illegal) || path.split('/').any(|part| matches!(part, "" | "." | ".."))
        {
            return Err(format!("invalid import path {path:?}"));
        }
        let package = self.import(&path, home.is_library())?;
        let is_visible = match format!("/{path}/").rfind("/internal/") {
            None => true,
            Some(_) if self.program[package].is_library => home.is_library(),
            Some(end) => end == 0 || below(importer, &path[..end - 1]).is_some(),
        };
        if !is_visible {
            return Err(format!("use of internal package {path} not allowed"));
        } else if self.program[package].name == Name::MAIN {
            return Err(format!("import {path:?} is a program, not an importable package"));
        }
        Ok(package)
    }

    fn load(&mut self, path: &str, found: Found) -> Result<PackageId, String> {
        let Found { files, version, home } = found;
        let errors_before = self.program.errors.len();
        let mut parsed = Vec::new();
        for file in files {
            parsed.extend(self.parse(file, version, home)?.ok().flatten());
        }
        let name = match parsed.first() {
            Some((first, _)) => self.program.name_of(first.package_name),
            // The errors are reported, and importers need add nothing to them.
            None if self.program.errors.len() > errors_before => Name::BLANK,
            None => {
                return Err(format!("package {path} has no Go files for linux/amd64 without cgo"));
            }
        };
        self.chain.push(path.into());
        let imported: Vec<_> =
            parsed.iter().map(|(file, _)| self.imports(file, path, home)).collect();
        self.chain.pop();

        let program = &mut self.program;
        let (package, mut imports, mut files) =
            (program.packages.next_id(), imported.concat(), vec![]);
        imports.sort();
        imports.dedup();
        for ((syntax, version), imported) in parsed.into_iter().zip(imported) {
            let own = program.name_of(syntax.package_name);
            if own == Name::BLANK {
                program.report(syntax.package_name, "invalid package name _");
            } else if own != name {
                let (own, name) = (program.text(own), program.text(name));
                program
                    .report(syntax.package_name, format!("package {own}; expected package {name}"));
            }
            let (scope, imports) = Default::default();
            files.push(program.files.push(File {
                syntax,
                package,
                version,
                imported,
                scope,
                imports,
            }));
        }
        Ok(program.packages.push(Package {
            path: path.into(),
            name,
            imports,
            objects: Vec::new(),
            init_functions: Vec::new(),
            is_library: home.is_library(),
            is_embedded: home == Home::Embedded,
            files,
            scope: HashMap::default(),
        }))
    }

    fn imports(&mut self, file: &ParsedFile, importer: &str, home: Home) -> Vec<PackageId> {
        let mut packages = Vec::new();
        for decl in file.imports {
            if let Decl::Import { path, .. } = self.program[decl].kind {
                match self.import_literal(path, importer, home) {
                    Ok(package) => packages.push(package),
                    Err(message) => self.program.report(path, message),
                }
            }
        }
        packages
    }

    /// Parses a file and finds its language version, unless its constraint leaves it out.
    fn parse(
        &mut self,
        file: SourceFile,
        version: Version,
        home: Home,
    ) -> Result<Checked<Option<(ParsedFile, Version)>>, String> {
        let verdict = constraint::evaluate(&file.text);
        if home != Home::Listed && verdict.is_ok_and(|verdict| !verdict.holds) {
            return Ok(Ok(None));
        }
        let flaw = if home == Home::Embedded { None } else { flaw(&file) };
        let program = &mut self.program;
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
        Ok(match parser.file(home.is_library()) {
            // As in Go without cgo, a folder's other files may stand in for this one.
            Ok(parsed) if home != Home::Listed && imports_c(program, &parsed) => Ok(None),
            Ok(parsed) => Ok(Some((parsed, version))),
            Err(error) => program.fail(error.span, error.message),
        })
    }
}

fn imports_c(program: &Program, file: &ParsedFile) -> bool {
    file.imports.iter().any(|decl| program.source_text(program[decl].span) == "\"C\"")
}

/// Finds something that Go allows nowhere in a file, not even in a comment.
fn flaw(file: &SourceFile) -> Option<(usize, &'static str)> {
    let late_mark = || file.text.rfind('\u{feff}').filter(|&at| at > 0);
    (file.invalid_at.map(|at| (at, "invalid UTF-8 encoding")))
        .or_else(|| Some((file.text.find('\0')?, "invalid NUL character")))
        .or_else(|| Some((late_mark()?, "invalid byte order mark in the middle of the file")))
}
