//! Reads the files of a folder that belong to the build.

use std::fs;
use std::path::{Path, PathBuf};

use super::SourceFile;
use super::constraint::{NATIVE, PORTABLE, PURE_GO, Tags};

/// What a folder gives to a package.
pub(super) struct Folder {
    pub files: Vec<SourceFile>,
    pub has_assembly: bool,
}

/// The paths of what is in a folder, in order.
pub(super) fn entries(dir: &Path) -> Result<Vec<PathBuf>, String> {
    let problem = |error| format!("{}: {error}", dir.display());
    let listing = fs::read_dir(dir.join(".")).map_err(problem)?;
    let paths = listing.map(|entry| Ok(dir.join(entry.map_err(problem)?.file_name())));
    let mut paths = paths.collect::<Result<Vec<_>, String>>()?;
    paths.sort();
    Ok(paths)
}

pub(super) fn name_of(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

pub(super) fn has_go_files(dir: &Path) -> bool {
    entries(dir).is_ok_and(|paths| paths.iter().any(|path| name_of(path).ends_with(".go")))
}

impl Folder {
    /// Takes the files for the `machine`'s tags. If those need assembly, and other tags bring in Go
    /// that could stand in for it, it takes the files for those.
    ///
    /// `purego` does not simply always hold, since some libraries take it to forbid `unsafe`.
    pub fn read(dir: &Path, tags: Tags, with_tests: bool) -> Result<Folder, String> {
        let paths = entries(dir)?;
        let choose = |machine, is_wanted: &dyn Fn(&str) -> bool| {
            let (tags, mut files) = (Tags { machine, ..tags }, Vec::new());
            for path in &paths {
                let name = name_of(path);
                if is_wanted(&name) && tags.allow_name(&name) && !path.is_dir() {
                    files.push(SourceFile::read(path)?);
                }
            }
            // A malformed constraint is reported when its file is parsed.
            files.retain(|file| tags.evaluate(&file.text).map_or(true, |verdict| verdict.holds));
            Ok::<_, String>(files)
        };
        let is_go =
            |name: &str| name.ends_with(".go") && (with_tests || !name.ends_with("_test.go"));
        let needs_assembly =
            |machine| choose(machine, &|name| name.ends_with(".s")).map(|it| !it.is_empty());
        let files = choose(tags.machine, &is_go)?;
        let has_assembly = tags.machine == NATIVE && needs_assembly(NATIVE)?;
        if has_assembly {
            let others = choose(if needs_assembly(PURE_GO)? { PORTABLE } else { PURE_GO }, &is_go)?;
            if others.iter().any(|new| files.iter().all(|file| file.name != new.name)) {
                return Ok(Folder { files: others, has_assembly });
            }
        }
        Ok(Folder { files, has_assembly })
    }
}
