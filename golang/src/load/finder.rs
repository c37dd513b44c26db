//! Turns an import path into files: gort's own, Go's, or the workspace's.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::constraint::{NATIVE, PORTABLE, PURE_GO, Tags};
use super::folder::{Folder, has_go_files, name_of};
use super::workspace::Workspace;
use super::{Loader, SourceFile, goroot, library};
use crate::object::Provenance;
use crate::version::Version;

/// The start of a file of gort's library that imports one of Go's, and is left out without a Go.
const NEEDS_GO: &str = "//go:build goroot\n";

/// A package's files.
pub(super) struct Found {
    pub files: Vec<SourceFile>,
    /// Where the patterns of `//go:embed` start.
    pub dir: Option<PathBuf>,
    pub version: Version,
    pub provenance: Provenance,
    /// What the files that were left out need, such as assembly.
    pub need: Option<&'static str>,
}

impl Found {
    pub fn given(files: Vec<SourceFile>, provenance: Provenance) -> Found {
        Found { files, dir: None, version: Version::LATEST, provenance, need: None }
    }
}

/// Why an import fails.
#[derive(Clone)]
pub(super) struct Failure {
    pub reason: String,
    /// For something that gort cannot supply, the packages from the imported one down to it.
    pub chain: Vec<String>,
}

impl From<String> for Failure {
    fn from(reason: String) -> Self {
        Failure { reason, chain: Vec::new() }
    }
}

impl Failure {
    pub fn unmet(path: &str, need: &str) -> Failure {
        let reason = format!("package {path} needs {need}, which gort does not support");
        Failure { reason, chain: vec![path.into()] }
    }

    /// The message, given the packages that led to the import.
    pub fn explain(&self, importers: &[String]) -> String {
        match [importers, &self.chain].concat() {
            chain if self.chain.is_empty() || chain.len() == 1 => self.reason.clone(),
            chain => format!("{} ({})", self.reason, chain.join(" imports ")),
        }
    }
}

pub(super) fn looks_standard(path: &str) -> bool {
    !path.split('/').next().unwrap_or(path).contains('.')
}

pub(super) struct Finder<'a> {
    pub loader: &'a Loader,
    pub workspace: Workspace,
    goroot: OnceCell<Result<PathBuf, String>>,
}

impl<'a> Finder<'a> {
    pub fn new(loader: &'a Loader, workspace: Workspace) -> Self {
        Finder { loader, workspace, goroot: OnceCell::new() }
    }

    pub fn goroot(&self) -> &Result<PathBuf, String> {
        self.goroot.get_or_init(|| goroot::find(self.loader.goroot.as_deref()))
    }

    /// A package that is in memory: the embedder's, or gort's own.
    pub fn built_in(&self, path: &str) -> Option<Found> {
        let Loader { packages, own_packages, .. } = self.loader;
        for (given, provenance) in [(packages, Provenance::User), (own_packages, Provenance::Gort)]
        {
            if let Some((_, files)) = given.iter().find(|(given, _)| given == path) {
                return Some(Found::given(files.clone(), provenance));
            }
        }
        let mut files = library::files(path);
        files.retain(|file| !file.text.starts_with(NEEDS_GO) || self.goroot().is_ok());
        (!files.is_empty() && (!self.loader.goroot_only || path == "unsafe"))
            .then(|| Found::given(files, Provenance::Gort))
    }

    pub fn find(&self, path: &str, from_library: bool) -> Result<Found, Failure> {
        if let Some(found) = self.built_in(path) {
            return Ok(found);
        } else if let Some(need) = goroot::unmet_need(path).filter(|_| !self.loader.goroot_only) {
            return Err(Failure::unmet(path, need));
        }
        let (dir, version, provenance) = self.locate(path, from_library)?;
        Ok(self.read(path, &dir, version, provenance, false)?)
    }

    pub fn locate(
        &self,
        path: &str,
        from_library: bool,
    ) -> Result<(PathBuf, Version, Provenance), Failure> {
        let is_standard = self.workspace.is_standard();
        if (is_standard || !from_library)
            && let Some((dir, version)) = self.workspace.find(path)?
        {
            return Ok((dir, version, if is_standard { Provenance::Go } else { Provenance::User }));
        } else if !looks_standard(path) {
            return Err(self.workspace.explain_absence(path).into());
        }
        match self.goroot().as_ref().map(|root| root.join("src").join(path)) {
            Ok(dir) if has_go_files(&dir) => Ok((dir, Version::LATEST, Provenance::Go)),
            _ if self.workspace.owns(path) => Err(self.workspace.explain_absence(path).into()),
            Ok(_) => Err(format!("package {path} is not in the standard library").into()),
            Err(why) => Err(Failure {
                reason: format!(
                    "gort does not have the package {path}. It compiles the rest of the standard \
                     library from an installed Go 1.{}, but {why}",
                    Version::LATEST.0
                ),
                chain: vec![path.into()],
            }),
        }
    }

    pub fn read(
        &self,
        path: &str,
        dir: &Path,
        version: Version,
        provenance: Provenance,
        with_tests: bool,
    ) -> Result<Found, String> {
        let is_adapted = provenance == Provenance::Go && !self.loader.goroot_only;
        let (mut files, need) = if is_adapted && path == "net" {
            let files = goroot::NET_FILES.iter().map(|name| SourceFile::read(&dir.join(name)));
            (files.collect::<Result<_, _>>()?, Some(goroot::NETWORK))
        } else {
            let machine = match provenance {
                // It does not heed `purego`.
                Provenance::Go if path == "hash/crc32" => PORTABLE,
                Provenance::Go => PURE_GO,
                _ => NATIVE,
            };
            let tags = Tags { extra: &self.loader.tags, machine };
            let Folder { files, has_assembly } = Folder::read(dir, tags, with_tests)?;
            (files, has_assembly.then_some(goroot::ASSEMBLY))
        };
        if is_adapted {
            files.extend(library::patches(path));
        }
        Ok(Found { files, dir: Some(dir.into()), version, provenance, need })
    }

    /// The import path and the files of the package that a folder or some files make up.
    pub fn root(&self, paths: &[&Path], with_tests: bool) -> Result<(String, Found), String> {
        let dir = super::folder_of(paths)?;
        let (path, version) = self
            .workspace
            .identify(dir)?
            .unwrap_or((super::NO_IMPORT_PATH.into(), Version::LATEST));
        let is_standard = with_tests && self.workspace.is_standard();
        let provenance = if is_standard { Provenance::Go } else { Provenance::User };
        let found = if paths == [dir] {
            self.read(&path, dir, version, provenance, with_tests)?
        } else {
            let read = |path: &&Path| match () {
                _ if !path.exists() => Err(format!("{}: no such file or folder", path.display())),
                _ if name_of(path).ends_with(".go") => SourceFile::read(path),
                _ => Err(format!("{}: name .go files, or one folder", path.display())),
            };
            let files = paths.iter().map(read).collect::<Result<_, _>>()?;
            Found { dir: Some(dir.into()), ..Found::given(files, provenance) }
        };
        if found.files.is_empty() {
            return Err(format!("no Go files for linux/amd64 in {}", dir.display()));
        }
        Ok((path, found))
    }
}
