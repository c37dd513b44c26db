//! The packages that a command line names: by folder, by import path, or with `...`.

use std::path::{Path, PathBuf};

use super::constraint::{NATIVE, Tags};
use super::finder::{Finder, looks_standard};
use super::folder::Folder;
use super::workspace::{Workspace, absolute};
use super::{Loader, NO_IMPORT_PATH, folder_of, without_place};
use crate::diagnostic::Errors;

/// A package that was named.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Target {
    /// Its import path.
    pub path: String,
    /// Its folder, which is absolute.
    pub dir: PathBuf,
}

/// Whether `text` matches a pattern in which `...` stands for anything.
fn matches(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once("...") else { return pattern == text };
    rest.is_empty() && start.strip_suffix('/') == Some(text)
        || text.strip_prefix(start).is_some_and(|text| {
            (0..=text.len()).any(|at| text.get(at..).is_some_and(|text| matches(rest, text)))
        })
}

impl Loader {
    /// The packages that a word of a command line names, as for the `go` command: a folder, an
    /// import path, or either with `...` in it. A `.go` file names the package of some such files.
    pub fn targets(&self, pattern: &str) -> Result<Vec<Target>, Errors> {
        self.expand(pattern).map_err(without_place)
    }

    fn expand(&self, pattern: &str) -> Result<Vec<Target>, String> {
        if pattern.ends_with(".go") && !Path::new(pattern).is_dir() {
            let dir = absolute(folder_of(&[Path::new(pattern)])?)?;
            return Ok(vec![Target { path: NO_IMPORT_PATH.into(), dir }]);
        }
        let wildcard = pattern.find("...");
        let fixed =
            wildcard.map_or(pattern, |at| &pattern[..pattern[..at].rfind('/').unwrap_or(0)]);
        let is_folder = pattern.starts_with(['.', '/']) || Path::new(fixed).is_dir();
        let around = Path::new(if is_folder { fixed } else { "" });
        let finder = Finder::new(self, Workspace::around(around)?);
        let workspace = &finder.workspace;
        let target = |dir: &Path| {
            let path = workspace.identify(dir)?.map_or(NO_IMPORT_PATH.into(), |(path, _)| path);
            Ok::<_, String>(Target { path, dir: absolute(dir)? })
        };
        match wildcard {
            None if is_folder => return Ok(vec![target(around)?]),
            None => {
                let (dir, ..) = finder.locate(pattern, false).map_err(|it| it.explain(&[]))?;
                return Ok(vec![Target { path: pattern.into(), dir: absolute(&dir)? }]);
            }
            Some(_) => {}
        }
        let trees =
            if is_folder { vec![(around.into(), fixed.into())] } else { workspace.trees(fixed) };
        if trees.is_empty() && looks_standard(pattern) {
            let sources = finder.goroot().clone()?.join("src");
            return self.expand(&sources.join(pattern).to_string_lossy());
        }
        let (tags, mut targets) = (Tags { extra: &self.tags, machine: NATIVE }, Vec::new());
        for (tree, prefix) in trees.iter().filter(|(tree, _)| tree.join(".").is_dir()) {
            let mut folders = Vec::new();
            workspace.walk(tree, &mut folders)?;
            for dir in folders {
                let name = Path::new(prefix).join(dir.strip_prefix(tree).unwrap_or(&dir));
                let name = name.to_string_lossy().trim_end_matches('/').to_string();
                let is_empty =
                    || Folder::read(&dir, tags, true).is_ok_and(|it| it.files.is_empty());
                if matches(pattern, &name) && !is_empty() {
                    targets.push(match is_folder {
                        true => target(&dir)?,
                        false => Target { path: name, dir: absolute(&dir)? },
                    });
                }
            }
        }
        Ok(targets)
    }
}
