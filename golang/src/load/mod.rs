//! Finds, reads and parses a root package and all that it imports, then has them checked.

mod constraint;
mod embed;
mod finder;
mod folder;
mod goroot;
mod importer;
mod library;
mod manifest;
mod module;
mod patterns;
mod settings;
mod test_main;
mod workspace;

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

pub(crate) use embed::Embedding;
use finder::{Failure, Finder, Found};
use importer::Importer;
pub use library::library_packages;
pub use patterns::Target;
pub use test_main::TestFailure;
use workspace::Workspace;

use crate::diagnostic::{Diagnostic, Errors};
use crate::nesting::with_deep_stack;
use crate::object::Provenance;
use crate::program::Program;
use crate::source::MAX_SOURCE_BYTES;

/// The import path of files that belong to no module, as in Go.
const NO_IMPORT_PATH: &str = "command-line-arguments";

/// A Go file that is in memory.
#[derive(Clone, Debug)]
pub struct SourceFile {
    name: String,
    text: Cow<'static, str>,
    /// The offset of the first byte that was not UTF-8.
    invalid_at: Option<usize>,
    is_patch: bool,
}

impl SourceFile {
    /// A file with the name that errors and tracebacks will show.
    pub fn new(name: impl Into<String>, text: impl Into<Cow<'static, str>>) -> Self {
        SourceFile { name: name.into(), text: text.into(), invalid_at: None, is_patch: false }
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
}

/// Loads and checks programs. The default finds imports in gort's own library, in the installed
/// Go, and where the `go` command would: the modules around the files, or GOPATH.
#[derive(Clone, Debug, Default)]
pub struct Loader {
    /// A Go 1.26 whose source supplies the library packages that gort does not have. Without one,
    /// it is GOROOT or the `go` on the PATH, which is sought only if an import needs it.
    pub goroot: Option<PathBuf>,
    /// Leaves gort's own library out, so that all of it comes from `goroot`.
    pub goroot_only: bool,
    /// More packages that can be imported, each with its import path. They are found first.
    pub packages: Vec<(String, Vec<SourceFile>)>,
    /// More packages that count as gort's own library, and so may use its internals.
    pub own_packages: Vec<(String, Vec<SourceFile>)>,
    /// Library packages to load even if nothing imports them, such as a back end's support code.
    pub always_import: Vec<String>,
    /// A root package outside any module gets its name for a path, and not `command-line-arguments`.
    pub names_root: bool,
    /// More build tags that hold.
    pub tags: Vec<String>,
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
        self.load(folder_of(&paths).and_then(Workspace::around), |importer| {
            let (path, root) = importer.finder.root(&paths, false)?;
            importer.load_root(&path, root)
        })
    }

    /// Loads the package that some files make up.
    pub fn load_sources(&self, files: Vec<SourceFile>) -> Result<Program, Errors> {
        let root = Found::given(files, Provenance::User);
        self.load(Ok(Workspace::None), |importer| importer.load_root(NO_IMPORT_PATH, root))
    }

    /// Loads a library package, or one of [`Loader::packages`], as the root.
    pub fn load_import(&self, path: &str) -> Result<Program, Errors> {
        self.load(Ok(Workspace::None), |importer| {
            importer.finder.find(path, true).and_then(|root| importer.load_root(path, root))
        })
    }

    fn load(
        &self,
        workspace: Result<Workspace, String>,
        load_root: impl FnOnce(&mut Importer) -> Result<(), Failure> + Send,
    ) -> Result<Program, Errors> {
        let workspace = workspace.map_err(without_place)?;
        with_deep_stack(|| {
            let mut importer = Importer::new(Finder::new(self, workspace));
            let outcome = load_root(&mut importer);
            let mut program = importer.program;
            program.verdict()?;
            outcome.map_err(|failure| without_place(failure.explain(&[])))?;
            program.check_packages(self.check_library);
            program.verdict()?;
            Ok(program)
        })?
    }
}

fn without_place(message: String) -> Errors {
    Errors(vec![Diagnostic::without_place(message)])
}

/// The folder that is named, or that of the first file.
fn folder_of<'a>(paths: &[&'a Path]) -> Result<&'a Path, String> {
    match *paths {
        [] => Err("no Go files were named".into()),
        [dir] if dir.is_dir() => Ok(dir),
        [first, ..] if !first.exists() => {
            Err(format!("{}: no such file or folder", first.display()))
        }
        [first, ..] => Ok(first.parent().unwrap_or(first)),
    }
}

/// The rest of an import path, if it is `prefix` or lies below it.
fn below<'a>(path: &'a str, prefix: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(prefix)?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// An absolute path as messages show it: from the current folder, if it lies there.
fn shortened(path: &Path) -> PathBuf {
    path.strip_prefix(std::env::current_dir().unwrap_or_default()).unwrap_or(path).into()
}
