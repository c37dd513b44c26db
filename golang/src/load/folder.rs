//! Reads the files of a folder that belong to the build.

use std::fs;
use std::path::{Path, PathBuf};

use super::SourceFile;
use super::constraint::Tags;

/// What a folder gives to a package.
#[derive(Default)]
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
    /// With `avoid_assembly`, a package that has assembly for amd64 and Go for other machines gives
    /// the Go.
    pub fn read(
        dir: &Path,
        extra: &[String],
        with_tests: bool,
        avoid_assembly: bool,
    ) -> Result<Folder, String> {
        let paths = entries(dir)?;
        let choose = |portable, is_wanted: &dyn Fn(&str) -> bool| {
            let (tags, mut files) = (Tags { extra, portable }, Vec::new());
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
        let mut files = choose(false, &is_go)?;
        let has_assembly =
            avoid_assembly && !choose(false, &|name| name.ends_with(".s"))?.is_empty();
        if has_assembly {
            let portable = choose(true, &is_go)?;
            if portable.iter().any(|new| files.iter().all(|file| file.name != new.name)) {
                files = portable;
            }
        }
        Ok(Folder { files, has_assembly })
    }
}
