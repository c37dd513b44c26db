//! The module around the root package: its go.mod and its vendor folder.

use std::fs;
use std::path::{Path, PathBuf};

use crate::version::Version;

/// What Go assumes of a module that does not say.
const UNSTATED_VERSION: Version = Version(16);

pub(super) struct Module {
    path: String,
    /// Its folder, spelled to go with the path that the user gave.
    dir: PathBuf,
    pub version: Version,
    /// The path and version of each module in vendor/modules.txt.
    vendored: Vec<(String, Version)>,
}

/// The rest of `path` if it is `prefix` or lies below it.
pub(super) fn below<'a>(path: &'a str, prefix: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(prefix)?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

impl Module {
    /// The module that holds a folder, and the folder's import path.
    pub fn enclosing(dir: &Path) -> Result<Option<(Module, String)>, String> {
        let absolute =
            dir.join(".").canonicalize().map_err(|e| format!("{}: {e}", dir.display()))?;
        let Some(root) = absolute.ancestors().find(|dir| dir.join("go.mod").is_file()) else {
            return Ok(None);
        };
        let current = std::env::current_dir().unwrap_or_default();
        let module = Module::read(root.strip_prefix(current).unwrap_or(root))?;
        let mut import_path = module.path.clone();
        for part in absolute.iter().skip(root.iter().count()) {
            import_path = format!("{import_path}/{}", part.display());
        }
        Ok(Some((module, import_path)))
    }

    fn read(dir: &Path) -> Result<Module, String> {
        let file = dir.join("go.mod");
        let problem = |why: &dyn std::fmt::Display| format!("{}: {why}", file.display());
        let text = fs::read_to_string(&file).map_err(|error| problem(&error))?;
        let setting = |key| {
            text.trim_start_matches('\u{feff}').lines().find_map(|line| {
                let mut words = line.split("//").next()?.split_whitespace();
                words.next().filter(|&word| word == key).and(words.next())
            })
        };
        let path = setting("module").ok_or_else(|| problem(&"it has no module line"))?;
        let version = setting("go").map_or(Some(UNSTATED_VERSION), Version::parse);
        let version =
            version.ok_or_else(|| problem(&"its go line needs a version such as 1.26"))?;
        if version > Version::LATEST {
            return Err(problem(&format!("it needs {version}, and gort has {}", Version::LATEST)));
        }
        let mut vendored = Vec::new();
        for line in fs::read_to_string(dir.join("vendor/modules.txt")).unwrap_or_default().lines() {
            if let Some(module) = line.strip_prefix("# ").and_then(|rest| rest.split(' ').next()) {
                vendored.push((module.to_string(), UNSTATED_VERSION));
            } else if let Some((_, stated)) = line.split_once(" go ")
                && let (Some(stated), Some(last)) = (Version::parse(stated), vendored.last_mut())
            {
                last.1 = stated;
            }
        }
        Ok(Module {
            path: path.trim_matches(['"', '`']).into(),
            dir: dir.into(),
            version,
            vendored,
        })
    }

    /// The folder and language version of a package of this module or its vendor folder.
    pub fn find(&self, import_path: &str) -> Option<(PathBuf, Version)> {
        let own = below(import_path, &self.path).map(|rest| (self.dir.join(rest), self.version));
        let owners =
            self.vendored.iter().filter(|(module, _)| below(import_path, module).is_some());
        let version = owners.max_by_key(|(module, _)| module.len()).map_or(self.version, |m| m.1);
        let vendored = (self.dir.join("vendor").join(import_path), version);
        own.into_iter().chain([vendored]).find(|(dir, _)| dir.join(".").is_dir())
    }

    pub fn owns(&self, import_path: &str) -> bool {
        below(import_path, &self.path).is_some()
    }
}
