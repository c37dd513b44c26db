//! Where the user's packages are: in modules or, with `GO111MODULE=off`, under GOPATH.

use std::path::{Path, PathBuf};

use super::folder::{entries, has_go_files, name_of};
use super::manifest::Manifest;
use super::module::Modules;
use super::{below, settings};
use crate::version::Version;

pub(super) enum Workspace {
    None,
    Modules(Modules),
    /// The `src` folder of each entry.
    Gopath(Vec<PathBuf>),
}

pub(super) fn absolute(dir: &Path) -> Result<PathBuf, String> {
    dir.join(".").canonicalize().map_err(|error| format!("{}: {error}", dir.display()))
}

impl Workspace {
    pub fn around(dir: &Path) -> Result<Workspace, String> {
        let mode = settings::get("GO111MODULE").unwrap_or_default();
        let modules = if mode == "off" { None } else { Modules::around(&absolute(dir)?)? };
        Ok(match modules {
            Some(modules) => Workspace::Modules(modules),
            None if mode == "off" || mode == "auto" => {
                Workspace::Gopath(settings::gopath().iter().map(|dir| dir.join("src")).collect())
            }
            None => Workspace::None,
        })
    }

    /// Whether it is Go's library, or a folder that stands in for a part of it.
    pub fn is_standard(&self) -> bool {
        matches!(self, Workspace::Modules(it) if it.mains.iter().any(|main| main.path == "std"))
    }

    /// Whether an import path lies below that of a main module.
    pub fn owns(&self, path: &str) -> bool {
        matches!(self, Workspace::Modules(modules) if modules.owns(path))
    }

    /// The import path and language version of a folder, if it lies in the workspace.
    pub fn identify(&self, dir: &Path) -> Result<Option<(String, Version)>, String> {
        let real = absolute(dir)?;
        let within = |root: &Path| Some(real.strip_prefix(root).ok()?.to_string_lossy());
        Ok(match self {
            Workspace::None => None,
            Workspace::Modules(modules) => {
                let owners =
                    modules.mains.iter().filter_map(|main| Some((main, within(&main.dir)?)));
                owners.min_by_key(|(_, rest)| rest.len()).map(|(main, rest)| {
                    let path = match (&*main.path, &*rest) {
                        (path, "") | ("std", path) => path.into(),
                        (module, rest) => format!("{module}/{rest}"),
                    };
                    (path, main.version())
                })
            }
            Workspace::Gopath(roots) => {
                let path = roots.iter().find_map(|root| within(&absolute(root).ok()?));
                let path = path.map_or_else(|| format!("_{}", real.display()), String::from);
                Some((path, Version::LATEST))
            }
        })
    }

    /// The package that an import means, which under GOPATH depends on who imports it.
    pub fn resolve(&self, path: &str, importer: &str) -> String {
        let Workspace::Gopath(roots) = self else { return path.into() };
        let vendored = Path::new(importer).ancestors().map(|dir| dir.join("vendor").join(path));
        let mut candidates = vendored.map(|path| path.to_string_lossy().into_owned());
        let exists = |path: &str| roots.iter().any(|root| has_go_files(&root.join(path)));
        // A module whose path ends in /v2 may be checked out without that folder.
        let without_major = || {
            path.match_indices("/v").find_map(|(at, _)| {
                let (repository, _) = path.split_at(at);
                let file = |root: &PathBuf| Manifest::read(&root.join(repository).join("go.mod"));
                let module = roots.iter().find_map(|root| file(root).ok())?.module?;
                let rest = below(path, &module).filter(|_| module.len() > at)?;
                Some(format!("{repository}/{rest}").trim_end_matches('/').to_string())
            })
        };
        (candidates.find(|path| exists(path)))
            .or_else(|| if exists(path) { None } else { without_major() })
            .unwrap_or(path.into())
    }

    /// The folder and language version of a package.
    pub fn find(&self, path: &str) -> Result<Option<(PathBuf, Version)>, String> {
        match self {
            Workspace::None => Ok(None),
            Workspace::Modules(modules) => modules.find(path),
            Workspace::Gopath(roots) => {
                let dir = roots.iter().map(|root| root.join(path)).find(|dir| has_go_files(dir));
                Ok(dir.map(|dir| (dir, Version::LATEST)))
            }
        }
    }

    /// Why [`Workspace::find`] found nothing.
    pub fn explain_absence(&self, path: &str) -> String {
        match self {
            Workspace::None => format!("package {path} cannot be found, since there is no go.mod"),
            Workspace::Modules(modules) => modules.explain_absence(path),
            Workspace::Gopath(_) => format!("package {path} is not in any folder of GOPATH"),
        }
    }

    /// The folders, each with its import path, that hold the packages at or below `prefix`.
    pub fn trees(&self, prefix: &str) -> Vec<(PathBuf, String)> {
        match self {
            Workspace::None => Vec::new(),
            Workspace::Gopath(roots) => {
                roots.iter().map(|root| (root.join(prefix), prefix.into())).collect()
            }
            Workspace::Modules(modules) => (modules.roots().into_iter())
                .filter_map(|(dir, module)| match below(prefix, &module) {
                    Some(rest) => Some((dir.join(rest), prefix.into())),
                    None => below(&module, prefix).map(|_| (dir, module.clone())),
                })
                .collect(),
        }
    }

    /// Adds a folder and those below it, but for what Go's `...` passes over.
    pub fn walk(&self, dir: &Path, found: &mut Vec<PathBuf>) -> Result<(), String> {
        found.push(dir.into());
        for inner in entries(dir)? {
            let name = name_of(&inner);
            let is_hidden = name.starts_with(['.', '_']) || name == "testdata" || name == "vendor";
            if !is_hidden && inner.is_dir() && !inner.is_symlink() && !self.is_foreign(&inner) {
                self.walk(&inner, found)?;
            }
        }
        Ok(())
    }

    fn is_foreign(&self, dir: &Path) -> bool {
        let Workspace::Modules(modules) = self else { return false };
        dir.join("go.mod").is_file()
            && modules.mains.iter().all(|main| absolute(dir).as_ref() != Ok(&main.dir))
    }
}
