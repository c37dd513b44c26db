//! Finds, reads and parses a root package and all that it imports, then has them checked.

mod constraint;
mod importer;
mod library;
mod module;

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

use importer::{Found, Home, Importer};
pub use library::library_packages;
use module::Module;

use crate::diagnostic::{Diagnostic, Errors};
use crate::nesting::with_deep_stack;
use crate::program::Program;
use crate::source::MAX_SOURCE_BYTES;
use crate::version::Version;

/// The import path of files that belong to no module, as in Go.
const NO_IMPORT_PATH: &str = "command-line-arguments";

/// A Go file that is in memory.
#[derive(Clone, Debug)]
pub struct SourceFile {
    name: String,
    text: Cow<'static, str>,
    /// The offset of the first byte that was not UTF-8.
    invalid_at: Option<usize>,
}

impl SourceFile {
    /// A file with the name that errors and tracebacks will show.
    pub fn new(name: impl Into<String>, text: impl Into<Cow<'static, str>>) -> Self {
        SourceFile { name: name.into(), text: text.into(), invalid_at: None }
    }

    fn read(path: &Path) -> Result<Self, String> {
        let problem = |error| format!("{}: {error}", path.display());
        if fs::metadata(path).map_err(problem)?.len() > MAX_SOURCE_BYTES as u64 {
            return Err(format!("{} is larger than {MAX_SOURCE_BYTES} bytes", path.display()));
        }
        let name = path.display().to_string();
        Ok(match String::from_utf8(fs::read(path).map_err(problem)?) {
            Ok(text) => SourceFile::new(name, text),
            Err(error) => SourceFile {
                invalid_at: Some(error.utf8_error().valid_up_to()),
                ..SourceFile::new(name, String::from_utf8_lossy(error.as_bytes()).into_owned())
            },
        })
    }

    /// The files of a folder whose names let them into the build.
    fn read_folder(dir: &Path) -> Result<Vec<Self>, String> {
        let problem = |error| format!("{}: {error}", dir.display());
        let mut paths = Vec::new();
        for entry in fs::read_dir(dir.join(".")).map_err(problem)? {
            let name = entry.map_err(problem)?.file_name();
            if constraint::name_matches(&name.to_string_lossy()) {
                paths.push(dir.join(name));
            }
        }
        paths.sort();
        paths.iter().filter(|path| !path.is_dir()).map(|path| SourceFile::read(path)).collect()
    }
}

/// Loads and checks programs. The default finds imports in gort's own library, and in the module
/// around the files.
#[derive(Clone, Debug, Default)]
pub struct Loader {
    /// A Go 1.26 whose source supplies the library packages that gort does not have.
    pub goroot: Option<PathBuf>,
    /// Leaves gort's own library out, so that all of it comes from `goroot`.
    pub goroot_only: bool,
    /// More packages that can be imported, each with its import path. They are found first.
    pub packages: Vec<(String, Vec<SourceFile>)>,
    /// Library packages to load even if nothing imports them, such as a back end's support code.
    pub always_import: Vec<String>,
    /// Checks library packages whole, like the user's, and not on demand.
    pub check_library: bool,
}

impl Loader {
    /// Loads the package in one folder, or the one that some `.go` files make up.
    ///
    /// As with the `go` command, files that are named one by one are all used, whatever their
    /// constraints say, and are in the latest version of the language, whatever go.mod says.
    pub fn load_paths(&self, paths: &[impl AsRef<Path>]) -> Result<Program, Errors> {
        let paths: Vec<_> = paths.iter().map(AsRef::as_ref).collect();
        let (root, path, module) = find_root(&paths).map_err(without_place)?;
        self.load(module, |importer| importer.load_root(&path, root))
    }

    /// Loads the package that some files make up.
    pub fn load_sources(&self, files: Vec<SourceFile>) -> Result<Program, Errors> {
        let root = Found { files, version: Version::LATEST, home: Home::Listed };
        self.load(None, |importer| importer.load_root(NO_IMPORT_PATH, root))
    }

    /// Loads a library package, or one of [`Loader::packages`], as the root.
    pub fn load_import(&self, path: &str) -> Result<Program, Errors> {
        self.load(None, |importer| {
            importer.find(path, true).and_then(|root| importer.load_root(path, root))
        })
    }

    fn load(
        &self,
        module: Option<Module>,
        load_root: impl FnOnce(&mut Importer) -> Result<(), String> + Send,
    ) -> Result<Program, Errors> {
        self.goroot.as_deref().map_or(Ok(()), check_goroot).map_err(without_place)?;
        with_deep_stack(|| {
            let mut importer = Importer::new(self, module);
            let outcome = load_root(&mut importer);
            let mut program = importer.program;
            program.verdict()?;
            outcome.map_err(without_place)?;
            program.check_packages(self.check_library);
            program.verdict()?;
            Ok(program)
        })
    }
}

fn check_goroot(goroot: &Path) -> Result<(), String> {
    let stated = fs::read_to_string(goroot.join("VERSION")).unwrap_or_default();
    match stated.strip_prefix("go").and_then(Version::parse) {
        Some(Version::LATEST) => Ok(()),
        _ => Err(format!("{} is not the GOROOT of {}", goroot.display(), Version::LATEST)),
    }
}

fn without_place(message: String) -> Errors {
    Errors(vec![Diagnostic::without_place(message)])
}

fn find_root(paths: &[&Path]) -> Result<(Found, String, Option<Module>), String> {
    let (files, dir, home) = match *paths {
        [] => return Err("no Go files were named".into()),
        [dir] if dir.is_dir() => (SourceFile::read_folder(dir)?, dir, Home::Folder),
        [first, ..] => {
            let read = |path: &&Path| match path.extension() {
                _ if !path.exists() => Err(format!("{}: no such file or folder", path.display())),
                Some(extension) if extension == "go" => SourceFile::read(path),
                _ => Err(format!("{}: name .go files, or one folder", path.display())),
            };
            let files = paths.iter().map(read).collect::<Result<_, _>>()?;
            (files, first.parent().unwrap_or(first), Home::Listed)
        }
    };
    if files.is_empty() {
        return Err(format!("no Go files in {}", dir.display()));
    }
    let (module, path) = Module::enclosing(dir)?.unzip();
    let version = module.as_ref().filter(|_| home == Home::Folder).map(|module| module.version);
    let root = Found { files, version: version.unwrap_or(Version::LATEST), home };
    Ok((root, path.unwrap_or(NO_IMPORT_PATH.into()), module))
}
